/* Finds what a policy left behind for nodes that went away while no operator was looking: their
 * records went with them, but their remediation objects and extra replicas did not. */
#pragma once

#include "core/remediation/repair/job.h"

/* One pass of a policy's sweeper, which is a job without a node. */
void sweep_run(struct job *sweeper);
