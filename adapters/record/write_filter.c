#include "adapters/record/write_filter.h"

#include "adapters/memory/overlay.h"
#include "adapters/memory/requests.h"

void write_filter_init(struct write_filter *filter)
{
    *filter = (struct write_filter){memory_cluster_new(), memory_cluster_new(), {0}};
}

void write_filter_fini(struct write_filter *filter)
{
    memory_cluster_free(filter->expected);
    memory_cluster_free(filter->untouched);
    arena_fini(&filter->arena);
}

static const struct node *find_or_put(struct memory_cluster *cluster, const struct node *node)
{
    if (memory_cluster_node(cluster, node->name) == NULL) {
        memory_cluster_put_node(cluster, node);
    }
    return memory_cluster_node(cluster, node->name);
}

void write_filter_note_patch(struct write_filter *filter, const struct node *node,
                             const struct request *request)
{
    arena_reset(&filter->arena);
    find_or_put(filter->untouched, node);
    struct request patch = *request;
    patch.target = (struct target){
        KIND_NODE, node->name,
        arena_string(&filter->arena, find_or_put(filter->expected, node)->resource_version)};
    memory_cluster_execute(filter->expected, &patch, &filter->arena);
}

void write_filter_note_heartbeat(struct write_filter *filter, const char *name)
{
    memory_cluster_remove(filter->expected, KIND_NODE, name);
}

const struct node *write_filter_apply(struct write_filter *filter, const struct node *before,
                                      const struct node *node)
{
    if (before == NULL) {
        write_filter_forget(filter, node->name);
    }
    const struct node *untouched = memory_cluster_node(filter->untouched, node->name);
    if (untouched == NULL || before == NULL) {
        return node;
    }
    arena_reset(&filter->arena);
    if (node_equal(before, node)) { /* Listed again, or a heartbeat. A patch may be on its way. */
        struct node *same = ARENA_NEW(&filter->arena, struct node, 1);
        *same = *untouched;
        same->conditions = node->conditions;
        return same;
    }
    /* First undo as much of the patch as has landed. The rest is the work of others. */
    const struct node *expected = memory_cluster_node(filter->expected, node->name);
    struct node by_others =
        expected != NULL ? overlay_node(&filter->arena, expected, before, node) : *node;
    struct node next = overlay_node(&filter->arena, before, untouched, &by_others);
    if (node_equal(&next, node)) {
        write_filter_forget(filter, node->name);
        return node;
    }
    memory_cluster_put_node(filter->untouched, &next);
    memory_cluster_remove(filter->expected, KIND_NODE, node->name);
    return memory_cluster_node(filter->untouched, node->name);
}

void write_filter_forget(struct write_filter *filter, const char *name)
{
    memory_cluster_remove(filter->expected, KIND_NODE, name);
    memory_cluster_remove(filter->untouched, KIND_NODE, name);
}
