#include "adapters/codec/object/object_json.h"

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/status_json.h"
#include "adapters/codec/schema/kinds.h"
#include "core/model/syntax.h"

#define AT(member) .offset = offsetof(struct object, member)

static const struct field METADATA[] = {
    {"name", &FIELD_STRING, AT(name), .required = true},
    {"uid", &FIELD_STRING, AT(uid)},
    {"resourceVersion", &FIELD_STRING, AT(resource_version)},
    {"generation", &FIELD_INTEGER, AT(generation)},
    {"creationTimestamp", &FIELD_TIMESTAMP, AT(created_ms)},
    {"deletionTimestamp", &FIELD_IGNORED, .presence = FIELD_PRESENCE(struct object, deleting)},
    {"finalizers", &FIELD_STRINGS, AT(finalizers)},
    {"labels", .type = &FIELD_IGNORED},
    {"annotations", .type = &FIELD_IGNORED},
    {"namespace", .type = &FIELD_IGNORED},
    {"generateName", .type = &FIELD_IGNORED},
    {"ownerReferences", .type = &FIELD_IGNORED},
    {"managedFields", .type = &FIELD_IGNORED},
    {"deletionGracePeriodSeconds", .type = &FIELD_IGNORED},
    {"selfLink", .type = &FIELD_IGNORED},
    {0},
};

static const struct field LABELS[] = {
    {"labels", &FIELD_STRING_MAP, AT(labels), .default_text = ""},
    {0},
};

static const struct field ENVELOPE[] = {
    {"apiVersion", .type = &FIELD_IGNORED},
    {"kind", .type = &FIELD_IGNORED},
    {"metadata", &FIELD_OBJECT, .required = true, .fields = METADATA},
    {"spec", .type = &FIELD_IGNORED},
    {"status", .type = &FIELD_IGNORED},
    {0},
};

/* Not a field of any CRD, so the cluster never sends it. It lets a recording keep the fault of a
 * spec whose faulty part is gone. */
#define PROBLEM_KEY "problem"

static bool read_spec(struct object *object, const json_t *json, struct error *error)
{
    const struct kind_schema *schema = kind_schema(object->kind);
    object->spec.any = arena_array(&object->arena, 1, schema->spec_bytes);
    /* A field of a later release may narrow what the object does, so a spec is never read without
     * it. Unknown metadata was looked for with the envelope. */
    bool own_section = !string_equal(schema->section, "metadata");
    return schema_read(schema->fields, json_object_get(json, schema->section), schema->section,
                       own_section ? SCHEMA_STRICT : SCHEMA_LENIENT, &object->arena,
                       object->spec.any, error);
}

static bool read_object(struct object *object, const json_t *json, enum schema_mode mode,
                        struct error *error)
{
    const struct kind_schema *schema = kind_schema(object->kind);
    if (!schema_read(ENVELOPE, json, "", mode, &object->arena, object, error)) {
        return false;
    }
    object->status = status_from_json(json_object_get(json, "status"), &object->arena);
    if (schema->keeps_labels && !schema_read(LABELS, json_object_get(json, "metadata"), "metadata",
                                             SCHEMA_LENIENT, &object->arena, object, error)) {
        return false;
    }
    bool valid = read_spec(object, json, error);
    if (mode == SCHEMA_STRICT) {
        return valid &&
               (syntax_check_subdomain(object->name, error) || error_wrap(error, "metadata.name"));
    }
    const char *recorded = json_string_value(json_object_get(json, PROBLEM_KEY));
    if (recorded != NULL || !valid) {
        object->problem =
            arena_string(&object->arena, recorded != NULL ? recorded : error->message);
    }
    return schema->recorded == NULL || schema_read(schema->recorded, json, "", SCHEMA_LENIENT,
                                                   &object->arena, object->spec.any, error);
}

static json_t *write_spec(const struct object *object)
{
    return schema_write(kind_schema(object->kind)->fields, object->spec.any);
}

/* Of the spec as we write it, so that an object hashes the same when it comes from a recording. */
static uint64_t hash_spec(const struct object *object)
{
    json_auto_t *spec = write_spec(object);
    CLEANUP(buffer_fini) struct buffer text = {0};
    json_print(&text, spec);
    buffer_format(&text, "%s", string_or_empty(object->problem));
    return string_hash(buffer_string(&text));
}

bool object_from_json(enum kind kind, const json_t *json, enum schema_mode mode,
                      struct object **object, struct error *error)
{
    *object = object_new(kind);
    if (!read_object(*object, json, mode, error)) {
        object_release(*object);
        *object = NULL;
        return false;
    }
    if (kind_schema(kind)->complete != NULL) {
        kind_schema(kind)->complete(*object, (*object)->spec.any);
    }
    if (!kind_names(kind)->read_only) {
        (*object)->spec_hash = hash_spec(*object);
    }
    return true;
}

json_t *object_to_json(const struct object *object)
{
    const struct kind_names *names = kind_names(object->kind);
    const struct kind_schema *schema = kind_schema(object->kind);
    json_t *json = json_pack("{ssss}", "apiVersion", names->api_version, "kind", names->kind);
    json_t *metadata = schema_write(METADATA, object);
    if (object->deleting) { /* We keep only the fact, not the time. */
        json_put_string(metadata, "deletionTimestamp", "1970-01-01T00:00:00Z");
    }
    (void)json_object_update_new(metadata, schema_write(LABELS, object));
    json_put(json, "metadata", metadata);

    json_auto_t *section = json_pack("{so}", schema->section, write_spec(object));
    (void)json_object_update_recursive(json, section);

    json_auto_t *status = status_to_json(&object->status);
    if (json_object_size(status) > 0) {
        json_put(json, "status", json_incref(status));
    }
    if (schema->recorded != NULL) {
        (void)json_object_update_new(json, schema_write(schema->recorded, object->spec.any));
    }
    if (object->problem != NULL) {
        json_put_string(json, PROBLEM_KEY, object->problem);
    }
    return json;
}
