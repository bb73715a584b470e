/* A node as it is kept: immutable, and sharing what repeats across nodes. */
#pragma once

#include "core/cache/label_sets.h"
#include "core/model/node.h"

/* The storage of packed nodes. A zeroed pool is empty, and must not move. */
struct node_pool {
    struct slab_pool blocks; /* All of them grow when a NodeConfig is rolled out. */
    struct intern_pool strings;
    struct label_sets label_sets;
};

/* Every node must have been released. */
void node_pool_fini(struct node_pool *pool);

const struct node *packed_node_new(struct node_pool *pool, const struct node *node);
/* A later version of a packed node. Its name has the same address. */
const struct node *packed_node_after(struct node_pool *pool, const struct node *node,
                                     const struct node *before);
const struct node *packed_node_retain(const struct node *node);
void packed_node_release(struct node_pool *pool, const struct node *node);

/* The first taint with this key after `previous`, which may be NULL. Every policy asks this of
 * every node, so it compares hashes and not text. */
const struct taint *packed_node_next_taint(const struct node *node, const char *key,
                                           const struct taint *previous);
