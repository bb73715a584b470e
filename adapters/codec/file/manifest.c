#include "adapters/codec/file/manifest.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "adapters/codec/bytes/utf8.h"
#include "adapters/codec/file/manifest_paths.h"
#include "adapters/codec/file/manifest_stream.h"
#include "adapters/codec/json/cost.h"
#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/node_json.h"
#include "adapters/codec/object/object_json.h"
#include "core/base/limits.h"
#include "core/model/node_repair.h"

#define LIST_SUFFIX "List"
#define KIND_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-"
#define NO_BREAK_SPACE "\xC2\xA0"

struct reader {
    const char *file;
    struct manifest_sink sink;
    struct arena arena; /* For one object. */
    /* Items with no kind, of a list whose own kind comes only after them. Each is a line of text:
     * the number of its line in the file, and then its JSON. */
    struct buffer held_items;
};

static bool same_group(const char *api_version, const char *other)
{
    const char *slash = strchr(api_version, '/');
    return slash != NULL ? strncmp(api_version, other, (size_t)(slash - api_version) + 1) == 0
                         : strchr(other, '/') == NULL;
}

/* Gives KIND_COUNT for a kind that we do not watch. A sure misspelling of one that we
 * do is an error, since skipping it would show a plan with no changes. */
static bool identify(const struct manifest *manifest, enum kind *kind, struct error *error)
{
    if (manifest->kind[0] == '\0' || manifest->api_version[0] == '\0') {
        return error_set(error, "%s: is required",
                         manifest->kind[0] == '\0' ? "kind" : "apiVersion");
    }
    for (*kind = 0; *kind < KIND_COUNT; (*kind)++) {
        const struct kind_names *names = kind_names(*kind);
        /* Other projects have a Node or a NodeConfig too, but not the kinds of our own group. */
        if (strcasecmp(manifest->kind, names->kind) != 0 ||
            !(same_group(names->api_version, manifest->api_version) ||
              string_equal(names->api_version, WARDEN_API))) {
            continue;
        }
        if (!string_equal(manifest->kind, names->kind)) {
            return error_set(error, "kind: must be spelt %s", names->kind);
        }
        return string_equal(manifest->api_version, names->api_version) ||
               error_set(error, "apiVersion: must be %s for a %s", names->api_version, names->kind);
    }
    if ((same_group(WARDEN_API, manifest->api_version) &&
         !string_equal(manifest->kind, NODE_REPAIR_KIND)) ||
        manifest->kind[strspn(manifest->kind, KIND_CHARACTERS)] != '\0') {
        return error_set(error, "kind: %.*s has no \"%.*s\"",
                         (int)string_fit(manifest->api_version, 64), manifest->api_version,
                         (int)string_fit(manifest->kind, 64), manifest->kind);
    }
    return true;
}

/* kubectl reads on after a byte that is not UTF-8. That is harmless in a comment, but from a spec
 * the damage would be copied to nodes. */
static bool check_encoding(const json_t *object, struct error *error)
{
    const json_t *spec = json_object_get(object, "spec");
    CLEANUP(buffer_fini) struct buffer text = {0};
    json_print(&text, spec != NULL ? spec : json_null());
    return strstr(text.bytes, UTF8_REPLACEMENT) == NULL ||
           error_set(error, "spec: has text that is not UTF-8; save the file as UTF-8");
}

static bool accept_object(struct reader *reader, struct manifest manifest, struct error *error)
{
    enum kind kind = KIND_COUNT;
    if (!identify(&manifest, &kind, error)) {
        return false;
    }
    struct node node;
    bool sound = true;
    if (kind == KIND_NODE) {
        sound = node_from_json(manifest.json, &reader->arena, &node, error);
        manifest.node = &node;
    } else if (kind != KIND_COUNT) {
        sound = object_from_json(kind, manifest.json, SCHEMA_STRICT, &manifest.object, error) &&
                check_encoding(manifest.json, error);
    }
    sound = sound && reader->sink.accept(reader->sink.context, &manifest, error);
    object_release(manifest.object);
    arena_reset(&reader->arena);
    return sound;
}

static bool accept_tree(struct reader *reader, const json_t *json, const json_t *list, size_t line,
                        struct error *error);

/* For the lists that come whole: one inside another, or a bare array. */
static bool accept_items(struct reader *reader, const json_t *items, const json_t *list,
                         size_t line, struct error *error)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (!accept_tree(reader, json_array_get(items, i), list, line, error)) {
            return error_wrap(error, "%s[%zu]", list != NULL ? "items" : "", i);
        }
    }
    return true;
}

static bool accept_tree(struct reader *reader, const json_t *json, const json_t *list, size_t line,
                        struct error *error)
{
    if (json_is_array(json) || json_is_null(json)) {
        return accept_items(reader, json, NULL, line, error);
    }
    if (json_is_string(json) && strstr(json_string_value(json), NO_BREAK_SPACE) != NULL) {
        return error_set(error,
                         "not a Kubernetes object: it has no-break spaces, as pasted text may");
    }
    if (json_is_string(json) && string_starts_with(json_string_value(json), "//")) {
        return error_set(error, "not a Kubernetes object: neither JSON nor YAML has // comments");
    }
    if (!json_is_object(json)) {
        return error_set(error, "not a Kubernetes object, which is a map with apiVersion and kind");
    }
    struct manifest manifest = {reader->file, line, json_string_at(json, "apiVersion"),
                                json_string_at(json, "kind"), .json = json};
    const json_t *items = json_object_get(json, "items");
    if (json_is_array(items) ||
        (string_ends_with(manifest.kind, LIST_SUFFIX) && json_is_null(items))) {
        return accept_items(reader, items, json, line, error);
    }
    const char *list_kind = json_string_at(list, "kind");
    if (manifest.kind[0] == '\0' && string_ends_with(list_kind, LIST_SUFFIX)) {
        manifest.kind =
            arena_string_sized(&reader->arena, list_kind, strlen(list_kind) - strlen(LIST_SUFFIX));
        manifest.api_version = json_string_at(list, "apiVersion");
    }
    return accept_object(reader, manifest, error);
}

static bool hold_item(struct buffer *held, const struct document *item, struct error *error)
{
    buffer_format(held, "%zu ", item->line_map->line);
    json_print(held, item->tree);
    buffer_append_string(held, "\n");
    return held->length <= LIMIT_TREE_BYTES ||
           error_set(error,
                     "more than %zu MiB of items wait for the kind of their list; put its "
                     "apiVersion and kind before its items",
                     LIMIT_TREE_BYTES >> 20U);
}

static bool accept_held_items(struct reader *reader, const struct document *list,
                              struct error *error)
{
    const char *entry = buffer_string(&reader->held_items);
    for (const char *end = NULL; (end = strchr(entry, '\n')) != NULL; entry = end + 1) {
        char *text = NULL;
        size_t line = strtoul(entry, &text, 10);
        json_auto_t *item = NULL;
        if (!json_cost_check(json_cost_of(text, (size_t)(end - text)), list->cost_bytes, error) ||
            !json_parse(text, (size_t)(end - text), &item, error) ||
            !accept_tree(reader, item, list->tree, line, error)) {
            return error_wrap(error, "the item on line %zu", line);
        }
    }
    buffer_fini(&reader->held_items);
    return true;
}

/* kubectl would apply the second value, but nobody can tell which one the author meant. */
static bool check_repeats(const struct document *document, struct error *error)
{
    enum kind kind = KIND_COUNT;
    return document->repeated.line == 0 ||
           !kind_parse(json_string_at(document->tree, "kind"), &kind) || !kind_is_custom(kind) ||
           !string_equal(json_string_at(document->tree, "apiVersion"),
                         kind_names(kind)->api_version) ||
           error_set(error, "\"%s\" is given again on line %zu, with another value",
                     document->repeated.name, document->repeated.line);
}

static bool accept_document(void *context, const struct document *document, struct error *error)
{
    struct reader *reader = context;
    const json_t *list = document->list;
    if (!check_repeats(document, error) ||
        (list == NULL && !accept_held_items(reader, document, error))) {
        return false;
    }
    bool list_is_known = json_object_get(list, "kind") && json_object_get(list, "apiVersion");
    if (list != NULL && !list_is_known && json_is_object(document->tree) &&
        json_object_get(document->tree, "kind") == NULL) {
        return hold_item(&reader->held_items, document, error);
    }
    return accept_tree(reader, document->tree, list, document->line_map->line, error);
}

static bool read_file(const char *path, struct manifest_sink sink, struct error *error)
{
    bool piped = string_equal(path, "-");
    struct reader reader = {.file = piped ? "<stdin>" : path, .sink = sink};
    struct document_sink documents = {&reader, .splits_items = true, .accept = accept_document};
    bool sound = piped ? manifest_stream_read(stdin, reader.file, documents, error)
                       : manifest_stream_read_path(path, documents, error);
    arena_fini(&reader.arena);
    buffer_fini(&reader.held_items);
    return sound;
}

bool manifest_read(const char *path, struct manifest_sink sink, struct error *error)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct string_list files = {0};
    bool sound = manifest_paths_of(path, &arena, &files, error);
    for (size_t i = 0; sound && i < files.count; i++) {
        sound = read_file(files.items[i], sink, error);
    }
    return sound;
}
