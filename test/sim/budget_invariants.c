/* No add goes over a limit: a declared budget's, a deleted one's for a minute, the default budget,
 * a policy's own, or one control-plane node at a time.
 *
 * The limit, and which nodes it covers, are as the operator knew them, so it is not blamed for a
 * limit that shrank or a taint added by hand behind its back. But it answers for every taint that
 * any operator has put on the server, seen or not, and for every add that may still land, its
 * predecessors' too. So this fails as soon as an overrun is possible, lucky timing or not. */
#include <inttypes.h>

#include "test/sim/check.h"
#include "test/sim/oracle.h"
#include "test/sim/workload.h"

static bool counts_by_operator(const struct oracle_limit *limit, const struct node *node,
                               struct taints taints)
{
    for (size_t i = 0; i < taints.count; i++) {
        struct taints one = {.items = &taints.items[i], .count = 1};
        if (!workload_is_by_hand(&taints.items[i]) && oracle_limit_counts(limit, node, one)) {
            return true;
        }
    }
    return false;
}

static bool may_yet_count(const struct world *world, const struct oracle_limit *limit,
                          const struct node *node, const struct node *actual)
{
    for (size_t i = 0; i < world->inflight.count; i++) {
        const struct inflight_request *sent = world->inflight.items[i];
        const struct request *request = &sent->request;
        if (request->type == REQUEST_PATCH_NODE && inflight_request_may_land(sent) &&
            string_equal(request->target.resource_version, actual->resource_version) &&
            counts_by_operator(limit, node, request->patch.taints)) {
            return true;
        }
    }
    return false;
}

static bool uses_limit(const struct world *world, const struct oracle_limit *limit,
                       const struct node *node)
{
    if (oracle_limit_counts(limit, node, node->taints)) {
        return true;
    }
    const struct node *actual = memory_cluster_node(world->cluster, node->name);
    return actual != NULL && string_equal(actual->uid, node->uid) &&
           (counts_by_operator(limit, node, actual->taints) ||
            may_yet_count(world, limit, node, actual));
}

/* The operator must count such a node, even if in truth its patch was lost, and so it may retry. */
static bool is_unconfirmed(const struct observed_state *observed_state,
                           const struct oracle_limit *limit, const struct node *node)
{
    const char *resource_version =
        observed_state_latest(observed_state, node->name)->resource_version;
    for (size_t i = 0; i < observed_state->attempts.count; i++) {
        const struct attempt *attempt = &observed_state->attempts.items[i];
        if (string_equal(attempt->resource_version, resource_version) &&
            counts_by_operator(limit, node, attempt->taints)) {
            return true;
        }
    }
    return false;
}

static void judge_limit(struct world *world, const struct process *process,
                        const struct oracle_limit *limit, const struct node *node)
{
    static const char *const LAST_SLOT[] = {
        [ORACLE_DECLARED] = "adds that took a budget's last slot",
        [ORACLE_SHARED] = "adds that took the default budget's last slot",
        [ORACLE_OWN] = "adds that took a policy's own last slot",
        [ORACLE_CONTROL_PLANE] = "adds that disrupted a control-plane node",
    };
    int64_t used = 0;
    for (size_t i = 0; i < memory_cluster_count(limit->cluster, KIND_NODE); i++) {
        used += uses_limit(world, limit, memory_cluster_node_at(limit->cluster, i));
    }
    bool needs_room =
        !uses_limit(world, limit, node) && !is_unconfirmed(&process->observed_state, limit, node);
    if (limit->nodes == 0 || (needs_room && used >= limit->nodes)) {
        world_fail(world, "%s is tainted with %" PRId64 " of %" PRId64 " in use in %s", node->name,
                   used, limit->nodes, limit->name);
    } else if (!needs_room) {
        world_reach(world, "adds that needed no new room");
    } else if (used + 1 == limit->nodes) {
        world_reach(world, LAST_SLOT[limit->kind]);
    }
}

/* A spec that came and went in one burst of input was never in force. */
static void judge_deleted_budgets(struct world *world, const struct process *process,
                                  const struct object *policy, const struct node *node)
{
    const struct observed_state *observed_state = &process->observed_state;
    struct instant now = process_now(process);
    for (size_t i = 0; i < observed_state->specs.count; i++) {
        const struct seen_spec *seen = &observed_state->specs.items[i];
        if (seen->object->kind == KIND_BUDGET && seen->gone_ms != TIME_NEVER &&
            seen->when.monotonic_ms < seen->gone_ms &&
            now.monotonic_ms - seen->gone_ms < MINUTE_MS &&
            observed_state_clock_is_steady(observed_state, now) &&
            oracle_budget_covers(seen->object->spec.budget, node) &&
            oracle_budget_limits_taint(seen->object->spec.budget, policy)) {
            struct oracle_limit limit =
                oracle_limit_of(observed_state->cluster, seen->object, node, now.wall_ms);
            limit.name = "a budget deleted under a minute ago";
            judge_limit(world, process, &limit, node);
            world_reach(world, "adds under a deleted budget");
        }
    }
}

static void note_narrowed_budgets(struct world *world, const struct memory_cluster *known,
                                  const struct object *policy, const struct node *node)
{
    for (size_t i = 0; i < memory_cluster_count(known, KIND_BUDGET); i++) {
        const struct budget *budget = memory_cluster_object_at(known, KIND_BUDGET, i)->spec.budget;
        if (!oracle_budget_covers(budget, node)) {
            continue;
        }
        if (!oracle_budget_selects(budget, policy)) {
            world_reach(world, "adds that a budget's policySelector left out");
        } else if (!oracle_budget_limits_taint(budget, policy)) {
            world_reach(world, "adds that a budget for steps left free");
        } else if (budget->windows.count > 0) {
            world_reach(world, "adds within a window");
        }
    }
}

static void judge_request(struct world *world, const struct inflight_request *sent)
{
    const struct request *request = &sent->request;
    if (request->type != REQUEST_PATCH_NODE || world->failure != NULL) {
        return;
    }
    const struct process *process = sent->sender;
    const struct memory_cluster *known = process->observed_state.cluster;
    const struct node *node = memory_cluster_node(known, request->target.name);
    for (size_t i = 0; i < memory_cluster_count(known, KIND_POLICY); i++) {
        const struct object *policy = memory_cluster_object_at(known, KIND_POLICY, i);
        if (oracle_own_taint(policy->spec.policy, request->patch.taints) == NULL ||
            oracle_own_taint(policy->spec.policy, node->taints) != NULL) {
            continue;
        }
        struct oracle_limits limits =
            oracle_limits(known, policy, node, process_now(process).wall_ms, &world->scratch);
        for (size_t j = 0; j < limits.count; j++) {
            judge_limit(world, process, &limits.items[j], node);
        }
        judge_deleted_budgets(world, process, policy, node);
        note_narrowed_budgets(world, known, policy, node);
    }
}

const struct check BUDGET_INVARIANTS = {
    .judge_request = judge_request,
    .milestones = {"adds that took a budget's last slot", "adds that needed no new room",
                   "adds that took the default budget's last slot",
                   "adds that took a policy's own last slot",
                   "adds that disrupted a control-plane node", "adds under a deleted budget",
                   "adds that a budget's policySelector left out",
                   "adds that a budget for steps left free", "adds within a window"},
};
