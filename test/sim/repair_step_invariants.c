/* On the server: no step is repeated or lost, the replicas add up, and nothing is left behind. */
#include <inttypes.h>

#include "test/sim/repair_log.h"

static void judge_taken_once(struct world *world, const char *name, const char *uid,
                             enum record_phase phase)
{
    const struct node *node = memory_cluster_node(world->cluster, name);
    if (node == NULL || !string_equal(node->uid, uid)) {
        return; /* It went while the request was on its way. */
    }
    const char *record = string_map_get(node->annotations, ANNOTATION_REPAIR);
    if (repair_log_record(world, node).phase != phase ||
        string_list_contains(world->repair_log->acted_records, record)) {
        world_fail(world, "step %s of %s is taken twice, or out of turn", record_phase_name(phase),
                   name);
    }
    *ARENA_APPEND(&world->arena, &world->repair_log->acted_records) =
        arena_string(&world->arena, record);
}

/* Of the Machines from before, only a marked one may go. The marks are judged as acts. */
static void note_scale_down(struct world *world)
{
    struct repair_log *repair_log = world->repair_log;
    repair_log->spared = (struct string_list){0};
    for (size_t i = 0; i < repair_log->machines_before.count; i++) {
        const char *name = repair_log->machines_before.items[i];
        const struct fake_object *machine = fake_objects_find(world->fake, FAKE_MACHINE, name);
        if (machine != NULL &&
            (!string_equal(name, repair_log->original) ||
             !string_map_find(machine->item.annotations, FAKE_OBJECTS_DELETE_MACHINE))) {
            *ARENA_APPEND(&world->arena, &repair_log->spared) = name;
        }
    }
}

static void judge_replicas(struct world *world)
{
    struct repair_log *repair_log = world->repair_log;
    struct replacement_state record;
    bool extra = repair_log_replacement(world, &record);
    int64_t replicas = repair_log_deployment(world)->item.replicas;
    if (replicas != repair_log->replicas + extra) {
        world_fail(world, "there are %" PRId64 " replicas, not %" PRId64, replicas,
                   repair_log->replicas + extra);
    }
    if (extra) {
        judge_taken_once(world, record.node_name, record.node_uid, PHASE_SCALING);
        repair_log->machines_before = arena_string_list(&world->arena, record.machines_before);
        repair_log->original = arena_string(&world->arena, record.old_machine);
        repair_log->replicas_added++;
    } else {
        note_scale_down(world);
    }
}

static void judge_call(struct world *world, const struct request *request)
{
    const struct dynamic_request *call = &request->call;
    if (request_is_call(request, VERB_CREATE, FAKE_REMEDIATION)) {
        judge_taken_once(world,
                         string_map_get(call->annotations, "remediation.medik8s.io/node-name"),
                         string_map_get(call->annotations, ANNOTATION_NODE_UID), PHASE_REQUESTING);
        world->repair_log->remediations++;
    } else if (call->sets_replicas &&
               string_equal(call->resource.kind, FAKE_KINDS[FAKE_DEPLOYMENT])) {
        judge_replicas(world);
    } else if (call->sets_replicas) {
        note_scale_down(world); /* Of one MachineSet. */
    } else if (call->verb == VERB_EVICT) {
        world->repair_log->evictions++;
    }
}

static bool has_remediation(const struct world *world, const struct node *node)
{
    const struct fake_object *object = fake_objects_find(world->fake, FAKE_REMEDIATION, node->name);
    return object != NULL &&
           string_equal(string_map_get(object->item.annotations, ANNOTATION_NODE_UID), node->uid);
}

static bool has_replica(struct world *world, const struct node *node)
{
    struct replacement_state record;
    return repair_log_replacement(world, &record) && string_equal(record.node_uid, node->uid);
}

/* What makes it wrong for the node's record to have come to this step, or NULL. */
static const char *blocker_to_step(struct world *world, const struct node *node,
                                   enum record_phase phase)
{
    bool external = phase >= PHASE_REQUESTING && phase <= PHASE_WITHDRAWING;
    bool holds_replica = phase >= PHASE_PROVISIONING && phase <= PHASE_RETIRING;
    if (phase == PHASE_REQUESTED ? !has_remediation(world, node)
                                 : !external && has_remediation(world, node)) {
        return "its remediation";
    }
    if (phase != PHASE_REVERTING && holds_replica != has_replica(world, node)) {
        return "its extra replica";
    }
    return NULL;
}

static void judge_phase(struct world *world, const struct node *before)
{
    const struct node *node = memory_cluster_node(world->cluster, before->name);
    struct repair_record record = repair_log_record(world, node);
    if (record.phase == repair_log_record(world, before).phase) {
        return;
    }
    const char *blocker = blocker_to_step(world, node, record.phase);
    if (blocker != NULL) {
        world_fail(world, "%s comes to step %s, which %s contradicts", node->name,
                   record_phase_name(record.phase), blocker);
    }
    if (record.phase == PHASE_DRAINED || record.phase == PHASE_REQUESTED ||
        record.phase == PHASE_WITHDRAWING ||
        (record.phase >= PHASE_REPLACED && record.phase <= PHASE_FAILED)) {
        world_reach(world, record_phase_name(record.phase));
    }
}

static bool is_for_live_node(const struct world *world, const struct partial_object *remediation)
{
    const struct node *node = memory_cluster_node(world->cluster, remediation->name);
    return node != NULL && has_remediation(world, node);
}

static const char *leftover_of(struct world *world, const char *policy_uid)
{
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        const struct node *node = memory_cluster_node_at(world->cluster, i);
        if (string_equal(repair_log_record(world, node).policy_uid, policy_uid)) {
            return "a record";
        }
    }
    for (size_t i = 0; i < world->fake->objects[FAKE_REMEDIATION].count; i++) {
        const struct fake_object *object = world->fake->objects[FAKE_REMEDIATION].items[i];
        bool holds_nothing =
            partial_object_is_deleting(&object->item) && !is_for_live_node(world, &object->item);
        if (string_equal(object->item.owners.items[0].uid, policy_uid) && !holds_nothing) {
            return "a remediation";
        }
    }
    struct replacement_state record;
    bool extra = repair_log_replacement(world, &record);
    return extra && string_equal(record.policy_uid, policy_uid) ? "a replica" : NULL;
}

static void judge_write(struct world *world, const struct inflight_request *sent,
                        const struct node *before)
{
    if (before != NULL) {
        judge_phase(world, before);
    } else if (sent->request.type == REQUEST_DYNAMIC) {
        judge_call(world, &sent->request);
    }
}

static void judge_request(struct world *world, const struct inflight_request *sent)
{
    const struct request *request = &sent->request;
    if (request->type != REQUEST_SET_FINALIZERS || request->target.kind != KIND_POLICY ||
        string_list_contains(request->finalizers, POLICY_FINALIZER)) {
        return;
    }
    const struct object *policy = memory_cluster_object(sent->sender->observed_state.cluster,
                                                        KIND_POLICY, request->target.name);
    const char *leftover = leftover_of(world, policy->uid);
    if (leftover != NULL) {
        world_fail(world, "%s is let go while %s of it is left", policy->name, leftover);
    }
}

/* By now every policy has been deleted. */
static void judge_settled(struct world *world)
{
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        const struct node *node = memory_cluster_node_at(world->cluster, i);
        if (string_map_find(node->annotations, ANNOTATION_REPAIR) != NULL ||
            string_map_find(node->annotations, ANNOTATION_REBOOT) != NULL ||
            string_map_find(node->annotations, ANNOTATION_TAINTED) != NULL) {
            world_fail(world, "%s keeps a record", node->name);
        }
    }
    const struct vector *machines = &world->fake->objects[FAKE_MACHINE];
    for (size_t i = 0; i < machines->count; i++) {
        const struct partial_object *machine =
            &((const struct fake_object *)machines->items[i])->item;
        if (machine->annotations.count > 0) {
            world_fail(world, "Machine %s keeps its mark", machine->name);
        }
    }
    const struct partial_object *deployment = &repair_log_deployment(world)->item;
    if (deployment->replicas != world->repair_log->replicas || deployment->annotations.count > 0 ||
        string_map_find(deployment->labels, LABEL_REPLACING) != NULL ||
        world->fake->objects[FAKE_REMEDIATION].count > 0) {
        world_fail(world, "a replica, its record or a remediation is left");
    }
    for (size_t i = 0; i < world->fake->objects[FAKE_LEASE].count; i++) {
        const struct fake_object *lease = world->fake->objects[FAKE_LEASE].items[i];
        const struct node *node =
            memory_cluster_node(world->cluster, lease->item.owners.items[0].name);
        if (node != NULL && string_equal(node->uid, lease->item.owners.items[0].uid)) {
            world_fail(world, "Lease %s is left", lease->item.name);
        }
    }
}

const struct check REPAIR_STEP_INVARIANTS = {
    .judge_request = judge_request,
    .judge_write = judge_write,
    .judge_settled = judge_settled,
    .milestones = {"Drained", "Requested", "Withdrawing", "Replaced", "Reverting", "Cooling",
                   "Failed"},
};
