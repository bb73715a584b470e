/* A stand-in for the agent that reboots a node. */
#pragma once

#include "test/sim/world.h"

/* Whether the operator has asked for the end of the node's present boot. */
bool repair_agent_is_asked(struct world *world, const struct node *node);
/* Gives the node a new bootID. With `cures`, Sick is False afterwards. */
void repair_agent_reboot(struct world *world, const struct node *node, bool cures);
/* Reboots the node if it is there and is asked to, and counts that against a policy's attempts. */
void repair_agent_run(struct world *world, const char *node_name, bool cures);
