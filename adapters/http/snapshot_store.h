/* Shows the loop's caches to the webhooks' threads. References in the core are not atomic, so the
 * store counts a snapshot's readers itself and leaves the freeing to the loop's thread. */
#pragma once

#include "core/admission/snapshot.h"

/* Fewer than a server's connections: reviews that wait for the caches must leave room for others.
 */
enum {
    SNAPSHOTS_WAITERS_MAX = 64
};

struct snapshot_store;

struct snapshot_store *snapshot_store_new(void);

/* On the loop's thread, after the last reader has stopped and before the engine is freed. */
void snapshot_store_free(struct snapshot_store *snapshots);

/* On the loop's thread. Takes the snapshot, and retires the one before. */
void snapshot_store_publish(struct snapshot_store *snapshots, struct snapshot *snapshot);

/* Says that no later snapshot will come, so that no reader waits for one. */
void snapshot_store_freeze(struct snapshot_store *snapshots);

/* On the loop's thread. Frees the retired snapshots that nobody reads any more. */
void snapshot_store_collect(struct snapshot_store *snapshots);

/* On any thread. The latest snapshot: never NULL, but at first empty with no kind synced.
 * A reader takes no references to what is in it, and releases it soon. */
const struct snapshot *snapshot_store_acquire(struct snapshot_store *snapshots);
void snapshot_store_release(struct snapshot_store *snapshots, const struct snapshot *snapshot);

/* On any thread. Exchanges `*snapshot` for a later one, and takes the time that it waited from
 * `*timeout_ms`. False once that has run out, or at once if too many others are waiting. */
bool snapshot_store_acquire_next(struct snapshot_store *snapshots, const struct snapshot **snapshot,
                                 int64_t *timeout_ms);
