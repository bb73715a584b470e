/* No repair starts without room in every budget, or in its policy's own 10%, and none stalls.
 *
 * As for taints, limits are as the operator knew them, but it answers for every record that is on
 * the server or may still land there. */
#include <inttypes.h>

#include "test/sim/oracle.h"
#include "test/sim/repair_log.h"

#define STALL_MS (3 * MINUTE_MS)

static bool is_of(struct world *world, const char *text, const struct node *node,
                  const char *policy_uid)
{
    struct repair_record record;
    return repair_record_parse(text, &world->scratch, &record) &&
           string_equal(record.node_uid, node->uid) &&
           (policy_uid == NULL || string_equal(record.policy_uid, policy_uid));
}

/* A NULL policy stands for any. */
static bool may_be_escalating(struct world *world, const struct node *known, const char *policy_uid)
{
    const struct node *actual = memory_cluster_node(world->cluster, known->name);
    if (actual == NULL) {
        return false;
    }
    bool found =
        is_of(world, string_map_get(actual->annotations, ANNOTATION_REPAIR), known, policy_uid);
    for (size_t i = 0; i < world->inflight.count; i++) {
        const struct inflight_request *sent = world->inflight.items[i];
        found = found ||
                (inflight_request_may_land(sent) &&
                 is_of(world, repair_log_written(&sent->request), known, policy_uid) &&
                 string_equal(sent->request.target.resource_version, actual->resource_version));
    }
    return found;
}

static bool is_limited(const struct process *process, const struct object *policy,
                       const struct node *node)
{
    return oracle_has_active_entry(process->observed_state.cluster, policy, node,
                                   process_now(process).wall_ms);
}

static bool may_use(struct world *world, const struct memory_cluster *known,
                    const struct budget *budget, const struct node *node)
{
    bool found =
        budget->policy_selector.expressions.count == 0 && may_be_escalating(world, node, NULL);
    for (size_t i = 0; i < memory_cluster_count(known, KIND_POLICY); i++) {
        const struct object *policy = memory_cluster_object_at(known, KIND_POLICY, i);
        found = found || (oracle_budget_selects(budget, policy) &&
                          may_be_escalating(world, node, policy->uid));
    }
    return found;
}

static void judge_room(struct world *world, const struct node *node, const char *budget_name,
                       int64_t used, int64_t limit)
{
    if (used >= limit) {
        world_fail(world, "%s starts a repair with %" PRId64 " of %" PRId64 " under way in %s",
                   node->name, used, limit, budget_name);
    } else if (used > 0 && used + 1 == limit) {
        world_reach(world, "repairs that took the last of several slots");
    }
}

static void judge_budget(struct world *world, const struct process *process,
                         const struct object *object, const struct object *policy,
                         const struct node *node)
{
    const struct memory_cluster *known = process->observed_state.cluster;
    const struct budget *budget = object->spec.budget;
    int64_t used = 0;
    for (size_t i = 0; i < memory_cluster_count(known, KIND_NODE); i++) {
        const struct node *other = memory_cluster_node_at(known, i);
        used += other != node && oracle_budget_groups(budget, node, other) &&
                may_use(world, known, budget, other);
    }
    if (oracle_budget_covers(budget, node) && oracle_budget_selects(budget, policy)) {
        judge_room(world, node, object->name, used,
                   oracle_budget_limit(known, budget, node, process_now(process).wall_ms));
    }
}

static void judge_own_limit(struct world *world, const struct process *process,
                            const struct object *policy, const struct node *node)
{
    const struct memory_cluster *known = process->observed_state.cluster;
    int64_t selected = 0;
    int64_t used = 0;
    for (size_t i = 0; i < memory_cluster_count(known, KIND_NODE); i++) {
        const struct node *other = memory_cluster_node_at(known, i);
        selected += oracle_selects(&policy->spec.policy->selector, other);
        used += other != node && !is_limited(process, policy, other) &&
                may_be_escalating(world, other, policy->uid);
    }
    judge_room(world, node, policy->name, used, (selected + 9) / 10);
    world_reach(world, "repairs under a policy's own 10%");
}

static void judge_request(struct world *world, const struct inflight_request *sent)
{
    struct repair_record next;
    if (!repair_record_parse(repair_log_written(&sent->request), &world->scratch, &next)) {
        return;
    }
    const struct memory_cluster *known = sent->sender->observed_state.cluster;
    const struct node *node = memory_cluster_node(known, sent->request.target.name);
    struct repair_record last = repair_log_record(world, node);
    if (string_equal(last.policy_uid, next.policy_uid) ||
        may_be_escalating(world, node, next.policy_uid)) {
        return;
    }
    if (last.phase != PHASE_WAITING) {
        world_reach(world, "takeovers");
    }
    const struct object *policy = repair_log_policy(known, next.policy_uid);
    if (policy == NULL || oracle_blocker(known, policy, node) != NULL) {
        world_fail(world, "%s starts a repair without cause", node->name);
        return;
    }
    for (size_t i = 0; last.phase == PHASE_WAITING && i < memory_cluster_count(known, KIND_BUDGET);
         i++) {
        judge_budget(world, sent->sender, memory_cluster_object_at(known, KIND_BUDGET, i), policy,
                     node);
    }
    if (!is_limited(sent->sender, policy, node)) {
        judge_own_limit(world, sent->sender, policy, node);
    }
}

static void judge_progress(struct world *world, const struct node *node)
{
    struct repair_record record = repair_log_record(world, node);
    const struct object *policy = repair_log_policy(world->cluster, record.policy_uid);
    bool passing = record.phase == PHASE_WITHDRAWING || record.phase == PHASE_REVERTING ||
                   record.phase == PHASE_PROVISIONING || record.phase == PHASE_RETIRING ||
                   record.phase == PHASE_RECALLING || record.phase == PHASE_VERIFIED;
    bool recovered = policy != NULL && record.phase != PHASE_FAILED && oracle_is_ready(node) &&
                     oracle_policy_is_valid(world->cluster, policy) &&
                     oracle_signal(policy->spec.policy, node) == ORACLE_CLEARED &&
                     oracle_has_transition_time(policy->spec.policy, node);
    if ((passing || recovered) && world->clock.now.wall_ms - record.since_ms > STALL_MS) {
        world_fail(world, "%s is stuck in step %s", node->name, record_phase_name(record.phase));
    }
}

void repair_judge_progress(struct world *world)
{
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        judge_progress(world, memory_cluster_node_at(world->cluster, i));
    }
}

const struct check REPAIR_PACE_INVARIANTS = {
    .judge_request = judge_request,
    .milestones = {"repairs that took the last of several slots",
                   "repairs under a policy's own 10%", "takeovers"},
};
