#include "adapters/codec/api/list_page.h"

#include "adapters/codec/api/json_split.h"
#include "adapters/codec/json/list.h"

static json_t *identity_of(struct span item)
{
    static const char *const KEYS[] = {
        "namespace", "name", "uid", "resourceVersion", "creationTimestamp", "deletionTimestamp"};
    CLEANUP(arena_fini) struct arena arena = {0};
    struct span metadata = json_split_member(item, "metadata");
    json_t *identity = json_object();
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        json_put_string(identity, KEYS[i],
                        json_split_text(&arena, json_split_member(metadata, KEYS[i])));
    }
    return json_pack("{so}", "metadata", identity);
}

static bool read_item(struct span item, struct list_page_sink sink, struct error *error)
{
    CLEANUP(buffer_fini) struct buffer pruned = {0};
    json_auto_t *json = NULL;
    if (json_prune(item.bytes, item.length, sink.keep, &pruned, error) &&
        json_split_parse((struct span){pruned.bytes, pruned.length}, &json, error)) {
        return sink.accept(sink.context, json, error);
    }
    if (sink.accept_unreadable == NULL) {
        return false;
    }
    struct error cause = *error;
    json = identity_of(item);
    return sink.accept_unreadable(sink.context, json, cause.message, error);
}

bool list_page_read(struct span page, struct list_page_sink sink, struct arena *arena,
                    const char **next_page, struct error *error)
{
    struct span items = json_split_member(page, "items");
    if (!span_is(items, "null") && !span_is(span_take(&items, 1), "[")) {
        return error_set(error, "it is not a list");
    }
    struct json_list list = {0};
    enum json_list_part part = JSON_LIST_GAP;
    for (struct span rest = page, taken; rest.length > 0 && part != JSON_LIST_FAULT;) {
        part = json_list_advance(&list, &rest, &taken);
        if (part == JSON_LIST_ITEM_END && !read_item(taken, sink, error)) {
            return false;
        }
    }
    json_auto_t *metadata = NULL;
    if (list.position != JSON_LIST_AFTER ||
        !json_split_parse(json_split_member(page, "metadata"), &metadata, error)) {
        return error_set(error, "the list is not whole");
    }
    *next_page = arena_string(arena, json_string_at(metadata, "continue"));
    return true;
}
