/* Cordons a node and empties it through the Eviction API, so that disruption budgets hold. */
#pragma once

#include "core/drain/pod_rule.h"
#include "core/repair/repair.h"

#define DRAIN_DRAINING "Draining"

extern const struct step_type DRAIN_STEP;

/* For the drain that the node's record shows, or else for one that begins now. No timeout has run
 * out in them. */
struct drain_rules drain_rules_of(const struct repair_steps *steps, const struct taint *taint,
                                  const struct node *node, int64_t now_ms);

/* The rest is for steps that include a drain. Its phase should be one that `counts_pauses`. */

/* Advances to the phase that drains, and cordons in the same patch. */
void drain_begin(struct repair *repair, const char *phase, struct record fields);

/* One pass of the drain that began with the repair's phase. True once it is complete, with its
 * Event deferred; otherwise the caller must return. At onTimeout: Abort it aborts the step. */
bool drain_run(struct repair *repair);

/* Whether the node is still empty, right before the step acts. If pods are back, the drain starts
 * again in `phase`. False if the caller must return. */
bool drain_still_holds(struct repair *repair, const char *phase);
