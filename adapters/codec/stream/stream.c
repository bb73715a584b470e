#include "adapters/codec/stream/stream.h"

#include "adapters/codec/api/api_request.h"
#include "adapters/codec/api/media_type.h"
#include "adapters/codec/stream/format.h"
#include "core/base/limits.h"
#include "core/base/memory.h"

/* Room for an ordinary node is kept between frames. A long status's is given back. */
#define GATHERED_BYTES_KEPT ((size_t)16 * 1024)

static const struct stream_format *choose_format(enum kind kind, enum stream_type type,
                                                 const char *content_type)
{
    if (media_type_is(content_type, MEDIA_JSON)) {
        return type == STREAM_LIST ? &STREAM_JSON_LIST : &STREAM_JSON_WATCH;
    }
    if (media_type_is(content_type, MEDIA_PROTOBUF) && kind == KIND_NODE) {
        return type == STREAM_LIST ? &STREAM_PROTOBUF_LIST : &STREAM_PROTOBUF_WATCH;
    }
    return NULL;
}

struct stream *stream_new(enum kind kind, enum stream_type type, const char *content_type,
                          struct stream_sink sink, struct error *error)
{
    const struct stream_format *format = choose_format(kind, type, content_type);
    if (format == NULL) {
        error_set(error, "cannot read %s with Content-Type \"%.100s\"", kind_names(kind)->plural,
                  string_or_empty(content_type));
        return NULL;
    }
    struct stream *stream = memory_new(sizeof *stream);
    *stream = (struct stream){.kind = kind, .type = type, .sink = sink, .format = format};
    stream->state = format->state_bytes > 0 ? memory_new(format->state_bytes) : NULL;
    return stream;
}

void stream_free(struct stream *stream)
{
    if (stream != NULL) {
        arena_fini(&stream->arena);
        buffer_fini(&stream->gathered);
        free(stream->state);
        free(stream);
    }
}

bool stream_feed(struct stream *stream, const char *bytes, size_t length, struct error *error)
{
    for (struct span chunk = {bytes, length}; chunk.length > 0;) {
        if (!stream->format->advance(stream, &chunk, error)) {
            return false;
        }
    }
    return true;
}

bool stream_finish(struct stream *stream, struct error *error)
{
    if (!stream->format->is_complete(stream)) {
        return error_set(error, "the response was cut short");
    }
    if (stream->type == STREAM_LIST && !stream->paged) {
        return error_set(error, "the list has no metadata");
    }
    return true;
}

enum watch_event watch_event_parse(const char *text)
{
    static const char *const NAMES[] = {"ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"};
    enum watch_event event = WATCH_ADDED;
    while (event < WATCH_UNKNOWN && !string_equal(text, NAMES[event])) {
        event++;
    }
    return event;
}

bool stream_gather(struct stream *stream, struct span part, bool last, struct span *frame)
{
    *frame = span_take(&part, LIMIT_OBJECT_BYTES - stream->gathered.length);
    stream->oversized |= part.length > 0;
    if (!last || stream->gathered.length > 0) {
        buffer_append(&stream->gathered, frame->bytes, frame->length);
        *frame = span_of(&stream->gathered);
    }
    return last;
}

void stream_end_frame(struct stream *stream)
{
    if (stream->gathered.capacity > GATHERED_BYTES_KEPT) {
        buffer_fini(&stream->gathered);
    }
    buffer_truncate(&stream->gathered, 0);
    stream->oversized = false;
    arena_reset(&stream->arena);
}

/* Why this event cannot be acted on, or NULL. */
static const char *find_problem(const struct stream *stream, enum watch_event event,
                                const struct stream_item *item, const char *problem)
{
    bool named = item->name[0] != '\0';
    if (event == WATCH_DELETED && named) {
        return NULL; /* However damaged it was, it is gone. */
    }
    if (stream->oversized) {
        return "it is larger than 8 MiB";
    }
    if (problem != NULL) {
        return problem;
    }
    if (event == WATCH_UNKNOWN) {
        return "the type of the watch event is unknown";
    }
    if (!named && event != WATCH_BOOKMARK) {
        return "it has no name";
    }
    return item->resource_version[0] != '\0' ? NULL : "it has no resourceVersion";
}

void stream_deliver(struct stream *stream, enum watch_event event, struct stream_item item,
                    const char *problem)
{
    assert(event != WATCH_ERROR);
    if (!request_version_is_exact(item.resource_version)) {
        item.resource_version = "";
    }
    problem = find_problem(stream, event, &item, problem);
    if (problem != NULL) {
        item.type = STREAM_UNREADABLE;
        item.problem = problem;
    } else if (event == WATCH_DELETED || event == WATCH_BOOKMARK) {
        item.type = event == WATCH_DELETED ? STREAM_DELETED : STREAM_BOOKMARK;
        item.node = NULL;
    }
    stream->sink.accept(stream->sink.context, &item);
}

void stream_deliver_failure(struct stream *stream, struct api_status failure)
{
    struct stream_item item = {STREAM_FAILURE, "", "", .failure = failure};
    stream->sink.accept(stream->sink.context, &item);
}

bool stream_deliver_page(struct stream *stream, const char *resource_version, const char *next_page,
                         struct error *error)
{
    if (stream->paged || stream->oversized || !request_version_is_exact(resource_version)) {
        return error_set(error, "the list does not have one usable resourceVersion");
    }
    stream->paged = true;
    struct stream_item item = {STREAM_PAGE, "", resource_version, .next_page = next_page};
    stream->sink.accept(stream->sink.context, &item);
    return true;
}
