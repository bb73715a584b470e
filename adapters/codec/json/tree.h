/* jansson trees from and to bytes, within our limits. Declare an owned tree `json_auto_t *`. */
#pragma once

#include <jansson.h>

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

/* One object or array within LIMIT_OBJECT_BYTES, LIMIT_TREE_BYTES and LIMIT_NESTING. The error
 * never quotes the input, which may hold a token. */
MUST_USE bool json_parse(const char *bytes, size_t length, json_t **tree, struct error *error);

/* The same, and on failure also says at which line, counting from 1. */
MUST_USE bool json_parse_located(const char *bytes, size_t length, json_t **tree, size_t *line,
                                 struct error *error);

/* Appends the tree on one line, or indented, with keys in the order in which they were set. */
void json_print(struct buffer *out, const json_t *tree);
void json_print_indented(struct buffer *out, const json_t *tree);

/* The tree on one line, in the arena. */
const char *json_to_text(struct arena *arena, const json_t *tree);

/* The value at a path of keys, as in JSON_AT(pod, "spec", "nodeName"). NULL if there is none. */
#define JSON_AT(json, ...) json_at(json, (const char *const[]){__VA_ARGS__, NULL})
json_t *json_at(const json_t *json, const char *const *keys);

/* The member's text; "" if it is absent or no string, or if `object` is NULL or no object. */
const char *json_string_at(const json_t *object, const char *key);

/* Unlike json_string() it cannot fail: bytes that are not UTF-8 become U+FFFD. NULL gives null. */
json_t *json_from_string(const char *text);
json_t *json_from_string_list(struct string_list list);

/* These take over the value, and cannot fail. A NULL value sets nothing. */
void json_put(json_t *object, const char *key, json_t *value);
void json_push(json_t *array, json_t *value);

/* For a NULL text the first sets null, and the second nothing. */
void json_put_string(json_t *object, const char *key, const char *text);
void json_put_optional(json_t *object, const char *key, const char *text);

/* These two return what they add, for the caller to fill. */
json_t *json_add_array(json_t *object, const char *key);
json_t *json_add_object(json_t *array);
