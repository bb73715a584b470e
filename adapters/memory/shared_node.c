#include "adapters/memory/shared_node.h"

#include "core/base/memory.h"

struct shared_node {
    struct node node;
    struct ownership *ownership;
};

/* Apart from the node, so that it can be counted through a pointer to const. */
struct ownership {
    struct arena arena;
    size_t references;
};

static struct ownership *ownership_of(const struct node *node)
{
    return ((const struct shared_node *)node)->ownership;
}

struct node *shared_node_new(const struct node *node)
{
    struct ownership *ownership = memory_new(sizeof *ownership);
    ownership->references = 1;
    struct shared_node *shared = ARENA_NEW(&ownership->arena, struct shared_node, 1);
    *shared = (struct shared_node){node_copy(&ownership->arena, node), ownership};
    return &shared->node;
}

void shared_node_retain(const struct node *node)
{
    ownership_of(node)->references++;
}

void shared_node_release(const struct node *node)
{
    struct ownership *ownership = ownership_of(node);
    if (--ownership->references == 0) {
        arena_fini(&ownership->arena);
        free(ownership);
    }
}
