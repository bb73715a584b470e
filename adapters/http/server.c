#include "adapters/http/server.h"

#include <civetweb.h>

#include "adapters/http/address.h"
#include "adapters/http/crowd.h"
#include "adapters/http/exchange.h"
#include "adapters/system/allocator.h"
#include "adapters/tls/handshake.h"
#include "core/base/arena.h"
#include "core/base/instant.h"
#include "core/base/memory.h"

/* One API server keeps 25 connections for reuse. The spare threads greet newcomers while those who
 * were shut out to make room are leaving. */
enum {
    CONNECTIONS_MAX = 128,
    SPARE_THREADS = 8,
};

/* For a handshake, for a whole request, and for its response. */
#define DEADLINE_MS (5 * SECOND_MS)

/* Longer than the API server's 90 s, or a close would race with its next request. */
#define IDLE_MS (120 * SECOND_MS)

struct http_server {
    struct http_server_options options;
    struct mg_context *context;
    struct crowd crowd;
    atomic_size_t shared_bytes;
};

/* This thread's connection. */
static _Thread_local struct visitor visitor;

/* Where civetweb's complaints go while this thread starts a server. */
static _Thread_local struct error *first_complaint;

static struct http_server *server_of(const struct mg_connection *connection)
{
    return mg_get_user_data(mg_get_context(connection));
}

static void on_accept(const struct mg_connection *connection, int socket)
{
    crowd_admit(&server_of(connection)->crowd, &visitor, socket);
}

static void on_close(const struct mg_connection *connection)
{
    crowd_leave(&server_of(connection)->crowd, &visitor);
}

static void on_closed(const struct mg_connection *connection)
{
    tls_handshake_forget();
    if (crowd_has_thinned(&server_of(connection)->crowd)) {
        allocator_trim();
    }
}

static int on_request(struct mg_connection *connection)
{
    struct http_server *server = server_of(connection);
    CLEANUP(exchange_fini)
    struct exchange exchange = {.connection = connection,
                                .reservation = {.shared_bytes = &server->shared_bytes}};
    if (!exchange_receive(&exchange, server->options.routes)) {
        exchange_send(&exchange, false);
        return exchange.response.status;
    }
    crowd_begin_work(&server->crowd, &visitor);
    exchange.route->handle(exchange.route->context, &exchange.request, &exchange.response);
    bool served = exchange.response.status == HTTP_OK;
    exchange_send(&exchange, server->options.keep_alive && served);
    crowd_end_work(&server->crowd, &visitor, served);
    return exchange.response.status;
}

static int on_tls_setup(void *ssl_config, void *user_data)
{
    const struct http_server *server = user_data;
    tls_handshake_configure(ssl_config, server->options.identity);
    return 1;
}

static int on_complaint(const struct mg_connection *connection, const char *message)
{
    const struct http_server *server = server_of(connection);
    if (first_complaint == NULL) {
        LOG(server->options.log, LOG_DEBUG, "trouble with a connection",
            {"server", server->options.name}, {"error", message});
    } else if (first_complaint->message[0] == '\0') {
        error_set(first_complaint, "%s", message);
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
    buffer_append_text(&listening, server->options.identity != NULL ? "s" : "");

    CLEANUP(arena_fini) struct arena arena = {0};
    /* clang-format off */
    const char *settings[] = {
        "listening_ports", listening.bytes,
        "num_threads", arena_format(&arena, "%d", CONNECTIONS_MAX + SPARE_THREADS),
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
        .connection_close = on_close,
        .connection_closed = on_closed,
        .begin_request = on_request,
        .init_ssl = server->options.identity != NULL ? on_tls_setup : NULL,
        .log_message = on_complaint,
    };
    error->message[0] = '\0';
    first_complaint = error;
    server->context = mg_start(&callbacks, server, settings);
    first_complaint = NULL;
    return server->context != NULL;
}

struct http_server *http_server_new(const struct http_server_options *options, struct error *error)
{
    struct http_server *server = memory_new(sizeof *server);
    server->options = *options;
    crowd_init(&server->crowd, CONNECTIONS_MAX);
    if (!start(server, error)) {
        error_wrap(error, "the %s server cannot listen on \"%s\"", options->name, options->address);
        http_server_free(server);
        return NULL;
    }
    CLEANUP(buffer_fini) struct buffer port = {0};
    buffer_format(&port, "%d", http_server_port(server));
    LOG(options->log, LOG_INFO, "listening", {"server", options->name},
        {"address", options->address}, {"port", port.bytes});
    return server;
}

void http_server_free(struct http_server *server)
{
    if (server == NULL) {
        return;
    }
    crowd_disperse(&server->crowd, DEADLINE_MS);
    mg_stop(server->context);
    crowd_fini(&server->crowd);
    free(server);
}

int http_server_port(const struct http_server *server)
{
    struct mg_server_port port = {0};
    mg_get_server_ports(server->context, 1, &port);
    return port.port;
}
