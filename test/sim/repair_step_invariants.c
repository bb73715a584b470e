/* On the server: no step is repeated or lost, the replicas add up, and nothing is left behind. */
#include <inttypes.h>

#include "test/sim/repair_book.h"

static void serve_once(struct world *world, const char *name, const char *uid, enum stage stage)
{
    const struct node *node = memory_cluster_node(world->cluster, name);
    if (node == NULL || !text_equal(node->uid, uid)) {
        return; /* It went while the request was on its way. */
    }
    const char *record = pairs_get(node->annotations, ANNOTATION_REPAIR);
    if (repair_book_record(world, node).stage != stage ||
        text_list_contains(world->book->served_records, record)) {
        world_fail(world, "step %s of %s is taken twice, or out of turn", stage_name(stage), name);
    }
    *ARENA_APPEND(&world->arena, &world->book->served_records) = arena_text(&world->arena, record);
}

/* Of the Machines from before, only a marked one may go. The marks are judged as acts. */
static void note_step_down(struct world *world)
{
    struct repair_book *book = world->book;
    book->spared = (struct text_list){0};
    for (size_t i = 0; i < book->machines_before.count; i++) {
        const char *name = book->machines_before.items[i];
        const struct ware *machine = depot_find(world->depot, WARE_MACHINE, name);
        if (machine != NULL && (!text_equal(name, book->original) ||
                                !pairs_find(machine->item.annotations, DEPOT_DELETE_MACHINE))) {
            *ARENA_APPEND(&world->arena, &book->spared) = name;
        }
    }
}

static void judge_replicas(struct world *world)
{
    struct repair_book *book = world->book;
    struct replacement_record record;
    bool extra = repair_book_replacement(world, &record);
    int64_t replicas = repair_book_deployment(world)->item.replicas;
    if (replicas != book->replicas + extra) {
        world_fail(world, "there are %" PRId64 " replicas, not %" PRId64, replicas,
                   book->replicas + extra);
    }
    if (extra) {
        serve_once(world, record.node_name, record.node_uid, STAGE_SCALING);
        book->machines_before = arena_text_list(&world->arena, record.machines_before);
        book->original = arena_text(&world->arena, record.old_machine);
        book->replicas_added++;
    } else {
        note_step_down(world);
    }
}

static void judge_call(struct world *world, const struct call *call)
{
    if (call->verb == VERB_CREATE) {
        serve_once(world, call->name, pairs_get(call->annotations, ANNOTATION_NODE_UID),
                   STAGE_REQUESTING);
        world->book->remediations++;
    } else if (call->sets_replicas) {
        judge_replicas(world);
    } else if (call->verb == VERB_EVICT) {
        world->book->evictions++;
    }
}

static bool has_remediation(const struct world *world, const struct node *node)
{
    const struct ware *object = depot_find(world->depot, WARE_REMEDIATION, node->name);
    return object != NULL &&
           text_equal(pairs_get(object->item.annotations, ANNOTATION_NODE_UID), node->uid);
}

static bool has_replica(struct world *world, const struct node *node)
{
    struct replacement_record record;
    return repair_book_replacement(world, &record) && text_equal(record.node_uid, node->uid);
}

/* What makes it wrong for the node's record to have come to this step, or NULL. */
static const char *objection_to_step(struct world *world, const struct node *node, enum stage stage)
{
    bool external = stage >= STAGE_REQUESTING && stage <= STAGE_WITHDRAWING;
    bool holds_replica = stage >= STAGE_PROVISIONING && stage <= STAGE_RETIRING;
    if (stage == STAGE_REQUESTED ? !has_remediation(world, node)
                                 : !external && has_remediation(world, node)) {
        return "its remediation";
    }
    if (stage != STAGE_REVERTING && holds_replica != has_replica(world, node)) {
        return "its extra replica";
    }
    return NULL;
}

static void judge_step(struct world *world, const struct node *before)
{
    const struct node *node = memory_cluster_node(world->cluster, before->name);
    struct repair_record record = repair_book_record(world, node);
    if (record.stage == repair_book_record(world, before).stage) {
        return;
    }
    const char *objection = objection_to_step(world, node, record.stage);
    if (objection != NULL) {
        world_fail(world, "%s comes to step %s, which %s belies", node->name,
                   stage_name(record.stage), objection);
    }
    if (record.stage == STAGE_DRAINED || record.stage == STAGE_REQUESTED ||
        record.stage == STAGE_WITHDRAWING || record.stage >= STAGE_REPLACED) {
        world_reach(world, stage_name(record.stage));
    }
}

static const char *leftover_of(struct world *world, const char *policy_uid)
{
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        const struct node *node = memory_cluster_node_at(world->cluster, i);
        if (text_equal(repair_book_record(world, node).policy_uid, policy_uid)) {
            return "a record";
        }
    }
    for (size_t i = 0; i < world->depot->wares[WARE_REMEDIATION].count; i++) {
        const struct ware *object = world->depot->wares[WARE_REMEDIATION].items[i];
        if (text_equal(object->item.owners.items[0].uid, policy_uid)) {
            return "a remediation";
        }
    }
    struct replacement_record record;
    bool extra = repair_book_replacement(world, &record);
    return extra && text_equal(record.policy_uid, policy_uid) ? "a replica" : NULL;
}

static void judge_write(struct world *world, const struct flight *flight, const struct node *before)
{
    if (before != NULL) {
        judge_step(world, before);
    } else if (flight->request.type == REQUEST_CALL) {
        judge_call(world, &flight->request.call);
    }
}

static void judge_request(struct world *world, const struct flight *flight)
{
    const struct request *request = &flight->request;
    if (request->type != REQUEST_SET_FINALIZERS || request->target.kind != KIND_POLICY ||
        text_list_contains(request->finalizers, POLICY_FINALIZER)) {
        return;
    }
    const struct object *policy =
        memory_cluster_object(flight->sender->knowledge.cluster, KIND_POLICY, request->target.name);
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
        if (pairs_find(node->annotations, ANNOTATION_REPAIR) != NULL ||
            pairs_find(node->annotations, ANNOTATION_TAINTED) != NULL) {
            world_fail(world, "%s keeps a record", node->name);
        }
    }
    const struct vector *machines = &world->depot->wares[WARE_MACHINE];
    for (size_t i = 0; i < machines->count; i++) {
        const struct item *machine = &((const struct ware *)machines->items[i])->item;
        if (machine->annotations.count > 0) {
            world_fail(world, "Machine %s keeps its mark", machine->name);
        }
    }
    const struct item *deployment = &repair_book_deployment(world)->item;
    if (deployment->replicas != world->book->replicas || deployment->annotations.count > 0 ||
        deployment->labels.count > 0 || world->depot->wares[WARE_REMEDIATION].count > 0) {
        world_fail(world, "a replica, its record or a remediation is left");
    }
}

const struct aspect REPAIR_STEP_INVARIANTS = {
    .judge_request = judge_request,
    .judge_write = judge_write,
    .judge_settled = judge_settled,
    .milestones = {"Drained", "Requested", "Withdrawing", "Replaced", "Reverting", "Cooling",
                   "Failed"},
};
