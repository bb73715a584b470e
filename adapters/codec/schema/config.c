#include "adapters/codec/schema/kinds.h"
#include "adapters/codec/schema/status.h"
#include "core/nodeconfig/spec.h"

#define AT(member) .offset = offsetof(struct node_config, member)
#define PRESENCE(member) .presence = FIELD_PRESENCE(struct node_config, member)

static const struct field MATCH[] = {
    {"nodeNamePatterns", &FIELD_STRINGS, AT(match.patterns), PRESENCE(match.by_name),
     .max = NAME_PATTERNS_MAX, DOC("PCRE2 patterns, one of which must match the whole name.")},
    {"nodeSelector", &FIELD_OBJECT, AT(match.selector), PRESENCE(match.by_label),
     .fields = SELECTOR_FIELDS,
     DOC("Judged on the labels that the node has without any NodeConfig. Empty selects all.")},
    {0},
};

/* A bad taint is InvalidSpec, not a schema error: objects stored under the CRD's first home may
 * have anything here. */
static const struct field TAINT[] = {
    {"key", &FIELD_STRING, offsetof(struct taint, key), .required = true,
     DOC("Not one that Kubernetes or a remediation policy owns.")},
    {"value", &FIELD_STRING, offsetof(struct taint, value), DOC("A label value. It may be empty.")},
    {"effect", &FIELD_STRING, offsetof(struct taint, effect), .required = true,
     DOC("NoSchedule, PreferNoSchedule or NoExecute.")},
    {"timeAdded", &FIELD_TIMESTAMP, offsetof(struct taint, added_ms), DOC("Accepted and ignored.")},
    {0},
};

static const struct field MERGE[] = {
    {"labels", &FIELD_STRING_MAP, AT(labels), .max = CONFIG_KEYS_MAX, DOC("Labels to keep set.")},
    {"annotations", &FIELD_STRING_MAP, AT(annotations), .max = CONFIG_KEYS_MAX,
     DOC("Annotations to keep set.")},
    {"taints", &FIELD_LIST, AT(taints), .max = CONFIG_KEYS_MAX, .fields = TAINT,
     .item_bytes = sizeof(struct taint),
     DOC("The taints with a key replace all the node's taints with that key.")},
    {0},
};

static const struct field GUARD[] = {
    {"maxAffectedPercent", &FIELD_INTEGER, AT(guard.max_percent),
     .default_number = CONFIG_DEFAULT_MAX_PERCENT, .max = 100,
     DOC("A NoExecute taint that would newly reach more than this share of the cluster, and more "
         "than one node, is held.")},
    {0},
};

static const char *const ON_DELETE[] = {
    [ON_DELETE_REMOVE] = "Remove", [ON_DELETE_KEEP] = "Keep", NULL};

static const struct field SPEC[] = {
    {"match", &FIELD_OBJECT, .fields = MATCH,
     DOC("With both fields, both must match. With neither, no node does.")},
    {"merge", &FIELD_OBJECT, .fields = MERGE,
     DOC("What is kept set. A key that leaves goes back to what it was before.")},
    {"guard", &FIELD_OBJECT, .fields = GUARD, DOC("Limits the reach of a NoExecute taint.")},
    {"priority", &FIELD_INTEGER, AT(priority), .min = INT32_MIN, .max = INT32_MAX,
     DOC("For one key the higher priority wins, then the older config, then the smaller name.",
         .stored_default = true)},
    {"onDelete", &FIELD_CHOICE, AT(on_delete), .choices = ON_DELETE,
     DOC("Whether deleting the config undoes what it set, or leaves that on the nodes.",
         .stored_default = true)},
    {0},
};

static void complete(struct object *object, void *spec)
{
    struct node_config *config = spec;
    config->problem = object->problem;
    config_prepare(&object->arena, config);
}

static const struct field STATUS[] = {
    {STATUS_GENERATION},
    {STATUS_COUNT("matchedCount", "Nodes that match.")},
    {STATUS_NAMES("matchedNodes", "Their names, sorted.")},
    {STATUS_COUNT("appliedCount", "How many of them have everything that the config sets.")},
    {STATUS_TRUNCATED},
    {STATUS_CONDITIONS(
        "Ready and Stalled follow kstatus. Conflict is True while another config wins a key.")},
    {0},
};

static const struct column COLUMNS[] = {
    {"Matched", "integer", .path = ".status.matchedCount"},
    {"Applied", "integer", .path = ".status.appliedCount"},
    {"State", "string", .path = READY_REASON_PATH},
    {"Conflict", "string", .path = ".status.conditions[?(@.type==\"Conflict\")].status"},
    {"Priority", "integer", ".spec.priority", .wide = true},
    {"On-Delete", "string", ".spec.onDelete", .wide = true},
    {0},
};

static const struct crd CRD = {
    "Keeps labels, annotations and taints on chosen nodes, and takes them off cleanly.", STATUS,
    COLUMNS, .has_finalizer = true};

const struct kind_schema KIND_CONFIG_SCHEMA = {"spec", SPEC, sizeof(struct node_config), complete,
                                               .crd = IF_SCHEMA_DOCS(&CRD)};
