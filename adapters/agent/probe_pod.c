#include "adapters/agent/probe_pod.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

#include "adapters/agent/probe_protocol.h"
#include "adapters/agent/sockets.h"
#include "adapters/system/signals.h"

enum {
    RECONNECT_MS = 1000
};

static int open_udp(const struct socket_address *address)
{
    int udp = socket(address->any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (udp >= 0 && bind(udp, &address->any, address->length) != 0) {
        descriptor_close(&udp);
    }
    return udp;
}

/* The connection, or -1 if no agent listens. */
static int lend_socket(const struct socket_address *agent, int lent)
{
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (connect(connection, &agent->any, agent->length) != 0 ||
        !probe_send_descriptor(connection, lent)) {
        descriptor_close(&connection);
    }
    return connection;
}

static void answer(int udp)
{
    struct probe_datagram datagram;
    struct socket_address asker = {.length = sizeof asker.storage};
    if (recvfrom(udp, &datagram, sizeof datagram, 0, &asker.any, &asker.length) ==
            sizeof datagram &&
        memcmp(datagram.kind, PROBE_QUESTION, sizeof datagram.kind) == 0) {
        memcpy(datagram.kind, PROBE_ANSWER, sizeof datagram.kind);
        (void)sendto(udp, &datagram, sizeof datagram, 0, &asker.any, asker.length);
    }
}

bool probe_pod_serve(const char *pod_ip, uint16_t port, const char *agent_socket,
                     struct error *error)
{
    struct socket_address answering;
    struct socket_address asking;
    struct socket_address agent;
    if (!socket_address_of_ip(pod_ip, port, &answering, error) ||
        !socket_address_of_ip(pod_ip, 0, &asking, error) ||
        !socket_address_of_path(agent_socket, &agent, error)) {
        return false;
    }
    CLEANUP(descriptor_close) int udp = open_udp(&answering);
    CLEANUP(descriptor_close) int lent = udp >= 0 ? open_udp(&asking) : -1;
    if (lent < 0) {
        return error_set(error, "cannot listen on %s, port %u: %s", pod_ip, port, strerror(errno));
    }
    CLEANUP(descriptor_close) int connection = -1;
    while (!system_stop_requested()) {
        if (connection < 0) {
            connection = lend_socket(&agent, lent);
        }
        struct pollfd inputs[] = {{udp, POLLIN, 0}, {connection, POLLIN, 0}};
        (void)poll(inputs, COUNT_OF(inputs), RECONNECT_MS);
        if (inputs[0].revents != 0) {
            answer(udp);
        }
        if (inputs[1].revents != 0) { /* An agent sends nothing, so it has gone. */
            descriptor_close(&connection);
        }
    }
    return true;
}
