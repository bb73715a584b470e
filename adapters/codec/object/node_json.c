#include "adapters/codec/object/node_json.h"

#include "adapters/codec/json/tree.h"
#include "core/base/instant.h"

#define AT(member) .offset = offsetof(struct node, member)

/* Only whether there is a deletionTimestamp is kept, so any time stands for it. */
static void read_deleting(struct schema_reader *reader, const struct field *field,
                          const json_t *json, void *deleting)
{
    int64_t time_ms = 0;
    FIELD_TIMESTAMP.read(reader, field, json, &time_ms);
    *(bool *)deleting = time_ms != TIME_UNSET;
}

static json_t *write_deleting(const struct field *field, const void *deleting)
{
    (void)deleting;
    return FIELD_TIMESTAMP.write(field, &(int64_t){0});
}

static bool is_not_deleting(const struct field *field, const void *deleting)
{
    (void)field;
    return !*(const bool *)deleting;
}

static void read_heartbeat(struct schema_reader *reader, const struct field *field,
                           const json_t *json, void *heartbeat_s)
{
    int64_t time_ms = 0;
    FIELD_TIMESTAMP.read(reader, field, json, &time_ms);
    *(uint32_t *)heartbeat_s = node_heartbeat_of(time_ms);
}

static json_t *write_heartbeat(const struct field *field, const void *heartbeat_s)
{
    return FIELD_TIMESTAMP.write(field, &(int64_t){*(const uint32_t *)heartbeat_s * SECOND_MS});
}

static bool has_no_heartbeat(const struct field *field, const void *heartbeat_s)
{
    (void)field;
    return *(const uint32_t *)heartbeat_s == 0;
}

static const struct field_type FIELD_DELETING = {
    .read = read_deleting, .write = write_deleting, .is_default = is_not_deleting};
static const struct field_type FIELD_HEARTBEAT = {
    .read = read_heartbeat, .write = write_heartbeat, .is_default = has_no_heartbeat};

static const struct field METADATA[] = {
    {"name", &FIELD_STRING, AT(name), .required = true, .min = 1, .max = 253},
    {"uid", &FIELD_STRING, AT(uid)},
    {"resourceVersion", &FIELD_STRING, AT(resource_version)},
    {"creationTimestamp", &FIELD_TIMESTAMP, AT(created_ms)},
    {"deletionTimestamp", &FIELD_DELETING, AT(deleting)},
    {"labels", &FIELD_STRING_MAP, AT(labels.pairs), .default_text = ""},
    {"annotations", &FIELD_STRING_MAP, AT(annotations), .default_text = ""},
    {0},
};

static const struct field SPEC[] = {
    {"providerID", &FIELD_STRING, AT(provider_id)},
    {"unschedulable", &FIELD_BOOLEAN, AT(unschedulable)},
    {"taints", &FIELD_LIST, AT(taints), .fields = TAINT_FIELDS, .item_bytes = sizeof(struct taint)},
    {0},
};

static const struct field CONDITION[] = {
    {"type", &FIELD_STRING, .offset = offsetof(struct node_condition, type)},
    {"status", &FIELD_CONDITION_STATUS, .offset = offsetof(struct node_condition, status)},
    {"lastHeartbeatTime", &FIELD_HEARTBEAT, .offset = offsetof(struct node_condition, heartbeat_s)},
    {"lastTransitionTime", &FIELD_TIMESTAMP,
     .offset = offsetof(struct node_condition, transition_ms)},
    {0},
};

static const struct field DETAIL[] = {
    {"type", &FIELD_STRING, .offset = offsetof(struct condition_detail, type)},
    {"reason", &FIELD_STRING, .offset = offsetof(struct condition_detail, reason)},
    {"message", &FIELD_STRING, .offset = offsetof(struct condition_detail, message)},
    {0},
};

static const struct field NODE_INFO[] = {
    {"bootID", &FIELD_STRING, AT(boot_id)},
    {0},
};

/* The conditions are read twice, since their reasons and messages are kept apart. */
static const struct field STATUS[] = {
    {"conditions", &FIELD_LIST, AT(details), .fields = DETAIL,
     .item_bytes = sizeof(struct condition_detail)},
    {"nodeInfo", &FIELD_OBJECT, .fields = NODE_INFO},
    {"conditions", &FIELD_LIST, AT(conditions), .fields = CONDITION,
     .item_bytes = sizeof(struct node_condition)},
    {0},
};

static const struct field NODE[] = {
    {"metadata", &FIELD_OBJECT, .required = true, .fields = METADATA},
    {"spec", &FIELD_OBJECT, .fields = SPEC},
    {"status", &FIELD_OBJECT, .fields = STATUS},
    {0},
};

bool node_from_json(const json_t *json, struct arena *arena, struct node *node, struct error *error)
{
    *node = (struct node){0};
    bool read = schema_read(NODE, json, "", SCHEMA_LENIENT, arena, node, error);
    node->boot_id = node->boot_id[0] != '\0' ? node->boot_id : NULL;
    size_t kept = 0;
    for (size_t i = 0; i < node->details.count; i++) {
        struct condition_detail detail = node->details.items[i];
        node->details.items[kept] = detail;
        kept += detail.reason[0] != '\0' || detail.message[0] != '\0' ? 1 : 0;
    }
    node->details.count = kept;
    return read;
}

/* Each search goes on from the last match, since a node may list one type twice. */
static void write_details(const struct node *node, json_t *conditions)
{
    size_t count = node->conditions.count;
    size_t next = 0;
    for (size_t i = 0; i < node->details.count; i++) {
        const struct condition_detail *detail = &node->details.items[i];
        for (size_t end = next + count; next < end;) {
            size_t at = next++ % count;
            if (string_equal(node->conditions.items[at].type, detail->type)) {
                (void)json_object_update_new(json_array_get(conditions, at),
                                             schema_write(DETAIL, detail));
                break;
            }
        }
    }
}

json_t *node_to_json(const struct node *node)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct node whole = *node;
    whole.labels = labels_of(labels_to_string_map(&arena, node->labels));
    whole.boot_id = string_or_empty(node->boot_id);
    whole.details.count = 0;
    json_t *json = json_pack("{ssss}", "apiVersion", "v1", "kind", "Node");
    (void)json_object_update_new(json, schema_write(NODE, &whole));
    write_details(node, JSON_AT(json, "status", "conditions"));
    return json;
}

json_t *taints_to_json(struct taints taints)
{
    return FIELD_LIST.write(schema_find(SPEC, "taints"), &taints);
}

json_t *string_map_to_json(struct string_map pairs)
{
    return FIELD_STRING_MAP.write(NULL, &pairs);
}
