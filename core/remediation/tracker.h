/* One policy's knowledge of every node: a byte each for most, and an episode for those few that
 * are matched or tainted. It observes and decides; it neither paces nor writes. */
#pragma once

#include "core/base/heap.h"
#include "core/node/store.h"
#include "core/remediation/gauges.h"
#include "core/remediation/guard.h"
#include "core/remediation/history.h"
#include "core/remediation/ledger.h"

/* What a policy may do, given its own spec and the other policies. */
enum role {
    ROLE_INVALID, /* Changes no taints. */
    ROLE_ACTIVE,
    ROLE_RELEASING, /* It is being deleted, and removes its taint from every node. */
};

/* A stretch of time in which one node matters to one policy. */
struct episode {
    struct tracker *tracker;
    struct node_record *record;
    struct reading reading;
    struct history history;
    struct decision decision;
    int64_t tainted_ms; /* Since when, as far as we can tell; TIME_NEVER if it is not. */
    int64_t first_seen_tainted_ms;
    bool adding;      /* A write that adds the taint might be missing from the cache. */
    bool charged;     /* It is tainted or `adding`, and the ledger knows. */
    bool in_fallback; /* It is charged to its policy's fallback too. */

    struct heap_entry timer;
    struct heap_entry place; /* In `lane`, or else among the removals. */
    struct lane *lane;
};

struct tracker {
    struct resource *resource;
    char *spec_problem; /* NULL if the spec is valid on its own. */
    bool key_is_usable;

    enum role role;
    const struct tracker *key_owner; /* Itself, a senior policy, or NULL if no one may be. */
    int64_t rank;

    uint8_t *marks; /* By slot: a bit for each roster that the node is in. */
    size_t mark_capacity;
    size_t tallies[ROSTER_COUNT];
    size_t reporting; /* Selected nodes that have the condition at all. */
    size_t charged;
    struct guard guard;
    struct map episodes; /* By node name. */

    /* The budget of an escalating policy's nodes that no active budget entry covers. */
    struct account fallback;
    bool out_of_budget;
    bool warnings_known;
    unsigned warnings; /* Those already given, so that each is given once. */
};

struct tracker *tracker_new(struct resource *resource);

/* Every node must have been forgotten. */
void tracker_free(struct tracker *tracker);

static inline const struct policy *tracker_policy(const struct tracker *tracker)
{
    return tracker->resource->object->spec.policy;
}

static inline const char *tracker_name(const struct tracker *tracker)
{
    return tracker->resource->object->name;
}

/* After the spec has changed. Every node must then be assessed again, as if it were new. */
void tracker_restart(struct tracker *tracker);

/* Takes the node in as it is now. `before` is how it was when last assessed, or NULL. Returns its
 * episode, if it has or had one; the caller ends one that episode_is_over(). */
struct episode *tracker_assess(struct tracker *tracker, struct node_record *record,
                               const struct node *before, int64_t now_ms, bool after_gap);

/* Takes the node out of the tallies. The caller ends its episode. */
void tracker_forget(struct tracker *tracker, const struct node_record *record);

/* NULL if it has none. */
struct episode *tracker_episode(const struct tracker *tracker, const struct node_record *record);

bool tracker_lists(const struct tracker *tracker, const struct node_record *record,
                   enum roster roster);

/* False when nodes are selected and none of them reports the condition. */
bool tracker_has_signal(const struct tracker *tracker);

/* What stops a policy from taking a step on a selected node, budgets aside. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_PAUSED,
    OBSTACLE_VETOED,
    OBSTACLE_GUARD
};

enum obstacle tracker_obstacle(const struct tracker *tracker, const struct node_record *record);

/* Whether the policy's nodes in this pool are under its fallback. */
bool tracker_falls_back(const struct tracker *tracker, const struct pool *pool);

/* Whether its repairs make objects, or replicas, that could outlive a node. */
bool tracker_may_leave_objects(const struct tracker *tracker);

/* Why the policy is invalid, or NULL. */
const char *tracker_problem(const struct tracker *tracker, struct arena *arena);

struct policy_gauges tracker_gauges(const struct tracker *tracker);

/* The wall time at which it must be assessed again even if nothing changes, or TIME_NEVER. */
int64_t episode_deadline_ms(const struct episode *episode);

bool episode_is_over(const struct episode *episode, int64_t now_ms);

/* It must be in no heap, and not charged. */
void episode_free(struct episode *episode);
