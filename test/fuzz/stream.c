/* The body of a list or a watch, in both media types. How it is cut up must make no difference. */
#include "adapters/codec/stream/stream.h"

#include "adapters/codec/api/media_type.h"
#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "test/fuzz/target.h"

struct form {
    enum kind kind;
    enum stream_type type;
    const char *content_type;
};

struct transcript {
    struct arena *arena;
    struct buffer text;
};

static const char *content_of(const struct stream_item *item, struct arena *arena)
{
    switch (item->type) {
    case STREAM_NODE:
        return require_node_survives_json(item->node, arena);
    case STREAM_OBJECT:
        return require_object_survives_json(item->object, arena);
    case STREAM_FAILURE:
        return api_status_describe(arena, &item->failure);
    case STREAM_PAGE:
        return item->next_page;
    case STREAM_UNREADABLE:
        return item->problem;
    case STREAM_DELETED:
    case STREAM_BOOKMARK:
        return "";
    }
    panic("item type out of range");
}

static void note_item(void *context, const struct stream_item *item)
{
    struct transcript *transcript = context;
    require_utf8(item->name);
    require_utf8(item->resource_version);
    buffer_format(&transcript->text, "%d %s %s %s\n", (int)item->type, item->name,
                  item->resource_version, content_of(item, transcript->arena));
}

/* In chunks of up to `longest` bytes, each in a block of its own. */
static const char *read_body(struct sample sample, struct form form, size_t longest)
{
    struct transcript transcript = {.arena = sample.arena};
    struct random random = {sample.bytes.length};
    struct error error;
    struct stream *stream = stream_new(form.kind, form.type, form.content_type,
                                       (struct stream_sink){&transcript, note_item}, &error);
    require_success(stream != NULL, &error);
    bool sound = true;
    while (sound && sample.bytes.length > 0) {
        struct span chunk = span_take(&sample.bytes, longest - random_below(&random, longest));
        char *copy = memcpy(memory_new(chunk.length), chunk.bytes, chunk.length);
        sound = stream_feed(stream, copy, chunk.length, &error);
        free(copy);
    }
    if (!sound || !stream_finish(stream, &error)) {
        buffer_format(&transcript.text, "broken: %s", error.message);
    }
    stream_free(stream);
    const char *text = arena_string(sample.arena, buffer_string(&transcript.text));
    buffer_fini(&transcript.text);
    return text;
}

/* The first of our kinds that the body names, so that one input costs few readings. */
static enum kind kind_in(const char *text)
{
    for (enum kind kind = KIND_NODE + 1; kind < KIND_COUNT; kind++) {
        if (strstr(text, kind_names(kind)->kind) != NULL) {
            return kind;
        }
    }
    return KIND_NODE;
}

void fuzz_stream(struct sample sample)
{
    const struct form forms[] = {
        {KIND_NODE, STREAM_LIST, MEDIA_PROTOBUF},
        {KIND_NODE, STREAM_WATCH, MEDIA_PROTOBUF ";stream=watch"},
        {kind_in(sample.text), STREAM_LIST, MEDIA_JSON},
        {kind_in(sample.text), STREAM_WATCH, MEDIA_JSON},
    };
    size_t longest = 1 + (sample.bytes.length >> (sample.bytes.length % 10));
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        require_same_text(read_body(sample, forms[i], SIZE_MAX),
                          read_body(sample, forms[i], longest));
    }
}
