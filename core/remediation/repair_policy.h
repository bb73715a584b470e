/* Policies and maintenances as the owners of repairs, and the controller's calls into
 * core/repair/repair_set.h. */
#pragma once

#include "core/remediation/state.h"

/* `abandon` is the engine's option. */
void repairs_init(struct remediation *remediation, bool abandon);

/* For a node that is new, or whose record, taints or eligibility may have changed. */
void repairs_on_node(struct remediation *remediation, struct engine_context *ctx,
                     struct cached_node *node);

/* After the policies' roles have been worked out afresh. */
void repairs_on_policies(struct remediation *remediation, struct engine_context *ctx);

void repairs_tick(struct remediation *remediation, struct engine_context *ctx, bool may_act);

/* The policy that the repair works for, or NULL. */
struct policy_state *repairs_policy_state_of(const struct remediation *remediation,
                                             const struct repair *repair);

/* Whether the policy's repair of the node is in a phase that keeps its taint on. */
bool node_state_is_pinned(const struct node_state *node_state);
