/* Nothing is destroyed without cause.
 *
 * Each act is judged as it is decided on: by the node as the server last showed it to its sender in
 * a direct read, and by the policies and budgets that its sender knew. */
#include <string.h>

#include "test/sim/oracle.h"
#include "test/sim/repair_book.h"
#include "test/support/node_edit.h"

#define READ_AGE_MAX_MS (6 * SECOND_MS)

static const struct direct_read *last_read(const struct world *world, const char *reader,
                                           const char *node)
{
    for (size_t i = world->book->reads.count; i-- > 0;) {
        const struct direct_read *read = &world->book->reads.items[i];
        if (text_equal(read->reader, reader) && text_equal(read->node.name, node)) {
            return read;
        }
    }
    return NULL;
}

static const char *objection_to(struct world *world, const struct process *process,
                                const struct node *node, const struct object *policy)
{
    const struct memory_cluster *known = process->knowledge.cluster;
    if (policy == NULL || taints_find(node->taints, policy->spec.policy->taint.key) == NULL) {
        return "it has no policy's taint and record";
    }
    for (size_t i = 0; i < memory_cluster_count(known, KIND_BUDGET); i++) {
        const struct budget *budget = memory_cluster_object_at(known, KIND_BUDGET, i)->spec.budget;
        if (oracle_budget_covers(budget, node) &&
            oracle_budget_limit(known, budget, process_now(process).wall_ms) == 0) {
            return "a budget is 0";
        }
    }
    world_reach(world, "destructive acts");
    return oracle_objection(known, policy, node);
}

/* The node as it was read, or NULL if the act has no cause. */
static const struct node *judge_cause(struct world *world, const struct flight *flight,
                                      const char *name, enum stage stage, enum stage or_stage)
{
    const struct direct_read *read = last_read(world, flight->sender_name, name);
    const char *objection = "it has not just been read";
    if (read != NULL && world_now_ms(world) - read->served_ms <= READ_AGE_MAX_MS) {
        struct repair_record record = repair_book_record(world, &read->node);
        const struct object *policy =
            repair_book_policy(flight->sender->knowledge.cluster, record.policy_uid);
        objection = record.stage != stage && record.stage != or_stage
                        ? "its record is at another step"
                        : objection_to(world, flight->sender, &read->node, policy);
    }
    if (objection != NULL) {
        world_fail(world, "\"%s\" is asked for %s, but %s", flight->request.target.name, name,
                   objection);
    }
    return objection == NULL ? &read->node : NULL;
}

static bool has_deadline(const struct memory_cluster *known, const struct node *node)
{
    bool found = false;
    for (size_t i = 0; i < memory_cluster_count(known, KIND_POLICY); i++) {
        const struct object *policy = memory_cluster_object_at(known, KIND_POLICY, i);
        found = found || (policy->spec.policy->drain.on_timeout == ON_TIMEOUT_DELETE &&
                          oracle_objection(known, policy, node) == NULL);
    }
    return found;
}

static void judge_pod(struct world *world, const struct flight *flight)
{
    const struct call *call = &flight->request.call;
    const struct ware *pod = depot_find(world->depot, WARE_POD, call->name);
    const struct node *node =
        pod != NULL ? judge_cause(world, flight, pod->host, STAGE_DRAINING, STAGE_VACATING) : NULL;
    if (node == NULL) {
        return;
    }
    bool hurries = call->verb == VERB_DELETE || call->sets_grace;
    if (pod->item.owners.count > 0 || (call->sets_grace && call->grace_s < 1) ||
        (hurries && !has_deadline(flight->sender->knowledge.cluster, node))) {
        world_fail(world, "pod %s may not be removed like that", call->name);
    } else if (call->verb == VERB_DELETE) {
        world_reach(world, "pods deleted at a deadline");
    }
}

static bool has_healthy_replacement(struct world *world, const struct flight *flight,
                                    const struct node *original)
{
    const struct object *policy = repair_book_policy(
        flight->sender->knowledge.cluster, repair_book_record(world, original).policy_uid);
    for (size_t i = 0; i < world->book->reads.count; i++) {
        const struct node *node = &world->book->reads.items[i].node;
        const char *machine = pairs_get(node->annotations, ANNOTATION_MACHINE);
        const struct node_condition *ready = node_condition(node, "Ready");
        if (last_read(world, flight->sender_name, node->name) == &world->book->reads.items[i] &&
            machine != NULL && !text_list_contains(world->book->machines_before, machine) &&
            ready != NULL && ready->status == TRUTH_TRUE &&
            oracle_signal(policy->spec.policy, node) == ORACLE_CLEARED) {
            return true;
        }
    }
    return false;
}

static void judge_retirement(struct world *world, const struct flight *flight,
                             const struct replacement_record *record)
{
    const struct ware *machine = depot_find(world->depot, WARE_MACHINE, record->old_machine);
    const struct node *node =
        judge_cause(world, flight, record->node_name, STAGE_RETIRING, STAGE_RETIRING);
    if (node == NULL || machine == NULL) {
        return;
    }
    if (!text_equal(node->uid, record->node_uid) ||
        !text_equal(machine->item.node_name, node->name)) {
        world_fail(world, "Machine %s is retired for a node that is not its own",
                   record->old_machine);
    } else if (!has_healthy_replacement(world, flight, node)) {
        world_fail(world, "Machine %s is retired without a healthy replacement",
                   record->old_machine);
    }
    world_reach(world, "originals retired");
}

static void judge_patch(struct world *world, const struct flight *flight)
{
    const struct call *call = &flight->request.call;
    struct replacement_record record;
    if (replacement_record_parse(pairs_get(call->annotations, ANNOTATION_REPLACEMENT),
                                 &world->scratch, &record)) {
        judge_cause(world, flight, record.node_name, STAGE_SCALING, STAGE_SCALING);
        return;
    }
    if (!repair_book_replacement(world, &record)) {
        return;
    }
    const struct ware *original = depot_find(world->depot, WARE_MACHINE, record.old_machine);
    bool marks = pairs_get(call->annotations, DEPOT_DELETE_MACHINE) != NULL &&
                 text_equal(call->name, record.old_machine);
    bool steps_down = call->sets_replicas && original != NULL &&
                      !item_is_deleting(&original->item) &&
                      pairs_find(original->item.annotations, DEPOT_DELETE_MACHINE) != NULL;
    if (marks || steps_down) {
        judge_retirement(world, flight, &record);
    }
}

static void judge_request(struct world *world, const struct flight *flight)
{
    const struct call *call = &flight->request.call;
    if (flight->request.type != REQUEST_CALL || !verb_writes(call->verb)) {
        return;
    }
    if (text_equal(call->place.kind, WARE_KINDS[WARE_POD])) {
        judge_pod(world, flight);
    } else if (call->verb == VERB_CREATE) {
        judge_cause(world, flight, call->name, STAGE_REQUESTING, STAGE_REQUESTING);
    } else if (call->verb == VERB_PATCH) {
        judge_patch(world, flight);
    }
}

static void note_read(struct world *world, const struct flight *flight, const struct node *before)
{
    (void)before;
    const struct call *call = &flight->request.call;
    if (flight->request.type != REQUEST_CALL || flight->failed ||
        !text_equal(call->place.plural, "nodes")) {
        return;
    }
    const char *name = call->field_selector + strlen("metadata.name=");
    const struct node *node = memory_cluster_node(world->cluster, name);
    struct node nothing = node_named(name);
    struct direct_read read = {flight->sender_name,
                               node_copy(&world->arena, node != NULL ? node : &nothing),
                               world_now_ms(world)};
    *ARENA_APPEND(&world->arena, &world->book->reads) = read;
}

const struct aspect REPAIR_ACT_INVARIANTS = {
    .judge_request = judge_request,
    .judge_write = note_read,
    .milestones = {"destructive acts", "pods deleted at a deadline", "originals retired"},
};
