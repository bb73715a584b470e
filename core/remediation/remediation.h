/* The controller for policies, maintenances and budgets. It keeps each node state on its timer, in
 * the queue and in its budgets, and adds its part to a node's patch. */
#pragma once

#include "core/remediation/state.h"

/* Every policy must have been forgotten. */
void remediation_fini(struct remediation *remediation);

/* For a policy or a maintenance. `before` is the previous version of the object, or NULL if it is
 * new. Returns whether the nodes must be listed again, since the cache has dropped something that
 * the policy reads. */
MUST_USE bool remediation_on_policy(struct remediation *remediation, struct engine_context *ctx,
                                    struct cached_object *cached, const struct object *before);
void remediation_forget_policy(struct remediation *remediation, struct engine_context *ctx,
                               struct cached_object *cached);

/* When a budget has come, gone or had its spec changed. */
void remediation_on_budgets(struct remediation *remediation);

/* `before` is NULL for a new node, and the node itself if only its pending write has moved. */
void remediation_on_node(struct remediation *remediation, struct engine_context *ctx,
                         struct cached_node *cached, const struct node *before, bool after_gap);
void remediation_forget_node(struct remediation *remediation, struct cached_node *cached);

/* Brings every decision up to date. */
void remediation_tick(struct remediation *remediation, struct engine_context *ctx,
                      struct cache_sync sync);

/* The wall time at which a decision next changes by itself, or TIME_NEVER. */
int64_t remediation_deadline_ms(const struct remediation *remediation);

/* The node to write to next, or NULL. `may_spend` is false while budgets must not be spent. */
struct cached_node *remediation_next(struct remediation *remediation, bool may_spend);

/* Adds what is due for the node, and has room, to its patch. The patch must then be sent, and
 * remediation_on_node() called. */
void remediation_plan(struct remediation *remediation, struct engine_context *ctx,
                      struct cached_node *cached, bool may_spend, struct patch_builder *builder);

/* How many taints are ready to be added or removed. */
size_t remediation_backlog(const struct remediation *remediation);
