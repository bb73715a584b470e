/* The course of one run: random changes and faults, time to settle, and the final checks. */
#pragma once

#include "core/base/error.h"
#include "test/sim/check.h"

/* False if an invariant broke. `milestones` holds a struct milestone for each one declared. */
MUST_USE bool run_seed(const struct suite *suite, uint64_t seed, bool tracing,
                       struct map *milestones, struct error *error);

/* The parts that a suite is made of. None lets time pass once an invariant has broken. */
void run_until(struct world *world, int64_t end_ms);
void run_chaos_and_settle(struct world *world);
/* Some seconds more, in which nothing may be written. */
void run_quiet_period(struct world *world);
