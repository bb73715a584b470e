#include "adapters/http/connection_limiter.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "adapters/system/clock.h"

enum {
    HANDSHAKES_MAX = 2,
    SHRINK_STEP = 4,
    RECHECK_MS = 20, /* Nothing announces that a connection has stalled. */
    STALL_MEMORY_MS = 10000,
};

void connection_limiter_init(struct connection_limiter *limiter, struct connection_limits limits)
{
    *limiter = (struct connection_limiter){.limits = limits};
    condvar_init(&limiter->condvar);
}

void connection_limiter_fini(struct connection_limiter *limiter)
{
    assert(limiter->clients.count == 0);
    vector_fini(&limiter->clients);
    condvar_fini(&limiter->condvar);
}

/* False if its connection has been closed already. */
static bool remove_client(struct connection_limiter *limiter, const struct client *client)
{
    for (size_t i = 0; i < limiter->clients.count; i++) {
        if (limiter->clients.items[i] == client) {
            vector_remove_at(&limiter->clients, i);
            return true;
        }
    }
    return false;
}

/* The client's thread then sees the end of the stream, and closes the socket. */
static void close_connection(struct connection_limiter *limiter, struct client *client)
{
    shutdown(client->socket, SHUT_RDWR);
    remove_client(limiter, client);
}

/* The wait is timed from our last send, or else from the connect. The kernel keeps that time, so a
 * wait in the backlog counts and dripped bytes do not reset it. Unread bytes mean that our thread
 * is the slow one. */
static bool is_stalled(const struct client *client, int64_t grace_ms)
{
    int unread_bytes = 0;
    struct tcp_info tcp;
    socklen_t tcp_bytes = sizeof tcp;
    return client->awaited && !client->busy &&
           ioctl(client->socket, FIONREAD, &unread_bytes) == 0 && unread_bytes == 0 &&
           getsockopt(client->socket, IPPROTO_TCP, TCP_INFO, &tcp, &tcp_bytes) == 0 &&
           tcp.tcpi_last_data_sent >= grace_ms;
}

/* Connections that the API server keeps for reuse are spared, up to half of the limit. */
static bool spares_served(const struct connection_limiter *limiter)
{
    size_t served = 0;
    for (size_t i = 0; i < limiter->clients.count; i++) {
        const struct client *client = limiter->clients.items[i];
        served += client->served;
    }
    return served <= limiter->limits.connections / 2;
}

static int64_t choose_grace_ms(const struct connection_limiter *limiter, int64_t now_ms)
{
    struct connection_limits limits = limiter->limits;
    if (limiter->recent_stalls >= limits.connections) {
        return limits.short_grace_ms;
    }
    /* While requests are being answered, this is more likely a burst than a lock-out. */
    bool answering = now_ms - limiter->last_answer_ms < limits.grace_ms;
    return answering ? 2 * limits.grace_ms : limits.grace_ms;
}

static bool close_one_stalled(struct connection_limiter *limiter, int64_t arrival_ms)
{
    int64_t now_ms = system_now().monotonic_ms;
    if (now_ms - limiter->last_stall_ms > STALL_MEMORY_MS) {
        limiter->recent_stalls = 0;
    }
    /* A burst makes room by itself, and is about to reuse the idle connections. */
    if (limiter->recent_stalls == 0 && now_ms - arrival_ms < limiter->limits.grace_ms / 2) {
        return false;
    }
    int64_t grace_ms = choose_grace_ms(limiter, now_ms);
    bool spare_served = spares_served(limiter);
    for (size_t i = 0; i < limiter->clients.count; i++) {
        struct client *client = limiter->clients.items[i];
        if (!(client->served && spare_served) && is_stalled(client, grace_ms)) {
            close_connection(limiter, client);
            limiter->recent_stalls++;
            limiter->last_stall_ms = now_ms;
            return true;
        }
    }
    return false;
}

/* A handshake costs as much CPU as twenty answers, and the API server gives a waiting request to
 * whichever connection is free first. So in a burst, answers go ahead of new connections. */
static bool is_busy_with_handshakes(const struct connection_limiter *limiter)
{
    size_t running = 0;
    for (size_t i = 0; i < limiter->clients.count; i++) {
        const struct client *client = limiter->clients.items[i];
        running += !client->served && !client->busy && !client->awaited;
    }
    return running >= HANDSHAKES_MAX;
}

static bool is_full(const struct connection_limiter *limiter)
{
    return limiter->clients.count >= limiter->limits.connections;
}

void connection_limiter_admit(struct connection_limiter *limiter, struct client *client, int socket)
{
    *client = (struct client){.socket = socket};
    int64_t arrival_ms = system_now().monotonic_ms;
    condvar_lock(&limiter->condvar);
    limiter->waiting++;
    while (is_busy_with_handshakes(limiter) ||
           (is_full(limiter) && !close_one_stalled(limiter, arrival_ms))) {
        condvar_wait(&limiter->condvar, &(int64_t){RECHECK_MS});
    }
    limiter->waiting--;
    vector_append(&limiter->clients, client);
    limiter->open++;
    limiter->peak = limiter->open > limiter->peak ? limiter->open : limiter->peak;
    if (limiter->closing) {
        close_connection(limiter, client);
    }
    condvar_unlock(&limiter->condvar);
}

void connection_limiter_leave(struct connection_limiter *limiter, struct client *client)
{
    condvar_lock(&limiter->condvar);
    if (remove_client(limiter, client)) {
        condvar_notify(&limiter->condvar);
    }
    limiter->open--;
    condvar_unlock(&limiter->condvar);
}

void connection_limiter_set_awaited(struct connection_limiter *limiter, struct client *client,
                                    bool awaited)
{
    condvar_lock(&limiter->condvar);
    client->awaited = awaited;
    if (awaited && !client->served) {
        condvar_notify(&limiter->condvar);
    }
    condvar_unlock(&limiter->condvar);
}

bool connection_limiter_has_shrunk(struct connection_limiter *limiter)
{
    condvar_lock(&limiter->condvar);
    bool shrunk = limiter->peak - limiter->open >= SHRINK_STEP;
    limiter->peak = shrunk ? limiter->open : limiter->peak;
    condvar_unlock(&limiter->condvar);
    return shrunk;
}

bool connection_limiter_begin_work(struct connection_limiter *limiter, struct client *client)
{
    condvar_lock(&limiter->condvar);
    client->busy = true;
    limiter->busy++;
    bool may_stay = limiter->waiting == 0 || !is_full(limiter) || spares_served(limiter);
    condvar_unlock(&limiter->condvar);
    return may_stay;
}

void connection_limiter_end_work(struct connection_limiter *limiter, struct client *client,
                                 bool served)
{
    condvar_lock(&limiter->condvar);
    client->busy = false;
    client->served = served;
    limiter->last_answer_ms = served ? system_now().monotonic_ms : limiter->last_answer_ms;
    if (remove_client(limiter, client)) {
        vector_append(&limiter->clients, client); /* The client's wait begins anew. */
    }
    if (--limiter->busy == 0) {
        condvar_notify(&limiter->condvar);
    }
    condvar_unlock(&limiter->condvar);
}

void connection_limiter_close_all(struct connection_limiter *limiter, int64_t timeout_ms)
{
    condvar_lock(&limiter->condvar);
    while (limiter->busy > 0 && condvar_wait(&limiter->condvar, &timeout_ms)) {
    }
    limiter->closing = true;
    while (limiter->clients.count > 0) {
        close_connection(limiter, limiter->clients.items[0]);
    }
    condvar_unlock(&limiter->condvar);
}
