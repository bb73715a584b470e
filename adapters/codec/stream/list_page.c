#include "adapters/codec/stream/list_page.h"

#include "adapters/codec/stream/skim.h"

static bool read_item(struct span item, struct list_page_sink sink, struct error *error)
{
    CLEANUP(buffer_fini) struct buffer pruned = {0};
    json_auto_t *json = NULL;
    return json_prune(item.bytes, item.length, sink.keep, &pruned, error) &&
           skim_parse((struct span){pruned.bytes, pruned.length}, &json, error) &&
           sink.accept(sink.context, json, error);
}

bool list_page_read(struct span page, struct list_page_sink sink, struct arena *arena,
                    const char **next_page, struct error *error)
{
    struct span items = skim_member(page, "items");
    items = span_is(items, "null") ? (struct span){"[]", 2} : items;
    if (!span_is(span_take(&items, 1), "[")) {
        return error_set(error, "it is not a list");
    }
    skim_whitespace(&items);
    while (items.length > 0 && items.bytes[0] == '{') {
        if (!read_item(skim_advance(&(struct skim){0}, &items), sink, error)) {
            return false;
        }
        skim_whitespace(&items);
        span_take(&items, items.length > 0 && items.bytes[0] == ',' ? 1 : 0);
        skim_whitespace(&items);
    }
    json_auto_t *metadata = NULL;
    if (!span_is(items, "]") || !skim_parse(skim_member(page, "metadata"), &metadata, error)) {
        return error_set(error, "the list is not whole");
    }
    *next_page = arena_text(arena, json_text_at(metadata, "continue"));
    return true;
}
