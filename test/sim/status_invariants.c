/* Once settled, the status of every policy and budget on the server says what the oracle does. */
#include <inttypes.h>

#include "test/sim/check.h"
#include "test/sim/oracle.h"

struct expectation {
    struct string_list selected, matched, pending, held, unknown, remediated, vetoed;
    bool signal_present;
    bool guard_tripped;
    bool guard_too_tight;
    bool budget_exhausted;
    bool held_back;
    bool clashes;
};

static void expect_count(struct world *world, const struct object *object, const char *field,
                         int64_t expected)
{
    int64_t actual = status_count(&object->status, field);
    if (actual != expected) {
        world_fail(world, "%s has %s %" PRId64 ", not %" PRId64, object->name, field, actual,
                   expected);
    }
}

static void expect_node_set(struct world *world, const struct object *object, const char *node_set,
                            struct string_list names)
{
    expect_count(world, object, arena_format(&world->scratch, "%sCount", node_set),
                 (int64_t)names.count);
    const char *field = arena_format(&world->scratch, "%sNodes", node_set);
    if (!string_list_equal(status_list(&object->status, field), names)) {
        world_fail(world, "%s has the wrong %s", object->name, field);
    }
}

static void expect_reason(struct world *world, const struct object *object, const char *reason)
{
    const struct status_condition *condition = status_condition(&object->status, "Remediating");
    if (condition == NULL || !string_equal(condition->reason, reason) ||
        condition->generation != object->generation ||
        (condition->status == CONDITION_TRUE) != string_equal(reason, "NodesRemediated")) {
        world_fail(world, "%s says %s, not %s of its present generation", object->name,
                   condition != NULL ? condition->reason : "nothing", reason);
    }
}

static void expect_condition(struct world *world, const struct object *object, const char *type,
                             bool expected)
{
    const struct status_condition *condition = status_condition(&object->status, type);
    if ((condition != NULL && condition->status == CONDITION_TRUE) != expected) {
        world_fail(world, "%s is wrongly %s%s", object->name, expected ? "not " : "", type);
    }
}

static void add_if(struct world *world, struct string_list *node_set, const struct node *node,
                   bool member)
{
    if (member) {
        *ARENA_APPEND(&world->scratch, node_set) = node->name;
    }
}

/* A flapping node has no wait to measure. Whether the leader saw it flap is not in the cluster, so
 * where that matters the status is taken at its word. */
static bool is_held(const struct object *object, const struct node *node)
{
    const struct policy *policy = object->spec.policy;
    if (oracle_has_transition_time(policy, node)) {
        return false;
    }
    if (policy->debounce.flap_count > 0) {
        return string_list_contains(status_list(&object->status, "heldNodes"), node->name);
    }
    bool tainted = oracle_own_taint(policy, node->taints) != NULL;
    return (tainted ? policy->debounce.exit_ms : policy->debounce.enter_ms) > 0;
}

static bool is_due(const struct world *world, const struct object *object, const struct node *node)
{
    return !is_held(object, node) &&
           oracle_taint_blocker(world->cluster, object, node, world->clock.now.wall_ms) == NULL;
}

/* Why a node that reports the fault, and has waited, is not taken up; NULL unless HeldBack says. */
static const char *held_back_for(const struct world *world, const struct object *object,
                                 const struct node *node)
{
    const struct policy *policy = object->spec.policy;
    int64_t wall_ms = world->clock.now.wall_ms;
    if (oracle_signal(policy, node) != ORACLE_MATCHED) {
        return NULL;
    }
    if (oracle_is_starting(policy, node, wall_ms)) {
        return "young nodes held back";
    }
    if (oracle_is_stale(policy, node, wall_ms)) {
        return "stale conditions held back";
    }
    const char *blocker =
        is_held(object, node) ? NULL : oracle_taint_blocker(world->cluster, object, node, wall_ms);
    if (string_equal(blocker, ORACLE_MAINTENANCE)) {
        return "nodes left to others' maintenance";
    }
    return string_equal(blocker, ORACLE_PEER_NOT_READY) ? "nodes held for the control plane" : NULL;
}

static bool has_clash(const struct policy *policy, const struct node *node)
{
    size_t with_key = 0;
    for (size_t i = 0; i < node->taints.count; i++) {
        with_key += string_equal(node->taints.items[i].key, policy->taint.key);
    }
    return with_key > (oracle_own_taint(policy, node->taints) != NULL ? 1 : 0);
}

static void expect_node(struct world *world, const struct object *object, const struct node *node,
                        struct expectation *expected)
{
    const struct policy *policy = object->spec.policy;
    enum oracle_signal signal = oracle_signal_at(policy, node, world->clock.now.wall_ms);
    bool tainted = oracle_own_taint(policy, node->taints) != NULL;
    bool held = is_held(object, node) && signal == (tainted ? ORACLE_CLEARED : ORACLE_MATCHED);
    add_if(world, &expected->selected, node, true);
    add_if(world, &expected->matched, node, signal == ORACLE_MATCHED);
    add_if(world, &expected->pending, node, signal == ORACLE_MATCHED && !tainted && !held);
    add_if(world, &expected->held, node, held);
    add_if(world, &expected->unknown, node, signal == ORACLE_UNKNOWN);
    add_if(world, &expected->remediated, node, tainted);
    add_if(world, &expected->vetoed, node, oracle_is_vetoed(node));
    expected->signal_present |= node_condition(node, policy->condition.type) != NULL;
    struct oracle_guard guard =
        oracle_guard(world->cluster, policy, node, world->clock.now.wall_ms);
    expected->guard_tripped |= guard.tripped;
    expected->guard_too_tight |= guard.too_tight;
    const char *held_back = held_back_for(world, object, node);
    if (held_back != NULL) {
        expected->held_back = true;
        world_reach(world, held_back);
    }
    if (tainted && signal == ORACLE_UNKNOWN) {
        world_reach(world, "tainted nodes that give no signal");
    }
    expected->budget_exhausted |= is_due(world, object, node);
}

static const char *reason_for(const struct policy *policy, const struct expectation *expected)
{
    const struct {
        bool applies;
        const char *reason;
    } ranking[] = {
        {policy->paused, "Paused"},
        {expected->guard_tripped, "GuardTripped"},
        {expected->remediated.count > 0, "NodesRemediated"},
        {expected->budget_exhausted, "BudgetExhausted"},
        {expected->pending.count > 0, "Pending"},
        {expected->held.count + expected->unknown.count > 0, "Held"},
    };
    for (size_t i = 0; i < COUNT_OF(ranking); i++) {
        if (ranking[i].applies) {
            return ranking[i].reason;
        }
    }
    return "NoRemediation";
}

static void judge_policy(struct world *world, const struct object *object)
{
    if (!oracle_policy_is_valid(world->cluster, object)) {
        expect_reason(world, object, "InvalidSpec");
        expect_condition(world, object, "Ready", false);
        world_reach(world, "InvalidSpec");
        return;
    }
    struct expectation expected = {0};
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        const struct node *node = memory_cluster_node_at(world->cluster, i);
        if (oracle_selects(&object->spec.policy->selector, node)) {
            expect_node(world, object, node, &expected);
        }
        expected.clashes |= has_clash(object->spec.policy, node);
    }
    expect_node_set(world, object, "selected", expected.selected);
    expect_node_set(world, object, "matched", expected.matched);
    expect_node_set(world, object, "pending", expected.pending);
    expect_node_set(world, object, "held", expected.held);
    expect_node_set(world, object, "unknown", expected.unknown);
    expect_node_set(world, object, "remediated", expected.remediated);
    expect_node_set(world, object, "vetoed", expected.vetoed);
    const char *reason = reason_for(object->spec.policy, &expected);
    expect_reason(world, object, reason);
    world_reach(world, reason);
    expect_condition(world, object, "Ready", !expected.guard_too_tight);
    expect_condition(world, object, "HeldBack", expected.held_back);
    expect_condition(world, object, "TaintClash", expected.clashes);
    if (expected.clashes) {
        world_reach(world, "TaintClash");
    }

    const struct status_condition *signal = status_condition(&object->status, "SignalPresent");
    bool missing = expected.selected.count > 0 && !expected.signal_present;
    if (signal == NULL || (signal->status == CONDITION_FALSE) != missing) {
        world_fail(world, "%s has the wrong SignalPresent", object->name);
    }
}

static bool is_due_under(const struct world *world, const struct budget *budget,
                         const struct node *node)
{
    bool due = false;
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_POLICY); i++) {
        const struct object *policy = memory_cluster_object_at(world->cluster, KIND_POLICY, i);
        due = due || (oracle_budget_limits_taint(budget, policy) && is_due(world, policy, node));
    }
    return due;
}

/* Whether no earlier node shares its place in the budget's topology. */
static bool is_first_of_group(const struct world *world, const struct budget *budget, size_t index)
{
    const struct node *node = memory_cluster_node_at(world->cluster, index);
    bool first = oracle_budget_covers(budget, node);
    for (size_t i = 0; i < index; i++) {
        first =
            first && !oracle_budget_groups(budget, node, memory_cluster_node_at(world->cluster, i));
    }
    return first;
}

struct budget_counts {
    int64_t selected, allowed, used, waiting;
};

static void count_group(struct world *world, const struct object *object, const struct node *member,
                        struct budget_counts *counts)
{
    const struct budget *budget = object->spec.budget;
    struct oracle_limit limit =
        oracle_limit_of(world->cluster, object, member, world->clock.now.wall_ms);
    int64_t selected = 0;
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        const struct node *node = memory_cluster_node_at(world->cluster, i);
        if (oracle_budget_groups(budget, member, node)) {
            selected++;
            counts->waiting +=
                is_due_under(world, budget, node) && !oracle_limit_has_room(&limit, node);
        }
    }
    counts->selected += selected;
    counts->allowed += limit.nodes == ORACLE_NO_LIMIT ? selected : limit.nodes;
    counts->used += oracle_limit_used(&limit);
}

static void judge_budget(struct world *world, const struct object *object)
{
    const struct budget *budget = object->spec.budget;
    struct budget_counts counts = {0};
    if (!oracle_budget_has_topology(budget)) {
        count_group(world, object, NULL, &counts);
    }
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        if (oracle_budget_has_topology(budget) && is_first_of_group(world, budget, i)) {
            count_group(world, object, memory_cluster_node_at(world->cluster, i), &counts);
        }
    }
    bool has_policy = budget->policy_selector.expressions.count == 0;
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_POLICY); i++) {
        has_policy |=
            oracle_budget_selects(budget, memory_cluster_object_at(world->cluster, KIND_POLICY, i));
    }
    expect_condition(world, object, "Ready",
                     oracle_budget_is_valid(budget) && counts.selected > 0 && has_policy);
    expect_count(world, object, "selectedCount", counts.selected);
    expect_count(world, object, "allowedCount", counts.allowed);
    expect_count(world, object, "usedCount", counts.used);
    expect_count(world, object, "waitingCount", counts.waiting);
}

static void judge_settled(struct world *world)
{
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_POLICY); i++) {
        judge_policy(world, memory_cluster_object_at(world->cluster, KIND_POLICY, i));
    }
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_BUDGET); i++) {
        judge_budget(world, memory_cluster_object_at(world->cluster, KIND_BUDGET, i));
    }
}

const struct check STATUS_INVARIANTS = {
    .judge_settled = judge_settled,
    .milestones = {"InvalidSpec", "Paused", "GuardTripped", "NodesRemediated", "BudgetExhausted",
                   "Pending", "Held", "NoRemediation", "TaintClash", "young nodes held back",
                   "stale conditions held back", "nodes left to others' maintenance",
                   "nodes held for the control plane", "tainted nodes that give no signal"},
};
