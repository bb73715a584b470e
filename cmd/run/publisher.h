/* Decides when the loop shows the webhooks a new snapshot: at once when an object has changed, so
 * that two policies applied together see each other, and a few times a second for nodes. */
#pragma once

#include "core/engine.h"
#include "ports/admission.h"

/* Zeroed but for the port, it is ready. */
struct publisher {
    struct admission_port admission;
    uint64_t revisions[KIND_COUNT]; /* As last published. */
    bool synced[KIND_COUNT];
    int64_t quiet_until_ms;
};

/* Returns the monotonic time at which to call again, whatever happens, or TIME_NEVER. */
int64_t publisher_update(struct publisher *publisher, struct engine *engine, int64_t now_ms);
