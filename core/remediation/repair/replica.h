/* The extra replica of a MachineDeployment: adding it, judging it, and giving it back so that the
 * right Machine goes. Each call makes at most one write; the next pass makes the next. */
#pragma once

#include "core/remediation/repair/fleet.h"

void replica_add(struct job *job, const struct fleet *fleet, const struct item *original);

/* Whether our record is there, and no one has lowered the replicas under it. */
bool replica_is_intact(const struct fleet *fleet);

/* A new Machine's node that is Ready and has been cleared for the policy's `exit`, or NULL. */
const struct node_record *replica_healthy_node(const struct job *job, const struct fleet *fleet);

/* Marks `leaver` for deletion, if it is not NULL, and lowers the replicas. */
void replica_take_back(struct job *job, const struct fleet *fleet, const struct item *leaver);

/* Gives the replica back at the cost of a new Machine, never of the original. */
void replica_undo(struct job *job, const struct fleet *fleet);
