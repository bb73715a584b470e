/* Nothing is destroyed without cause.
 *
 * Each act is judged as it is decided on: by the node as the server last showed it to its sender in
 * a direct read, and by the policies and budgets that its sender knew. */
#include <string.h>

#include "test/sim/oracle.h"
#include "test/sim/repair_log.h"
#include "test/support/node_edit.h"

#define READ_AGE_MAX_MS (6 * SECOND_MS)

static const struct direct_read *last_read(const struct world *world, const char *reader,
                                           const char *node)
{
    for (size_t i = world->repair_log->reads.count; i-- > 0;) {
        const struct direct_read *read = &world->repair_log->reads.items[i];
        if (string_equal(read->reader, reader) && string_equal(read->node.name, node)) {
            return read;
        }
    }
    return NULL;
}

static const char *blocker_to(struct world *world, const struct process *process,
                              const struct node *node, const struct object *policy)
{
    const struct memory_cluster *known = process->observed_state.cluster;
    if (policy == NULL || taints_find(node->taints, policy->spec.policy->taint.key) == NULL) {
        return "it has no policy's taint and record";
    }
    for (size_t i = 0; i < memory_cluster_count(known, KIND_BUDGET); i++) {
        const struct budget *budget = memory_cluster_object_at(known, KIND_BUDGET, i)->spec.budget;
        if (oracle_budget_covers(budget, node) && oracle_budget_selects(budget, policy) &&
            oracle_budget_limit(known, budget, node, process_now(process).wall_ms) == 0) {
            return "a budget is 0";
        }
    }
    world_reach(world, "destructive acts");
    return oracle_blocker(known, policy, node);
}

/* The node as it was read, or NULL if the act has no cause. */
static const struct node *judge_cause(struct world *world, const struct inflight_request *sent,
                                      const char *name, enum record_phase phase)
{
    const struct direct_read *read = last_read(world, sent->sender_name, name);
    const char *blocker = "it has not just been read";
    if (read != NULL && world_now_ms(world) - read->served_ms <= READ_AGE_MAX_MS) {
        struct repair_record record = repair_log_record(world, &read->node);
        const struct object *policy =
            repair_log_policy(sent->sender->observed_state.cluster, record.policy_uid);
        bool also_drains = phase == PHASE_DRAINING &&
                           (record.phase == PHASE_VACATING || record.phase == PHASE_EMPTYING);
        blocker = record.phase != phase && !also_drains
                      ? "its record is at another step"
                      : blocker_to(world, sent->sender, &read->node, policy);
    }
    if (blocker != NULL) {
        world_fail(world, "\"%s\" is asked for %s, but %s", sent->request.target.name, name,
                   blocker);
    }
    return blocker == NULL ? &read->node : NULL;
}

static bool has_deadline(const struct memory_cluster *known, const struct node *node)
{
    bool found = false;
    for (size_t i = 0; i < memory_cluster_count(known, KIND_POLICY); i++) {
        const struct object *policy = memory_cluster_object_at(known, KIND_POLICY, i);
        found = found || (policy->spec.policy->steps.drain.on_timeout == ON_TIMEOUT_DELETE &&
                          oracle_blocker(known, policy, node) == NULL);
    }
    return found;
}

static void judge_pod(struct world *world, const struct inflight_request *sent)
{
    const struct dynamic_request *call = &sent->request.call;
    const struct fake_object *pod = fake_objects_find(world->fake, FAKE_POD, call->name);
    const struct node *node =
        pod != NULL ? judge_cause(world, sent, pod->item.node_name, PHASE_DRAINING) : NULL;
    if (node == NULL) {
        return;
    }
    bool hurries = call->verb == VERB_DELETE || call->sets_grace;
    if (pod->item.owners.count > 0 || (call->sets_grace && call->grace_s < 1) ||
        (hurries && !has_deadline(sent->sender->observed_state.cluster, node))) {
        world_fail(world, "pod %s may not be removed like that", call->name);
    } else if (call->verb == VERB_DELETE) {
        world_reach(world, "pods deleted at a deadline");
    }
}

static bool has_healthy_replacement(struct world *world, const struct inflight_request *sent,
                                    const struct node *original)
{
    const struct object *policy = repair_log_policy(sent->sender->observed_state.cluster,
                                                    repair_log_record(world, original).policy_uid);
    for (size_t i = 0; i < world->repair_log->reads.count; i++) {
        const struct node *node = &world->repair_log->reads.items[i].node;
        const char *machine = string_map_get(node->annotations, ANNOTATION_MACHINE);

        if (last_read(world, sent->sender_name, node->name) == &world->repair_log->reads.items[i] &&
            machine != NULL && !string_list_contains(world->repair_log->machines_before, machine) &&
            oracle_is_ready(node) && oracle_signal(policy->spec.policy, node) == ORACLE_CLEARED) {
            return true;
        }
    }
    return false;
}

static void judge_retirement(struct world *world, const struct inflight_request *sent,
                             const struct replacement_state *record)
{
    const struct fake_object *machine =
        fake_objects_find(world->fake, FAKE_MACHINE, record->old_machine);
    const struct node *node = judge_cause(world, sent, record->node_name, PHASE_RETIRING);
    if (node == NULL || machine == NULL) {
        return;
    }
    if (!string_equal(node->uid, record->node_uid) ||
        !string_equal(machine->item.node_name, node->name)) {
        world_fail(world, "Machine %s is retired for a node that is not its own",
                   record->old_machine);
    } else if (!has_healthy_replacement(world, sent, node)) {
        world_fail(world, "Machine %s is retired without a healthy replacement",
                   record->old_machine);
    }
    world_reach(world, "originals retired");
}

static void judge_patch(struct world *world, const struct inflight_request *sent)
{
    const struct dynamic_request *call = &sent->request.call;
    struct replacement_state record;
    if (call->sets_replicas &&
        replacement_state_parse(string_map_get(call->annotations, ANNOTATION_REPLACEMENT),
                                &world->scratch, &record)) {
        judge_cause(world, sent, record.node_name, PHASE_SCALING);
        return;
    }
    if (!repair_log_replacement(world, &record)) {
        return;
    }
    const struct fake_object *original =
        fake_objects_find(world->fake, FAKE_MACHINE, record.old_machine);
    bool marks = string_map_get(call->annotations, FAKE_OBJECTS_DELETE_MACHINE) != NULL &&
                 string_equal(call->name, record.old_machine);
    bool scales_down =
        call->sets_replicas && original != NULL && !partial_object_is_deleting(&original->item) &&
        string_map_find(original->item.annotations, FAKE_OBJECTS_DELETE_MACHINE) != NULL;
    if (marks || scales_down) {
        judge_retirement(world, sent, &record);
    }
}

static void judge_deletion(struct world *world, const struct inflight_request *sent)
{
    const struct fake_object *machine =
        fake_objects_find(world->fake, FAKE_MACHINE, sent->request.call.name);
    if (machine != NULL) {
        judge_cause(world, sent, machine->item.node_name, PHASE_DELETING);
    }
}

static void judge_request(struct world *world, const struct inflight_request *sent)
{
    const struct dynamic_request *call = &sent->request.call;
    if (sent->request.type != REQUEST_DYNAMIC || !verb_writes(call->verb)) {
        return;
    }
    if (string_equal(call->resource.kind, FAKE_KINDS[FAKE_POD])) {
        judge_pod(world, sent);
    } else if (request_is_call(&sent->request, VERB_CREATE, FAKE_REMEDIATION)) {
        judge_cause(world, sent, call->name, PHASE_REQUESTING);
    } else if (request_is_call(&sent->request, VERB_DELETE, FAKE_MACHINE)) {
        judge_deletion(world, sent);
    } else if (call->verb == VERB_PATCH) {
        judge_patch(world, sent);
    }
}

static void note_read(struct world *world, const struct inflight_request *sent,
                      const struct node *before)
{
    (void)before;
    const struct dynamic_request *call = &sent->request.call;
    if (sent->request.type != REQUEST_DYNAMIC || sent->failed ||
        !string_equal(call->resource.plural, "nodes")) {
        return;
    }
    const char *name = call->field_selector + strlen("metadata.name=");
    const struct node *node = memory_cluster_node(world->cluster, name);
    struct node nothing = node_named(name);
    struct direct_read read = {sent->sender_name,
                               node_copy(&world->arena, node != NULL ? node : &nothing),
                               world_now_ms(world)};
    *ARENA_APPEND(&world->arena, &world->repair_log->reads) = read;
}

const struct check REPAIR_ACT_INVARIANTS = {
    .judge_request = judge_request,
    .judge_write = note_read,
    .milestones = {"destructive acts", "pods deleted at a deadline", "originals retired"},
};
