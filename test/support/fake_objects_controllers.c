/* Stand-ins for the kubelets, Karpenter and every holder of a finalizer. There is no garbage
 * collector, so that whatever the operator leaves behind stays to be seen. */
#include "test/support/fake_objects.h"
#include "test/support/node_edit.h"

#define FINALIZING_MS (3 * SECOND_MS)

void fake_objects_add_node_claim(struct fake_objects *fake, const char *node_name)
{
    struct arena *arena = &fake->arena;
    struct node node = *memory_cluster_node(fake->cluster, node_name);
    struct fake_object *claim =
        fake_objects_add(fake, FAKE_NODE_CLAIM, arena_format(arena, "c-%s", node_name));
    claim->item.node_name = arena_string(arena, node_name);
    claim->item.provider_id = node.provider_id = arena_format(arena, "test://c-%s", node_name);
    string_map_put(arena, &claim->item.labels, "karpenter.sh/nodepool", "default");
    node.labels = labels_patched(arena, node.labels, claim->item.labels);
    memory_cluster_put_node(fake->cluster, &node);
}

static void finish_deletions(struct fake_objects *fake, enum fake_kind kind)
{
    int64_t delay_ms = kind == FAKE_POD ? 0 : FINALIZING_MS;
    for (size_t i = fake->objects[kind].count; i-- > 0;) {
        const struct fake_object *fake_object = fake->objects[kind].items[i];
        if (!partial_object_is_deleting(&fake_object->item) || fake_object->stuck ||
            fake->clock->now.wall_ms < fake_object->item.deletion_ms + delay_ms) {
            continue;
        }
        vector_remove_at(&fake->objects[kind], i);
        const struct node *node = memory_cluster_node(fake->cluster, fake_object->item.node_name);
        if ((kind == FAKE_MACHINE || kind == FAKE_NODE_CLAIM) && node != NULL &&
            string_equal(node->provider_id, fake_object->item.provider_id)) {
            memory_cluster_remove(fake->cluster, KIND_NODE, fake_object->item.node_name);
        }
    }
}

void fake_objects_tick(struct fake_objects *fake)
{
    for (enum fake_kind kind = 0; kind < FAKE_KIND_COUNT; kind++) {
        finish_deletions(fake, kind);
    }
    fake_objects_tick_cluster_api(fake);
}
