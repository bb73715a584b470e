/* Keeps true what policies note on a node besides their taints: LABEL_TAINTED, ANNOTATION_TRIGGERS
 * and ANNOTATION_RELEASED. These ride along with a taint's patch, and otherwise go after all
 * taints. It also removes the taint of a maintenance that has vanished. */
#pragma once

#include "core/remediation/state.h"

/* Keeps `stale_records`. Call it after every policy has assessed the node. */
void node_records_on_node(struct remediation *remediation, struct cached_node *cached);
void node_records_forget_node(struct remediation *remediation, struct cached_node *cached);

/* Adds their changes to a patch that has its taints already. */
void node_records_plan(const struct remediation *remediation, const struct cached_node *cached,
                       struct patch_builder *builder);
