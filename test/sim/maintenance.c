/* A rolling reboot and a Hold share one budget with a policy whose nodes fall sick at random.
 * Whatever happens to the operator, the three together keep the budget, and each node of the pool
 * is rebooted exactly once. */
#include "test/sim/repair_agent.h"
#include "test/sim/repair_log.h"
#include "test/sim/run.h"
#include "test/sim/workload.h"
#include "test/support/cluster_driver.h"

#define ROLL "roll"
#define HOLD "hold"
#define HELD_NODE "n0"
#define FAULT_KEY POLICY_KEY_PREFIX "a"

enum {
    NODE_COUNT = 6
};

static size_t limit_of(const struct world *world)
{
    return 1 + world->seed % 3;
}

static void set_sick(struct world *world, size_t index, bool sick)
{
    struct node node = *memory_cluster_node_at(world->cluster, index);
    workload_report(world, &node, "Sick", sick);
    memory_cluster_put_node(world->cluster, &node);
}

static void apply_maintenance(struct world *world, const char *name, enum maintenance_action action,
                              struct string_list nodes)
{
    struct maintenance *maintenance = ARENA_NEW(&world->arena, struct maintenance, 1);
    *maintenance = (struct maintenance){.node_names = nodes, .reason = "", .action = action};
    maintenance->policy.steps.drain.timeout_ms = 20 * SECOND_MS;
    maintenance->policy.steps.reboot.limits.timeout_ms = 10 * MINUTE_MS;
    maintenance->policy.steps.verify_ms = 10 * SECOND_MS;
    maintenance_prepare(maintenance, name);
    TRACE(world, "user: applies maintenance %s", name);
    workload_apply(
        world,
        (struct object){.kind = KIND_MAINTENANCE, .name = name, .spec.maintenance = maintenance});
}

static void populate(struct world *world)
{
    struct string_list pool = {0};
    for (size_t i = 0; i < NODE_COUNT; i++) {
        const char *name = arena_format(&world->arena, "n%zu", i);
        workload_put_node(world, name, false, 0);
        if (!string_equal(name, HELD_NODE)) {
            *ARENA_APPEND(&world->arena, &pool) = name;
        }
    }
    repair_log_open(world);
    workload_apply_budget(world, arena_format(&world->arena, "%zu", limit_of(world)));
    struct policy *policy = repair_policy_new(world, FAULT_KEY);
    policy->guard.max_percent = 100;
    policy->steps.drain.present = true;
    repair_policy_apply(world, "policy-a", policy);
    apply_maintenance(world, ROLL, MAINTENANCE_REBOOT, pool);
}

static void disturb(struct world *world)
{
    struct object *hold = memory_cluster_object(world->cluster, KIND_MAINTENANCE, HOLD);
    if (world_chance(world, 80)) {
        set_sick(world, world_below(world, NODE_COUNT), world_chance(world, 25));
    } else if (hold != NULL) {
        (void)memory_cluster_delete(world->cluster, KIND_MAINTENANCE, HOLD);
    } else {
        struct string_list nodes = {0};
        *ARENA_APPEND(&world->arena, &nodes) = HELD_NODE;
        apply_maintenance(world, HOLD, MAINTENANCE_HOLD, nodes);
    }
}

static void conclude(struct world *world)
{
    for (size_t i = 0; i < NODE_COUNT; i++) {
        set_sick(world, i, false);
    }
    (void)memory_cluster_delete(world->cluster, KIND_MAINTENANCE, HOLD);
}

static const char *maintenance_of(const struct node *node)
{
    const struct taint *taint = taints_find(node->taints, MAINTENANCE_TAINT_KEY);
    return taint != NULL ? taint->value : NULL;
}

static bool has_fault_taint(const struct node *node)
{
    return taints_find(node->taints, FAULT_KEY) != NULL;
}

static void judge_budget(struct world *world)
{
    size_t taken = 0;
    size_t rolling = 0;
    size_t sick = 0;
    for (size_t i = 0; i < NODE_COUNT; i++) {
        const struct node *node = memory_cluster_node_at(world->cluster, i);
        taken += maintenance_of(node) != NULL || has_fault_taint(node);
        rolling += string_equal(maintenance_of(node), ROLL);
        sick += has_fault_taint(node);
        if (maintenance_of(node) != NULL && has_fault_taint(node)) {
            world_fail(world, "%s has a policy's taint and a maintenance's", node->name);
        }
    }
    if (taken > limit_of(world) || rolling > 1) {
        world_fail(world, "%zu nodes are taken, %zu of them for the reboot, under a budget of %zu",
                   taken, rolling, limit_of(world));
    }
    if (taken == limit_of(world) && rolling > 0 && sick > 0) {
        world_reach(world, "budgets that a reboot and a fault fill together");
    }
}

static void play_agent(struct world *world, const struct node *node)
{
    if (!repair_agent_is_asked(world, node)) {
        return;
    }
    if (!string_equal(node->boot_id, FIRST_BOOT) || !node->unschedulable) {
        world_fail(world, "%s is rebooted twice, or without a drain", node->name);
    }
    repair_agent_reboot(world, node, false);
}

static void judge_write(struct world *world, const struct inflight_request *sent,
                        const struct node *before)
{
    (void)sent;
    if (before == NULL) {
        return;
    }
    const struct node *after = memory_cluster_node(world->cluster, before->name);
    const struct object *hold = memory_cluster_object(world->cluster, KIND_MAINTENANCE, HOLD);
    if (string_equal(maintenance_of(before), HOLD) && before->unschedulable) {
        bool is_given_back = maintenance_of(after) == NULL || !after->unschedulable;
        if (is_given_back && hold != NULL && !hold->deleting) {
            world_fail(world, "%s is given back while its Hold stands", after->name);
        }
        world_reach(world, "writes to a held node");
    }
    judge_budget(world);
    play_agent(world, after);
}

static void play(struct world *world)
{
    run_chaos_and_settle(world);
    run_quiet_period(world);
    CHECKS_CALL(judge_settled, world)
    const struct status *status =
        &memory_cluster_object(world->cluster, KIND_MAINTENANCE, ROLL)->status;
    const struct status_condition *ready = status_condition(status, "Ready");
    if (world->repair_log->reboots != NODE_COUNT - 1 ||
        status_count(status, "doneCount") != NODE_COUNT - 1 || ready == NULL ||
        ready->status != CONDITION_TRUE) {
        world_fail(world, "the roll ends after %zu reboots with: %s", world->repair_log->reboots,
                   ready != NULL ? ready->message : "no status");
    }
    for (size_t i = 0; i < NODE_COUNT; i++) {
        const struct node *node = memory_cluster_node_at(world->cluster, i);
        if (node->taints.count > 0 || node->unschedulable) {
            world_fail(world, "%s is never given back", node->name);
        }
    }
}

static const struct check MAINTENANCE = {
    .populate = populate,
    .disturb = disturb,
    .weight = 10,
    .conclude = conclude,
    .judge_write = judge_write,
    .milestones = {"budgets that a reboot and a fault fill together", "writes to a held node"},
};

static const struct check *const CHECKS[] = {&FAULTS, &WRITE_INVARIANTS, &REPORT_INVARIANTS,
                                             &MAINTENANCE, NULL};

const struct suite MAINTENANCE_SUITE = {"maintenance", CHECKS, play, 1, &MAINTENANCE};
