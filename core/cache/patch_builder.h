/* Gathers every kind's changes to one node into one patch. */
#pragma once

#include "core/io/effect.h"

/* A zeroed patch builder wants nothing. It copies every string, and outlives the node it was made
 * for. */
struct patch_builder {
    struct arena arena;
    struct node_patch patch;
    struct changes changes;
};

void patch_builder_fini(struct patch_builder *builder);
bool patch_builder_is_empty(const struct patch_builder *builder);

/* These leave every other taint exactly as it is. The first adds or removes one, and describes that
 * with the action, author, reason and time of `change`. */
void patch_builder_change_taint(struct patch_builder *builder, const struct node *node,
                                const struct taint *taint, struct change change);
void patch_builder_replace_taints(struct patch_builder *builder, const struct node *node,
                                  const char *key, struct taints replacements);

/* The taints that the node would have after the patch. */
struct taints patch_builder_taints(const struct patch_builder *builder, const struct node *node);

/* A NULL value removes the key. */
void patch_builder_label(struct patch_builder *builder, const char *key, const char *value);
void patch_builder_annotate(struct patch_builder *builder, const char *key, const char *value);

/* The same, unless the node has that value already. */
void patch_builder_reconcile_annotation(struct patch_builder *builder, const struct node *node,
                                        const char *key, const char *value);

void patch_builder_cordon(struct patch_builder *builder, bool unschedulable);

/* Says what part of the patch means, to be announced once the cluster has accepted it. */
void patch_builder_describe(struct patch_builder *builder, const struct node *node,
                            struct change change);
