#include "core/remediation/repair/replica.h"

#include "core/remediation/remediation.h"

/* The value of our delete-machine annotations, so that we never lift another's. */
#define OUR_MARK "node-warden"

/* How long Cluster API is given to create the Machine before the replica is taken back without
 * one. Racing it would leave the choice of which Machine goes to its delete policy. */
#define CREATION_PATIENCE_MS (10 * SECOND_MS)

/* Sets the replicas and the record in one patch. A NULL record removes it. */
static void patch_deployment(struct job *job, const struct fleet *fleet, int64_t replicas,
                             const char *record)
{
    struct arena *arena = &job->step->arena;
    struct call call = {VERB_PATCH,
                        fleet->deployment_place,
                        fleet->deployment->name,
                        .version = fleet->deployment->version,
                        .sets_replicas = true,
                        .replicas = replicas};
    pairs_put(arena, &call.annotations, ANNOTATION_REPLACEMENT, record);
    pairs_put(arena, &call.labels, LABEL_REPLACING, record != NULL ? "true" : NULL);
    job_act(job, &call);
}

static void set_mark(struct job *job, const struct fleet *fleet, const struct item *machine,
                     const char *mark)
{
    struct call call = {VERB_PATCH, fleet->machine_place, machine->name,
                        .version = machine->version};
    pairs_put(&job->step->arena, &call.annotations, ANNOTATION_DELETE_MACHINE, mark);
    job_act(job, &call);
}

void replica_add(struct job *job, const struct fleet *fleet, const struct item *original)
{
    struct arena *arena = &job->step->arena;
    struct replacement_record record = {
        .node_name = job->node_name,
        .node_uid = job->node_uid,
        .policy_uid = job->record.policy_uid,
        .old_machine = original->name,
        .replicas = fleet->deployment->replicas + 1,
        .since_ms = time_later(job->step->now.wall_ms, 0),
    };
    for (size_t i = 0; i < fleet->machines.count; i++) {
        *ARENA_APPEND(arena, &record.machines_before) = fleet->machines.items[i].name;
    }
    patch_deployment(job, fleet, record.replicas, replacement_record_format(&record, arena));
}

bool replica_is_intact(const struct fleet *fleet)
{
    return fleet->has_our_replica && fleet->deployment->replicas >= fleet->record.replicas;
}

static bool is_new(const struct fleet *fleet, const struct item *machine)
{
    return !text_list_contains(fleet->record.machines_before, machine->name);
}

static const struct node *node_of(const struct job *job, const struct item *machine)
{
    const struct node_record *record = node_store_find(job->remediation->nodes, machine->node_name);
    return record != NULL && machine_runs(machine, record->node) ? record->node : NULL;
}

static bool is_ready(const struct node *node)
{
    const struct node_condition *ready = node != NULL ? node_condition(node, "Ready") : NULL;
    return ready != NULL && ready->status == TRUTH_TRUE;
}

/* A detector that has not reported yet is not health. */
static bool has_been_cleared(const struct node *node, const struct policy *policy, int64_t now_ms)
{
    const struct node_condition *condition = node_condition(node, policy->condition.type);
    int64_t exit_ms = policy->debounce.exit_ms;
    return condition_signal(policy, condition) == SIGNAL_CLEARED &&
           (exit_ms == 0 || (condition->transition_ms != TIME_UNSET &&
                             now_ms >= condition->transition_ms + exit_ms));
}

static bool is_healthy(const struct job *job, const struct item *machine)
{
    const struct node *node = node_of(job, machine);
    return is_ready(node) && (job->tracker == NULL ||
                              has_been_cleared(node, job_policy(job), job->step->now.wall_ms));
}

const struct node_record *replica_healthy_node(const struct job *job, const struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->machines.count; i++) {
        const struct item *machine = &fleet->machines.items[i];
        if (is_new(fleet, machine) && !item_is_deleting(machine) && !machine_is_marked(machine) &&
            is_healthy(job, machine)) {
            return node_store_find(job->remediation->nodes, machine->node_name);
        }
    }
    return NULL;
}

/* A MachineSet that shrinks takes Machines that are being deleted first, then marked ones.
 * Another of either kind could use up the step down, and the leaver would stay. */
static const struct item *rival_of(const struct fleet *fleet, const struct item *leaver)
{
    for (size_t i = 0; i < fleet->machines.count && !item_is_deleting(leaver); i++) {
        const struct item *machine = &fleet->machines.items[i];
        if (machine != leaver && (item_is_deleting(machine) || machine_is_marked(machine))) {
            return machine;
        }
    }
    return NULL;
}

void replica_take_back(struct job *job, const struct fleet *fleet, const struct item *leaver)
{
    const struct item *rival = leaver != NULL ? rival_of(fleet, leaver) : NULL;
    bool stays = leaver != NULL && !item_is_deleting(leaver);
    if (rival != NULL && !item_is_deleting(rival)) {
        job_block(
            job,
            "%s is not scaled back, since that could remove Machine %s in place of %s. Delete "
            "that Machine, or remove its annotation " ANNOTATION_DELETE_MACHINE,
            fleet->title, rival->name, leaver->name);
    } else if (rival != NULL) {
        job_rest(job, POLL_SOON_MS, "waiting for Machine %s to go before %s is scaled back",
                 rival->name, fleet->title);
    } else if (stays && (int64_t)fleet->machines.count < fleet->deployment->replicas) {
        /* The step down would cancel a Machine that is yet to be made, and remove none. */
        job_rest(job, POLL_SOON_MS,
                 "waiting for %s to have all its Machines before it is scaled back", fleet->title);
    } else if (stays && !machine_is_marked(leaver)) {
        set_mark(job, fleet, leaver, OUR_MARK);
    } else {
        patch_deployment(job, fleet, fleet->deployment->replicas - 1, NULL);
    }
}

/* The higher, the less is lost with it. */
static int dispensability(const struct job *job, const struct item *machine)
{
    if (item_is_deleting(machine)) {
        return 3;
    }
    if (machine_is_marked(machine)) {
        return 2;
    }
    return is_healthy(job, machine) ? 0 : 1;
}

static const struct item *most_dispensable(const struct job *job, const struct fleet *fleet)
{
    const struct item *best = NULL;
    for (size_t i = 0; i < fleet->machines.count; i++) {
        const struct item *machine = &fleet->machines.items[i];
        if (is_new(fleet, machine) &&
            (best == NULL || dispensability(job, machine) > dispensability(job, best))) {
            best = machine;
        }
    }
    return best;
}

static bool bears_our_mark(const struct item *machine)
{
    return !item_is_deleting(machine) &&
           text_equal(pairs_get(machine->annotations, ANNOTATION_DELETE_MACHINE), OUR_MARK);
}

void replica_undo(struct job *job, const struct fleet *fleet)
{
    const struct item *original = items_find(fleet->machines, fleet->record.old_machine);
    const struct item *leaver =
        original != NULL && item_is_deleting(original) ? original : most_dispensable(job, fleet);
    bool intact = replica_is_intact(fleet);
    for (size_t i = 0; i < fleet->machines.count; i++) {
        const struct item *machine = &fleet->machines.items[i];
        if (bears_our_mark(machine) && (machine != leaver || !intact)) {
            set_mark(job, fleet, machine, NULL);
            return;
        }
    }
    int64_t age_ms = job->step->now.wall_ms - fleet->record.since_ms;
    if (!intact) {
        patch_deployment(job, fleet, fleet->deployment->replicas, NULL);
    } else if (leaver == NULL && age_ms >= 0 && age_ms < CREATION_PATIENCE_MS) {
        job_rest(job, SECOND_MS, "waiting for the new Machine, to remove that one and no other");
    } else {
        replica_take_back(job, fleet, leaver);
    }
}
