/* A detector flags every node, new ones too, and no guard or budget is in the way. Whatever happens
 * to the operator, exactly three nodes get machine steps, and then the policy is stalled. */
#include "test/sim/repair_agent.h"
#include "test/sim/repair_log.h"
#include "test/sim/run.h"
#include "test/sim/workload.h"

#define POLICY "policy-a"
#define RUN_MS (25 * MINUTE_MS)

enum {
    NODE_COUNT = 6,
    FAILURES = 3
};

static void populate(struct world *world)
{
    for (size_t i = 0; i < NODE_COUNT; i++) {
        workload_put_node(world, arena_format(&world->arena, "n%zu", i), true,
                          world->clock.now.wall_ms);
    }
    repair_log_open(world);
    world->fake->new_machine = NEW_MACHINE_SICK;
    workload_apply_budget(world, "100%");
    struct policy *policy = repair_policy_new(world, POLICY_KEY_PREFIX "a");
    size_t steps = 1 + world_below(world, 7);
    policy->guard.max_percent = 100;
    policy->steps.drain.present = world_chance(world, 50);
    policy->steps.reboot.present = (steps & 1U) != 0;
    policy->steps.external.present = (steps & 2U) != 0;
    policy->steps.replace.present = (steps & 4U) != 0;
    repair_policy_apply(world, POLICY, policy);
}

/* Some remediators delete the node, and its provider brings another under the same name. */
static void play_remediator(struct world *world, const struct inflight_request *sent,
                            const struct node *before)
{
    const struct dynamic_request *call = &sent->request.call;
    if (before != NULL) {
        repair_agent_run(world, before->name, false);
    } else if (request_is_call(&sent->request, VERB_CREATE, FAKE_REMEDIATION) &&
               world_chance(world, 30)) {
        memory_cluster_remove(world->cluster, KIND_NODE, call->name);
        workload_put_node(world, call->name, true, world->clock.now.wall_ms);
        world_reach(world, "nodes deleted by a remediator");
    }
    if (world->repair_log->changed_nodes.count > FAILURES) {
        world_fail(world, "a fourth node gets a machine step, although no repair has succeeded");
    }
}

static void play(struct world *world)
{
    run_chaos_and_settle(world);
    run_until(world, RUN_MS);
    const struct status *status =
        &memory_cluster_object(world->cluster, KIND_POLICY, POLICY)->status;
    if (world->repair_log->changed_nodes.count != FAILURES ||
        status_condition(status, "Stalled") == NULL) {
        world_fail(world, "the policy is %sstalled after machine steps on %zu nodes",
                   status_condition(status, "Stalled") == NULL ? "not " : "",
                   world->repair_log->changed_nodes.count);
    }
}

static const struct check WRONG_DETECTOR = {
    .populate = populate,
    .judge_write = play_remediator,
    .milestones = {"nodes deleted by a remediator"},
};

static const struct check *const CHECKS[] = {
    &FAULTS,
    &REPAIR_ACT_INVARIANTS,
    &REPAIR_STEP_INVARIANTS,
    &REPAIR_LADDER_INVARIANTS,
    &WRONG_DETECTOR,
    NULL,
};

const struct suite WRONG_DETECTOR_SUITE = {"wrong-detector", CHECKS, play, 1, &WRONG_DETECTOR};
