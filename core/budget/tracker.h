/* Works out which budgets apply to which node, and for whom. */
#pragma once

#include "core/budget/usage.h"
#include "core/cache/node_store.h"
#include "core/cache/object_cache.h"

/* Something that takes nodes out of service, such as a policy. Reset it when a setting changes. */
struct budget_consumer {
    struct budget_tracker *tracker;
    struct string_map labels; /* Borrowed. What a policySelector is matched against. */
    bool evicts;              /* The taint moves pods, so budgets for steps limit it too. */
    bool disruptive;          /* The nodes count against the built-in limits. */
    bool limited;             /* Those limits also hold the consumer back. */
    bool planned;             /* A person chose the nodes, so `own` does not apply. */
    struct budget_usage own;
    struct map taint_sets; /* By node group, as is `step_sets`. */
    struct map step_sets;
};

/* Zeroed but for `policies`, it is ready for its first rebuild. It must not move. */
struct budget_tracker {
    const struct object_cache *policies;
    struct vector budgets; /* The declared ones, in order of name, and then deleted ones. */
    struct budget_usage shared;
    struct budget_usage control_plane;
    size_t control_plane_unready;
    struct vector with_repairs;       /* The usages that count any. */
    struct budget_consumer ownerless; /* For a repair that is undone after its owner has gone. */

    struct map groups;                   /* Nodes to which the same budgets apply. */
    const struct budget_group **members; /* By slot. */
    size_t member_capacity;
    int64_t until_ms;  /* The wall time at which a limit next changes by itself. */
    bool changed;      /* Set when any figure moves; the caller clears it. */
    uint64_t revision; /* Moves when a limit may have, or a taint takes or frees a step's room. */
};

/* The budgets that apply to one consumer's taint, or to its steps, on one group of nodes. */
struct budget_set {
    struct budget_tracker *tracker;
    struct vector limits;  /* Each must have room. */
    struct vector counted; /* Those, and the ones that only count its nodes. */
};

void budget_tracker_fini(struct budget_tracker *tracker);

/* Takes in the budgets as they are now. Every consumer must have been reset. */
void budget_tracker_rebuild(struct budget_tracker *tracker, const struct object_cache *budgets,
                            const struct node_store *nodes, int64_t now_ms);

/* Whether a window has opened or closed, a deleted budget has expired, or unused groups have piled
 * up, since the last rebuild. */
bool budget_tracker_is_outdated(const struct budget_tracker *tracker, int64_t now_ms);

/* For a node that is new or has changed, and for one that is leaving. */
void budget_tracker_add_node(struct budget_tracker *tracker, const struct cached_node *cached);
void budget_tracker_remove_node(struct budget_tracker *tracker, const struct cached_node *cached);

/* NULL before the rebuild that takes the budget in. */
const struct declared_budget *budget_tracker_find(const struct budget_tracker *tracker,
                                                  const char *name);

/* For a control-plane node: how many of the others are not Ready. For any other node, 0. */
size_t budget_tracker_unready_peers(const struct budget_tracker *tracker, const struct node *node);

struct budget_consumer budget_consumer_of(struct budget_tracker *tracker);

/* Frees its sets, in which no node may still be counted or queued. Repairs must be added again. */
void budget_consumer_reset(struct budget_consumer *consumer);

/* For its taint. A set lasts until the consumer is reset. */
const struct budget_set *budget_set_for(struct budget_consumer *consumer,
                                        const struct cached_node *cached);

/* For its steps. The node need not be in the cluster any more. */
const struct budget_set *budget_steps_for(struct budget_consumer *consumer,
                                          const struct node *node);

/* Adds or drops one taint for which the node counts in each budget of the set. */
void budget_set_count(const struct budget_set *set, const char *node, bool counted);

/* The first of the set's budgets that allows no nodes at all now, or NULL. */
const struct budget_usage *budget_set_first_closed(const struct budget_set *set);
