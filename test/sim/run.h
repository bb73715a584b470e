/* The course of one run: a storm of changes and faults, a long calm, and the final judgement. */
#pragma once

#include "core/base/error.h"
#include "core/base/map.h"

/* False if an invariant broke. `milestones` holds a struct milestone for each one declared. */
MUST_USE bool run_seed(uint64_t seed, bool tracing, struct map *milestones, struct error *error);
