/* One policy's state for every node: two bytes each for most, and a node state for those few that
 * are matched or tainted. It observes and decides; it neither paces nor writes. A
 * NodeMaintenance has one too. */
#pragma once

#include "core/budget/queue.h"
#include "core/io/reason.h"
#include "core/remediation/decision.h"
#include "core/remediation/gauges.h"
#include "core/remediation/guard.h"

/* See blocker.h. */
enum blocker {
    BLOCKER_NONE,
    BLOCKER_PAUSED,
    BLOCKER_VETOED,
    BLOCKER_GUARD,
    BLOCKER_GUARD_REOPENED, /* The first that HeldBack names, for a new process to find there. */
    BLOCKER_TAINT_CLASH,
    BLOCKER_MAINTENANCE,
    BLOCKER_OTHERS_MAINTENANCE,
    BLOCKER_CONTROL_PLANE,
    BLOCKER_RELEASED,
    BLOCKER_MANUAL_RELEASE,
    BLOCKER_TOO_COSTLY,
    BLOCKER_STALE,
    BLOCKER_STARTING,
    BLOCKER_NEW_SPEC,
    BLOCKER_REFUSED, /* From here on, only for a maintenance. */
    BLOCKER_STOPPED,
    BLOCKER_UNDER_REPAIR,
    BLOCKER_ONE_AT_A_TIME,
    BLOCKER_COUNT,
};

/* The tallies besides the node sets. */
enum {
    TALLY_REPORTING = NODE_SET_COUNT, /* Selected nodes that have the condition at all. */
    TALLY_CLASHING,
    TALLY_UNDER_MAINTENANCE,
    TALLY_COUNT,
};

/* A policy's role, given its own spec and the other policies. */
enum role {
    ROLE_INVALID, /* Changes no taints. */
    ROLE_ACTIVE,
    ROLE_RELEASING, /* Being deleted: removes its taint from every node. */
};

/* The state of one node that matters to one policy. */
struct node_state {
    struct policy_state *policy_state;
    struct cached_node *cached;
    struct observation observation;
    struct debounce_state debounce;
    struct decision decision;
    int64_t tainted_ms; /* Since when, as far as we can tell; TIME_NEVER if it is not. */
    int64_t first_seen_tainted_ms;
    bool adding; /* A write that adds the taint might be missing from the cache. */
    unsigned unconfirmed_before_adding; /* Writes that say nothing of the taint. */
    enum blocker blocker;
    const struct budget_set *counted_in; /* NULL unless it is tainted or `adding`. */

    struct heap_entry timer;
    struct heap_entry removal;
    struct queue_entry addition;
};

/* See maintenance.h. */
struct maintenance_state {
    const struct vector *peers; /* Every policy state, including its own. */
    char *refusal;              /* NULL unless it is refused. */
    enum reason refusal_reason;
    enum blocker gate; /* As of the last tick. */
};

struct policy_state {
    struct cached_object *cached;
    bool is_maintenance;
    char *spec_problem; /* NULL if the spec is valid on its own. */
    bool key_is_usable;
    bool awaits_nodes; /* No node is assessed until a list has all that the policy reads. */
    struct policy_limits limits;
    int64_t settles_ms; /* When a new spec may begin to act; TIME_NEVER once it may. */

    enum role role;
    const struct policy_state *key_owner; /* Itself, an older policy, or NULL if no one may be. */
    int64_t rank;

    uint16_t *state_bits; /* By slot: a bit for each tally that the node is in. */
    size_t state_bit_capacity;
    size_t tallies[TALLY_COUNT];
    size_t blocked[BLOCKER_COUNT]; /* Node states, by their blocker. */
    size_t counted;
    size_t patterns_given_up; /* On how many nodes, since the spec was new. */
    struct guard guard;
    struct map node_states; /* By node name. */
    int64_t recheck_ms;     /* When time could first change a node that has no node state. */

    struct budget_consumer budgets;
    bool out_of_budget;
    bool warnings_known;
    struct maintenance_state planned; /* Unused for a policy. */
    bool warned[REASON_COUNT];        /* So that each warning is given once. */
};

struct policy_state *policy_state_new(struct cached_object *cached, struct budget_tracker *tracker);

/* Every node must have been forgotten. */
void policy_state_free(struct policy_state *state);

static inline const struct policy *policy_state_spec(const struct policy_state *state)
{
    return state->cached->object->spec.policy;
}

static inline const char *policy_state_name(const struct policy_state *state)
{
    return state->cached->object->name;
}

/* "policy" or "maintenance". */
static inline const char *policy_state_noun(const struct policy_state *state)
{
    return kind_names(state->cached->object->kind)->noun;
}

/* For a new spec. Every node must then be assessed again, as if it were new. `before` is NULL for
 * a new policy, and `watched` says that the change was seen as it happened. */
void policy_state_restart(struct policy_state *state, const struct object *before, bool watched,
                          int64_t now_ms);

/* For a new version of the object with the same spec. */
void policy_state_rebind(struct policy_state *state);

/* For new labels, which wait like a new spec for the budgets that were edited with them. */
void policy_state_relabel(struct policy_state *state, int64_t now_ms);

/* Judges the guard and ends a new spec's wait. Returns whether any blocker may have changed. */
bool policy_state_judge(struct policy_state *state, int64_t now_ms);

/* A node at one moment, with what is worked out once for all policies. */
struct node_sample {
    struct cached_node *cached;
    const struct node *before; /* As it was when last assessed, or NULL. */
    struct observation_time when;
    bool under_maintenance;
};

/* Returns the node's state, if it has or had one; the caller ends one that node_state_is_over(). */
struct node_state *policy_state_assess(struct policy_state *state,
                                       const struct node_sample *sample);

/* Takes the node out of the tallies. The caller ends its node state. */
void policy_state_forget(struct policy_state *state, const struct cached_node *cached);

/* NULL if it has none. */
struct node_state *policy_state_node(const struct policy_state *state,
                                     const struct cached_node *cached);

bool policy_state_lists(const struct policy_state *state, const struct cached_node *cached,
                        enum node_set node_set);

/* False when nodes are selected and none of them reports the condition. */
bool policy_state_has_signal(const struct policy_state *state);

static inline bool policy_state_is_valid(const struct policy_state *state)
{
    return state->spec_problem == NULL && state->key_owner == state;
}

/* Why the policy is invalid, or NULL. */
const char *policy_state_problem(const struct policy_state *state, struct arena *arena);

struct policy_gauges policy_state_gauges(const struct policy_state *state);

/* Counts the node in the budgets that apply to it now, or in none. */
void node_state_set_counted(struct node_state *node_state, bool counted);
void node_state_set_blocker(struct node_state *node_state, enum blocker blocker);

/* The wall time at which it must be assessed again even if nothing changes, or TIME_NEVER. */
int64_t node_state_deadline_ms(const struct node_state *node_state);

bool node_state_is_over(const struct node_state *node_state, int64_t now_ms);

/* The node state must be in no heap, and not counted. */
void node_state_free(struct node_state *node_state);
