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
    {NAMESPACE_NODE_SELECTOR, &FIELD_STRING, AT(written.node_selector)},
    {NAMESPACE_DEFAULT_TOLERATIONS, &FIELD_STRING, AT(written.default_tolerations)},
    {NAMESPACE_WHITELIST, &FIELD_STRING, AT(written.whitelist)},
    {0},
};

static const struct field METADATA[] = {
    {"labels", &FIELD_STRING_MAP, AT(labels), .default_text = ""},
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

static bool parse_annotations(struct arena *arena, struct namespace_facts *namespace,
                              struct error *error)
{
    if (!placement_parse_node_selector(arena, namespace->written.node_selector,
                                       &namespace->node_selector, error)) {
        return error_wrap(error, NAMESPACE_NODE_SELECTOR);
    }
    return parse_tolerations(arena, NAMESPACE_DEFAULT_TOLERATIONS,
                             namespace->written.default_tolerations,
                             &namespace->default_tolerations, error) &&
           parse_tolerations(arena, NAMESPACE_WHITELIST, namespace->written.whitelist,
                             &namespace->whitelist, error);
}

static void complete(struct object *object, void *spec)
{
    struct namespace_facts *namespace = spec;
    namespace->name = object->name;
    /* The API server adds this label, but a manifest has not been there yet. */
    if (!string_equal(string_map_get(namespace->labels, NAMESPACE_NAME_LABEL), namespace->name)) {
        struct pair label = {NAMESPACE_NAME_LABEL, namespace->name};
        namespace->labels =
            string_map_patched(&object->arena, namespace->labels, (struct string_map){&label, 1});
    }
    struct error error;
    if (!parse_annotations(&object->arena, namespace, &error)) {
        namespace->problem = arena_format(&object->arena, "annotation %s", error.message);
    }
}

const struct kind_schema KIND_NAMESPACE_SCHEMA = {
    "metadata", METADATA, sizeof(struct namespace_facts), .complete = complete};
