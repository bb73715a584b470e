/* /healthz and /readyz. The loop reports here, and the server's threads read. */
#pragma once

#include <stdatomic.h>

#include "adapters/http/server.h"
#include "core/base/arena.h"
#include "ports/clock.h"

struct health {
    struct clock_port clock;
    int64_t stall_ms;              /* A loop that does not turn for this long hangs. */
    struct tls_identity *identity; /* The webhook's, or NULL. */

    _Atomic int64_t turned_ms; /* Monotonic. */
    /* Never cleared. All replicas lose the API server together, and a Service without endpoints
     * would then fail admissions for a while after it is back. */
    atomic_bool has_synced;
    atomic_bool stopping;
};

void health_note_turn(struct health *health);

/* Appends both routes, which borrow `health`. */
void health_route(struct health *health, struct arena *arena, struct http_routes *routes);
