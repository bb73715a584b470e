/* Kubernetes' lifecycle conditions of a node, as they follow from our own marks on it. */
#pragma once

#include "core/io/request.h"

/* The changes that bring the node's conditions in line, except those that someone else has set to
 * True. The node must have all of its conditions' reasons, which a cached one has not. */
struct condition_changes lifecycle_changes(const struct node *node, int64_t now_ms,
                                           struct arena *arena);
