/* Replace-then-terminate on Cluster API: the original goes only once its replacement is healthy.
 *
 * Two records keep it exact. The one on the MachineDeployment changes in the same patch as the
 * replicas, so it says whether there is a replica to give back. The one on the node says which way
 * the repair is heading, and only STAGE_SCALING ever adds a replica. */
#pragma once

#include "core/remediation/repair/job.h"

/* Checks that the node may be replaced now, and then moves to STAGE_SCALING. */
void replace_begin(struct job *job);

/* One for each stage. */
void replace_scale(struct job *job);
void replace_provision(struct job *job);
void replace_vacate(struct job *job);
void replace_retire(struct job *job);
void replace_revert(struct job *job);
void replace_cool(struct job *job);

/* A record of this stage that names a MachineDeployment. */
struct repair_record replace_record(const struct job *job, enum stage stage,
                                    const struct item *deployment);
