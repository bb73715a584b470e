#include "test/sim/check.h"

#include "test/sim/repair_log.h"
#include "test/sim/run.h"

static const struct check *const TAINT_CHECKS[] = {
    /* What happens. Nodes come first, since the others may choose among them. */
    &NODE_WORKLOAD,
    &POLICY_WORKLOAD,
    &BUDGET_WORKLOAD,
    &CONFIG_WORKLOAD,
    &FAULTS,
    /* What must hold. */
    &WRITE_INVARIANTS,
    &REPORT_INVARIANTS,
    &POLICY_INVARIANTS,
    &BUDGET_INVARIANTS,
    &CONFIG_INVARIANTS,
    &STATUS_INVARIANTS,
    NULL,
};

static void play_taints(struct world *world)
{
    run_chaos_and_settle(world);
    run_quiet_period(world);
    CHECKS_CALL(judge_settled, world)
}

const struct suite TAINT_SUITE = {"taints", TAINT_CHECKS, play_taints, .seeds = 1};

static const struct check *const REPAIR_CHECKS[] = {
    &NODE_WORKLOAD,
    &REPAIR_WORKLOAD,
    &BUDGET_WORKLOAD,
    &FAULTS,
    /* What must hold. */
    &WRITE_INVARIANTS,
    &REPORT_INVARIANTS,
    &POLICY_INVARIANTS,
    &BUDGET_INVARIANTS,
    &REPAIR_ACT_INVARIANTS,
    &REPAIR_STEP_INVARIANTS,
    &REPAIR_PACE_INVARIANTS,
    &REPAIR_LADDER_INVARIANTS,
    NULL,
};

static void play_repairs(struct world *world)
{
    run_chaos_and_settle(world);
    repair_judge_progress(world);
    repair_log_close(world);
    CHECKS_CALL(judge_settled, world)
}

const struct suite REPAIR_SUITE = {"repairs", REPAIR_CHECKS, play_repairs, .seeds = 1};

static const struct check *const HISTORY_CHECKS[] = {
    &NODE_WORKLOAD,
    &REPAIR_WORKLOAD,
    &BUDGET_WORKLOAD,
    &FAULTS,
    &REPAIR_ACT_INVARIANTS,
    &REPAIR_STEP_INVARIANTS,
    &REPAIR_PACE_INVARIANTS,
    &REPAIR_LADDER_INVARIANTS,
    &BUDGET_INVARIANTS,
    &HISTORY_INVARIANTS,
    NULL,
};

static void play_history(struct world *world)
{
    run_chaos_and_settle(world);
    HISTORY_INVARIANTS.judge_settled(world); /* While the policies are still there. */
    repair_log_close(world);
    CHECKS_CALL(judge_settled, world)
}

const struct suite HISTORY_SUITE = {"history", HISTORY_CHECKS, play_history, .seeds = 1,
                                    .focus = &HISTORY_INVARIANTS};
