/* Any kind as JSON. A watch has one event to a line. In a list each item is a frame, and so are the
 * fields before the items and those after them. */
#include "adapters/codec/api/json_split.h"
#include "adapters/codec/api/media_type.h"
#include "adapters/codec/json/list.h"
#include "adapters/codec/object/node_json.h"
#include "adapters/codec/object/object_json.h"
#include "adapters/codec/stream/format.h"

static bool deliver_whole(struct stream *stream, enum watch_event event, struct span text,
                          struct error *error)
{
    json_auto_t *json = NULL;
    struct node node;
    struct object *object = NULL;
    struct stream_item item;
    if (!json_split_parse(text, &json, error)) {
        return false;
    }
    if (stream->kind == KIND_NODE && node_from_json(json, &stream->arena, &node, error)) {
        item = (struct stream_item){STREAM_NODE, node.name, node.resource_version, .node = &node};
    } else if (stream->kind != KIND_NODE &&
               object_from_json(stream->kind, json, SCHEMA_LENIENT, &object, error)) {
        item = (struct stream_item){STREAM_OBJECT, object->name, object->resource_version,
                                    .object = object};
    } else {
        return false;
    }
    stream_deliver(stream, event, item, NULL);
    object_release(object);
    return true;
}

static void read_object(struct stream *stream, enum watch_event event, struct span text)
{
    struct error error = {""};
    bool needs_body = event != WATCH_DELETED && event != WATCH_BOOKMARK;
    if (needs_body && !stream->oversized && deliver_whole(stream, event, text, &error)) {
        return;
    }
    struct stream_item item = {
        .name = json_split_metadata(&stream->arena, text, "name"),
        .resource_version = json_split_metadata(&stream->arena, text, "resourceVersion"),
    };
    stream_deliver(stream, event, item, needs_body ? error.message : NULL);
}

static void read_event(struct stream *stream, struct span line)
{
    enum watch_event event =
        watch_event_parse(json_split_text(&stream->arena, json_split_member(line, "type")));
    struct span object = json_split_member(line, "object");
    if (event == WATCH_ERROR) {
        stream_deliver_failure(stream, api_status_in_stream(&stream->arena, MEDIA_JSON, object));
    } else {
        read_object(stream, event, object);
    }
}

static bool advance_watch(struct stream *stream, struct span *chunk, struct error *error)
{
    (void)error; /* The next line is always a fresh start. */
    const char *newline = memchr(chunk->bytes, '\n', chunk->length);
    size_t length = newline != NULL ? (size_t)(newline - chunk->bytes) + 1 : chunk->length;
    struct span line;
    if (stream_gather(stream, span_take(chunk, length), newline != NULL, &line)) {
        json_skip_space(&line);
        if (line.length > 0) {
            read_event(stream, line);
        }
        stream_end_frame(stream);
    }
    return true;
}

static bool watch_is_complete(const struct stream *stream)
{
    return stream->gathered.length == 0;
}

static bool read_list_fields(struct stream *stream, struct span text, struct error *error)
{
    json_auto_t *json = NULL;
    if (!json_split_parse(text, &json, error)) {
        return error_wrap(error, "the list's own fields");
    }
    const json_t *items = json_object_get(json, "items");
    if (items != NULL && !json_is_null(items) && !json_is_array(items)) {
        return error_set(error, "the list's items are not an array");
    }
    /* Mistaking a page for the last would make all later objects look deleted. */
    const json_t *metadata = json_object_get(json, "metadata");
    const json_t *token = json_object_get(metadata, "continue");
    if (token != NULL && !json_is_null(token) && !json_is_string(token)) {
        return error_set(error, "the list's continue token is not a string");
    }
    return metadata == NULL ||
           stream_deliver_page(stream, json_string_at(metadata, "resourceVersion"),
                               json_string_at(metadata, "continue"), error);
}

static bool advance_list(struct stream *stream, struct span *chunk, struct error *error)
{
    struct json_list *list = stream->state;
    bool among_items =
        list->position == JSON_LIST_BEFORE_ITEM || list->position == JSON_LIST_AFTER_ITEM;
    struct span taken;
    enum json_list_part part = json_list_advance(list, chunk, &taken);
    if (part == JSON_LIST_GAP || part == JSON_LIST_FAULT) {
        return part == JSON_LIST_GAP || error_set(error, "the list is not valid JSON");
    }
    /* Each side of the items is made an object of its own, so that the metadata need not wait. */
    if (among_items && taken.bytes[0] == ']') {
        buffer_append_string(&stream->gathered, "{\"items\":[");
    }
    struct span frame;
    bool whole =
        stream_gather(stream, taken, part == JSON_LIST_ITEM_END || part == JSON_LIST_END, &frame);
    if (part == JSON_LIST_ITEMS_START) {
        whole = stream_gather(stream, (struct span){"]}", 2}, true, &frame);
    }
    if (!whole) {
        return true;
    }
    if (part == JSON_LIST_ITEM_END) {
        read_object(stream, WATCH_ADDED, frame);
    }
    bool read = part == JSON_LIST_ITEM_END || read_list_fields(stream, frame, error);
    stream_end_frame(stream);
    return read;
}

static bool list_is_complete(const struct stream *stream)
{
    return ((const struct json_list *)stream->state)->position == JSON_LIST_AFTER;
}

const struct stream_format STREAM_JSON_LIST = {sizeof(struct json_list), advance_list,
                                               list_is_complete};
const struct stream_format STREAM_JSON_WATCH = {0, advance_watch, watch_is_complete};
