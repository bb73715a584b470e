/* What must hold whenever a machine is rebooted, handed to a remediator or given up. */
#include <string.h>

#include "test/sim/oracle.h"
#include "test/sim/repair_log.h"

/* A pod that is older than this was there when the pass that acts listed the node's pods. */
#define PASS_MAX_MS (25 * SECOND_MS)

static const struct object *
policy_known_to(struct world *world, const struct inflight_request *sent, const struct node *node)
{
    struct repair_record written;
    bool writes =
        repair_record_parse(repair_log_written(&sent->request), &world->scratch, &written);
    return repair_log_policy(sent->sender->observed_state.cluster,
                             writes ? written.policy_uid
                                    : repair_log_record(world, node).policy_uid);
}

static void judge_pods(struct world *world, const struct inflight_request *sent, const char *name)
{
    const struct node *node = memory_cluster_node(sent->sender->observed_state.cluster, name);
    const struct object *policy = policy_known_to(world, sent, node);
    if (policy == NULL) {
        return;
    }
    const struct repair_steps *steps = &policy->spec.policy->steps;
    bool drains = steps->drain.present || steps->reboot.present || !steps->external.present;
    for (size_t i = 0; drains && i < world->fake->objects[FAKE_POD].count; i++) {
        const struct fake_object *pod = world->fake->objects[FAKE_POD].items[i];
        if (string_equal(pod->item.node_name, name) && pod->guarded &&
            !string_equal(pod->item.controller_kind, "DaemonSet") &&
            !partial_object_is_deleting(&pod->item) &&
            world->clock.now.wall_ms - pod->created_ms > PASS_MAX_MS) {
            world_fail(world, "%s gets a machine step over the protected pod %s", name,
                       pod->item.name);
        }
    }
}

static bool is_first_machine_phase(enum record_phase phase)
{
    return phase == PHASE_REBOOTING || phase == PHASE_REQUESTING || phase == PHASE_SCALING ||
           phase == PHASE_EMPTYING;
}

static void judge_admission(struct world *world, const struct inflight_request *sent,
                            const struct node *node)
{
    const struct status *status = &policy_known_to(world, sent, node)->status;
    bool listed = false;
    for (size_t i = 0; i < status->machine_repairs.count; i++) {
        listed |= string_equal(status->machine_repairs.items[i].uid, node->uid);
    }
    if (!listed || status_count(status, "failedRepairs") >= 3) {
        world_fail(world, "a machine step starts on %s, but %s", node->name,
                   listed ? "its policy is stalled" : "slow start has not admitted it");
    }
}

static void judge_record(struct world *world, const struct inflight_request *sent)
{
    struct repair_record next;
    if (!repair_record_parse(repair_log_written(&sent->request), &world->scratch, &next)) {
        return;
    }
    const struct node *node =
        memory_cluster_node(sent->sender->observed_state.cluster, sent->request.target.name);
    enum record_phase last = repair_log_record(world, node).phase;
    if (is_first_machine_phase(next.phase) && (last == PHASE_WAITING || last == PHASE_DRAINED ||
                                               last == PHASE_PENDING || last == PHASE_STRANDED)) {
        judge_admission(world, sent, node);
    }
    if (next.phase == PHASE_REBOOTING && last != PHASE_REBOOTING) {
        judge_pods(world, sent, node->name);
    } else if (next.phase == PHASE_DRAINING && (last == PHASE_DRAINED || last == PHASE_PENDING)) {
        world_reach(world, "drains taken again");
    }
}

static void judge_request(struct world *world, const struct inflight_request *sent)
{
    const struct dynamic_request *call = &sent->request.call;
    struct replacement_state replacement;
    if (sent->request.type != REQUEST_DYNAMIC) {
        judge_record(world, sent);
    } else if (request_is_call(&sent->request, VERB_CREATE, FAKE_REMEDIATION)) {
        judge_pods(world, sent, call->name);
    } else if (string_map_get(call->annotations, FAKE_OBJECTS_DELETE_MACHINE) != NULL &&
               repair_log_replacement(world, &replacement) &&
               string_equal(call->name, replacement.old_machine)) {
        judge_pods(world, sent, replacement.node_name);
    } else if (request_is_call(&sent->request, VERB_DELETE, FAKE_MACHINE)) {
        const struct fake_object *machine =
            fake_objects_find(world->fake, FAKE_MACHINE, call->name);
        if (machine != NULL) {
            judge_pods(world, sent, machine->item.node_name);
        }
    }
}

static void judge_success(struct world *world, const struct node *before)
{
    const struct node_condition *sick = node_condition(before, "Sick");
    struct repair_record record = repair_log_record(world, before);
    const struct object *policy = repair_log_policy(world->cluster, record.policy_uid);
    bool watches_sick = policy != NULL && string_equal(policy->spec.policy->condition.type, "Sick");
    if (record.phase != PHASE_VERIFYING || !oracle_is_ready(before) ||
        (watches_sick && (sick == NULL || sick->status != CONDITION_FALSE))) {
        world_fail(world, "the repair of %s succeeds although it is not healthy", before->name);
    }
    world_reach(world, "repairs verified");
}

static void judge_write(struct world *world, const struct inflight_request *sent,
                        const struct node *before)
{
    if (request_is_call(&sent->request, VERB_CREATE, FAKE_REMEDIATION)) {
        repair_log_count_attempt(
            world, "external", string_map_get(sent->request.call.annotations, ANNOTATION_NODE_UID));
    }
    struct repair_record next;
    if (before == NULL ||
        !repair_record_parse(repair_log_written(&sent->request), &world->scratch, &next)) {
        return;
    }
    struct string_list *changed = &world->repair_log->changed_nodes;
    bool changes_machine = next.phase == PHASE_DELETING ||
                           (is_first_machine_phase(next.phase) && next.phase != PHASE_EMPTYING);
    if (changes_machine && !string_list_contains(*changed, before->uid)) {
        *ARENA_APPEND(&world->arena, changed) = arena_string(&world->arena, before->uid);
    }
    if (next.phase == PHASE_WITHDRAWING &&
        repair_log_record(world, before).phase == PHASE_REQUESTED &&
        strstr(repair_log_written(&sent->request), ";ending=cancelled") != NULL) {
        /* No remediator had taken it up. */
        repair_log_forget_attempt(world, "external", before->uid);
    }
    if (next.phase == PHASE_VERIFIED) {
        judge_success(world, before);
    }
}

const struct check REPAIR_LADDER_INVARIANTS = {
    .judge_request = judge_request,
    .judge_write = judge_write,
    .milestones = {"last attempts", "drains taken again", "repairs verified"},
};
