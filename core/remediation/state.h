/* The state of the controller for policies, maintenances and budgets. */
#pragma once

#include "core/cache/node_writer.h"
#include "core/remediation/policy_state.h"
#include "core/repair/repair_set.h"

/* Which caches are complete, with their watch up. */
struct cache_sync {
    bool nodes;
    bool all;          /* Every cache that the decisions of policies rest on. */
    bool maintenances; /* No policy waits for these. */
};

/* Set the first three and call repairs_init(). The rest starts zeroed. */
struct remediation {
    struct node_store *nodes;
    struct object_cache *budgets;
    bool undo_all;

    struct vector policy_states; /* Of policies and maintenances, in order of name. */
    struct budget_tracker budget_tracker;
    struct queue queue;          /* Taints that are due. */
    struct heap removals;        /* Nothing holds these back. */
    struct heap timers;          /* Node states, by wall time. */
    struct vector stale_records; /* Writable nodes, in order of name. See node_records.h. */
    struct repairs repairs;

    bool roles_stale;
    bool budgets_stale;
    size_t control_plane_unready; /* As the blockers were last worked out. */

    struct cache_sync sync;   /* As of the last tick. */
    int64_t nodes_current_ms; /* The last wall time at which the nodes were current. */
};

/* False for a maintenance while its kind cannot be read. */
static inline bool remediation_sees_kind_of(const struct remediation *remediation,
                                            const struct policy_state *state)
{
    return remediation->sync.maintenances || !state->is_maintenance;
}
