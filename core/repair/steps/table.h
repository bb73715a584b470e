/* The table of steps, and what it says about a spec. */
#pragma once

#include "core/repair/step.h"

/* In the order in which steps are taken, and ended by NULL. */
extern const struct step_type *const STEP_TYPES[];

/* `path` is where the steps stand in their object, and `effect` is that of the owner's taint. */
MUST_USE bool repair_steps_check(const struct repair_steps *steps, const char *path,
                                 const char *effect, struct error *error);

/* Says what they would do, in order. "" if there are none. Planned work is tried once, so its text
 * names no number of attempts. */
const char *repair_steps_describe(const struct repair_steps *steps, bool planned,
                                  struct arena *arena);

/* Whether any of them evicts pods. */
bool repair_steps_evict(const struct repair_steps *steps);
