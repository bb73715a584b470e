#include "adapters/codec/schema/node_repair.h"

#include "core/model/node_repair.h"

#define AT(member) .offset = offsetof(struct node_repair, member)
#define STEP_AT(member) .offset = offsetof(struct node_repair_step, member)

static const struct field METADATA[] = {
    {"name", &FIELD_STRING, AT(name)},
    {"resourceVersion", &FIELD_STRING, AT(resource_version)},
    {0},
};

static const struct field REQUESTED_BY[] = {
    {"kind", &FIELD_STRING, AT(owner_kind), DOC("Such as NodeRemediationPolicy.")},
    {"name", &FIELD_STRING, AT(owner_name), DOC("Its name.")},
    {"uid", &FIELD_STRING, AT(owner_uid), DOC("Its uid.")},
    {0},
};

static const struct field SPEC[] = {
    {"nodeName", &FIELD_STRING, AT(node_name), .required = true, DOC("The node.")},
    {"nodeUID", &FIELD_STRING, AT(node_uid), DOC("Tells it from another node of the same name.")},
    {"requestedBy", &FIELD_OBJECT, .fields = REQUESTED_BY,
     DOC("The object that disrupted the node. It may be gone by now.")},
    {0},
};

static const struct field STEP[] = {
    {"time", &FIELD_TIMESTAMP, STEP_AT(time_ms), DOC("When it happened.")},
    {"reason", &FIELD_STRING, STEP_AT(reason),
     DOC("The reason of its Event, or the phase that the repair entered.")},
    {"message", &FIELD_STRING, STEP_AT(message), DOC("The particulars.")},
    {0},
};

static void skip_count(struct schema_reader *reader, const struct field *field, const json_t *json,
                       void *list)
{
    (void)reader, (void)field, (void)json, (void)list;
}

static json_t *write_count(const struct field *field, const void *list)
{
    (void)field;
    return json_integer((json_int_t)((const struct string_list *)list)->count);
}

/* The length of a `struct string_list`, since a printer column cannot count. */
static const struct field_type FIELD_COUNT = {.read = skip_count, .write = write_count};

static const struct field STATUS[] = {
    {"outcome", &FIELD_CHOICE, AT(outcome), .choices = NODE_REPAIR_OUTCOMES, .required = true,
     DOC("How it ended. Failed shows at once, while the node is still isolated.")},
    {"cause", &FIELD_STRING, AT(cause), DOC("What the node reported, in its detector's words.")},
    {"startTime", &FIELD_TIMESTAMP, AT(start_ms), DOC("When the disruption began.")},
    {"endTime", &FIELD_TIMESTAMP, AT(end_ms), DOC("When it ended. Absent until then.")},
    {"steps", &FIELD_LIST, AT(steps), .fields = STEP, .item_bytes = sizeof(struct node_repair_step),
     DOC("What happened, oldest first. Past 64, those in the middle are dropped.")},
    {"evictedCount", &FIELD_COUNT, AT(evicted_pods), .required = true,
     DOC("The length of evictedPods.", .like = &FIELD_INTEGER)},
    {"evictedPods", &FIELD_STRINGS, AT(evicted_pods),
     DOC("The first 500 pods that a drain evicted or deleted, as namespace/name.")},
    {"listsTruncated", &FIELD_BOOLEAN, AT(lists_truncated),
     DOC("True when steps or pods were left out.")},
    {0},
};

const struct field NODE_REPAIR_FIELDS[] = {
    {"metadata", &FIELD_OBJECT, .fields = METADATA},
    {"spec", &FIELD_OBJECT, .fields = SPEC},
    {"status", &FIELD_OBJECT, .fields = STATUS},
    {0},
};

static const struct column COLUMNS[] = {
    {"Node", "string", .path = ".spec.nodeName"},
    {"By", "string", .path = ".spec.requestedBy.name"},
    {"Outcome", "string", .path = ".status.outcome"},
    {"Last step", "string", .path = ".status.steps[-1:].reason"},
    {"Evicted", "integer", .path = ".status.evictedCount"},
    {"Ended", "date", .path = ".status.endTime"},
    {"Cause", "string", .path = ".status.cause", .wide = true},
    {0},
};

static const struct crd CRD = {
    "What happened to one node in one disruptive episode. The operator writes it, and decides "
    "nothing by it.",
    .status = STATUS, .columns = COLUMNS};

const struct kind_names NODE_REPAIR_NAMES = {WARDEN_API, NODE_REPAIR_KIND, NODE_REPAIR_PLURAL,
                                             "noderepair", .limit = NODE_REPAIRS_MAX};

const struct kind_schema NODE_REPAIR_SCHEMA = {"spec", SPEC, sizeof(struct node_repair),
                                               .crd = IF_SCHEMA_DOCS(&CRD)};
