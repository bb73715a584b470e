#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/kinds.h"
#include "adapters/codec/schema/status.h"
#include "adapters/codec/schema/toleration.h"
#include "core/placement/spec.h"

#define AT(member) .offset = offsetof(struct placement, member)
#define PRESENCE(member) .presence = FIELD_PRESENCE(struct placement, member)
#define TOLERATIONS \
    .fields = TOLERATION_FIELDS, .item_bytes = sizeof(struct toleration), .max = PLACEMENT_LIST_MAX

static const struct field VALUES = {.type = &FIELD_STRINGS, .max = PLACEMENT_LIST_MAX};

static void read_allowed(struct schema_reader *reader, const struct field *field,
                         const json_t *json, void *value)
{
    struct allowed_labels *allowed = value;
    if (!schema_expect(reader, json, JSON_OBJECT)) {
        return;
    }
    schema_check_bounds(reader, field, (int64_t)json_object_size(json), " keys");
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)json, key, member) {
        struct allowed_label *label = ARENA_APPEND(reader->arena, allowed);
        label->key = arena_string(reader->arena, key);
        schema_read_member(reader, &VALUES, json, key, &label->values);
    }
}

static json_t *write_allowed(const struct field *field, const void *value)
{
    (void)field;
    const struct allowed_labels *allowed = value;
    json_t *json = json_object();
    for (size_t i = 0; i < allowed->count; i++) {
        json_put(json, allowed->items[i].key, json_from_string_list(allowed->items[i].values));
    }
    return json;
}

static const struct field_type FIELD_ALLOWED = {read_allowed, write_allowed, NULL};

/* An empty list of patterns is refused: it could as well mean no namespace as every one. */
static const struct field MATCH[] = {
    {"namespaceNamePatterns", &FIELD_STRINGS, AT(match.patterns), .min = 1,
     .max = NAME_PATTERNS_MAX, DOC("PCRE2 patterns, one of which must match the whole name.")},
    {"namespaceSelector", &FIELD_OBJECT, AT(match.selector), .fields = SELECTOR_FIELDS,
     DOC("Judged on the namespace's labels.")},
    {0},
};

static const struct field NODE_SELECTOR[] = {
    {"remove", &FIELD_STRINGS, AT(selector.removed), .max = PLACEMENT_LIST_MAX,
     DOC("Keys to drop from a new pod. `*` drops all.")},
    {"default", &FIELD_STRING_MAP, AT(selector.defaults), .max = PLACEMENT_LIST_MAX,
     DOC("Added where the pod has no such key.")},
    {"enforce", &FIELD_STRING_MAP, AT(selector.enforced), .max = PLACEMENT_LIST_MAX,
     DOC("Set, whatever the pod says.")},
    {"allowed", &FIELD_ALLOWED, AT(selector.allowed), PRESENCE(selector.limited),
     .max = PLACEMENT_LIST_MAX,
     DOC("When present, any other pair is denied, in the selector and in required node affinity. "
         "`*` allows any value.",
         .like = &FIELD_STRING_MAP, .values = &VALUES)},
    {0},
};

static const struct field TOLERATION_RULES[] = {
    {"default", &FIELD_LIST, AT(tolerations.defaults), TOLERATIONS,
     DOC("Added to a new pod, unless one of its own covers it.")},
    {"allowed", &FIELD_LIST, AT(tolerations.allowed), PRESENCE(tolerations.limited), TOLERATIONS,
     DOC("When present, even empty, a toleration that no entry covers is denied.")},
    {0},
};

static const char *const MODES[] = {
    [PLACEMENT_ENFORCE] = "Enforce", [PLACEMENT_WARN] = "Warn", NULL};
static const char *const DAEMON_SETS[] = {
    [DAEMON_SETS_APPLY] = "Apply", [DAEMON_SETS_SKIP] = "Skip", NULL};

/* `match` comes first, so that a fault in it is the one that is reported. */
static const struct field SPEC[] = {
    {"match", &FIELD_OBJECT, .fields = MATCH,
     DOC("Absent means every namespace. If both fields are given, both must match.")},
    {"priority", &FIELD_INTEGER, AT(priority), .min = INT32_MIN, .max = INT32_MAX,
     DOC("One Enforce policy applies to a namespace: that with the highest priority, then the "
         "smaller name.",
         .stored_default = true)},
    {"mode", &FIELD_CHOICE, AT(mode), .choices = MODES,
     DOC("Warn displaces no policy, changes and denies nothing, and warns.",
         .stored_default = true)},
    {"nodeSelector", &FIELD_OBJECT, .fields = NODE_SELECTOR,
     DOC("Applied in the order remove, default, enforce, allowed.")},
    {"tolerations", &FIELD_OBJECT, .fields = TOLERATION_RULES,
     DOC("Adds to and limits a pod's tolerations.")},
    {"allowNodeName", &FIELD_BOOLEAN, AT(allows_node_name),
     DOC("Lets a new pod name its node although tolerations are limited. Such a pod skips the "
         "scheduler, and with it NoSchedule taints.",
         .stored_default = true)},
    {"daemonSets", &FIELD_CHOICE, AT(daemon_sets), .choices = DAEMON_SETS,
     DOC("Skip leaves DaemonSets alone, for agents that belong on every node.",
         .stored_default = true)},
    {"namespaceAnnotations", &FIELD_BOOLEAN, AT(reads_annotations),
     DOC("Also honours the namespace annotations of the PodNodeSelector and "
         "PodTolerationRestriction admission plugins.",
         .stored_default = true)},
    {0},
};

static void complete(struct object *object, void *spec)
{
    struct placement *placement = spec;
    placement->name = object->name;
    placement->problem = object->problem;
    placement->matches_nothing =
        object->problem != NULL && (string_starts_with(object->problem, "spec.match") ||
                                    string_starts_with(object->problem, "spec:"));
    placement_prepare(&object->arena, placement);
}

static const struct field STATUS[] = {
    {STATUS_GENERATION},
    {STATUS_COUNT("matchedCount", "Namespaces that the policy matches.")},
    {STATUS_NAMES("matchedNamespaces", "Their names, sorted.")},
    {STATUS_COUNT("appliedCount", "Those of them in which it is enforced.")},
    {STATUS_TRUNCATED},
    {STATUS_CONDITIONS("Ready and Stalled follow kstatus.")},
    {0},
};

static const struct column COLUMNS[] = {
    {"Mode", "string", .path = ".spec.mode"},
    {"Priority", "integer", .path = ".spec.priority"},
    {"Matched", "integer", .path = ".status.matchedCount"},
    {"Applied", "integer", .path = ".status.appliedCount"},
    {"State", "string", .path = READY_REASON_PATH},
    {0},
};

static const struct crd CRD = {
    "Sets and limits the node selectors and tolerations of pods, by namespace.", STATUS,
    .columns = COLUMNS};

const struct kind_schema KIND_PLACEMENT_SCHEMA = {"spec", SPEC, sizeof(struct placement), complete,
                                                  .crd = IF_SCHEMA_DOCS(&CRD)};
