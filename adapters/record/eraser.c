#include "adapters/record/eraser.h"

#include "adapters/memory/overlay.h"
#include "adapters/memory/requests.h"

void eraser_init(struct eraser *eraser)
{
    *eraser = (struct eraser){memory_cluster_new(), memory_cluster_new(), {0}};
}

void eraser_fini(struct eraser *eraser)
{
    memory_cluster_free(eraser->expected);
    memory_cluster_free(eraser->untouched);
    arena_fini(&eraser->arena);
}

static const struct node *find_or_put(struct memory_cluster *cluster, const struct node *node)
{
    if (memory_cluster_node(cluster, node->name) == NULL) {
        memory_cluster_put_node(cluster, node);
    }
    return memory_cluster_node(cluster, node->name);
}

void eraser_note_patch(struct eraser *eraser, const struct node *node,
                       const struct request *request)
{
    arena_reset(&eraser->arena);
    find_or_put(eraser->untouched, node);
    struct request patch = *request;
    patch.target =
        (struct target){KIND_NODE, node->name,
                        arena_text(&eraser->arena, find_or_put(eraser->expected, node)->version)};
    memory_cluster_execute(eraser->expected, &patch, &eraser->arena);
}

void eraser_note_heartbeat(struct eraser *eraser, const char *name)
{
    memory_cluster_remove(eraser->expected, KIND_NODE, name);
}

const struct node *eraser_apply(struct eraser *eraser, const struct node *before,
                                const struct node *node)
{
    if (before == NULL) {
        eraser_forget(eraser, node->name);
    }
    const struct node *untouched = memory_cluster_node(eraser->untouched, node->name);
    if (untouched == NULL || before == NULL) {
        return node;
    }
    if (node_equal(before, node)) {
        return untouched; /* Listed again. A patch may still be on its way. */
    }
    arena_reset(&eraser->arena);
    /* First undo as much of the patch as has landed. What then differs is the work of others. */
    const struct node *expected = memory_cluster_node(eraser->expected, node->name);
    struct node by_others =
        expected != NULL ? overlay_node(&eraser->arena, expected, before, node) : *node;
    struct node next = overlay_node(&eraser->arena, before, untouched, &by_others);
    if (node_equal(&next, node)) {
        eraser_forget(eraser, node->name);
        return node;
    }
    memory_cluster_put_node(eraser->untouched, &next);
    memory_cluster_remove(eraser->expected, KIND_NODE, node->name);
    return memory_cluster_node(eraser->untouched, node->name);
}

void eraser_forget(struct eraser *eraser, const char *name)
{
    memory_cluster_remove(eraser->expected, KIND_NODE, name);
    memory_cluster_remove(eraser->untouched, KIND_NODE, name);
}
