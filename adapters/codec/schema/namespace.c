#include <string.h>
#include <strings.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/kinds.h"
#include "adapters/codec/schema/toleration.h"
#include "core/placement/pod.h"
#include "core/placement/spec.h"

#define AT(member) .offset = offsetof(struct namespace_facts, member)

/* The API server's limit on all the annotations of an object. A file has not been there yet. */
#define ANNOTATION_BYTES_MAX ((size_t)256 * 1024)

static const struct field ANNOTATIONS[] = {
    {NAMESPACE_NODE_SELECTOR, &FIELD_TEXT, AT(written.node_selector)},
    {NAMESPACE_DEFAULT_TOLERATIONS, &FIELD_TEXT, AT(written.default_tolerations)},
    {NAMESPACE_WHITELIST, &FIELD_TEXT, AT(written.whitelist)},
    {0},
};

static const struct field METADATA[] = {
    {"labels", &FIELD_PAIRS, AT(labels), .default_text = ""},
    {"annotations", &FIELD_OBJECT, .fields = ANNOTATIONS},
    {0},
};

/* Go reads field names in any case, and annotations with "Key" and "Effect" are in use. */
static void respell(json_t *list, size_t index)
{
    json_t *respelt = json_object();
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (json_array_get(list, index), key, member) {
        for (const struct field *field = TOLERATION_FIELDS; field->name != NULL; field++) {
            if (strcasecmp(field->name, key) == 0) {
                json_put(respelt, field->name, json_incref(member));
            }
        }
    }
    (void)json_array_set_new(list, index, respelt);
}

static bool parse_tolerations(struct arena *arena, const char *annotation, const char *text,
                              struct tolerations *tolerations, struct error *error)
{
    if (text[0] == '\0') {
        return true;
    }
    if (strlen(text) > ANNOTATION_BYTES_MAX) {
        return error_set(error, "%s: is larger than %zu KiB", annotation,
                         ANNOTATION_BYTES_MAX >> 10U);
    }
    json_auto_t *list = json_loads(text, JSON_DECODE_ANY, NULL);
    if (list == NULL) {
        return error_set(error, "%s: is not JSON", annotation);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_is_object(json_array_get(list, i))) {
            respell(list, i);
        }
    }
    const struct field fields[] = {
        {annotation, &FIELD_LIST, .fields = TOLERATION_FIELDS,
         .item_bytes = sizeof(struct toleration), .max = PLACEMENT_ENTRIES_MAX},
        {0},
    };
    json_auto_t *holder = json_pack("{sO}", annotation, list);
    return schema_read(fields, holder, "", SCHEMA_LENIENT, arena, tolerations, error);
}

static bool parse_annotations(struct arena *arena, struct namespace_facts *space,
                              struct error *error)
{
    if (!placement_parse_node_selector(arena, space->written.node_selector, &space->node_selector,
                                       error)) {
        return error_wrap(error, NAMESPACE_NODE_SELECTOR);
    }
    return parse_tolerations(arena, NAMESPACE_DEFAULT_TOLERATIONS,
                             space->written.default_tolerations, &space->default_tolerations,
                             error) &&
           parse_tolerations(arena, NAMESPACE_WHITELIST, space->written.whitelist,
                             &space->whitelist, error);
}

static void complete(struct object *object, void *spec)
{
    struct namespace_facts *space = spec;
    space->name = object->name;
    /* The API server adds this label, but a manifest has not been there yet. */
    if (!text_equal(pairs_get(space->labels, NAMESPACE_NAME_LABEL), space->name)) {
        struct pair label = {NAMESPACE_NAME_LABEL, space->name};
        space->labels = pairs_patched(&object->arena, space->labels, (struct pairs){&label, 1});
    }
    struct error error;
    if (!parse_annotations(&object->arena, space, &error)) {
        space->problem = arena_format(&object->arena, "annotation %s", error.message);
    }
}

const struct kind_schema NAMESPACE_SCHEMA = {"metadata", METADATA, sizeof(struct namespace_facts),
                                             complete};
