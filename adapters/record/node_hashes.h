/* Tells a heartbeat from a change, at the cost of a name and a hash for each node. */
#pragma once

#include "core/base/map.h"
#include "core/model/node.h"

/* Whether the node is new, or differs from the last of its name in more than the version and the
 * heartbeat times. `hashes` is by name, and owns its entries. */
bool node_hashes_update(struct map *hashes, const struct node *node);
