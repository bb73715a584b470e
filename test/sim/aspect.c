#include "test/sim/aspect.h"

const struct aspect *const ASPECTS[] = {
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
