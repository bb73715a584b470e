/* The controller for NodeConfigs. It resolves a node whenever that changes, and every node whenever
 * a config does, and adds its part to a node's patch. All that an undo needs is on the nodes. */
#pragma once

#include "core/cache/patch_builder.h"
#include "core/nodeconfig/resolution.h"
#include "core/nodeconfig/rollout.h"

/* Set `nodes`, `undo_all`, `rules.by_name` and `rules.incomplete`, and zero the rest. */
struct nodeconfig {
    struct node_store *nodes;
    bool undo_all;
    struct config_set rules;

    struct rollout rollout;
    bool sees_all;     /* Every config is cached. Until then nothing is written. */
    bool stale;        /* Every node is to be resolved, and until then nothing is written. */
    size_t next_index; /* Of the node whose name is tried next. */
    size_t tries;      /* Patterns run in this tick, or since the last. */
    struct arena policy_keys;
    struct arena scratch; /* For one node at a time. */
};

/* Every config and node must have been forgotten. */
void nodeconfig_fini(struct nodeconfig *nodeconfig);

/* `before` is the previous version of the object, or NULL if it is new. Returns whether the cached
 * nodes may lack an annotation that it sets, and so must be listed again. */
MUST_USE bool nodeconfig_on_config(struct nodeconfig *nodeconfig, struct cached_object *cached,
                                   const struct object *before);
void nodeconfig_forget_config(struct nodeconfig *nodeconfig, struct cached_object *cached);

/* Copies the taint keys of the remediation policies, each with its policy's name. */
void nodeconfig_set_policy_keys(struct nodeconfig *nodeconfig, struct string_map policy_keys);

/* Before a node is projected: has the store keep the annotations that its ownership record
 * lists. */
void nodeconfig_prepare_store(struct nodeconfig *nodeconfig, const struct node *observed);

/* When the node is new or has changed, or its pending write has moved on. */
void nodeconfig_on_node(struct nodeconfig *nodeconfig, struct cached_node *cached);
void nodeconfig_forget_node(struct nodeconfig *nodeconfig, const struct cached_node *cached);

/* Brings every decision up to date, unless the nodes are being listed. Returns whether names are
 * left to try, for a tick that is due at once. */
bool nodeconfig_tick(struct nodeconfig *nodeconfig, const struct engine_context *ctx, bool sees_all,
                     bool listing_nodes);

/* The monotonic time at which a wait ends, or TIME_NEVER. */
int64_t nodeconfig_deadline_ms(const struct nodeconfig *nodeconfig);

/* How many nodes are due a write, and the next of them or NULL. */
size_t nodeconfig_backlog(const struct nodeconfig *nodeconfig);
struct cached_node *nodeconfig_next(struct nodeconfig *nodeconfig);

/* Adds what is due for the node to its patch. If it returns true, the patch must be sent and the
 * request's id passed to rollout_on_sent(). */
MUST_USE bool nodeconfig_plan(struct nodeconfig *nodeconfig, struct cached_node *cached,
                              struct patch_builder *builder);
