#include "core/cache/packed_node.h"

#include <string.h>

#include "core/base/memory.h"

struct packed_node {
    size_t references;
    struct node node;
    /* The conditions follow, then the strings that no other node has. */
};

/* Shared by the versions of one node. Interning it would add a slot to the table for each node. */
struct node_name {
    uint32_t references;
    char text[];
};

static struct node_name *name_of(const struct node *node)
{
    return CONTAINER_OF((uintptr_t)node->name, struct node_name, text);
}

static struct packed_node *block_of(const struct node *node)
{
    return CONTAINER_OF((uintptr_t)node, struct packed_node, node);
}

/* Copies to the cursor and moves it on. */
static void *pack(char **cursor, const void *source, size_t bytes)
{
    void *start = *cursor;
    if (bytes > 0) {
        memcpy(start, source, bytes);
        *cursor += bytes;
    }
    return start;
}

static void each_interned(struct intern_pool *strings, struct node *node,
                          void (*visit)(struct intern_pool *strings, const char **text))
{
    if (node->labels.hostname != NULL && node->labels.hostname != node->name) {
        visit(strings, &node->labels.hostname);
    }
    for (size_t i = 0; i < node->annotations.count; i++) {
        visit(strings, &node->annotations.items[i].key);
        visit(strings, &node->annotations.items[i].value);
    }
    for (size_t i = 0; i < node->taints.count; i++) {
        visit(strings, &node->taints.items[i].key);
        visit(strings, &node->taints.items[i].value);
        visit(strings, &node->taints.items[i].effect);
    }
    for (size_t i = 0; i < node->conditions.count; i++) {
        visit(strings, &node->conditions.items[i].type);
    }
    for (size_t i = 0; i < node->details.count; i++) {
        visit(strings, &node->details.items[i].type);
        visit(strings, &node->details.items[i].reason);
        visit(strings, &node->details.items[i].message);
    }
}

static void acquire_text(struct intern_pool *strings, const char **text)
{
    *text = intern_acquire(strings, *text);
}

static void release_text(struct intern_pool *strings, const char **text)
{
    intern_release(strings, *text);
}

void node_pool_fini(struct node_pool *pool)
{
    label_sets_fini(&pool->label_sets);
    intern_pool_fini(&pool->strings);
}

/* What a fault adds to a node has a second block, with a hash of each taint's key at its end. The
 * first block then keeps its size, so a mass failure leaves no holes behind. */
static void pack_lists(struct node_pool *pool, struct node *node)
{
    size_t annotations = node->annotations.count * sizeof *node->annotations.items;
    size_t taints = node->taints.count * sizeof *node->taints.items;
    size_t details = node->details.count * sizeof *node->details.items;
    if (annotations == 0 && taints == 0 && details == 0) {
        node->annotations.items = NULL; /* It is the block's address. */
        node->taints.items = NULL;
        node->details.items = NULL;
        return;
    }
    char *cursor = slab_take(&pool->blocks, annotations + taints + details +
                                                node->taints.count * sizeof(uint16_t));
    node->annotations.items = pack(&cursor, node->annotations.items, annotations);
    node->taints.items = pack(&cursor, node->taints.items, taints);
    node->details.items = pack(&cursor, node->details.items, details);
    for (size_t i = 0; i < node->taints.count; i++) {
        ((uint16_t *)(void *)cursor)[i] = (uint16_t)string_hash(node->taints.items[i].key);
    }
}

static const struct node *pack_node(struct node_pool *pool, const struct node *node,
                                    struct node_name *name)
{
#ifdef __SANITIZE_ADDRESS__
    pool->blocks.solitary = pool->label_sets.blocks.solitary = true;
#endif
    size_t conditions = node->conditions.count * sizeof *node->conditions.items;
    size_t boot_id = node->boot_id != NULL ? strlen(node->boot_id) + 1 : 0;
    size_t uid = strlen(node->uid) + 1;
    size_t version = strlen(node->resource_version) + 1;
    size_t provider_id = strlen(node->provider_id) + 1;

    struct packed_node *block = slab_take(&pool->blocks, sizeof *block + conditions + boot_id +
                                                             uid + version + provider_id);
    char *cursor = (char *)(block + 1);
    block->references = 1;
    block->node = *node;
    block->node.name = name->text;
    name->references++;
    block->node.labels = label_sets_acquire(&pool->label_sets, &pool->strings, node->labels);
    if (string_equal(block->node.labels.hostname, name->text)) {
        block->node.labels.hostname = name->text;
    }
    block->node.conditions.items = pack(&cursor, node->conditions.items, conditions);
    block->node.boot_id = boot_id > 0 ? pack(&cursor, node->boot_id, boot_id) : NULL;
    block->node.uid = pack(&cursor, node->uid, uid);
    block->node.resource_version = pack(&cursor, node->resource_version, version);
    block->node.provider_id = pack(&cursor, node->provider_id, provider_id);
    pack_lists(pool, &block->node);
    each_interned(&pool->strings, &block->node, acquire_text);
    return &block->node;
}

const struct node *packed_node_new(struct node_pool *pool, const struct node *node)
{
    size_t bytes = strlen(node->name) + 1;
    struct node_name *name = memory_new(sizeof *name + bytes);
    memcpy(name->text, node->name, bytes);
    return pack_node(pool, node, name);
}

const struct node *packed_node_after(struct node_pool *pool, const struct node *node,
                                     const struct node *before)
{
    return pack_node(pool, node, name_of(before));
}

const struct taint *packed_node_next_taint(const struct node *node, const char *key,
                                           const struct taint *previous)
{
    if (node->taints.count == 0) {
        return NULL;
    }
    const uint16_t *hashes = (const void *)(node->details.items + node->details.count);
    uint16_t hash = (uint16_t)string_hash(key);
    size_t first = previous != NULL ? (size_t)(previous - node->taints.items) + 1 : 0;
    for (size_t i = first; i < node->taints.count; i++) {
        if (hashes[i] == hash && string_equal(node->taints.items[i].key, key)) {
            return &node->taints.items[i];
        }
    }
    return NULL;
}

const struct node *packed_node_retain(const struct node *node)
{
    block_of(node)->references++;
    return node;
}

void packed_node_release(struct node_pool *pool, const struct node *node)
{
    struct packed_node *block = block_of(node);
    if (--block->references == 0) {
        label_sets_release(&pool->label_sets, &pool->strings, node->labels);
        each_interned(&pool->strings, &block->node, release_text);
        if (node->annotations.items != NULL) {
            slab_release(node->annotations.items);
        }
        if (--name_of(node)->references == 0) {
            free(name_of(node));
        }
        slab_release(block);
    }
}
