/* Two nodes race for a budget's only slot while the operator fails. One takes it at once, and the
 * other's wait ends a moment later, when whoever leads then may not have seen that taint yet. */
#include "test/sim/run.h"
#include "test/sim/workload.h"

#define ENTER_MS (5 * SECOND_MS)

static void apply_policy(struct world *world, const char *name, const char *type, int64_t enter_ms)
{
    struct policy *policy = ARENA_NEW(&world->arena, struct policy, 1);
    *policy = (struct policy){
        .condition = {.type = type, .triggers = condition_status_bit(CONDITION_TRUE)},
        .debounce.enter_ms = enter_ms,
        .guard = {POLICY_ABSENT, POLICY_ABSENT, ""},
        .taint = {arena_format(&world->arena, POLICY_KEY_PREFIX "%s", name), "", TAINT_NO_SCHEDULE,
                  TIME_UNSET},
    };
    workload_apply(world,
                   (struct object){.kind = KIND_POLICY, .name = name, .spec.policy = policy});
}

static void populate(struct world *world)
{
    workload_put_node(world, "at-once", false, 0);
    workload_put_node(world, "waiting", false, 0);
    workload_apply_budget(world, "1");
    apply_policy(world, "fast", "Sick", 0);
    apply_policy(world, "slow", "Slow", ENTER_MS);
}

static void report(struct world *world, const char *name, const char *type, bool holds)
{
    struct node node = node_copy(&world->scratch, memory_cluster_node(world->cluster, name));
    workload_report(world, &node, type, holds);
    memory_cluster_put_node(world->cluster, &node);
}

static void pass_up_to(struct world *world, int64_t most_ms)
{
    run_until(world, world_now_ms(world) + world_between(world, 0, most_ms));
}

static void race(struct world *world)
{
    report(world, "waiting", "Slow", true);
    pass_up_to(world, ENTER_MS);
    report(world, "at-once", "Sick", true);
    pass_up_to(world, 100);
    FAULTS.disturb(world);
    pass_up_to(world, 20 * SECOND_MS);
    if (memory_cluster_node(world->cluster, "at-once")->taints.count > 0) {
        world_reach(world, "slots taken while another node waited");
    }
    report(world, "waiting", "Slow", false);
    report(world, "at-once", "Sick", false);
    pass_up_to(world, 10 * SECOND_MS);
}

static const struct check HANDOVER = {
    .populate = populate,
    .disturb = race,
    .weight = 100,
    .milestones = {"slots taken while another node waited"},
};

static const struct check *const CHECKS[] = {&HANDOVER, &FAULTS, &WRITE_INVARIANTS,
                                             &BUDGET_INVARIANTS, NULL};

const struct suite HANDOVER_SUITE = {"handover", CHECKS, run_chaos_and_settle, 1, &HANDOVER};
