/* The state machine of a repair. DESIGN.md has its diagram. */
#pragma once

#include "core/remediation/repair/job.h"

/* Logged before any call is made, so a preview gets this far. Its fields: node, policy, step. */
#define NOTICE_STEP_DUE "repair step is due"

/* Takes the job as far as the answers that it has allow. */
void stages_run(struct job *job);
