#include "adapters/codec/object/partial_object_json.h"

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/custom_fields_json.h"
#include "adapters/codec/object/disruption_budget_json.h"
#include "adapters/codec/schema/toleration.h"
#include "core/base/instant.h"
#include "core/model/timestamp.h"

/* Of a pod's labels, owners, tolerations and volumes together. A node's pods are held at once. */
enum {
    POD_ENTRIES_MAX = 1000
};

#define AT(member) .offset = offsetof(struct partial_object, member)
#define NUMBER(name, member)                                                      \
    {                                                                             \
        name, &FIELD_INTEGER, AT(member), .default_number = PARTIAL_OBJECT_ABSENT \
    }

static const struct field OWNER[] = {
    {"apiVersion", &FIELD_STRING, .offset = offsetof(struct owner, api_version)},
    {"kind", &FIELD_STRING, .offset = offsetof(struct owner, kind)},
    {"name", &FIELD_STRING, .offset = offsetof(struct owner, name)},
    {"uid", &FIELD_STRING, .offset = offsetof(struct owner, uid)},
    {0},
};

#define IN_VOLUME(member) .offset = offsetof(struct volume, member)

static const struct field EMPTY_DIR[] = {{"medium", &FIELD_STRING, IN_VOLUME(medium)}, {0}};
static const struct field CLAIM[] = {{"claimName", &FIELD_STRING, IN_VOLUME(claim_name)}, {0}};
static const struct field NO_FIELDS[] = {{0}};

static const struct field VOLUME[] = {
    {"name", &FIELD_STRING, IN_VOLUME(name)},
    {"emptyDir", &FIELD_OBJECT, .fields = EMPTY_DIR,
     .presence = FIELD_PRESENCE(struct volume, is_empty_dir)},
    {"persistentVolumeClaim", &FIELD_OBJECT, .fields = CLAIM},
    {"ephemeral", &FIELD_OBJECT, .fields = NO_FIELDS,
     .presence = FIELD_PRESENCE(struct volume, is_ephemeral)},
    {0},
};

static const struct field METADATA[] = {
    {"namespace", &FIELD_STRING, AT(namespace)},
    {"name", &FIELD_STRING, AT(name)},
    {"uid", &FIELD_STRING, AT(uid)},
    {"resourceVersion", &FIELD_STRING, AT(resource_version)},
    NUMBER("generation", generation),
    {"creationTimestamp", &FIELD_TIMESTAMP, AT(created_ms)},
    {"deletionTimestamp", &FIELD_TIMESTAMP, AT(deletion_ms)},
    {"labels", &FIELD_STRING_MAP, AT(labels)},
    {"annotations", &FIELD_STRING_MAP, AT(annotations)},
    {"ownerReferences", &FIELD_LIST, AT(owners), .fields = OWNER,
     .item_bytes = sizeof(struct owner)},
    {0},
};

static const struct field SPEC[] = {
    {"nodeName", &FIELD_IGNORED, .offset = 0}, /* Spared from pruning, for read_fields(). */
    {"tolerations", &FIELD_LIST, AT(tolerations), .fields = TOLERATION_FIELDS,
     .item_bytes = sizeof(struct toleration)},
    NUMBER("terminationGracePeriodSeconds", grace_s),
    {"priorityClassName", &FIELD_STRING, AT(priority_class)},
    {"volumes", &FIELD_LIST, AT(volumes), .fields = VOLUME, .item_bytes = sizeof(struct volume)},
    {"volumeName", &FIELD_STRING, AT(volume_name)},
    {"source", &FIELD_IGNORED, .offset = 0},
    {"providerID", &FIELD_STRING, AT(provider_id)},
    NUMBER("replicas", replicas),
    {"paused", &FIELD_BOOLEAN, AT(paused)},
    {0},
};

static void read_if_given(struct schema_reader *reader, const struct field *field,
                          const json_t *json, void *number)
{
    if (json_is_integer(json)) {
        FIELD_INTEGER.read(reader, field, json, number);
    }
}

/* Another name for the number of an earlier field. It is never written. */
static const struct field_type FIELD_SYNONYM = {.read = read_if_given};

static void read_ready(struct schema_reader *reader, const struct field *field,
                       const json_t *conditions, void *ready)
{
    (void)reader, (void)field;
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        const json_t *condition = json_array_get(conditions, i);
        if (string_equal(json_string_at(condition, "type"), "Ready")) {
            *(bool *)ready = string_equal(json_string_at(condition, "status"), "True");
        }
    }
}

static json_t *write_ready(const struct field *field, const void *ready)
{
    (void)field, (void)ready;
    return json_pack("[{ssss}]", "type", "Ready", "status", "True");
}

static bool is_not_ready(const struct field *field, const void *ready)
{
    (void)field;
    return !*(const bool *)ready;
}

/* A bool, from a list of conditions. */
static const struct field_type FIELD_READY = {
    .read = read_ready, .write = write_ready, .is_default = is_not_ready};

static const struct field NODE_REFERENCE[] = {{"name", &FIELD_STRING, AT(node_name)}, {0}};

static const struct field STATUS[] = {
    {"phase", &FIELD_STRING, AT(phase)},
    {"conditions", &FIELD_READY, AT(ready)},
    {"startTime", &FIELD_TIMESTAMP, AT(started_ms)},
    {"volumesAttached", &FIELD_IGNORED, .offset = 0},
    {"nodeName", &FIELD_IGNORED, .offset = 0}, /* These three for custom_fields_from_json(). */
    {"providerID", &FIELD_IGNORED, .offset = 0},
    {"v1beta2", &FIELD_IGNORED, .offset = 0},
    {"nodeRef", &FIELD_OBJECT, .fields = NODE_REFERENCE},
    NUMBER("observedGeneration", observed_generation),
    NUMBER("replicas", running_replicas),
    NUMBER("upToDateReplicas", current_replicas),
    {"updatedReplicas", &FIELD_SYNONYM, AT(current_replicas)}, /* Until Cluster API v1beta2. */
    {0},
};

static void read_budget(struct schema_reader *reader, const struct field *field, const json_t *json,
                        void *value)
{
    (void)field;
    struct error error;
    if (json != NULL) {
        struct disruption_budget *budget = ARENA_NEW(reader->arena, struct disruption_budget, 1);
        *(struct disruption_budget **)value = budget;
        if (!disruption_budget_from_json(json, reader->arena, budget, &error)) {
            schema_fail(reader, "%s", error.message);
        }
    }
}

static json_t *write_budget(const struct field *field, const void *value)
{
    (void)field;
    return disruption_budget_to_json(*(struct disruption_budget *const *)value);
}

static bool has_no_budget(const struct field *field, const void *value)
{
    (void)field;
    return *(struct disruption_budget *const *)value == NULL;
}

static const struct field_type FIELD_BUDGET = {
    .read = read_budget, .write = write_budget, .is_default = has_no_budget};

/* The fields after `status` are found only in recordings. */
const struct field PARTIAL_OBJECT_FIELDS[] = {
    {"metadata", &FIELD_OBJECT, .fields = METADATA},
    {"spec", &FIELD_OBJECT, .fields = SPEC},
    {"status", &FIELD_OBJECT, .fields = STATUS},
    {"custom", &FIELD_OBJECT, AT(custom), .fields = CUSTOM_FIELDS},
    {"isTemplate", &FIELD_BOOLEAN, AT(is_template)},
    {"controllerKind", &FIELD_STRING, AT(controller_kind)},
    {"unreadable", &FIELD_STRING, AT(unreadable)},
    {"disruptionBudget", &FIELD_BUDGET, AT(budget)},
    {0},
};

static void keep_known_keys(struct string_map *pairs)
{
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        if (partial_object_keeps_key(pairs->items[i].key)) {
            pairs->items[kept++] = pairs->items[i];
        }
    }
    pairs->count = kept;
}

/* Also reads the fields that some kinds keep in another place than the table has them. */
static bool read_fields(const json_t *json, struct arena *arena, struct partial_object *item,
                        struct error *error)
{
    bool valid = schema_read(PARTIAL_OBJECT_FIELDS, json, "", SCHEMA_LENIENT, arena, item, error);
    const char *node = json_string_at(json_object_get(json, "spec"), "nodeName");
    if (node[0] != '\0') {
        item->node_name = arena_string(arena, node);
    }
    const json_t *owners = JSON_AT(json, "metadata", "ownerReferences");
    for (size_t i = 0; i < json_array_size(owners); i++) {
        const json_t *owner = json_array_get(owners, i);
        if (json_is_true(json_object_get(owner, "controller"))) {
            item->controller_kind = arena_string(arena, json_string_at(owner, "kind"));
        }
    }
    const json_t *source = JSON_AT(json, "spec", "source");
    if (source != NULL) {
        item->volume_name = arena_string(arena, json_string_at(source, "persistentVolumeName"));
    }
    const json_t *attached = JSON_AT(json, "status", "volumesAttached");
    for (size_t i = 0; i < json_array_size(attached); i++) {
        const char *name = arena_string(arena, json_string_at(json_array_get(attached, i), "name"));
        *ARENA_APPEND(arena, &item->volumes) =
            (struct volume){name, .medium = "", .claim_name = ""};
    }
    keep_known_keys(&item->annotations);
    return valid;
}

bool pod_from_json(const json_t *json, struct arena *arena, struct partial_object *pod,
                   struct error *error)
{
    *pod = (struct partial_object){0};
    bool valid = read_fields(json, arena, pod, error);
    /* A pod that was written by hand has no status, and stands for one that runs. */
    pod->ready |= json_object_size(json_object_get(json, "status")) == 0;
    pod->namespace = pod->namespace[0] != '\0' ? pod->namespace : "default";
    return valid;
}

struct partial_object partial_object_from_json(const json_t *json, struct arena *arena)
{
    struct partial_object item = {0};
    struct error ignored;
    (void)read_fields(json, arena, &item, &ignored);
    keep_known_keys(&item.labels);
    custom_fields_from_json(json, arena, &item);

    const json_t *template = JSON_AT(json, "spec", "template");
    const json_t *payload = json_object_get(template, "spec");
    item.is_template = json_is_object(template);
    if (json_is_object(payload)) {
        item.payload = json_to_text(arena, payload);
    }
    return item;
}

static int64_t time_at(const json_t *object, const char *key)
{
    int64_t time_ms = 0;
    struct error ignored;
    return timestamp_parse(json_string_at(object, key), &time_ms, &ignored) ? time_ms : TIME_UNSET;
}

struct partial_object partial_object_unreadable(const json_t *json, const char *cause,
                                                struct arena *arena)
{
    const json_t *metadata = json_object_get(json, "metadata");
    struct partial_object item = partial_object_blank();
    item.namespace = arena_string(arena, json_string_at(metadata, "namespace"));
    item.name = arena_string(arena, json_string_at(metadata, "name"));
    item.uid = arena_string(arena, json_string_at(metadata, "uid"));
    item.resource_version = arena_string(arena, json_string_at(metadata, "resourceVersion"));
    item.created_ms = time_at(metadata, "creationTimestamp");
    item.deletion_ms = time_at(metadata, "deletionTimestamp");
    item.unreadable = arena_string(arena, cause);
    return item;
}

struct partial_object listed_pod_from_json(const json_t *json, struct arena *arena)
{
    CLEANUP(arena_fini) struct arena scratch = {0}; /* For what is dropped. */
    struct partial_object pod = {0};
    struct error error;
    if (!read_fields(json, &scratch, &pod, &error)) {
        return partial_object_unreadable(json, error.message, arena);
    }
    if (pod.labels.count + pod.owners.count + pod.tolerations.count + pod.volumes.count >
        POD_ENTRIES_MAX) {
        error_set(&error, "it has more than %d labels, owners, tolerations and volumes",
                  POD_ENTRIES_MAX);
        return partial_object_unreadable(json, error.message, arena);
    }
    return partial_object_copy(arena, &pod);
}

struct partial_object listed_budget_from_json(const json_t *json, struct arena *arena)
{
    struct disruption_budget *budget = ARENA_NEW(arena, struct disruption_budget, 1);
    struct error error;
    if (!disruption_budget_from_json(json, arena, budget, &error)) {
        return partial_object_unreadable(json, error.message, arena);
    }
    struct partial_object item = partial_object_unreadable(json, "", arena);
    item.budget = budget;
    return item;
}
