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

struct resource_ref machine_deployment_resource(struct resource_ref machines)
{
    return machine_sibling(machines, "MachineDeployment", "machinedeployments");
}

struct resource_ref machine_set_resource(struct resource_ref machines)
{
    return machine_sibling(machines, "MachineSet", "machinesets");
}

/* NULL if no topology owns it, or its entry is gone. */
static const struct topology_entry *topology_entry_of(const struct machine_deployment *md)
{
    const char *name = string_map_get(md->deployment->labels, LABEL_TOPOLOGY_ENTRY);
    for (size_t i = 0; md->cluster != NULL && i < md->cluster->custom.topology.count; i++) {
        if (string_equal(md->cluster->custom.topology.items[i].name, name)) {
            return &md->cluster->custom.topology.items[i];
        }
    }
    return NULL;
}

bool machine_deployment_read(struct repair *repair, const char *namespace, const char *name,
                             struct machine_deployment *md)
{
    struct arena *arena = &repair->ctx->arena;
    *md = (struct machine_deployment){
        .title = arena_format(arena, "MachineDeployment %s/%s", namespace, name)};
    if (!machine_locate(repair, namespace, &md->machine_resource)) {
        return false;
    }
    if (md->machine_resource.plural == NULL) {
        machine_blocker_report(repair, machine_unserved());
        return false;
    }
    if (!repair_get(repair, machine_deployment_resource(md->machine_resource), name,
                    &md->deployment)) {
        return false;
    }
    if (md->deployment == NULL) {
        return true;
    }
    struct string_map annotations = md->deployment->annotations;
    md->has_our_replica =
        replacement_state_parse(string_map_get(annotations, ANNOTATION_REPLACEMENT), arena,
                                &md->state) &&
        string_equal(md->state.node_uid, repair->node_uid);
    md->has_our_pause =
        md->has_our_replica &&
        string_equal(string_map_get(annotations, ANNOTATION_CLUSTER_API_PAUSED), MACHINE_OUR_MARK);

    const char *selector = arena_format(arena, LABEL_DEPLOYMENT "=%s", name);
    struct dynamic_request sets = {VERB_LIST, machine_set_resource(md->machine_resource),
                                   .label_selector = selector};
    struct dynamic_request machines = {VERB_LIST, md->machine_resource, .label_selector = selector};
    if (!machine_read_cluster(repair, md->machine_resource, md->deployment, &md->cluster) ||
        (md->has_our_pause && !repair_list(repair, &sets, &md->sets)) ||
        !repair_list(repair, &machines, &md->machines)) {
        return false;
    }
    const struct topology_entry *entry = topology_entry_of(md);
    md->in_topology = entry != NULL && entry->replicas >= 0;
    md->replicas = md->in_topology ? entry->replicas : md->deployment->replicas;
    md->topology_index = md->in_topology ? (size_t)(entry - md->cluster->custom.topology.items) : 0;
    return true;
}

static struct machine_blocker about(const struct machine_deployment *md, struct arena *arena,
                                    enum machine_blocker_kind kind, const char *clause)
{
    return (struct machine_blocker){kind, arena_format(arena, "%s %s", md->title, clause)};
}

struct machine_blocker machine_deployment_pause(const struct machine_deployment *md,
                                                struct arena *arena)
{
    const struct partial_object *deployment = md->deployment;
    if (md->cluster != NULL && md->cluster->paused) {
        return (struct machine_blocker){MACHINE_BLOCKER_PASSING,
                                        arena_format(arena, "Cluster %s/%s is paused",
                                                     md->cluster->namespace, md->cluster->name)};
    }
    if (deployment->paused ||
        (!md->has_our_pause &&
         (string_map_find(deployment->annotations, ANNOTATION_CLUSTER_API_PAUSED) != NULL ||
          custom_fields_has(&deployment->custom, CONDITION_PAUSED, "True")))) {
        return about(md, arena, MACHINE_BLOCKER_PASSING, "is paused");
    }
    return (struct machine_blocker){0};
}

bool machine_deployment_is_observed(const struct machine_deployment *md)
{
    return md->deployment->observed_generation == PARTIAL_OBJECT_ABSENT ||
           md->deployment->observed_generation >= md->deployment->generation;
}

bool machine_deployment_spans_sets(const struct machine_deployment *md)
{
    for (size_t i = 1; i < md->machines.count; i++) {
        if (!string_equal(machine_set_name(&md->machines.items[i]),
                          machine_set_name(&md->machines.items[0]))) {
            return true;
        }
    }
    return md->deployment->current_replicas != PARTIAL_OBJECT_ABSENT &&
           md->deployment->current_replicas < md->deployment->running_replicas;
}

int64_t machine_deployment_count_live(const struct machine_deployment *md, const char *set_name)
{
    int64_t count = 0;
    for (size_t i = 0; i < md->machines.count; i++) {
        const struct partial_object *machine = &md->machines.items[i];
        count += !partial_object_is_deleting(machine) &&
                 (set_name == NULL || string_equal(machine_set_name(machine), set_name));
    }
    return count;
}

const struct partial_object *machine_deployment_find_marked(const struct machine_deployment *md,
                                                            const char *except)
{
    for (size_t i = 0; i < md->machines.count; i++) {
        const struct partial_object *machine = &md->machines.items[i];
        if (machine_has_our_mark(machine) && !partial_object_is_deleting(machine) &&
            !string_equal(machine->name, except)) {
            return machine;
        }
    }
    return NULL;
}

/* Why a replica can never be added to it, or NULL. */
static const char *refusal_of(const struct machine_deployment *md)
{
    const struct partial_object *deployment = md->deployment;
    if (deployment == NULL || partial_object_is_deleting(deployment)) {
        return "does not exist or is being deleted";
    }
    for (size_t i = 0; i < COUNT_OF(AUTOSCALER_ANNOTATIONS); i++) {
        if (string_map_find(deployment->annotations, AUTOSCALER_ANNOTATIONS[i]) != NULL) {
            return "has its replicas owned by an autoscaler. Set replace.strategy: DeleteFirst";
        }
    }
    if (string_map_find(deployment->labels, LABEL_TOPOLOGY_OWNED) != NULL &&
        topology_entry_of(md) == NULL) {
        return "belongs to a ClusterClass topology that no longer lists it";
    }
    if (md->replicas < 1 || md->replicas > MACHINES_MAX) {
        return "needs spec.replicas of 1 to 2000";
    }
    return NULL;
}

/* Why one more replica, and later one fewer, might not mean what we intend. */
static struct machine_blocker blocker_of(const struct machine_deployment *md,
                                         const struct partial_object *own, struct arena *arena)
{
    if (refusal_of(md) != NULL) {
        return about(md, arena, MACHINE_BLOCKER_PERMANENT, refusal_of(md));
    }
    if (string_map_find(md->deployment->annotations, ANNOTATION_REPLACEMENT) != NULL) {
        return about(md, arena, MACHINE_BLOCKER_QUEUE, "has another repair");
    }
    struct machine_blocker pause = machine_deployment_pause(md, arena);
    if (pause.kind != MACHINE_BLOCKER_NONE) {
        return pause;
    }
    /* The node's own may have left the list since it was read. */
    if (partial_object_is_deleting(own) ||
        machine_deployment_count_live(md, NULL) != (int64_t)md->machines.count) {
        return about(md, arena, MACHINE_BLOCKER_PASSING, "has a Machine being deleted");
    }
    /* Under OnDelete, outdated Machines stay until someone deletes them. */
    if (!machine_deployment_is_observed(md) || md->deployment->replicas != md->replicas ||
        (int64_t)md->machines.count != md->replicas ||
        (machine_deployment_spans_sets(md) && !md->deployment->custom.rolls_out_on_delete)) {
        return about(md, arena, MACHINE_BLOCKER_PASSING, "is rolling out");
    }
    for (size_t i = 0; i < md->machines.count; i++) {
        const struct partial_object *machine = &md->machines.items[i];
        if (machine_is_marked(machine) && !machine_has_our_mark(machine) &&
            !string_equal(machine->name, own->name)) {
            return (struct machine_blocker){
                MACHINE_BLOCKER_FIXABLE,
                arena_format(
                    arena,
                    "%s gets no extra replica, since giving it back could remove Machine "
                    "%s. Delete that Machine, or remove its annotation " ANNOTATION_DELETE_MACHINE,
                    md->title, machine->name)};
        }
    }
    return (struct machine_blocker){0};
}

bool machine_deployment_read_own(struct repair *repair, struct machine_deployment *md,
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
    if (!machine_deployment_read(repair, own->resource.namespace, name, md)) {
        return false;
    }
    own->blocker = blocker_of(md, own->object, &repair->ctx->arena);
    return true;
}

bool machine_deployment_allows_deletion(struct repair *repair, const struct node_machine *own)
{
    const char *name = string_map_get(own->object->labels, LABEL_DEPLOYMENT);
    struct machine_deployment md;
    if (!is_object_name(name)) {
        return true;
    }
    if (!machine_deployment_read(repair, own->resource.namespace, name, &md)) {
        return false;
    }
    const struct partial_object *marked = machine_deployment_find_marked(&md, own->object->name);
    if (marked == NULL ||
        (string_map_find(md.deployment->annotations, ANNOTATION_REPLACEMENT) == NULL &&
         machine_deployment_count_live(&md, NULL) <= md.replicas)) {
        return true;
    }
    repair_requeue_after(repair, POLL_SOON_MS, "waiting for %s to scale Machine %s away", md.title,
                         marked->name);
    return false;
}
