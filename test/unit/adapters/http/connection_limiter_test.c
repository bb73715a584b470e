#include <criterion/criterion.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "adapters/http/connection_limiter.h"
#include "core/base/instant.h"

enum {
    LIMIT = 4,
    CLIENTS_MAX = 9
};

static struct connection_limiter limiter;
static struct client clients[CLIENTS_MAX];
static int far_ends[CLIENTS_MAX];
static size_t client_count;
static int listener;

/* Returns our end. */
static int connect_client(void)
{
    struct sockaddr_in address;
    socklen_t address_bytes = sizeof address;
    cr_assert_eq(getsockname(listener, (struct sockaddr *)&address, &address_bytes), 0);
    far_ends[client_count] = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert_eq(connect(far_ends[client_count], (struct sockaddr *)&address, address_bytes), 0);
    return accept(listener, NULL, NULL);
}

/* Connects a client that then sends nothing. */
static void *connect_idle_client(void *unused)
{
    struct client *client = &clients[client_count];
    int socket = connect_client();
    client_count++;
    connection_limiter_admit(&limiter, client, socket);
    connection_limiter_set_awaited(&limiter, client, true);
    return unused;
}

/* With no grace, unless a test gives some. */
static void begin(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    listener = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert_eq(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    cr_assert_eq(listen(listener, CLIENTS_MAX), 0);
    connection_limiter_init(&limiter, (struct connection_limits){.connections = LIMIT});
    while (client_count < LIMIT) {
        connect_idle_client(NULL);
    }
}

static void end(void)
{
    for (size_t i = 0; i < client_count; i++) {
        connection_limiter_leave(&limiter, &clients[i]);
        close(clients[i].socket);
        close(far_ends[i]);
    }
    close(listener);
    connection_limiter_fini(&limiter);
}

TestSuite(connection_limiter, .init = begin, .fini = end, .timeout = 60);

/* A character for each client: 'x' if its connection has been closed. */
static const char *closed_marks(void)
{
    static char marks[CLIENTS_MAX + 1];
    for (size_t i = 0; i < client_count; i++) {
        struct pollfd ours = {.fd = clients[i].socket};
        marks[i] = poll(&ours, 1, 0) > 0 ? 'x' : '.';
    }
    return marks;
}

static bool serve(size_t client)
{
    bool may_stay = connection_limiter_begin_work(&limiter, &clients[client]);
    connection_limiter_end_work(&limiter, &clients[client], true);
    return may_stay;
}

Test(connection_limiter, the_longest_silence_makes_room_but_work_in_hand_never_does)
{
    connection_limiter_begin_work(&limiter, &clients[0]);
    connect_idle_client(NULL);
    connect_idle_client(NULL);
    cr_expect_str_eq(closed_marks(), ".xx...");
}

Test(connection_limiter, a_client_that_waits_for_us_has_not_stalled)
{
    connection_limiter_set_awaited(&limiter, &clients[0], false);
    cr_assert_eq(send(far_ends[1], "x", 1, 0), 1);
    cr_assert_eq(poll(&(struct pollfd){.fd = clients[1].socket, .events = POLLIN}, 1, -1), 1);
    connect_idle_client(NULL);
    cr_expect_str_eq(closed_marks(), "..x..");
}

Test(connection_limiter, a_connection_kept_for_reuse_outlasts_silent_newcomers)
{
    serve(0);
    while (client_count < CLIENTS_MAX) {
        connect_idle_client(NULL);
    }
    cr_expect_str_eq(closed_marks(), ".xxxxx...");
}

Test(connection_limiter, the_grace_is_short_once_many_have_stalled)
{
    for (size_t i = 0; i < LIMIT; i++) {
        connect_idle_client(NULL);
    }
    limiter.limits.grace_ms = 60 * MINUTE_MS;
    connect_idle_client(NULL);
    cr_expect_str_eq(closed_marks(), "xxxxx....");
}

Test(connection_limiter, within_the_grace_a_newcomer_waits_and_busy_connections_give_way)
{
    limiter.limits.grace_ms = 60 * MINUTE_MS;
    for (size_t i = 0; i < LIMIT; i++) {
        cr_assert(serve(i));
    }
    pthread_t newcomer;
    cr_assert_eq(pthread_create(&newcomer, NULL, connect_idle_client, NULL), 0);
    while (serve(0)) {
        usleep(1000);
    }
    connection_limiter_leave(&limiter, &clients[0]);
    pthread_join(newcomer, NULL);
    cr_expect_str_eq(closed_marks(), ".....");
}

Test(connection_limiter, after_close_all_it_admits_nobody)
{
    connection_limiter_close_all(&limiter, 0);
    connect_idle_client(NULL);
    cr_expect_str_eq(closed_marks(), "xxxxx");
}
