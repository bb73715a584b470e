/* What all kinds want of one node, gathered into one patch. */
#pragma once

#include "core/step/effect.h"

/* A zeroed intent wants nothing. It copies every string, and outlives the node it was made for. */
struct intent {
    struct arena arena;
    struct node_patch patch;
    struct changes changes;
};

void intent_fini(struct intent *intent);
bool intent_is_empty(const struct intent *intent);

/* These leave every other taint exactly as it is. */
void intent_add_taint(struct intent *intent, const struct node *node, const struct taint *taint);
void intent_remove_taints(struct intent *intent, const struct node *node, const char *key);
void intent_replace_taints(struct intent *intent, const struct node *node, const char *key,
                           struct taints taints);

/* A NULL value removes the key. */
void intent_label(struct intent *intent, const char *key, const char *value);
void intent_annotate(struct intent *intent, const char *key, const char *value);

/* Says what part of the patch means, to be announced once the cluster has accepted it. */
void intent_describe(struct intent *intent, const struct node *node, struct change change);
