#include "test/sim/aspect.h"

#include "test/sim/repair_book.h"
#include "test/sim/run.h"

static const struct aspect *const TAINT_ASPECTS[] = {
    /* What happens. Nodes come first, since the others may choose among them. */
    &NODE_WORKLOAD,
    &POLICY_WORKLOAD,
    &BUDGET_WORKLOAD,
    &CONFIG_WORKLOAD,
    &FAULTS,
    /* What must hold. */
    &WRITE_INVARIANTS,
    &POLICY_INVARIANTS,
    &BUDGET_INVARIANTS,
    &CONFIG_INVARIANTS,
    &STATUS_INVARIANTS,
    NULL,
};

static void play_taints(struct world *world)
{
    run_storm_and_calm(world);
    run_hush(world);
    ASPECTS_CALL(judge_settled, world)
}

const struct plot TAINT_PLOT = {"taints", TAINT_ASPECTS, play_taints, .seeds = 1};

static const struct aspect *const REPAIR_ASPECTS[] = {
    &NODE_WORKLOAD,
    &REPAIR_WORKLOAD,
    &BUDGET_WORKLOAD,
    &FAULTS,
    /* What must hold. */
    &WRITE_INVARIANTS,
    &POLICY_INVARIANTS,
    &BUDGET_INVARIANTS,
    &REPAIR_ACT_INVARIANTS,
    &REPAIR_STEP_INVARIANTS,
    &REPAIR_PACE_INVARIANTS,
    NULL,
};

static void play_repairs(struct world *world)
{
    run_storm_and_calm(world);
    repair_judge_progress(world);
    repair_book_close(world);
    ASPECTS_CALL(judge_settled, world)
}

const struct plot REPAIR_PLOT = {"repairs", REPAIR_ASPECTS, play_repairs, .seeds = 1};
