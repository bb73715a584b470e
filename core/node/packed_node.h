/* A node as it is kept: one immutable block, with the strings that repeat across nodes interned.
 * Its version is "", since a heartbeat must not cost a new block. */
#pragma once

#include "core/base/intern.h"
#include "core/base/slab.h"
#include "core/model/node.h"

const struct node *packed_node_new(struct slab_pool *blocks, struct intern_pool *strings,
                                   const struct node *node);
const struct node *packed_node_retain(const struct node *node);
void packed_node_release(struct intern_pool *strings, const struct node *node);
