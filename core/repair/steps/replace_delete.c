#include "core/repair/steps/replace_delete.h"

#include "core/repair/live_read.h"
#include "core/repair/step_end.h"
#include "core/repair/steps/drain.h"
#include "core/repair/steps/machine_deployment.h"
#include "core/repair/steps/replace_phases.h"

#define LABEL_MACHINE_POOL CLUSTER_API_PREFIX "pool-name"

/* Both return false when the caller must return. */

static bool read_node_claim(struct repair *repair, const char *pool, struct node_machine *own)
{
    struct arena *arena = &repair->ctx->arena;
    struct partial_objects claims = {0};
    own->resource = (struct resource_ref){.api_version = "karpenter.sh/v1", .kind = "NodeClaim"};
    if (!repair_discover(repair, &own->resource)) {
        return false;
    }
    struct dynamic_request list = {VERB_LIST, own->resource,
                                   .label_selector =
                                       arena_format(arena, LABEL_NODE_POOL "=%s", pool)};
    if (own->resource.plural != NULL && !repair_list(repair, &list, &claims)) {
        return false;
    }
    for (size_t i = 0; i < claims.count; i++) {
        if (machine_runs(&claims.items[i], repair->node->node)) {
            own->object = &claims.items[i];
            return true;
        }
    }
    own->blocker = (struct machine_blocker){
        MACHINE_BLOCKER_PERMANENT,
        arena_format(
            arena,
            "no NodeClaim of the NodePool %s, in karpenter.sh/v1, has this node's name and "
            "providerID in its status. Nothing is deleted",
            pool)};
    return true;
}

static bool read_machine(struct repair *repair, struct node_machine *own)
{
    struct arena *arena = &repair->ctx->arena;
    const struct partial_object *cluster = NULL;
    if (!machine_read_own(repair, own)) {
        return false;
    }
    const struct partial_object *machine = own->object;
    if (own->blocker.kind != MACHINE_BLOCKER_NONE || partial_object_is_deleting(machine)) {
        return true;
    }
    if (!machine_read_cluster(repair, own->resource, machine, &cluster)) {
        return false;
    }
    if (machine_set_name(machine)[0] == '\0' &&
        string_map_find(machine->labels, LABEL_MACHINE_POOL) == NULL) {
        own->blocker = (struct machine_blocker){
            MACHINE_BLOCKER_PERMANENT,
            arena_format(arena,
                         "Machine %s/%s is in no MachineSet or MachinePool, so nothing would make "
                         "a new one. Replace it by hand",
                         machine->namespace, machine->name)};
    } else if ((cluster != NULL && cluster->paused) ||
               string_map_find(machine->annotations, ANNOTATION_CLUSTER_API_PAUSED) != NULL) {
        own->blocker = (struct machine_blocker){
            MACHINE_BLOCKER_PASSING, arena_format(arena, "Machine %s/%s or its Cluster is paused",
                                                  machine->namespace, machine->name)};
    }
    return true;
}

void replace_delete_run(struct repair *repair)
{
    const char *pool = labels_get(repair->node->node->labels, LABEL_NODE_POOL);
    struct node_machine own = {0};
    if (!(is_object_name(pool) ? read_node_claim(repair, pool, &own)
                               : read_machine(repair, &own))) {
        return;
    }
    const struct partial_object *object = own.object;
    if (own.blocker.kind == MACHINE_BLOCKER_NONE && partial_object_is_deleting(object)) {
        repair_defer_event(repair, REASON_NODE_REPLACED, "its %s %s is being deleted",
                           own.resource.kind, object->name);
        repair_advance_to(repair, REPLACE_REPLACED);
    } else if (repair_has_lost_taint(repair) ||
               (repair->owner.valid &&
                repair->owner.steps->replace.strategy != REPLACE_DELETE_FIRST)) {
        repair_cancel_step(repair);
    } else if (!repair_is_eligible(repair)) {
        return;
    } else if (own.blocker.kind == MACHINE_BLOCKER_PERMANENT) {
        repair_fail_step(repair, "%s", own.blocker.message);
    } else if (own.blocker.kind != MACHINE_BLOCKER_NONE) {
        machine_blocker_report(repair, own.blocker);
    } else if (drain_still_holds(repair, REPLACE_EMPTYING) &&
               machine_deployment_allows_deletion(repair, &own) && live_read_is_eligible(repair)) {
        repair_write(repair, &(struct dynamic_request){VERB_DELETE, own.resource, object->name,
                                                       .uid = object->uid});
    }
}
