/* Works out slow start's part of an owner's status, and follows what the cluster stores of it. */
#pragma once

#include "core/repair/repair_set.h"

/* Adds the next values to the draft. They follow from the stored ones and from the repairs. */
void slow_start_describe(const struct repairs *repairs, struct status_draft *draft);

/* Wakes the repairs that a change of stored status bears on, and reports the outcomes of nodes that
 * are gone. Returns the wall time at which to look at their successors again, or TIME_NEVER. */
int64_t slow_start_tick(struct repairs *repairs, struct engine_context *ctx);
