/* Writes to NodeConfigs themselves: finalizers, status and Events. */
#pragma once

#include "core/cache/status_draft.h"
#include "core/model/explanation.h"
#include "core/nodeconfig/nodeconfig.h"

void nodeconfig_status(const struct nodeconfig *nodeconfig, struct status_draft *draft);

/* Appends the nodes from which a guard holds a taint back. */
void nodeconfig_add_waits(const struct nodeconfig *nodeconfig, struct arena *arena,
                          struct waits *waits);

/* `may_release` is false while a write of an earlier process could still add a managed key to a
 * node. */
void nodeconfig_report(const struct nodeconfig *nodeconfig, struct engine_context *ctx,
                       size_t list_limit, bool may_release);

/* Why the node's write is held back, if it is. */
struct problem nodeconfig_blocker(const struct nodeconfig *nodeconfig,
                                  const struct cached_node *cached, struct arena *arena);
