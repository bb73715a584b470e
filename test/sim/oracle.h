/* The rules, stated as plainly as they can be: every answer comes from a walk over a whole cluster.
 * It shares no logic with the engine, and reads only what the workloads generate. */
#pragma once

#include "test/sim/observed_state.h"

#define ORACLE_NO_LIMIT INT64_MAX

/* The only time zone. Its clocks are a minute ahead, so that a short run can tell it from UTC. */
#define ORACLE_ZONE "Test/Minute"
#define ORACLE_ZONE_RULES "<+0001>-0:01"

/* Policies and nodes: oracle.c. */

enum oracle_signal {
    ORACLE_MATCHED,
    ORACLE_CLEARED,
    ORACLE_UNKNOWN,
};

bool oracle_evicts(const struct policy *policy);
bool oracle_is_disruptive(const struct policy *policy);
/* Whether it is disruptive and has not chosen a limit of its own in place of the defaults. */
bool oracle_has_default_limits(const struct policy *policy);

bool oracle_selects(const struct selector *selector, const struct node *node);
bool oracle_selector_is_valid(const struct selector *selector);
bool oracle_is_ready(const struct node *node);
bool oracle_is_control_plane(const struct node *node);
bool oracle_is_vetoed(const struct node *node);

/* What the condition says, whatever its age and the node's. */
enum oracle_signal oracle_signal(const struct policy *policy, const struct node *node);
bool oracle_is_starting(const struct policy *policy, const struct node *node, int64_t wall_ms);
bool oracle_is_stale(const struct policy *policy, const struct node *node, int64_t wall_ms);
/* What the policy may believe of it. At TIME_UNSET, no age counts. */
enum oracle_signal oracle_signal_at(const struct policy *policy, const struct node *node,
                                    int64_t wall_ms);
bool oracle_has_transition_time(const struct policy *policy, const struct node *node);

/* The taint with the policy's key, value and effect, or NULL. */
const struct taint *oracle_own_taint(const struct policy *policy, struct taints taints);
/* The policy that owns a taint key, valid or not; NULL if none does. */
const struct object *oracle_owner(const struct memory_cluster *cluster, const char *key);
bool oracle_policy_is_valid(const struct memory_cluster *cluster, const struct object *policy);

/* The nodes that the guard counts in one group. */
struct oracle_guard {
    int64_t matched;
    int64_t total;
    bool tripped;
    bool too_tight; /* One matched node would trip it. */
};

struct oracle_guard oracle_guard(const struct memory_cluster *cluster, const struct policy *policy,
                                 const struct node *member, int64_t wall_ms);

/* Each of these says what forbids an act, waits and budgets apart, or NULL if nothing does. */

/* Any act at all, for a policy whose ages are off. */
const char *oracle_blocker(const struct memory_cluster *cluster, const struct object *policy,
                           const struct node *node);
const char *oracle_taint_blocker(const struct memory_cluster *cluster, const struct object *policy,
                                 const struct node *node, int64_t wall_ms);
/* The start of a repair. */
const char *oracle_step_blocker(const struct memory_cluster *cluster, const struct object *policy,
                                const struct node *node, int64_t wall_ms);

#define ORACLE_GUARD_TRIPPED "the guard is tripped"
#define ORACLE_TAINT_CLASH "another taint has its key and effect"
#define ORACLE_MAINTENANCE "someone else is working on the node"
#define ORACLE_PEER_NOT_READY "another control-plane node is not Ready"

/* Waits: oracle_waits.c. */

/* Whether what a process has seen can justify calling the node's present signal `wait_ms` old. */
bool oracle_has_waited(const struct observed_state *observed_state, const struct object *policy,
                       const struct node *node, int64_t wait_ms, struct instant now);
/* Whether these versions may show the node entering the condition often enough to be flapping. */
bool oracle_may_be_flapping(const struct policy *policy, struct seen_versions versions);
/* Whether a disruptive policy must still wait for the budgets that were applied with it. */
bool oracle_spec_is_new(const struct observed_state *observed_state, const struct object *policy,
                        struct instant now);
/* When the node's present signal began, by this value of ANNOTATION_TRIGGERS; or TIME_NEVER. */
int64_t oracle_recorded_since_ms(const char *annotation, const struct policy *policy,
                                 const struct node *node);

/* Budgets: oracle_budgets.c. */

enum oracle_limit_kind {
    ORACLE_DECLARED,
    ORACLE_SHARED,
    ORACLE_OWN,
    ORACLE_CONTROL_PLANE,
};

/* How many nodes of a cluster may be tainted at one moment. */
struct oracle_limit {
    enum oracle_limit_kind kind;
    const char *name;
    int64_t nodes;
    const struct object *object; /* The declared budget, or the policy whose own limit it is. */
    const struct memory_cluster *cluster;
    int64_t wall_ms;
    const struct node *member; /* Stands for its topology value, in a declared budget. */
};

struct oracle_limits {
    struct oracle_limit *items;
    size_t count;
};

bool oracle_budget_is_valid(const struct budget *budget);
bool oracle_budget_covers(const struct budget *budget, const struct node *node);
bool oracle_budget_selects(const struct budget *budget, const struct object *policy);
bool oracle_budget_limits_taint(const struct budget *budget, const struct object *policy);
/* Whether it covers the node, under the same topology value as `member`. */
bool oracle_budget_groups(const struct budget *budget, const struct node *member,
                          const struct node *node);
/* For the topology value of `member`, which may be NULL if the budget has no topology. */
int64_t oracle_budget_limit(const struct memory_cluster *cluster, const struct budget *budget,
                            const struct node *member, int64_t wall_ms);
bool oracle_budget_has_topology(const struct budget *budget);
/* Whether a declared budget stands in for the default ones. */
bool oracle_has_active_entry(const struct memory_cluster *cluster, const struct object *policy,
                             const struct node *node, int64_t wall_ms);

struct oracle_limit oracle_limit_of(const struct memory_cluster *cluster,
                                    const struct object *budget, const struct node *member,
                                    int64_t wall_ms);
/* All that must have room before the policy taints the node. */
struct oracle_limits oracle_limits(const struct memory_cluster *cluster,
                                   const struct object *policy, const struct node *node,
                                   int64_t wall_ms, struct arena *arena);
/* Whether the node would count against the limit if it had these taints. */
bool oracle_limit_counts(const struct oracle_limit *limit, const struct node *node,
                         struct taints taints);
int64_t oracle_limit_used(const struct oracle_limit *limit);
bool oracle_limit_has_room(const struct oracle_limit *limit, const struct node *node);
