/* Decides when the loop shows the webhooks a new snapshot: at once when an object has changed, so
 * that two policies applied together see each other, and a few times a second for nodes. */
#pragma once

#include "adapters/http/snapshot_store.h"
#include "core/engine.h"

/* Zeroed but for the store, it is ready. */
struct publisher {
    struct snapshot_store *snapshots;
    uint64_t revisions[KIND_COUNT]; /* As last published. */
    bool synced[KIND_COUNT];
    bool nodes_changed;
    int64_t quiet_until_ms;
};

/* Returns the monotonic time at which to call again, whatever happens, or TIME_NEVER. */
int64_t publisher_update(struct publisher *publisher, struct engine *engine, int64_t now_ms);
