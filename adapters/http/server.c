#include "adapters/http/server.h"

#include <civetweb.h>

#include "adapters/http/address.h"
#include "adapters/http/connection_limiter.h"
#include "adapters/http/transaction.h"
#include "adapters/system/allocator.h"
#include "core/base/arena.h"
#include "core/base/instant.h"
#include "core/base/memory.h"

/* Each of three API servers keeps 25 connections for reuse, and in a burst opens one for each
 * request. One costs about 100 KB. The spare threads hold new connections that wait for room, and
 * the backlog holds the rest. */
enum {
    CONNECTIONS_MAX = 80,
    SPARE_THREADS = 4,
    BACKLOG = 4096,
};

/* An API server in a burst can take a second to go on with a handshake, and it gives a webhook 3 s.
 * Probes have only 1 s, so a server that keeps no connections always uses the short grace. */
#define GRACE_MS (2 * SECOND_MS)
#define SHORT_GRACE_MS (SECOND_MS / 4)

/* For a handshake, for a whole request, and for its response. */
#define DEADLINE_MS (5 * SECOND_MS)

/* Longer than the API server's 90 s, or a close would race with its next request. */
#define IDLE_MS (120 * SECOND_MS)

struct http_server {
    struct http_server_options options;
    struct mg_context *context;
    struct connection_limiter limiter;
    atomic_size_t shared_bytes;
};

/* This thread's connection. */
static _Thread_local struct client client;
static _Thread_local struct connection_limiter *client_limiter;

/* Takes civetweb's first log message while this thread starts a server. */
static _Thread_local struct error *start_error;

static struct http_server *server_of(const struct mg_connection *connection)
{
    return mg_get_user_data(mg_get_context(connection));
}

static void on_accept(const struct mg_connection *connection, int socket)
{
    client_limiter = &server_of(connection)->limiter;
    connection_limiter_admit(client_limiter, &client, socket);
}

static void on_wait(int waits)
{
    connection_limiter_set_awaited(client_limiter, &client, waits != 0);
}

static void on_close(const struct mg_connection *connection)
{
    connection_limiter_leave(&server_of(connection)->limiter, &client);
}

static void on_closed(const struct mg_connection *connection)
{
    tls_handshake_forget();
    if (connection_limiter_has_shrunk(&server_of(connection)->limiter)) {
        allocator_trim();
    }
}

static int on_request(struct mg_connection *connection)
{
    struct http_server *server = server_of(connection);
    CLEANUP(http_transaction_fini)
    struct http_transaction transaction = {.connection = connection,
                                           .reservation = {.shared_bytes = &server->shared_bytes}};
    if (!http_transaction_receive(&transaction, server->options.routes)) {
        http_transaction_send(&transaction, false);
        return transaction.response.status;
    }
    bool may_stay = connection_limiter_begin_work(&server->limiter, &client);
    transaction.route->handle(transaction.route->context, &transaction.request,
                              &transaction.response);
    bool served = transaction.response.status == HTTP_OK;
    http_transaction_send(&transaction, server->options.keep_alive && served && may_stay);
    connection_limiter_end_work(&server->limiter, &client, served);
    return transaction.response.status;
}

static int on_tls_setup(void *ssl_config, void *user_data)
{
    const struct http_server *server = user_data;
    tls_handshake_configure(ssl_config, server->options.identity);
    return 1;
}

static int on_log_message(const struct mg_connection *connection, const char *message)
{
    const struct http_server *server = server_of(connection);
    if (start_error == NULL) {
        LOG(server->options.log, LOG_DEBUG, "trouble with a connection",
            {"server", server->options.name}, {"error", message});
    } else if (start_error->message[0] == '\0') {
        error_set(start_error, "%s", message);
    }
    return 1;
}

static void init_civetweb(void)
{
    mg_init_library(0);
}

static bool start(struct http_server *server, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_civetweb);

    CLEANUP(buffer_fini) struct buffer listening = {0};
    if (!address_translate(server->options.address, &listening, error)) {
        return false;
    }
    buffer_append_string(&listening, server->options.identity != NULL ? "s" : "");

    CLEANUP(arena_fini) struct arena arena = {0};
    /* clang-format off */
    const char *settings[] = {
        "listening_ports", listening.bytes,
        "num_threads", arena_format(&arena, "%d", CONNECTIONS_MAX + SPARE_THREADS),
        "listen_backlog", arena_format(&arena, "%d", BACKLOG),
        "request_timeout_ms", arena_format(&arena, "%d", (int)DEADLINE_MS),
        "enable_keep_alive", server->options.keep_alive ? "yes" : "no",
        "keep_alive_timeout_ms", arena_format(&arena, "%d", (int)IDLE_MS),
        "tcp_nodelay", "1",
        "enable_auth_domain_check", "no",
        NULL,
    };
    /* clang-format on */
    struct mg_callbacks callbacks = {
        .connection_accepted = on_accept,
        .connection_waits = on_wait,
        .connection_close = on_close,
        .connection_closed = on_closed,
        .begin_request = on_request,
        .init_ssl = server->options.identity != NULL ? on_tls_setup : NULL,
        .log_message = on_log_message,
    };
    error->message[0] = '\0';
    start_error = error;
    server->context = mg_start(&callbacks, server, settings);
    start_error = NULL;
    return server->context != NULL;
}

struct http_server *http_server_new(const struct http_server_options *options, struct error *error)
{
    struct http_server *server = memory_new(sizeof *server);
    server->options = *options;
    struct connection_limits limits = {
        .connections = CONNECTIONS_MAX,
        .grace_ms = options->keep_alive ? GRACE_MS : SHORT_GRACE_MS,
        .short_grace_ms = SHORT_GRACE_MS,
    };
    connection_limiter_init(&server->limiter, limits);
    if (!start(server, error)) {
        error_wrap(error, "the %s server cannot listen on \"%s\"", options->name, options->address);
        http_server_free(server);
        return NULL;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    LOG(options->log, LOG_INFO, "listening", {"server", options->name},
        {"address", options->address},
        {"port", arena_format(&arena, "%d", http_server_port(server))});
    return server;
}

void http_server_free(struct http_server *server)
{
    if (server == NULL) {
        return;
    }
    connection_limiter_close_all(&server->limiter, DEADLINE_MS);
    mg_stop(server->context);
    connection_limiter_fini(&server->limiter);
    free(server);
}

int http_server_port(const struct http_server *server)
{
    struct mg_server_port port = {0};
    mg_get_server_ports(server->context, 1, &port);
    return port.port;
}

bool http_address_is_off(const char *address)
{
    return address[0] == '\0' || string_equal(address, "0");
}
