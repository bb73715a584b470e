#include "adapters/http/transaction.h"

#include <civetweb.h>

#include "core/base/limits.h"
#include "core/base/strings.h"

enum {
    CHUNK_BYTES = 4096
};

static void drop_body(struct http_transaction *transaction)
{
    buffer_fini(&transaction->body);
    http_reservation_release(&transaction->reservation);
}

void http_transaction_fini(struct http_transaction *transaction)
{
    drop_body(transaction);
    buffer_fini(&transaction->response.body);
}

static bool refuse(struct http_transaction *transaction, int status, const char *why)
{
    http_respond(&transaction->response, status, why);
    return false;
}

static bool is_head(const struct http_transaction *transaction)
{
    return string_equal(mg_get_request_info(transaction->connection)->request_method, "HEAD");
}

static bool find_route(struct http_transaction *transaction, struct http_routes routes)
{
    const struct mg_request_info *info = mg_get_request_info(transaction->connection);
    const char *method = is_head(transaction) ? "GET" : info->request_method;
    for (size_t i = 0; i < routes.count; i++) {
        if (string_equal(routes.items[i].path, info->local_uri)) {
            transaction->route = &routes.items[i];
            if (string_equal(transaction->route->method, method)) {
                return true;
            }
        }
    }
    return transaction->route != NULL ? refuse(transaction, HTTP_BAD_METHOD, "method not allowed")
                                      : refuse(transaction, HTTP_NOT_FOUND, "no such path");
}

static bool refuse_size(struct http_transaction *transaction, size_t limit_bytes)
{
    return refuse(transaction, HTTP_TOO_LARGE,
                  limit_bytes > 0 ? "the body is larger than 8 MiB" : "this path takes no body");
}

/* Memory is reserved for the bytes that come, not for those that are promised. */
static bool read_body(struct http_transaction *transaction, size_t limit_bytes)
{
    long long declared_bytes = mg_get_request_info(transaction->connection)->content_length;
    if (declared_bytes > (long long)limit_bytes) {
        return refuse_size(transaction, limit_bytes);
    }
    if (string_equal(mg_get_header(transaction->connection, "Expect"), "100-continue")) {
        mg_printf(transaction->connection, "HTTP/1.1 100 Continue\r\n\r\n");
    }
    char chunk[CHUNK_BYTES];
    int got = 0;
    while ((got = mg_read(transaction->connection, chunk, sizeof chunk)) > 0) {
        if (transaction->body.length + (size_t)got > limit_bytes) {
            return refuse_size(transaction, limit_bytes);
        }
        if (!http_reserve(&transaction->request, (size_t)got, &transaction->response)) {
            return false;
        }
        buffer_append(&transaction->body, chunk, (size_t)got);
    }
    transaction->body_is_read = got == 0 && (long long)transaction->body.length >= declared_bytes;
    return transaction->body_is_read ||
           refuse(transaction, HTTP_TIMEOUT, "the body did not come whole and in time");
}

bool http_transaction_receive(struct http_transaction *transaction, struct http_routes routes)
{
    transaction->request.reservation = &transaction->reservation;
    transaction->response =
        (struct http_response){.status = HTTP_OK, .content_type = HTTP_PLAIN_TEXT};
    if (!find_route(transaction, routes) ||
        !read_body(transaction,
                   string_equal(transaction->route->method, "GET") ? 0 : LIMIT_OBJECT_BYTES)) {
        return false;
    }
    transaction->request.authorization =
        string_or_empty(mg_get_header(transaction->connection, "Authorization"));
    transaction->request.body = buffer_string(&transaction->body);
    transaction->request.body_bytes = transaction->body.length;
    return true;
}

/* Closing a socket with bytes unread resets it, and the client would never see the refusal. The
 * request's deadline bounds this too. */
static void discard_body(struct http_transaction *transaction)
{
    char chunk[CHUNK_BYTES];
    for (size_t bytes = 0; bytes < 2 * LIMIT_OBJECT_BYTES; bytes += sizeof chunk) {
        if (mg_read(transaction->connection, chunk, sizeof chunk) <= 0) {
            return;
        }
    }
}

static void format_head(const struct http_transaction *transaction, bool keep_alive,
                        struct buffer *head)
{
    const struct http_response *response = &transaction->response;
    buffer_format(head,
                  "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n"
                  "X-Content-Type-Options: nosniff\r\n",
                  response->status, mg_get_response_code_text(NULL, response->status),
                  response->content_type, response->body.length);
    if (response->status == HTTP_UNAUTHORIZED) {
        buffer_append_string(head, "WWW-Authenticate: Bearer\r\n");
    }
    if (response->status == HTTP_BAD_METHOD) {
        buffer_format(head, "Allow: %s\r\n", transaction->route->method);
    }
    buffer_append_string(head, keep_alive ? "\r\n" : "Connection: close\r\n\r\n");
}

void http_transaction_send(struct http_transaction *transaction, bool keep_alive)
{
    drop_body(transaction);
    keep_alive = keep_alive && transaction->body_is_read;
    if (!keep_alive) {
        mg_disable_connection_keep_alive(transaction->connection);
    }
    /* One write is one TLS record and one packet. */
    CLEANUP(buffer_fini) struct buffer message = {0};
    format_head(transaction, keep_alive, &message);
    if (!is_head(transaction)) {
        buffer_append(&message, transaction->response.body.bytes,
                      transaction->response.body.length);
    }
    if (mg_write(transaction->connection, message.bytes, message.length) != (int)message.length) {
        mg_disable_connection_keep_alive(transaction->connection);
    } else if (!transaction->body_is_read) {
        discard_body(transaction);
    }
}
