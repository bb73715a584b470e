#include "core/repair/steps/replica_return.h"

/* How long Cluster API is given to create the Machine before the replica is taken back without
 * one. Racing it would leave the choice of which Machine goes to its delete policy. */
#define CREATION_TIMEOUT_MS (10 * SECOND_MS)

static int64_t sum_of_sets(const struct machine_deployment *pool)
{
    int64_t sum = 0;
    for (size_t i = 0; i < pool->sets.count; i++) {
        sum += min_i64(max_i64(pool->sets.items[i].replicas, 0), INT32_MAX);
    }
    return sum;
}

bool replica_is_returning(const struct machine_deployment *pool)
{
    return !replica_is_intact(pool) ||
           (pool->has_our_pause && sum_of_sets(pool) < pool->state.set_replicas);
}

static bool goes_by_set(const struct machine_deployment *pool)
{
    return pool->has_our_pause || machine_deployment_spans_sets(pool);
}

static void await_cluster_api(struct repair *repair, const struct machine_deployment *pool)
{
    repair_requeue_after(repair, SECOND_MS, "waiting for Cluster API to catch up with %s",
                         pool->title);
}

static void step_down(struct repair *repair, const struct machine_deployment *pool)
{
    if (!pool->in_topology) {
        replica_patch_deployment(repair, pool, (struct replica_patch){.change = -1});
    } else if (pool->state.replicas != pool->replicas) {
        /* Only a number below the record's will show that the step down has been taken. */
        struct replacement_state state = pool->state;
        state.replicas = pool->replicas;
        replica_patch_deployment(repair, pool, (struct replica_patch){.state = &state});
    } else {
        replica_patch_topology(repair, pool, -1);
    }
}

/* Whether Cluster API has yet to delete a Machine for a lowered number, so that a mark counts. */
static bool is_shrinking(const struct machine_deployment *pool)
{
    for (size_t i = 0; i < pool->sets.count; i++) {
        const struct partial_object *set = &pool->sets.items[i];
        if (machine_deployment_count_live(pool, set->name) > set->replicas) {
            return true;
        }
    }
    bool has_mark = false;
    for (size_t i = 0; i < pool->machines.count; i++) {
        const struct partial_object *machine = &pool->machines.items[i];
        has_mark |= machine_has_our_mark(machine) && !partial_object_is_deleting(machine);
    }
    return has_mark && !pool->has_our_pause &&
           machine_deployment_count_live(pool, NULL) > pool->replicas;
}

static void finish(struct repair *repair, const struct machine_deployment *pool)
{
    bool intact = replica_is_intact(pool);
    if (is_shrinking(pool) || (!intact && pool->deployment->replicas > pool->replicas)) {
        await_cluster_api(repair, pool);
    } else if (replica_lift_mark(repair, pool, NULL)) {
        return;
    } else if (intact) {
        step_down(repair, pool);
    } else {
        replica_patch_deployment(repair, pool, (struct replica_patch){0});
    }
}

/* False if the caller must return. Otherwise, with several sets, only we change their replicas. */
static bool prepare(struct repair *repair, const struct machine_deployment *pool)
{
    struct machine_blocker pause = machine_deployment_pause(pool, &repair->ctx->arena);
    struct replacement_state state = pool->state;
    if (pause.kind != MACHINE_BLOCKER_NONE) {
        machine_blocker_report(repair, pause);
    } else if (pool->has_our_pause
                   ? custom_fields_has(&pool->deployment->custom, CONDITION_PAUSED, "False")
                   : !machine_deployment_is_observed(pool)) {
        await_cluster_api(repair, pool);
    } else if (goes_by_set(pool) && (!pool->has_our_pause || state.set_replicas == 0)) {
        state.set_replicas = pool->has_our_pause ? max_i64(sum_of_sets(pool), 1) : 0;
        replica_patch_deployment(repair, pool, (struct replica_patch){&state, .pauses = true});
    } else {
        return true;
    }
    return false;
}

static void lower_set(struct repair *repair, const struct machine_deployment *pool,
                      const struct partial_object *set, int64_t replicas)
{
    repair_write(repair,
                 &(struct dynamic_request){VERB_PATCH, machine_set_place(pool->machine_place),
                                           set->name, .resource_version = set->resource_version,
                                           .sets_replicas = true, .replicas = replicas});
}

/* A MachineSet that shrinks takes Machines that are being deleted first, then marked ones. Either
 * could use up the scale-down. Where we lower the set ourselves, we allow for the first kind. */
static const struct partial_object *competing_machine(const struct machine_deployment *pool,
                                                      const struct partial_object *chosen)
{
    for (size_t i = 0; i < pool->machines.count; i++) {
        const struct partial_object *machine = &pool->machines.items[i];
        bool competes =
            partial_object_is_deleting(machine) ? !pool->has_our_pause : machine_is_marked(machine);
        if (machine != chosen && competes &&
            string_equal(machine_set_name(machine), machine_set_name(chosen))) {
            return machine;
        }
    }
    return NULL;
}

/* `chosen` is not being deleted. */
static void remove_chosen(struct repair *repair, const struct machine_deployment *pool,
                          const struct partial_object *chosen)
{
    const struct partial_object *competitor = competing_machine(pool, chosen);
    const struct partial_object *set = partial_objects_find(pool->sets, machine_set_name(chosen));
    int64_t others = machine_deployment_count_live(pool, machine_set_name(chosen)) - 1;
    if (competitor != NULL && !partial_object_is_deleting(competitor)) {
        repair_block(
            repair,
            "%s is not scaled back, since that could remove Machine %s in place of %s. Delete "
            "that Machine, or remove its annotation " ANNOTATION_DELETE_MACHINE,
            pool->title, competitor->name, chosen->name);
    } else if (competitor != NULL) {
        repair_requeue_after(repair, POLL_SOON_MS,
                             "waiting for Machine %s to go before %s is scaled back",
                             competitor->name, pool->title);
    } else if (!pool->has_our_pause && (int64_t)pool->machines.count < pool->replicas) {
        /* The step down would cancel a Machine that is yet to be made, and remove none. */
        repair_requeue_after(repair, POLL_SOON_MS,
                             "waiting for %s to have all its Machines before it is scaled back",
                             pool->title);
    } else if (pool->has_our_pause && set == NULL) {
        repair_block(repair,
                     "%s is not scaled back, since Machine %s is in none of its MachineSets",
                     pool->title, chosen->name);
    } else if (!machine_is_marked(chosen)) {
        replica_set_mark(repair, pool, chosen, true);
    } else if (!pool->has_our_pause) {
        step_down(repair, pool);
    } else if (set->replicas > others) {
        lower_set(repair, pool, set, others);
    } else {
        await_cluster_api(repair, pool); /* The set is shrinking already. */
    }
}

void replica_return_machine(struct repair *repair, const struct machine_deployment *pool,
                            const struct partial_object *machine)
{
    if (!replica_lift_mark(repair, pool, machine) && prepare(repair, pool)) {
        remove_chosen(repair, pool, machine);
    }
}

/* Whether a RollingUpdate would answer the step down by deleting an outdated Machine of its own
 * choice, unless this one goes first. */
static bool is_outdated_surplus(const struct machine_deployment *pool,
                                const struct partial_object *machine)
{
    int64_t available = 0;
    bool is_outdated = false;
    for (size_t i = 0; i < pool->machines.count; i++) {
        const struct partial_object *other = &pool->machines.items[i];
        available += !partial_object_is_deleting(other) && other->node_name[0] != '\0' &&
                     !custom_fields_has(&other->custom, CONDITION_AVAILABLE, "False");
        is_outdated =
            is_outdated || (string_equal(machine_set_name(other), machine_set_name(machine)) &&
                            !replica_is_new(pool, other));
    }
    return pool->has_our_pause && !pool->deployment->custom.rolls_out_on_delete && is_outdated &&
           available >= pool->replicas;
}

/* The higher, the less is lost with it. */
static int dispensability(const struct repair *repair, const struct machine_deployment *pool,
                          const struct partial_object *machine)
{
    if (machine_is_marked(machine)) {
        return 4;
    }
    return (is_outdated_surplus(pool, machine) ? 2 : 0) +
           (replica_defect(repair, machine) != NULL ? 1 : 0);
}

/* Of the new Machines that are not being deleted, and among equals the youngest. Or NULL. */
static const struct partial_object *most_dispensable(const struct repair *repair,
                                                     const struct machine_deployment *pool)
{
    const struct partial_object *best = NULL;
    int best_rank = -1;
    int64_t best_created_ms = 0;
    for (size_t i = 0; i < pool->machines.count; i++) {
        const struct partial_object *machine = &pool->machines.items[i];
        if (!replica_is_new(pool, machine) || partial_object_is_deleting(machine)) {
            continue;
        }
        int rank = dispensability(repair, pool, machine);
        if (rank > best_rank || (rank == best_rank && machine->created_ms > best_created_ms)) {
            best = machine;
            best_rank = rank;
            best_created_ms = machine->created_ms;
        }
    }
    return best;
}

/* A MachineSet that has a Machine yet to make, or NULL. */
static const struct partial_object *set_with_vacancy(const struct machine_deployment *pool)
{
    for (size_t i = 0; i < pool->sets.count; i++) {
        const struct partial_object *set = &pool->sets.items[i];
        if (set->replicas > machine_deployment_count_live(pool, set->name)) {
            return set;
        }
    }
    return NULL;
}

/* Whether a step down would remove nothing that is not going already. */
static bool is_step_down_free(const struct machine_deployment *pool)
{
    if (pool->has_our_pause) {
        return sum_of_sets(pool) < pool->replicas;
    }
    return (int64_t)pool->machines.count >= pool->replicas &&
           machine_deployment_count_live(pool, NULL) < pool->replicas;
}

void replica_return_spare(struct repair *repair, const struct machine_deployment *pool)
{
    if (replica_is_returning(pool)) {
        finish(repair, pool);
        return;
    }
    const struct partial_object *vacant = set_with_vacancy(pool);
    const struct partial_object *spare =
        vacant == NULL && !is_step_down_free(pool) ? most_dispensable(repair, pool) : NULL;
    if (replica_lift_mark(repair, pool, spare) || !prepare(repair, pool)) {
        return;
    }
    int64_t age_ms = repair->ctx->now.wall_ms - pool->state.since_ms;
    if (spare != NULL) {
        remove_chosen(repair, pool, spare);
    } else if (vacant != NULL) {
        lower_set(repair, pool, vacant, vacant->replicas - 1);
    } else if (!is_step_down_free(pool) && age_ms >= 0 && age_ms < CREATION_TIMEOUT_MS) {
        repair_requeue_after(repair, SECOND_MS,
                             "waiting for the new Machine, to remove that one and no other");
    } else {
        step_down(repair, pool);
    }
}
