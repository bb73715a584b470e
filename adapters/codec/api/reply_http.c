#include "adapters/codec/api/reply_http.h"

#include "adapters/codec/api/api_request.h"
#include "adapters/codec/api/history_http.h"
#include "adapters/codec/api/http_status.h"
#include "adapters/codec/api/json_split.h"
#include "adapters/codec/object/lease_json.h"

static enum outcome outcome_of_failure(enum request_type type, const struct api_status *status)
{
    switch (status->code) {
    case HTTP_UNAUTHORIZED: /* The credentials are renewed before the next try. */
    case HTTP_TOO_MANY:
        return OUTCOME_DEFERRED;
    case HTTP_NOT_FOUND:
        /* A bare 404 is a proxy's, and says nothing of the object. Writing a lease creates it, so
         * what is missing then is its namespace. */
        return string_equal(status->reason, "NotFound") && type != REQUEST_PUT_LEASE
                   ? OUTCOME_GONE
                   : OUTCOME_REJECTED;
    case HTTP_CONFLICT:
        return OUTCOME_CONFLICT;
    case HTTP_TIMEOUT:
    case 499: /* A proxy gave up waiting. */
        return OUTCOME_UNKNOWN;
    default:
        return status->code >= 300 && status->code < 500 ? OUTCOME_REJECTED : OUTCOME_UNKNOWN;
    }
}

static bool read_success(struct arena *arena, struct span body, struct reply *reply,
                         struct error *error)
{
    const char *resource_version = json_split_metadata(arena, body, "resourceVersion");
    json_auto_t *json = NULL;
    bool read = true;
    if (reply->type ==
        REQUEST_HISTORY) { /* Its items have versions; a deletion's answer has none. */
        read = history_answer_decode(arena, body, &reply->history, error);
    } else if (!request_version_is_exact(resource_version)) {
        read = error_set(error, "it has no resourceVersion");
    } else if (reply->type == REQUEST_GET_LEASE || reply->type == REQUEST_PUT_LEASE) {
        read = json_split_parse(body, &json, error) &&
               lease_from_json(json, arena, &reply->lease, error);
    }
    reply->resource_version = read ? resource_version : "";
    return read;
}

struct reply reply_decode(struct arena *arena, uint64_t id, enum request_type type,
                          const struct api_response *response)
{
    struct reply reply = {
        .id = id, .type = type, .outcome = OUTCOME_DONE, .message = "", .resource_version = ""};
    struct error error;
    if (response->code < 200 || response->code >= 300) {
        struct api_status status = api_status_decode(arena, response);
        reply.outcome = outcome_of_failure(type, &status);
        reply.forbidden = status.code == HTTP_FORBIDDEN;
        reply.message = api_status_describe(arena, &status);
        reply.retry_after_ms = status.retry_after_ms;
    } else if (!read_success(arena, response->body, &reply, &error)) {
        reply.outcome = OUTCOME_UNKNOWN;
        reply.message = arena_format(arena, "%d, but the answer cannot be read: %s", response->code,
                                     error.message);
    }
    return reply;
}
