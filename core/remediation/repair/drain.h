/* Empties a node through the Eviction API, so that disruption budgets hold. */
#pragma once

#include "core/remediation/repair/job.h"

/* One pass of the drain that began with the job's stage. True once it is complete, with its Event
 * promised; otherwise the caller must return. */
bool drain_run(struct job *job);

/* Promises the Event for a drain that the next record starts. */
void drain_announce(struct job *job, const struct tracker *tracker);
