/* Gives the extra replica back, so that the Machine that we choose goes and no other.
 *
 * The annotation delete-machine only orders the Machines of one MachineSet, and a MachineDeployment
 * that shrinks picks the set itself. So with several sets we pause the MachineDeployment, lower the
 * chosen Machine's set, and then lower the MachineDeployment in the patch that ends the pause.
 *
 * Each call makes at most one write. The record is off the MachineDeployment when all is done. */
#pragma once

#include "core/repair/steps/replica.h"

/* Whether the Machine to go can no longer be chosen, by our doing or another's. */
bool replica_is_returning(const struct machine_deployment *md);

/* At the cost of this Machine. The replica must not be returning yet. */
void replica_return_machine(struct repair *repair, const struct machine_deployment *md,
                            const struct partial_object *machine);

/* At the cost of no Machine from before, unless that is going anyway. Also finishes a return. */
void replica_return_spare(struct repair *repair, const struct machine_deployment *md);
