/* The inside of the engine, for the files that make it up: engine, informer, first_list,
 * controllers, tick, view. */
#pragma once

#include "core/cache/node_writer.h"
#include "core/engine_options.h"
#include "core/nodeconfig/nodeconfig.h"
#include "core/remediation/remediation.h"

enum sync_state {
    SYNC_STALE, /* Only a sync that begins from now on can be trusted. */
    SYNC_LISTING,
    SYNC_CURRENT,
    SYNC_INTERRUPTED, /* Complete but behind, until its watch has resumed and caught up. */
    SYNC_ABSENT,
};

struct cache_state {
    enum sync_state sync;
    uint32_t epoch; /* Counts syncs, to find what the last one did not show. */
    uint64_t revision;
    /* Whether it has ever been asked for, been complete, or failed to be listed. */
    bool asked;
    bool filled;
    bool lost;
};

struct engine {
    struct engine_options options;
    struct engine_context ctx;

    struct cache_state caches[KIND_COUNT];
    struct node_store nodes;
    struct object_cache objects[KIND_COUNT]; /* The one for nodes stays empty. */
    struct vector writable; /* The cached objects of all kinds that are not read-only. */
    struct node_writer writer;
    void *states[KIND_COUNT]; /* Each belongs to the kind's row in controllers.c. */

    /* These two write to nodes. The tick merges their wishes into one patch. */
    struct remediation remediation;
    struct nodeconfig nodeconfig;
    uint64_t policy_keys_revision; /* Of the policies whose keys `nodeconfig` has. */

    /* By when first_list.c will trust the nodes or list them again. TIME_NEVER once it has. */
    int64_t first_list_due_ms;

    bool stopping;
    bool handing_over;
    int64_t handover_until_ms;

    /* When a tick is next due: at once, or by either clock. */
    bool has_news;
    int64_t ticked_wall_ms;
    struct instant due;
};
