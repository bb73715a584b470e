/* Tells a heartbeat from a change, at the cost of a name and a hash for each node. */
#pragma once

#include "core/base/map.h"
#include "core/model/node.h"

/* Zeroed, and after its `fini`, it is empty and ready. */
struct fingerprints {
    struct map by_name;
};

void fingerprints_fini(struct fingerprints *fingerprints);

/* Whether the node is new, or differs from the last of its name in more than the version. */
bool fingerprints_update(struct fingerprints *fingerprints, const struct node *node);

void fingerprints_forget(struct fingerprints *fingerprints, const char *name);
