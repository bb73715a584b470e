#include "core/repair/steps/machine_deployment.h"

#define LABEL_DEPLOYMENT CLUSTER_API_PREFIX "deployment-name"
#define LABEL_TOPOLOGY_OWNED "topology." CLUSTER_API_PREFIX "owned"
#define LABEL_TOPOLOGY_ENTRY "topology." CLUSTER_API_PREFIX "deployment-name"

/* So that their names fit in the record. */
enum {
    MACHINES_MAX = 2000
};

static const char *const AUTOSCALER_ANNOTATIONS[] = {
    CLUSTER_API_PREFIX "cluster-api-autoscaler-node-group-min-size",
    CLUSTER_API_PREFIX "cluster-api-autoscaler-node-group-max-size",
    CLUSTER_API_PREFIX "replicas-managed-by",
};

struct resource_ref machine_deployment_place(struct resource_ref machines)
{
    return machine_sibling(machines, "MachineDeployment", "machinedeployments");
}

struct resource_ref machine_set_place(struct resource_ref machines)
{
    return machine_sibling(machines, "MachineSet", "machinesets");
}

/* NULL if no topology owns it, or its entry is gone. */
static const struct topology_entry *topology_entry_of(const struct machine_deployment *pool)
{
    const char *name = string_map_get(pool->deployment->labels, LABEL_TOPOLOGY_ENTRY);
    for (size_t i = 0; pool->cluster != NULL && i < pool->cluster->custom.topology.count; i++) {
        if (string_equal(pool->cluster->custom.topology.items[i].name, name)) {
            return &pool->cluster->custom.topology.items[i];
        }
    }
    return NULL;
}

bool machine_deployment_read(struct repair *repair, const char *namespace, const char *name,
                             struct machine_deployment *pool)
{
    struct arena *arena = &repair->ctx->arena;
    *pool = (struct machine_deployment){
        .title = arena_format(arena, "MachineDeployment %s/%s", namespace, name)};
    if (!machine_locate(repair, namespace, &pool->machine_place)) {
        return false;
    }
    if (pool->machine_place.plural == NULL) {
        machine_blocker_report(repair, machine_unserved());
        return false;
    }
    if (!repair_get(repair, machine_deployment_place(pool->machine_place), name,
                    &pool->deployment)) {
        return false;
    }
    if (pool->deployment == NULL) {
        return true;
    }
    struct string_map annotations = pool->deployment->annotations;
    pool->has_our_replica =
        replacement_state_parse(string_map_get(annotations, ANNOTATION_REPLACEMENT), arena,
                                &pool->state) &&
        string_equal(pool->state.node_uid, repair->node_uid);
    pool->has_our_pause =
        pool->has_our_replica &&
        string_equal(string_map_get(annotations, ANNOTATION_CLUSTER_API_PAUSED), MACHINE_OUR_MARK);

    const char *selector = arena_format(arena, LABEL_DEPLOYMENT "=%s", name);
    struct dynamic_request sets = {VERB_LIST, machine_set_place(pool->machine_place),
                                   .label_selector = selector};
    struct dynamic_request machines = {VERB_LIST, pool->machine_place, .label_selector = selector};
    if (!machine_read_cluster(repair, pool->machine_place, pool->deployment, &pool->cluster) ||
        (pool->has_our_pause && !repair_list(repair, &sets, &pool->sets)) ||
        !repair_list(repair, &machines, &pool->machines)) {
        return false;
    }
    const struct topology_entry *entry = topology_entry_of(pool);
    pool->in_topology = entry != NULL && entry->replicas >= 0;
    pool->replicas = pool->in_topology ? entry->replicas : pool->deployment->replicas;
    pool->topology_index =
        pool->in_topology ? (size_t)(entry - pool->cluster->custom.topology.items) : 0;
    return true;
}

static struct machine_blocker about(const struct machine_deployment *pool, struct arena *arena,
                                    enum machine_blocker_kind kind, const char *clause)
{
    return (struct machine_blocker){kind, arena_format(arena, "%s %s", pool->title, clause)};
}

struct machine_blocker machine_deployment_pause(const struct machine_deployment *pool,
                                                struct arena *arena)
{
    const struct partial_object *deployment = pool->deployment;
    if (pool->cluster != NULL && pool->cluster->paused) {
        return (struct machine_blocker){
            MACHINE_BLOCKER_PASSING, arena_format(arena, "Cluster %s/%s is paused",
                                                  pool->cluster->namespace, pool->cluster->name)};
    }
    if (deployment->paused ||
        (!pool->has_our_pause &&
         (string_map_find(deployment->annotations, ANNOTATION_CLUSTER_API_PAUSED) != NULL ||
          custom_fields_has(&deployment->custom, CONDITION_PAUSED, "True")))) {
        return about(pool, arena, MACHINE_BLOCKER_PASSING, "is paused");
    }
    return (struct machine_blocker){0};
}

bool machine_deployment_is_observed(const struct machine_deployment *pool)
{
    return pool->deployment->observed_generation == PARTIAL_OBJECT_ABSENT ||
           pool->deployment->observed_generation >= pool->deployment->generation;
}

bool machine_deployment_spans_sets(const struct machine_deployment *pool)
{
    for (size_t i = 1; i < pool->machines.count; i++) {
        if (!string_equal(machine_set_name(&pool->machines.items[i]),
                          machine_set_name(&pool->machines.items[0]))) {
            return true;
        }
    }
    return pool->deployment->current_replicas != PARTIAL_OBJECT_ABSENT &&
           pool->deployment->current_replicas < pool->deployment->running_replicas;
}

int64_t machine_deployment_count_live(const struct machine_deployment *pool, const char *set_name)
{
    int64_t count = 0;
    for (size_t i = 0; i < pool->machines.count; i++) {
        const struct partial_object *machine = &pool->machines.items[i];
        count += !partial_object_is_deleting(machine) &&
                 (set_name == NULL || string_equal(machine_set_name(machine), set_name));
    }
    return count;
}

/* Why a replica can never be added to it, or NULL. */
static const char *refusal_of(const struct machine_deployment *pool)
{
    const struct partial_object *deployment = pool->deployment;
    if (deployment == NULL || partial_object_is_deleting(deployment)) {
        return "does not exist or is being deleted";
    }
    for (size_t i = 0; i < COUNT_OF(AUTOSCALER_ANNOTATIONS); i++) {
        if (string_map_find(deployment->annotations, AUTOSCALER_ANNOTATIONS[i]) != NULL) {
            return "has its replicas owned by an autoscaler. Set replace.strategy: DeleteFirst";
        }
    }
    if (string_map_find(deployment->labels, LABEL_TOPOLOGY_OWNED) != NULL &&
        topology_entry_of(pool) == NULL) {
        return "belongs to a ClusterClass topology that no longer lists it";
    }
    if (pool->replicas < 1 || pool->replicas > MACHINES_MAX) {
        return "needs spec.replicas of 1 to 2000";
    }
    return NULL;
}

/* Why one more replica, and later one fewer, might not mean what we intend. */
static struct machine_blocker blocker_of(const struct machine_deployment *pool,
                                         const struct partial_object *own, struct arena *arena)
{
    if (refusal_of(pool) != NULL) {
        return about(pool, arena, MACHINE_BLOCKER_PERMANENT, refusal_of(pool));
    }
    if (string_map_find(pool->deployment->annotations, ANNOTATION_REPLACEMENT) != NULL) {
        return about(pool, arena, MACHINE_BLOCKER_QUEUE, "has another repair");
    }
    struct machine_blocker pause = machine_deployment_pause(pool, arena);
    if (pause.kind != MACHINE_BLOCKER_NONE) {
        return pause;
    }
    /* The node's own may have left the list since it was read. */
    if (partial_object_is_deleting(own) ||
        machine_deployment_count_live(pool, NULL) != (int64_t)pool->machines.count) {
        return about(pool, arena, MACHINE_BLOCKER_PASSING, "has a Machine being deleted");
    }
    /* Under OnDelete, outdated Machines stay until someone deletes them. */
    if (!machine_deployment_is_observed(pool) || pool->deployment->replicas != pool->replicas ||
        (int64_t)pool->machines.count != pool->replicas ||
        (machine_deployment_spans_sets(pool) && !pool->deployment->custom.rolls_out_on_delete)) {
        return about(pool, arena, MACHINE_BLOCKER_PASSING, "is rolling out");
    }
    for (size_t i = 0; i < pool->machines.count; i++) {
        const struct partial_object *machine = &pool->machines.items[i];
        if (machine_is_marked(machine) && !machine_has_our_mark(machine) &&
            !string_equal(machine->name, own->name)) {
            return (struct machine_blocker){
                MACHINE_BLOCKER_FIXABLE,
                arena_format(
                    arena,
                    "%s gets no extra replica, since giving it back could remove Machine "
                    "%s. Delete that Machine, or remove its annotation " ANNOTATION_DELETE_MACHINE,
                    pool->title, machine->name)};
        }
    }
    return (struct machine_blocker){0};
}

bool machine_deployment_read_own(struct repair *repair, struct machine_deployment *pool,
                                 struct node_machine *own)
{
    if (!machine_read_own(repair, own)) {
        return false;
    }
    if (own->blocker.kind != MACHINE_BLOCKER_NONE) {
        return true;
    }
    const char *name = string_map_get(own->object->labels, LABEL_DEPLOYMENT);
    if (!is_object_name(name)) {
        own->blocker = (struct machine_blocker){
            MACHINE_BLOCKER_PERMANENT,
            arena_format(&repair->ctx->arena,
                         "Machine %s/%s has no MachineDeployment to add a replica to. If a "
                         "MachineSet or MachinePool owns it, set replace.strategy: DeleteFirst",
                         own->resource.namespace, own->object->name)};
        return true;
    }
    if (!machine_deployment_read(repair, own->resource.namespace, name, pool)) {
        return false;
    }
    own->blocker = blocker_of(pool, own->object, &repair->ctx->arena);
    return true;
}
