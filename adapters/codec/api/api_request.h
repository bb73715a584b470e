/* One HTTP request to the API server. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/kind.h"

struct json_t;

/* Every function that returns one passes its ownership to the caller. */
struct api_request {
    const char *method;       /* These three are static. */
    const char *content_type; /* NULL without a body. */
    const char *accept;
    struct buffer path; /* Escaped, with its query. */
    struct buffer body;
    int64_t timeout_ms;     /* As in `struct request`. */
    size_t reply_bytes_max; /* 0: LIMIT_OBJECT_BYTES. */
};

/* Any part but the first may be NULL, and is then left out. */
struct api_path {
    const char *api_version;
    const char *namespace;
    const char *plural;
    const char *name;
    const char *subresource;
};

/* A GET of JSON, with no query yet. */
struct api_request api_request_new(struct api_path path, int64_t timeout_ms);
struct api_request api_request_of_kind(enum kind kind, const char *name, const char *subresource,
                                       int64_t timeout_ms);
void api_request_fini(struct api_request *request);

/* Makes it a request of another method, with a copy of the text for its body. */
struct api_request api_request_with_body(struct api_request request, const char *method,
                                         const char *content_type, const char *body);

/* Both complete a new request, and begin its query with when the server should give up. A write
 * takes over `body`. */
struct api_request api_request_read(struct api_request request);
struct api_request api_request_write(struct api_request request, const char *method,
                                     const char *content_type, struct json_t *body);

/* False for "" and "0", which mean "any version" and would turn the server's check off. */
bool request_version_is_exact(const char *resource_version);

/* Appends `text` as one segment of a path or one value of a query. */
void request_path_escape(struct buffer *path, const char *text);

/* Appends "&name=value" to a query, unless the value is NULL or "". */
void request_path_parameter(struct buffer *path, const char *name, const char *value);
