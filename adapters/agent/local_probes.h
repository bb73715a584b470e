/* The probes of the node's own disk, kubelet and runtime. Each port borrows its argument. */
#pragma once

#include "adapters/agent/sockets.h"
#include "ports/agent.h"

struct filesystem_probe {
    const char *file;
};

struct service_probe {
    const char *name; /* Of the address, for messages. */
    struct socket_address address;
};

/* Writes the file and syncs it. On a dead disk that may never return. */
struct probe_port filesystem_probe_port(struct filesystem_probe *probe);

/* Asks for /healthz. */
struct probe_port kubelet_probe_port(struct service_probe *probe);

/* Opens an HTTP/2 connection, as a CRI client would, and makes no call. A frozen runtime still
 * accepts connections, but does not answer. */
struct probe_port runtime_probe_port(struct service_probe *probe);
