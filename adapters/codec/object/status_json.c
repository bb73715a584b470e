#include "adapters/codec/object/status_json.h"

#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/status.h"

#define AT(member) .offset = offsetof(struct status, member)

/* The members that are neither a count nor a list of names. */
static const struct field FIXED[] = {
    {"repairs", &FIELD_LIST, AT(repairs), .fields = STATUS_REPAIR_FIELDS,
     .item_bytes = sizeof(struct status_repair)},
    {"machineRepairs", &FIELD_LIST, AT(machine_repairs), .fields = STATUS_MACHINE_REPAIR_FIELDS,
     .item_bytes = sizeof(struct status_machine_repair)},
    {"listsTruncated", &FIELD_BOOLEAN, AT(lists_truncated)},
    {"conditions", &FIELD_LIST, AT(conditions), .fields = STATUS_CONDITION_FIELDS,
     .item_bytes = sizeof(struct status_condition)},
    {0},
};

static bool read_names(const json_t *json, struct arena *arena, struct string_list *names)
{
    struct error ignored;
    struct schema_reader reader = {.arena = arena, .mode = SCHEMA_STRICT, .error = &ignored};
    FIELD_STRINGS.read(&reader, &(struct field){0}, json, names);
    return !reader.failed;
}

struct status status_from_json(const json_t *json, struct arena *arena)
{
    struct status status = {0};
    schema_read_ignoring_faults(FIXED, json, arena, &status);
    size_t typed = 0;
    for (size_t i = 0; i < status.conditions.count; i++) {
        if (status.conditions.items[i].type[0] != '\0') {
            status.conditions.items[typed++] = status.conditions.items[i];
        }
    }
    status.conditions.count = typed;

    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)json, key, member) {
        struct string_list names;
        if (schema_find(FIXED, key) != NULL) {
            continue;
        }
        if (json_is_integer(member)) {
            status_add_count(arena, &status, arena_string(arena, key), json_integer_value(member));
        } else if (json_is_array(member) && read_names(member, arena, &names)) {
            status_add_list(arena, &status, arena_string(arena, key), names);
        }
    }
    return status;
}

json_t *status_to_json(const struct status *status)
{
    json_t *json = json_object();
    for (size_t i = 0; i < status->counts.count; i++) {
        const struct status_count *count = &status->counts.items[i];
        json_put(json, count->field, json_integer(count->value));
    }
    for (size_t i = 0; i < status->lists.count; i++) {
        const struct status_list *list = &status->lists.items[i];
        json_put(json, list->field, json_from_string_list(list->names));
    }
    (void)json_object_update_new(json, schema_write(FIXED, status));
    return json;
}
