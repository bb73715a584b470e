/* A node that went during a machine step, and the new node that is verified in its place. */
#pragma once

#include "core/repair/owner.h"

#define SUCCESSOR_TIMEOUT_MS (30 * MINUTE_MS)
#define MACHINE_REPAIR_SUCCEEDED "Succeeded"
#define MACHINE_REPAIR_FAILED "Failed"

/* The well-known label that names the node's pool, as "key=value", or "". */
const char *node_pool_label(const struct node *node, struct arena *arena);

/* The entry's own node, or NULL if that is gone. */
const struct cached_node *machine_repair_node(const struct repair_host *host,
                                              const struct status_machine_repair *entry);

/* For an open entry whose node is gone: brings its `deleted_ms`, `successor` and `outcome` up to
 * date. It takes no successor that one of `entries` has. */
void successor_judge(const struct repair_host *host, const struct repair_owner *owner,
                     struct status_machine_repairs entries, struct status_machine_repair *entry,
                     int64_t now_ms);

/* Whether a closed entry must stay, so that no other takes its successor for its own. */
bool successor_is_contested(const struct repair_host *host, struct status_machine_repairs entries,
                            const struct status_machine_repair *entry, int64_t now_ms);

/* While a deleted node keeps its budget slot: a node of its pool, whose budgets stand for its own.
 * Otherwise NULL. */
const struct cached_node *successor_placeholder(const struct repair_host *host,
                                                const struct repair_owner *owner,
                                                const struct status_machine_repair *entry);
