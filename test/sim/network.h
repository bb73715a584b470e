/* Requests between a process and the server. They are delayed, refused, lost, and applied after
 * their sender has given up or died. Two things hold, as the budget's promise needs: none leaves
 * once it has expired, and none lands more than REQUEST_TIMEOUT_MS after it left. */
#pragma once

#include "test/sim/world.h"

struct inflight_request {
    struct request request;
    struct process *sender; /* NULL once it has died. */
    const char *sender_name;
    /* On true time. Each is TIME_NEVER when it is past, not yet known, or not to be. */
    int64_t leaves_ms;
    int64_t lands_ms;
    int64_t answered_ms;
    bool failed; /* Its sender is told so, whatever the server makes of it. */
    struct queued_input *answer;
    struct arena arena;
};

void network_send(struct world *world, struct process *sender, const struct request *request);
/* A dying process's unsent requests are dropped. Those that it has sent still arrive. */
void network_forget(struct world *world, const struct process *sender);
int64_t network_due_ms(const struct world *world);
void network_advance(struct world *world);
void network_fini(struct world *world);

/* Whether the server has yet to see it, and may. */
bool inflight_request_may_land(const struct inflight_request *sent);
