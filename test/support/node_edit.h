/* Edits to a node by somebody other than the operator. Each leaves the arrays that the node had
 * untouched, so it may be a shallow copy of one that a cluster holds. Strings are borrowed. */
#pragma once

#include "core/model/node.h"

/* Nothing but a name. */
struct node node_named(const char *name);

void node_set_condition(struct arena *arena, struct node *node, struct node_condition condition);
/* True or False since `wall_ms`, with no heartbeat. */
void node_report(struct arena *arena, struct node *node, const char *type, bool holds,
                 int64_t wall_ms);
void node_drop_condition(struct arena *arena, struct node *node, const char *type);
/* Replaces a taint with the same key and effect, or else appends. */
void node_set_taint(struct arena *arena, struct node *node, struct taint taint);
void node_drop_taints(struct arena *arena, struct node *node, const char *key);
/* For labels and annotations. A NULL value removes the key. */
void node_set_pair(struct arena *arena, struct string_map *pairs, const char *key,
                   const char *value);

/* Separated by spaces, or "none". */
const char *node_describe_taints(struct arena *arena, struct taints taints);
/* "key=value", separated by spaces, or "none". */
const char *node_describe_pairs(struct arena *arena, struct string_map pairs);
