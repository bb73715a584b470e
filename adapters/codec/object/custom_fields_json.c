#include "adapters/codec/object/custom_fields_json.h"

#include "adapters/codec/json/tree.h"

#define AT(member) .offset = offsetof(struct custom_fields, member)

static const struct field TOPOLOGY_ENTRY[] = {
    {"name", &FIELD_STRING, .offset = offsetof(struct topology_entry, name)},
    {"replicas", &FIELD_INTEGER, .offset = offsetof(struct topology_entry, replicas),
     .default_number = PARTIAL_OBJECT_ABSENT},
    {0},
};

static const struct field LEASE_SPEC[] = {
    {"holderIdentity", &FIELD_STRING, AT(lease.holder)},
    {"renewTime", &FIELD_TIMESTAMP, AT(lease.renewed_ms)},
    {"leaseDurationSeconds", &FIELD_INTEGER, AT(lease.duration_s), .max = INT32_MAX},
    {"leaseTransitions", &FIELD_INTEGER, AT(lease.transitions), .max = INT32_MAX},
    {0},
};

static const struct field WORKERS[] = {
    {"machineDeployments", &FIELD_LIST, AT(topology), .fields = TOPOLOGY_ENTRY,
     .item_bytes = sizeof(struct topology_entry)},
    {0},
};

const struct field CUSTOM_FIELDS[] = {
    {"conditions", &FIELD_STRING_MAP, AT(conditions)},
    {"hasFinalizers", &FIELD_BOOLEAN, AT(has_finalizers)},
    {"rollsOutOnDelete", &FIELD_BOOLEAN, AT(rolls_out_on_delete)},
    {"workers", &FIELD_OBJECT, .fields = WORKERS},
    {"lease", &FIELD_OBJECT, .fields = LEASE_SPEC},
    {0},
};

static void read_conditions(const json_t *status, struct arena *arena, struct string_map *kept)
{
    const json_t *conditions = json_object_get(status, "conditions");
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        const json_t *condition = json_array_get(conditions, i);
        const char *type = json_string_at(condition, "type");
        if (custom_fields_keeps(type) && string_map_find(*kept, type) == NULL) {
            string_map_put(arena, kept, arena_string(arena, type),
                           arena_string(arena, json_string_at(condition, "status")));
        }
    }
}

static bool is_on_delete(const json_t *parent)
{
    return string_equal(json_string_at(json_object_get(parent, "strategy"), "type"), "OnDelete");
}

void custom_fields_from_json(const json_t *json, struct arena *arena, struct partial_object *item)
{
    const json_t *spec = json_object_get(json, "spec");
    const json_t *status = json_object_get(json, "status");
    const json_t *workers = JSON_AT(spec, "topology", "workers");
    struct custom_fields *fields = &item->custom;
    *fields = (struct custom_fields){0};
    schema_read_ignoring_faults(LEASE_SPEC, spec, arena, fields);
    schema_read_ignoring_faults(WORKERS, workers, arena, fields);
    fields->has_finalizers = json_array_size(JSON_AT(json, "metadata", "finalizers")) > 0;

    /* Cluster API's v1beta1 has these two in other places than v1beta2. */
    read_conditions(json_object_get(status, "v1beta2"), arena, &fields->conditions);
    read_conditions(status, arena, &fields->conditions);
    fields->rolls_out_on_delete =
        is_on_delete(spec) || is_on_delete(json_object_get(spec, "rollout"));

    if (json_object_get(status, "providerID") != NULL) {
        item->provider_id = arena_string(arena, json_string_at(status, "providerID"));
        item->node_name = arena_string(arena, json_string_at(status, "nodeName"));
    }
}
