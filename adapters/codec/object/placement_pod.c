#include "adapters/codec/object/placement_pod.h"

#include <string.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/node_json.h"
#include "adapters/codec/schema/toleration.h"
#include "core/model/annotations.h"
#include "core/placement/review.h"

static const struct pod_holder HOLDERS[] = {
    {"", "Pod", {NULL}},
    {"apps", "DaemonSet", {"spec", "template"}},
    {"apps", "Deployment", {"spec", "template"}},
    {"apps", "ReplicaSet", {"spec", "template"}},
    {"apps", "StatefulSet", {"spec", "template"}},
    {"batch", "Job", {"spec", "template"}},
    {"batch", "CronJob", {"spec", "jobTemplate", "spec", "template"}},
    {"", "ReplicationController", {"spec", "template"}},
};

struct term {
    struct requirements expressions;
    struct requirements fields;
};

struct terms {
    struct term *items;
    size_t count;
};

struct pod_spec {
    struct pod_placement pod;
    struct terms terms;
};

static const struct field REQUIREMENT[] = {
    {"key", &FIELD_STRING, .offset = offsetof(struct requirement, key)},
    {"operator", &FIELD_STRING, .offset = offsetof(struct requirement, operator)},
    {"values", &FIELD_STRINGS, .offset = offsetof(struct requirement, values)},
    {0},
};

static const struct field TERM[] = {
    {"matchExpressions", &FIELD_LIST, offsetof(struct term, expressions), .fields = REQUIREMENT,
     .item_bytes = sizeof(struct requirement)},
    {"matchFields", &FIELD_LIST, offsetof(struct term, fields), .fields = REQUIREMENT,
     .item_bytes = sizeof(struct requirement)},
    {0},
};

static const struct field REQUIRED[] = {
    {"nodeSelectorTerms", &FIELD_LIST, .fields = TERM, .item_bytes = sizeof(struct term)},
    {0},
};

static const struct field NODE_AFFINITY[] = {
    {"requiredDuringSchedulingIgnoredDuringExecution", &FIELD_OBJECT, .fields = REQUIRED},
    {0},
};

static const struct field AFFINITY[] = {
    {"nodeAffinity", &FIELD_OBJECT, .fields = NODE_AFFINITY},
    {0},
};

static const struct field SPEC[] = {
    {"nodeSelector", &FIELD_STRING_MAP, offsetof(struct pod_spec, pod.selector),
     .default_text = ""},
    {"tolerations", &FIELD_LIST, offsetof(struct pod_spec, pod.tolerations),
     .fields = TOLERATION_FIELDS, .item_bytes = sizeof(struct toleration)},
    {"affinity", &FIELD_OBJECT, offsetof(struct pod_spec, terms), .fields = AFFINITY},
    {"nodeName", &FIELD_STRING, .offset = offsetof(struct pod_spec, pod.node_name)},
    {"runtimeClassName", &FIELD_STRING, .offset = offsetof(struct pod_spec, pod.runtime_class)},
    {"hostNetwork", &FIELD_BOOLEAN, .offset = offsetof(struct pod_spec, pod.host_network)},
    {0},
};

static const struct field POD[] = {
    {"spec", &FIELD_OBJECT, .fields = SPEC},
    {0},
};

static const struct json_keep ANNOTATION_MEMBERS[] = {{ANNOTATION_MIRROR_POD, NULL}, {0}};

static const struct json_keep METADATA_MEMBERS[] = {
    {"annotations", ANNOTATION_MEMBERS},
    {"ownerReferences", NULL},
    {0},
};

static const struct json_keep AFFINITY_MEMBERS[] = {{"nodeAffinity", NULL}, {0}};

static const struct json_keep SPEC_MEMBERS[] = {
    {"nodeSelector", NULL},
    {"tolerations", NULL},
    {"affinity", AFFINITY_MEMBERS},
    {"nodeName", NULL},
    {"runtimeClassName", NULL},
    {"hostNetwork", NULL},
    {"template", NULL},
    {0},
};

const struct json_keep POD_PLACEMENT_MEMBERS[] = {
    {"metadata", METADATA_MEMBERS},
    {"spec", SPEC_MEMBERS},
    {0},
};

static const struct json_keep MUTATION_ANNOTATION_MEMBERS[] = {
    {ANNOTATION_MIRROR_POD, NULL},
    {ANNOTATION_PLACEMENT_POLICY, NULL},
    {ANNOTATION_PLACEMENT_ADDED, NULL},
    {ANNOTATION_LAST_APPLIED, NULL},
    {0},
};

static const struct json_keep MUTATION_METADATA_MEMBERS[] = {
    {"annotations", MUTATION_ANNOTATION_MEMBERS},
    {"ownerReferences", NULL},
    {"managedFields", NULL},
    {0},
};

const struct json_keep POD_MUTATION_MEMBERS[] = {
    {"metadata", MUTATION_METADATA_MEMBERS},
    {"spec", SPEC_MEMBERS},
    {0},
};

const struct pod_holder *pod_holder_find(const char *group, const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(HOLDERS); i++) {
        if (string_equal(HOLDERS[i].group, group) && string_equal(HOLDERS[i].kind, kind)) {
            return &HOLDERS[i];
        }
    }
    return NULL;
}

bool pod_holder_is_pod(const struct pod_holder *holder)
{
    return holder->steps[0] == NULL;
}

bool pod_holder_is_daemon_set(const struct pod_holder *holder)
{
    return string_equal(holder->kind, "DaemonSet");
}

/* Stops early, at whatever is in the way, if a step does not lead to an object. */
static const json_t *pod_of(const struct pod_holder *holder, const json_t *json, size_t *depth)
{
    for (*depth = 0; holder->steps[*depth] != NULL && json_is_object(json); ++*depth) {
        json = json_object_get(json, holder->steps[*depth]);
    }
    return json;
}

bool pod_holder_keeps_pod(const struct pod_holder *holder, const json_t *object, const json_t *old)
{
    size_t depth = 0;
    return json_equal(pod_of(holder, object, &depth), pod_of(holder, old, &depth)) != 0;
}

static void read_claims(const json_t *metadata, struct pod_placement *pod)
{
    pod->claims_mirror = JSON_AT(metadata, "annotations", ANNOTATION_MIRROR_POD) != NULL;

    const json_t *owners = json_object_get(metadata, "ownerReferences");
    for (size_t i = 0; i < json_array_size(owners); i++) {
        const json_t *owner = json_array_get(owners, i);
        pod->claims_daemon_set |= json_is_true(json_object_get(owner, "controller")) &&
                                  string_equal(json_string_at(owner, "kind"), "DaemonSet") &&
                                  string_starts_with(json_string_at(owner, "apiVersion"), "apps/");
    }
}

static void append_all(struct arena *arena, struct requirements *all, struct requirements more)
{
    for (size_t i = 0; i < more.count; i++) {
        *ARENA_APPEND(arena, all) = more.items[i];
    }
}

bool pod_placement_from_json(const struct pod_holder *holder, const json_t *object,
                             struct arena *arena, struct pod_placement *pod, struct error *error)
{
    size_t depth = 0;
    const json_t *json = pod_of(holder, object, &depth);
    const char *path =
        arena_join(arena, (struct string_list){(const char **)holder->steps, depth}, ".");
    struct pod_spec spec = {0};
    if (!schema_read(POD, json, path, SCHEMA_LENIENT, arena, &spec, error)) {
        return false;
    }
    *pod = spec.pod;
    for (size_t i = 0; i < spec.terms.count; i++) {
        append_all(arena, &pod->affinity, spec.terms.items[i].expressions);
        append_all(arena, &pod->affinity_fields, spec.terms.items[i].fields);
    }
    read_claims(json_object_get(json, "metadata"), pod);
    return true;
}

json_t *pod_placement_to_json(const struct pod_placement *pod)
{
    json_t *tolerations = FIELD_LIST.write(schema_find(SPEC, "tolerations"), &pod->tolerations);
    return json_pack("{s{so so}}", "spec", "nodeSelector", string_map_to_json(pod->selector),
                     "tolerations", tolerations);
}

struct patch {
    json_t *operations;
    struct buffer path;
};

/* Takes over the value. Without one it is a removal. */
static void add_operation(struct patch *patch, const char *below, json_t *value)
{
    json_t *operation = json_add_object(patch->operations);
    json_put_string(operation, "op", value != NULL ? "add" : "remove");
    json_put(operation, "path", json_sprintf("%s%s", buffer_string(&patch->path), below));
    json_put(operation, "value", value);
}

/* Creates the member if it is not there, since a patch cannot add below an absent parent. */
static const json_t *descend(struct patch *patch, const json_t *parent, const char *key)
{
    const json_t *member = json_object_get(parent, key);
    buffer_format(&patch->path, "/%s", key);
    if (!json_is_object(member)) {
        add_operation(patch, "", json_object());
    }
    return member;
}

static void patch_pod(json_t *operations, const struct pod_holder *holder, const json_t *object,
                      const struct placement_decision *decision)
{
    struct patch patch = {.operations = operations};
    for (size_t i = 0; holder->steps[i] != NULL; i++) {
        object = descend(&patch, object, holder->steps[i]);
    }
    const json_t *spec = descend(&patch, object, "spec");
    bool has_list = json_is_array(json_object_get(spec, "tolerations"));

    /* The selector goes whole, which needs neither an existing map nor escaped keys. Tolerations go
     * one by one, so that the pod's own keep any field that a later Kubernetes has given them. */
    for (size_t i = 0; i < decision->changes.count; i++) {
        const struct placement_change *change = &decision->changes.items[i];
        if (change->toleration == NULL) {
            if (i == 0) {
                add_operation(&patch, "/nodeSelector", string_map_to_json(decision->pod.selector));
            }
        } else if (change->action == CHANGE_REMOVE) {
            char below[48];
            (void)snprintf(below, sizeof below, "/tolerations/%zu", change->index);
            add_operation(&patch, below, NULL);
        } else {
            if (!has_list) {
                add_operation(&patch, "/tolerations", json_array());
                has_list = true;
            }
            add_operation(&patch, "/tolerations/-",
                          schema_write(TOLERATION_FIELDS, change->toleration));
        }
    }
    buffer_fini(&patch.path);
}

static void patch_annotations(json_t *operations, const json_t *object, struct string_map wanted)
{
    const json_t *present = JSON_AT(object, "metadata", "annotations");
    struct patch patch = {.operations = operations};
    for (size_t i = 0; i < wanted.count; i++) {
        const char *key = wanted.items[i].key;
        const char *value = wanted.items[i].value;
        const char *old = json_string_value(json_object_get(present, key));
        if (string_equal(value, old)) {
            continue;
        }
        if (patch.path.length == 0) {
            (void)descend(&patch, descend(&patch, object, "metadata"), "annotations");
        }
        int prefix = (int)strcspn(key, "/");
        CLEANUP(buffer_fini) struct buffer below = {0};
        buffer_format(&below, "/%.*s~1%s", prefix, key, key + prefix + 1);
        add_operation(&patch, below.bytes, value != NULL ? json_from_string(value) : NULL);
    }
    buffer_fini(&patch.path);
}

json_t *pod_placement_patch(const struct pod_holder *holder, const json_t *object,
                            const struct placement_decision *decision,
                            struct string_map annotations)
{
    json_t *operations = json_array();
    if (decision->changes.count > 0) {
        patch_pod(operations, holder, object, decision);
    }
    patch_annotations(operations, object, annotations);
    return operations;
}
