/* The API server's explanation of a failure: a Status object, in whatever form it came. */
#pragma once

#include "adapters/codec/bytes/span.h"
#include "core/base/arena.h"

/* A whole HTTP response. It owns nothing. */
struct api_response {
    int code;
    const char *content_type; /* NULL if absent. */
    int64_t retry_after_s;    /* 0 if absent. */
    struct span body;
};

/* No string is NULL, and each is valid UTF-8. */
struct api_status {
    int code;
    const char *reason;     /* Such as "Expired"; "" if the server gave none. */
    const char *message;    /* One line of bounded length; may be "". */
    int64_t retry_after_ms; /* 0 unless the server said. */
};

/* Reads JSON, protobuf or plain text, and never fails: the HTTP code alone says something. */
struct api_status api_status_decode(struct arena *arena, const struct api_response *response);

/* The same for the object of a watch's ERROR event. Its code is 500 if it has none. */
struct api_status api_status_in_stream(struct arena *arena, const char *media_type,
                                       struct span object);

/* Such as "403 Forbidden: nodes is forbidden: ...". */
const char *api_status_describe(struct arena *arena, const struct api_status *status);
