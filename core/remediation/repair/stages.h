/* The state machine of a repair. DESIGN.md has its diagram. */
#pragma once

#include "core/remediation/repair/job.h"

/* Takes the job as far as the answers that it has allow. */
void stages_run(struct job *job);
