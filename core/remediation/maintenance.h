/* A NodeMaintenance runs as a policy whose signal is "this node still needs it", so it shares the
 * queue, the budgets, the ladder and the history with faults. This is what it has besides: it may
 * be refused, it takes one node at a time, and it stops at a failure. */
#pragma once

#include "core/remediation/state.h"

/* The blocker that keeps the maintenance from starting on this node, whatever the node's own state.
 * With a NULL node, from starting on any that it has not begun. */
enum blocker maintenance_gate(const struct policy_state *maintenance,
                              const struct cached_node *cached);

/* The policy that has a repair of the node under way or ahead, or NULL. */
const struct policy_state *maintenance_find_repairer(const struct policy_state *maintenance,
                                                     const struct cached_node *cached);

/* Works out whether it is refused. Returns whether any of its blockers may have changed. */
bool maintenance_judge(const struct remediation *remediation, struct policy_state *maintenance);

/* Whether the node is under a maintenance that the cache may not show as it is. Such a node is left
 * alone, and still counts against the budgets. */
bool maintenance_is_unsynced(const struct remediation *remediation, const struct node *node);
