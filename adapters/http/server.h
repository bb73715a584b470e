/* An HTTP or HTTPS server with fixed routes. Each connection has a thread of its own. */
#pragma once

#include "adapters/codec/api/http_status.h"
#include "adapters/tls/identity.h"
#include "core/base/buffer.h"
#include "ports/events.h"

/* No string is NULL; a missing one is "". */
struct http_request {
    const char *authorization;
    const char *body; /* NUL-terminated, but it may hold NULs too. */
    size_t body_bytes;
    struct http_reservation *reservation;
};

/* A handler finds status 200, plain text and an empty body. */
struct http_response {
    int status;
    const char *content_type;
    struct buffer body;
};

/* Other paths get 404 and other methods 405. A GET route answers HEAD too, and takes no body. A
 * body past LIMIT_OBJECT_BYTES gets 413, and one that is slow to come 408. */
struct http_route {
    const char *method;
    const char *path; /* Without the query, which is ignored. */
    void *context;
    /* Runs on many threads at once. */
    void (*handle)(void *context, const struct http_request *request,
                   struct http_response *response);
};

struct http_routes {
    struct http_route *items;
    size_t count;
};

/* What the options point to must outlive the server. */
struct http_server_options {
    const char *name;    /* For the log, such as "webhook". */
    const char *address; /* As Go spells it: ":9443", "127.0.0.1:9443" or "[::1]:9443". */
    struct http_routes routes;
    struct tls_identity *identity; /* NULL: plain HTTP. */
    bool keep_alive;
    struct log_port log;
};

struct http_server;

/* Listens and starts serving. NULL on failure. */
MUST_USE struct http_server *http_server_new(const struct http_server_options *options,
                                             struct error *error);

/* Lets the requests in hand finish. NULL is fine. */
void http_server_free(struct http_server *server);

/* The port that was bound, which is news if the address asked for port 0. */
int http_server_port(const struct http_server *server);

/* Whether this is "0" or "", which turn a server off. */
bool http_address_is_off(const char *address);

/* Replaces the response with a status and one line of text. */
void http_respond(struct http_response *response, int status, const char *line);

/* Sets this much memory aside until the request is answered, so that all requests together stay
 * within a limit. False, with the refusal in the response, if that much cannot be had. */
MUST_USE bool http_reserve(const struct http_request *request, size_t bytes,
                           struct http_response *response);
