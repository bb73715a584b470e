/* Stand-ins for the kubelets, a remediator, and Cluster API's controllers. There is no garbage
 * collector, so that whatever the operator leaves behind stays to be seen. */
#include <inttypes.h>

#include "core/model/annotations.h"
#include "test/support/depot.h"
#include "test/support/node_edit.h"

#define BOOT_MS (5 * SECOND_MS)
#define FINALIZING_MS (3 * SECOND_MS)

static struct ware *add_machine(struct depot *depot, const char *name)
{
    struct ware *machine = depot_add(depot, WARE_MACHINE, name);
    pairs_put(&depot->arena, &machine->item.labels, CLUSTER_API_PREFIX "deployment-name",
              DEPOT_DEPLOYMENT);
    machine->item.provider_id = arena_format(&depot->arena, "test://%s", name);
    return machine;
}

void depot_link(struct depot *depot, struct node *node, const struct item *machine)
{
    node->provider_id = machine->provider_id;
    node_set_pair(&depot->arena, &node->annotations, ANNOTATION_MACHINE, machine->name);
    node_set_pair(&depot->arena, &node->annotations, ANNOTATION_MACHINE_NAMESPACE, DEPOT_NAMESPACE);
}

static void join(struct depot *depot, struct ware *machine, struct node node)
{
    machine->item.node_name = arena_text(&depot->arena, node.name);
    depot_touch(depot, machine);
    depot_link(depot, &node, &machine->item);
    memory_cluster_put_node(depot->cluster, &node);
}

void depot_enlist(struct depot *depot, const char *node_name)
{
    struct ware *deployment = depot_find(depot, WARE_DEPLOYMENT, DEPOT_DEPLOYMENT);
    if (deployment == NULL) {
        deployment = depot_add(depot, WARE_DEPLOYMENT, DEPOT_DEPLOYMENT);
        deployment->item.replicas = 0;
        deployment->item.generation = deployment->item.observed_generation = 1;
    }
    deployment->item.replicas++;
    depot_touch(depot, deployment);
    join(depot, add_machine(depot, arena_format(&depot->arena, "m-%s", node_name)),
         *memory_cluster_node(depot->cluster, node_name));
}

static void boot(struct depot *depot, struct ware *machine)
{
    int64_t now_ms = depot->clock->now.wall_ms;
    struct node node = node_named(machine->item.name);
    node_set_condition(&depot->arena, &node, (struct node_condition){"Ready", now_ms, TRUTH_TRUE});
    if (depot->birth != BIRTH_SILENT) {
        enum truth sick = depot->birth == BIRTH_SICK ? TRUTH_TRUE : TRUTH_FALSE;
        node_set_condition(&depot->arena, &node, (struct node_condition){"Sick", now_ms, sick});
    }
    join(depot, machine, node);
    depot_report(depot, "node %s joins", node.name);
}

/* A MachineSet that shrinks takes the highest first, and breaks ties by name. */
static int urgency(const struct item *machine)
{
    if (item_is_deleting(machine)) {
        return 3;
    }
    if (pairs_find(machine->annotations, DEPOT_DELETE_MACHINE) != NULL) {
        return 2;
    }
    return machine->node_name[0] == '\0' ? 1 : 0;
}

static void scale_down(struct depot *depot, int64_t surplus)
{
    const struct vector *machines = &depot->wares[WARE_MACHINE];
    for (int level = 3; level >= 0; level--) {
        for (size_t i = 0; i < machines->count && surplus > 0; i++) {
            struct ware *machine = machines->items[i];
            if (urgency(&machine->item) != level) {
                continue;
            }
            surplus--;
            if (!item_is_deleting(&machine->item)) {
                depot_report(depot, "Machine %s is scaled away", machine->item.name);
                if (depot->observer.on_scale_down != NULL) {
                    depot->observer.on_scale_down(depot->observer.context, &machine->item);
                }
                depot_delete(depot, machine, 0);
            }
        }
    }
}

/* A Machine that is being deleted still counts. */
static void reconcile(struct depot *depot, struct ware *deployment)
{
    const struct vector *machines = &depot->wares[WARE_MACHINE];
    while ((int64_t)machines->count < deployment->item.replicas) {
        add_machine(depot, arena_format(&depot->arena, "new%" PRId64, ++depot->births));
    }
    scale_down(depot, (int64_t)machines->count - deployment->item.replicas);
    if (deployment->item.observed_generation != deployment->item.generation) {
        deployment->item.observed_generation = deployment->item.generation;
        depot_touch(depot, deployment);
    }
    for (size_t i = 0; i < machines->count && depot->birth != BIRTH_NEVER; i++) {
        struct ware *machine = machines->items[i];
        if (machine->item.node_name[0] == '\0' && !item_is_deleting(&machine->item) &&
            depot->clock->now.wall_ms >= machine->created_ms + BOOT_MS) {
            boot(depot, machine);
        }
    }
}

static void finish_deletions(struct depot *depot, enum ware_kind kind)
{
    int64_t delay_ms = kind == WARE_POD ? 0 : FINALIZING_MS;
    for (size_t i = depot->wares[kind].count; i-- > 0;) {
        const struct ware *ware = depot->wares[kind].items[i];
        if (!item_is_deleting(&ware->item) || ware->stuck ||
            depot->clock->now.wall_ms < ware->item.deletion_ms + delay_ms) {
            continue;
        }
        vector_remove_at(&depot->wares[kind], i);
        const struct node *node = memory_cluster_node(depot->cluster, ware->item.node_name);
        if (node != NULL && text_equal(node->provider_id, ware->item.provider_id)) {
            memory_cluster_remove(depot->cluster, KIND_NODE, ware->item.node_name);
        }
    }
}

void depot_tick(struct depot *depot)
{
    for (enum ware_kind kind = 0; kind < WARE_KIND_COUNT; kind++) {
        finish_deletions(depot, kind);
    }
    struct ware *deployment = depot_find(depot, WARE_DEPLOYMENT, DEPOT_DEPLOYMENT);
    if (deployment != NULL) {
        reconcile(depot, deployment);
    }
}
