#include "adapters/codec/api/api_status.h"

#include "adapters/codec/api/json_split.h"
#include "adapters/codec/api/media_type.h"
#include "adapters/codec/bytes/protobuf.h"
#include "adapters/codec/bytes/utf8.h"
#include "core/base/instant.h"

enum {
    MESSAGE_BYTES_MAX = 400,
    REASON_BYTES_MAX = 64,
    RETRY_AFTER_MAX_S = 300, /* No header is trusted to silence the operator for longer. */

    STATUS_MESSAGE = 3,
    STATUS_REASON = 4,
    STATUS_DETAILS = 5,
    STATUS_CODE = 6,
    DETAILS_RETRY_AFTER = 5,
};

/* A Status as it was sent. */
struct fields {
    const char *reason;
    const char *message;
    int64_t code;
    int64_t retry_after_s;
};

static int64_t read_retry_after_s(struct protobuf details)
{
    for (struct protobuf_field field; protobuf_next(&details, &field);) {
        if (field.number == DETAILS_RETRY_AFTER) {
            return (int64_t)protobuf_number(&field);
        }
    }
    return 0;
}

static struct fields read_protobuf(struct arena *arena, struct span body)
{
    struct fields fields = {.reason = "", .message = ""};
    const char *problem = NULL;
    struct protobuf message =
        protobuf_unwrap(protobuf_open(body.bytes, body.length, &problem), "Status");
    for (struct protobuf_field field; protobuf_next(&message, &field);) {
        if (field.number == STATUS_MESSAGE) {
            fields.message = protobuf_string(arena, &field);
        } else if (field.number == STATUS_REASON) {
            fields.reason = protobuf_string(arena, &field);
        } else if (field.number == STATUS_DETAILS) {
            fields.retry_after_s = read_retry_after_s(protobuf_message(&field));
        } else if (field.number == STATUS_CODE) {
            fields.code = (int64_t)protobuf_number(&field);
        }
    }
    return fields;
}

static struct fields read_fields(struct arena *arena, const char *content_type, struct span body)
{
    if (media_type_is(content_type, MEDIA_PROTOBUF)) {
        return read_protobuf(arena, body);
    }
    json_auto_t *json = NULL;
    struct error ignored;
    if (!json_split_parse(body, &json, &ignored) ||
        !string_equal(json_string_at(json, "kind"), "Status")) {
        struct span start = span_take(&body, (size_t)2 * MESSAGE_BYTES_MAX);
        return (struct fields){.reason = "",
                               .message = utf8_repair(arena, start.bytes, start.length)};
    }
    const json_t *details = json_object_get(json, "details");
    return (struct fields){
        .reason = arena_string(arena, json_string_at(json, "reason")),
        .message = arena_string(arena, json_string_at(json, "message")),
        .code = json_integer_value(json_object_get(json, "code")),
        .retry_after_s = json_integer_value(json_object_get(details, "retryAfterSeconds")),
    };
}

static const char *one_line(struct arena *arena, const char *text, size_t max_bytes)
{
    size_t length = string_fit(text, max_bytes);
    while (length > 0 && (unsigned char)text[length - 1] <= ' ') {
        length--;
    }
    char *line = ARENA_NEW(arena, char, length + 1);
    for (size_t i = 0; i < length; i++) {
        line[i] = (char)((unsigned char)text[i] < ' ' ? ' ' : text[i]);
    }
    return line;
}

static struct api_status bounded(struct arena *arena, struct fields fields)
{
    int64_t retry_after_s = max_i64(0, min_i64(fields.retry_after_s, RETRY_AFTER_MAX_S));
    return (struct api_status){
        .code = fields.code >= 100 && fields.code <= 599 ? (int)fields.code : 500,
        .reason = one_line(arena, fields.reason, REASON_BYTES_MAX),
        .message = one_line(arena, fields.message, MESSAGE_BYTES_MAX),
        .retry_after_ms = retry_after_s * SECOND_MS,
    };
}

struct api_status api_status_decode(struct arena *arena, const struct api_response *response)
{
    struct fields fields = read_fields(arena, response->content_type, response->body);
    fields.code = response->code;
    fields.retry_after_s = max_i64(fields.retry_after_s, response->retry_after_s);
    return bounded(arena, fields);
}

struct api_status api_status_in_stream(struct arena *arena, const char *media_type,
                                       struct span object)
{
    return bounded(arena, read_fields(arena, media_type, object));
}

const char *api_status_describe(struct arena *arena, const struct api_status *status)
{
    return arena_format(arena, "%d%s%s%s%s", status->code, status->reason[0] != '\0' ? " " : "",
                        status->reason, status->message[0] != '\0' ? ": " : "", status->message);
}
