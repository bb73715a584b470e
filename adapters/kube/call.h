/* One blocking request, for work outside the loop. Any thread may call; connections are reused. */
#pragma once

#include "adapters/kube/client.h"
#include "core/base/buffer.h"

struct kube_call {
    const char *method;
    const char *path;         /* With its query, already escaped. */
    const char *content_type; /* NULL: application/json. */
    const char *body;         /* NULL: none. */
    const char *accept;       /* NULL: application/json. */
    size_t body_bytes_max;    /* Of the response. 0: LIMIT_OBJECT_BYTES. */
    int64_t timeout_ms;       /* For the whole call. 0: ten seconds. */
};

struct kube_response {
    int status;
    struct buffer body;
};

/* True if the server answered, with whatever status; the caller then owns `response->body`.
 * After a 401 it renews the credentials, and tries once more if they have changed. */
MUST_USE bool kube_call(struct kube_client *client, const struct kube_call *call,
                        struct kube_response *response, struct error *error);

/* Puts the status and the server's own explanation in `error`, and returns false. */
bool kube_response_error(const struct kube_response *response, struct error *error);

/* Appends `text` as one segment of a path or one value of a query. */
void kube_path_escape(struct buffer *path, const char *text);
