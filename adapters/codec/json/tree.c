#include "adapters/codec/json/tree.h"

#include <string.h>

#include "adapters/codec/bytes/utf8.h"
#include "adapters/codec/json/cost.h"
#include "core/base/limits.h"

bool json_parse_located(const char *bytes, size_t length, json_t **tree, size_t *line,
                        struct error *error)
{
    *tree = NULL;
    *line = 1;
    if (length > LIMIT_OBJECT_BYTES) {
        return error_set(error, "the JSON is larger than %zu MiB", LIMIT_OBJECT_BYTES >> 20U);
    }
    if (!json_cost_check(json_cost_of(bytes, length), 0, error)) {
        return false;
    }
    json_error_t fault;
    *tree = json_loadb(length > 0 ? bytes : "", length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES,
                       &fault);
    if (*tree != NULL) {
        return true;
    }
    *line = fault.line > 0 ? (size_t)fault.line : 1;
    const char *quote = strstr(fault.text, " near '");
    int kept = (int)(quote != NULL ? (size_t)(quote - fault.text) : strlen(fault.text));
    return error_set(error, "invalid JSON: %.*s", kept, fault.text);
}

bool json_parse(const char *bytes, size_t length, json_t **tree, struct error *error)
{
    size_t line = 0;
    return json_parse_located(bytes, length, tree, &line, error);
}

static int append_piece(const char *bytes, size_t length, void *out)
{
    buffer_append(out, bytes, length);
    return 0;
}

static void print(struct buffer *out, const json_t *tree, size_t flags)
{
    if (json_dump_callback(tree, append_piece, out, flags | JSON_ENCODE_ANY) != 0) {
        panic("a tree of our own cannot be printed");
    }
}

void json_print(struct buffer *out, const json_t *tree)
{
    print(out, tree, JSON_COMPACT);
}

void json_print_indented(struct buffer *out, const json_t *tree)
{
    /* This is the form that reaches terminals, some of which obey U+0080 to U+009F. */
    print(out, tree, JSON_INDENT(2) | JSON_ENSURE_ASCII);
}

const char *json_to_text(struct arena *arena, const json_t *tree)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    json_print(&text, tree);
    return arena_string(arena, text.bytes);
}

json_t *json_at(const json_t *json, const char *const *keys)
{
    for (; *keys != NULL; keys++) {
        json = json_object_get(json, *keys);
    }
    return (json_t *)json;
}

const char *json_string_at(const json_t *object, const char *key)
{
    return string_or_empty(json_string_value(json_object_get(object, key)));
}

json_t *json_from_string(const char *text)
{
    json_t *json = text != NULL ? json_string(text) : json_null();
    if (json != NULL || text == NULL) {
        return json;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    return json_string(utf8_repair(&arena, text, strlen(text)));
}

json_t *json_from_string_list(struct string_list list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++) {
        json_push(array, json_from_string(list.items[i]));
    }
    return array;
}

void json_put(json_t *object, const char *key, json_t *value)
{
    if (value == NULL) {
        return;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    size_t length = strlen(key);
    if (utf8_valid_length(key, length) < length) {
        key = utf8_repair(&arena, key, length);
    }
    if (json_object_set_new_nocheck(object, key, value) != 0) {
        panic("out of memory, or not an object");
    }
}

void json_push(json_t *array, json_t *value)
{
    if (value != NULL && json_array_append_new(array, value) != 0) {
        panic("out of memory, or not an array");
    }
}

void json_put_string(json_t *object, const char *key, const char *text)
{
    json_put(object, key, json_from_string(text));
}

void json_put_optional(json_t *object, const char *key, const char *text)
{
    json_put(object, key, text != NULL ? json_from_string(text) : NULL);
}

json_t *json_add_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    json_put(object, key, array);
    return array;
}

json_t *json_add_object(json_t *array)
{
    json_t *object = json_object();
    json_push(array, object);
    return object;
}
