#include "core/repair/steps/replica_return.h"

/* How long Cluster API is given to create the Machine before the replica is taken back without
 * one. Racing it would leave the choice of which Machine goes to its delete policy. */
#define CREATION_TIMEOUT_MS (10 * SECOND_MS)

static int64_t sum_of_sets(const struct machine_deployment *md)
{
    int64_t sum = 0;
    for (size_t i = 0; i < md->sets.count; i++) {
        sum += min_i64(max_i64(md->sets.items[i].replicas, 0), INT32_MAX);
    }
    return sum;
}

bool replica_is_returning(const struct machine_deployment *md)
{
    return !replica_is_intact(md) ||
           (md->has_our_pause && sum_of_sets(md) < md->state.set_replicas);
}

static bool goes_by_set(const struct machine_deployment *md)
{
    return md->has_our_pause || machine_deployment_spans_sets(md);
}

static void await_cluster_api(struct repair *repair, const struct machine_deployment *md)
{
    repair_requeue_after(repair, SECOND_MS, "waiting for Cluster API to catch up with %s",
                         md->title);
}

static void scale_down(struct repair *repair, const struct machine_deployment *md)
{
    if (!md->in_topology) {
        replica_patch_deployment(repair, md, (struct replica_patch){.change = -1});
    } else if (md->state.replicas != md->replicas) {
        /* Only a number below the record's will show that the scale-down has been taken. */
        struct replacement_state state = md->state;
        state.replicas = md->replicas;
        replica_patch_deployment(repair, md, (struct replica_patch){.state = &state});
    } else {
        replica_patch_topology(repair, md, -1);
    }
}

/* Whether Cluster API has yet to delete a Machine for a lowered number, so that a mark counts. */
static bool is_shrinking(const struct machine_deployment *md)
{
    for (size_t i = 0; i < md->sets.count; i++) {
        const struct partial_object *set = &md->sets.items[i];
        if (machine_deployment_count_live(md, set->name) > set->replicas) {
            return true;
        }
    }
    return machine_deployment_find_marked(md, "") != NULL && !md->has_our_pause &&
           machine_deployment_count_live(md, NULL) > md->replicas;
}

static void finish(struct repair *repair, const struct machine_deployment *md)
{
    bool intact = replica_is_intact(md);
    if (is_shrinking(md) || (!intact && md->deployment->replicas > md->replicas)) {
        await_cluster_api(repair, md);
    } else if (replica_lift_mark(repair, md, NULL)) {
        return;
    } else if (intact) {
        scale_down(repair, md);
    } else {
        replica_patch_deployment(repair, md, (struct replica_patch){0});
    }
}

/* False if the caller must return. Otherwise, with several sets, only we change their replicas. */
static bool prepare(struct repair *repair, const struct machine_deployment *md)
{
    struct machine_blocker pause = machine_deployment_pause(md, &repair->ctx->arena);
    struct replacement_state state = md->state;
    if (pause.kind != MACHINE_BLOCKER_NONE) {
        machine_blocker_report(repair, pause);
    } else if (md->has_our_pause
                   ? custom_fields_has(&md->deployment->custom, CONDITION_PAUSED, "False")
                   : !machine_deployment_is_observed(md)) {
        await_cluster_api(repair, md);
    } else if (goes_by_set(md) && (!md->has_our_pause || state.set_replicas == 0)) {
        state.set_replicas = md->has_our_pause ? max_i64(sum_of_sets(md), 1) : 0;
        replica_patch_deployment(repair, md, (struct replica_patch){&state, .pauses = true});
    } else {
        return true;
    }
    return false;
}

static void lower_set(struct repair *repair, const struct machine_deployment *md,
                      const struct partial_object *set, int64_t replicas)
{
    repair_write(repair,
                 &(struct dynamic_request){VERB_PATCH, machine_set_resource(md->machine_resource),
                                           set->name, .resource_version = set->resource_version,
                                           .sets_replicas = true, .replicas = replicas});
}

/* A MachineSet that shrinks takes Machines that are being deleted first, then marked ones. Either
 * could use up the scale-down. Where we lower the set ourselves, we allow for the first kind. */
static const struct partial_object *competing_machine(const struct machine_deployment *md,
                                                      const struct partial_object *chosen)
{
    for (size_t i = 0; i < md->machines.count; i++) {
        const struct partial_object *machine = &md->machines.items[i];
        bool competes =
            partial_object_is_deleting(machine) ? !md->has_our_pause : machine_is_marked(machine);
        if (machine != chosen && competes &&
            string_equal(machine_set_name(machine), machine_set_name(chosen))) {
            return machine;
        }
    }
    return NULL;
}

/* `chosen` is not being deleted. */
static void remove_chosen(struct repair *repair, const struct machine_deployment *md,
                          const struct partial_object *chosen)
{
    const struct partial_object *competitor = competing_machine(md, chosen);
    const struct partial_object *set = partial_objects_find(md->sets, machine_set_name(chosen));
    int64_t others = machine_deployment_count_live(md, machine_set_name(chosen)) - 1;
    if (competitor != NULL && !partial_object_is_deleting(competitor)) {
        repair_block(
            repair,
            "%s is not scaled back, since that could remove Machine %s in place of %s. Delete "
            "that Machine, or remove its annotation " ANNOTATION_DELETE_MACHINE,
            md->title, competitor->name, chosen->name);
    } else if (competitor != NULL) {
        repair_requeue_after(repair, POLL_SOON_MS,
                             "waiting for Machine %s to go before %s is scaled back",
                             competitor->name, md->title);
    } else if (!md->has_our_pause && (int64_t)md->machines.count < md->replicas) {
        /* The scale-down would cancel a Machine that is yet to be made, and remove none. */
        repair_requeue_after(repair, POLL_SOON_MS,
                             "waiting for %s to have all its Machines before it is scaled back",
                             md->title);
    } else if (md->has_our_pause && set == NULL) {
        repair_block(repair,
                     "%s is not scaled back, since Machine %s is in none of its MachineSets",
                     md->title, chosen->name);
    } else if (!machine_is_marked(chosen)) {
        replica_set_mark(repair, md, chosen, true);
    } else if (!md->has_our_pause) {
        scale_down(repair, md);
    } else if (set->replicas > others) {
        lower_set(repair, md, set, others);
    } else {
        await_cluster_api(repair, md); /* The set is shrinking already. */
    }
}

void replica_return_machine(struct repair *repair, const struct machine_deployment *md,
                            const struct partial_object *machine)
{
    if (!replica_lift_mark(repair, md, machine) && prepare(repair, md)) {
        remove_chosen(repair, md, machine);
    }
}

/* Whether a RollingUpdate would answer the scale-down by deleting an outdated Machine of its own
 * choice, unless this one goes first. */
static bool is_outdated_surplus(const struct machine_deployment *md,
                                const struct partial_object *machine)
{
    int64_t available = 0;
    bool is_outdated = false;
    for (size_t i = 0; i < md->machines.count; i++) {
        const struct partial_object *other = &md->machines.items[i];
        available += !partial_object_is_deleting(other) && other->node_name[0] != '\0' &&
                     !custom_fields_has(&other->custom, CONDITION_AVAILABLE, "False");
        is_outdated =
            is_outdated || (string_equal(machine_set_name(other), machine_set_name(machine)) &&
                            !replica_is_new(md, other));
    }
    return md->has_our_pause && !md->deployment->custom.rolls_out_on_delete && is_outdated &&
           available >= md->replicas;
}

/* The higher, the less is lost with it. */
static int dispensability(const struct repair *repair, const struct machine_deployment *md,
                          const struct partial_object *machine)
{
    if (machine_is_marked(machine)) {
        return 4;
    }
    return (is_outdated_surplus(md, machine) ? 2 : 0) +
           (replica_defect(repair, machine) != NULL ? 1 : 0);
}

/* Of the new Machines that are not being deleted, and among equals the youngest. Or NULL. */
static const struct partial_object *most_dispensable(const struct repair *repair,
                                                     const struct machine_deployment *md)
{
    const struct partial_object *best = NULL;
    int best_rank = -1;
    int64_t best_created_ms = 0;
    for (size_t i = 0; i < md->machines.count; i++) {
        const struct partial_object *machine = &md->machines.items[i];
        if (!replica_is_new(md, machine) || partial_object_is_deleting(machine)) {
            continue;
        }
        int rank = dispensability(repair, md, machine);
        if (rank > best_rank || (rank == best_rank && machine->created_ms > best_created_ms)) {
            best = machine;
            best_rank = rank;
            best_created_ms = machine->created_ms;
        }
    }
    return best;
}

/* A MachineSet that has a Machine yet to make, or NULL. */
static const struct partial_object *set_with_vacancy(const struct machine_deployment *md)
{
    for (size_t i = 0; i < md->sets.count; i++) {
        const struct partial_object *set = &md->sets.items[i];
        if (set->replicas > machine_deployment_count_live(md, set->name)) {
            return set;
        }
    }
    return NULL;
}

/* Whether a scale-down would remove nothing that is not going already. */
static bool is_scale_down_free(const struct machine_deployment *md)
{
    if (md->has_our_pause) {
        return sum_of_sets(md) < md->replicas;
    }
    return (int64_t)md->machines.count >= md->replicas &&
           machine_deployment_count_live(md, NULL) < md->replicas;
}

void replica_return_spare(struct repair *repair, const struct machine_deployment *md)
{
    if (replica_is_returning(md)) {
        finish(repair, md);
        return;
    }
    const struct partial_object *vacant = set_with_vacancy(md);
    const struct partial_object *spare =
        vacant == NULL && !is_scale_down_free(md) ? most_dispensable(repair, md) : NULL;
    if (replica_lift_mark(repair, md, spare) || !prepare(repair, md)) {
        return;
    }
    int64_t age_ms = repair->ctx->now.wall_ms - md->state.since_ms;
    if (spare != NULL) {
        remove_chosen(repair, md, spare);
    } else if (vacant != NULL) {
        lower_set(repair, md, vacant, vacant->replicas - 1);
    } else if (!is_scale_down_free(md) && age_ms >= 0 && age_ms < CREATION_TIMEOUT_MS) {
        repair_requeue_after(repair, SECOND_MS,
                             "waiting for the new Machine, to remove that one and no other");
    } else {
        scale_down(repair, md);
    }
}
