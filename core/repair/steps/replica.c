#include "core/repair/steps/replica.h"

void replica_patch_deployment(struct repair *repair, const struct machine_deployment *md,
                              struct replica_patch patch)
{
    struct arena *arena = &repair->ctx->arena;
    struct dynamic_request call = {VERB_PATCH,
                                   machine_deployment_resource(md->machine_resource),
                                   md->deployment->name,
                                   .resource_version = md->deployment->resource_version,
                                   .sets_replicas = patch.change != 0,
                                   .replicas = md->replicas + patch.change};
    string_map_put(arena, &call.annotations, ANNOTATION_REPLACEMENT,
                   patch.state != NULL ? replacement_state_format(patch.state, arena) : NULL);
    string_map_put(arena, &call.labels, LABEL_REPLACING, patch.state != NULL ? "true" : NULL);
    if (patch.pauses || (patch.state == NULL && md->has_our_pause)) {
        string_map_put(arena, &call.annotations, ANNOTATION_CLUSTER_API_PAUSED,
                       patch.pauses ? MACHINE_OUR_MARK : NULL);
    }
    repair_write(repair, &call);
}

void replica_patch_topology(struct repair *repair, const struct machine_deployment *md,
                            int64_t change)
{
    repair_write(repair,
                 &(struct dynamic_request){
                     VERB_PATCH, machine_sibling(md->machine_resource, "Cluster", "clusters"),
                     md->cluster->name, .resource_version = md->cluster->resource_version,
                     .sets_replicas = true, .replicas = md->replicas + change, .in_topology = true,
                     .topology_index = md->topology_index});
}

void replica_set_mark(struct repair *repair, const struct machine_deployment *md,
                      const struct partial_object *machine, bool marked)
{
    struct dynamic_request call = {VERB_PATCH, md->machine_resource, machine->name,
                                   .resource_version = machine->resource_version};
    string_map_put(&repair->ctx->arena, &call.annotations, ANNOTATION_DELETE_MACHINE,
                   marked ? MACHINE_OUR_MARK : NULL);
    repair_write(repair, &call);
}

bool replica_lift_mark(struct repair *repair, const struct machine_deployment *md,
                       const struct partial_object *spared)
{
    for (size_t i = 0; i < md->machines.count; i++) {
        const struct partial_object *machine = &md->machines.items[i];
        if (machine != spared && machine_has_our_mark(machine) &&
            !partial_object_is_deleting(machine)) {
            replica_set_mark(repair, md, machine, false);
            return true;
        }
    }
    return false;
}

void replica_add(struct repair *repair, const struct machine_deployment *md,
                 const struct partial_object *original)
{
    struct replacement_state state = {
        .node_name = repair->node_name,
        .node_uid = repair->node_uid,
        .policy_uid = repair->state.owner_uid,
        .old_machine = original->name,
        .replicas = md->replicas + 1,
        .since_ms = max_i64(repair->ctx->now.wall_ms, 0),
    };
    for (size_t i = 0; i < md->machines.count; i++) {
        *ARENA_APPEND(&repair->ctx->arena, &state.machines_before) = md->machines.items[i].name;
    }
    replica_patch_deployment(repair, md,
                             (struct replica_patch){&state, .change = md->in_topology ? 0 : 1});
}

bool replica_is_intact(const struct machine_deployment *md)
{
    return md->has_our_replica && md->replicas >= md->state.replicas;
}

bool replica_is_new(const struct machine_deployment *md, const struct partial_object *machine)
{
    return !string_list_contains(md->state.machines_before, machine->name);
}

/* A taint that would keep the original's pods off the node, or NULL. */
static const struct taint *extra_taint(const struct repair *repair, const struct node *node)
{
    for (size_t i = 0; repair->node != NULL && i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        if (!string_equal(taint->effect, TAINT_PREFER_NO_SCHEDULE) &&
            taints_find_peer(repair->node->node->taints, taint) == NULL) {
            return taint;
        }
    }
    return NULL;
}

const char *replica_defect(const struct repair *repair, const struct partial_object *machine)
{
    const struct cached_node *cached = node_store_find(repair->host->nodes, machine->node_name);
    const char *available = string_map_get(machine->custom.conditions, CONDITION_AVAILABLE);
    if (cached == NULL || !machine_runs(machine, cached->node)) {
        return "has no node";
    }
    const struct node *node = cached->node;
    const struct taint *taint = extra_taint(repair, node);
    if (!node_is_ready(node) || node->deleting) {
        return "is not Ready";
    }
    if (node->unschedulable) {
        return "is cordoned";
    }
    if (taint != NULL) {
        return arena_format(&repair->ctx->arena, "has the taint %s",
                            taint_describe(&repair->ctx->arena, taint));
    }
    if (available != NULL && !string_equal(available, "True")) { /* Older releases have none. */
        return "is not Available";
    }
    if (repair->owner.cached != NULL &&
        !repair->owner.is_healthy(&repair->owner, node, repair->ctx->now.wall_ms)) {
        return "has not been reported healthy for long enough";
    }
    return NULL;
}

const struct cached_node *replica_healthy_node(const struct repair *repair,
                                               const struct machine_deployment *md,
                                               const char **why)
{
    *why = "there is no new Machine";
    for (size_t i = 0; i < md->machines.count; i++) {
        const struct partial_object *machine = &md->machines.items[i];
        if (!replica_is_new(md, machine) || partial_object_is_deleting(machine)) {
            continue;
        }
        const char *defect =
            machine_is_marked(machine) ? "is marked for deletion" : replica_defect(repair, machine);
        if (defect == NULL) {
            return node_store_find(repair->host->nodes, machine->node_name);
        }
        *why = arena_format(&repair->ctx->arena, "Machine %s %s", machine->name, defect);
    }
    return NULL;
}
