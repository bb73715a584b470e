/* Whatever was killed or lost on the way, the NodeRepairs come to match the nodes: one is open for
 * each disruption and none besides, no episode is there twice, and only the expired are gone. */
#include "core/model/annotations.h"
#include "core/repair/record.h"
#include "test/sim/check.h"
#include "test/sim/history_store.h"
#include "test/sim/oracle.h"

#define ENDED "NodeRepairs that have ended with no verdict"
#define SUCCEEDED "NodeRepairs that have succeeded"
#define FAILED "NodeRepairs that have failed"
#define OPEN "NodeRepairs that are open at the end"

static void populate(struct world *world)
{
    world->history = ARENA_NEW(&world->arena, struct history_store, 1);
    int64_t expired_ms = world->clock.now.wall_ms - HISTORY_KEPT_MS - HOUR_MS;
    struct node_repair repair = {
        "expired",           "", "gone", "gone", "", "gone", "gone", "", .start_ms = expired_ms,
        .end_ms = expired_ms};
    history_store_put(world, &repair);
    repair.name = "left-open";
    repair.end_ms = TIME_UNSET;
    repair.owner_uid = "another";
    history_store_put(world, &repair);
}

static bool is_of(const struct node_repair *repair, const char *node_uid, const char *owner_uid)
{
    return string_equal(repair->node_uid, node_uid) && string_equal(repair->owner_uid, owner_uid);
}

static bool has_taint(const struct node *node, const struct object *policy)
{
    return oracle_own_taint(policy->spec.policy, node->taints) != NULL;
}

static void judge_unique(struct world *world, size_t index)
{
    const struct node_repair *repair = &world->history->repairs.items[index];
    for (size_t i = 0; i < index; i++) {
        const struct node_repair *other = &world->history->repairs.items[i];
        if (is_of(other, repair->node_uid, repair->owner_uid) &&
            other->start_ms == repair->start_ms) {
            world_fail(world, "NodeRepairs %s and %s are one episode", other->name, repair->name);
        }
    }
}

/* The repair of a deleted node goes on while the policy waits for the node's successor. */
static bool awaits_outcome(const struct object *policy, const char *node_uid)
{
    for (size_t i = 0; i < policy->status.machine_repairs.count; i++) {
        const struct status_machine_repair *entry = &policy->status.machine_repairs.items[i];
        if (string_equal(entry->uid, node_uid) && entry->outcome[0] == '\0') {
            return true;
        }
    }
    return false;
}

static void judge_open(struct world *world, const struct node_repair *repair)
{
    const struct node *node = memory_cluster_node(world->cluster, repair->node_name);
    const struct object *policy =
        memory_cluster_object(world->cluster, KIND_POLICY, repair->owner_name);
    if (node != NULL && string_equal(node->uid, repair->node_uid)) {
        struct record record = {string_map_get(node->annotations, ANNOTATION_REPAIR)};
        if (string_equal(record_get(record, "policy", &world->scratch), repair->owner_uid) ||
            (policy != NULL && is_of(repair, node->uid, policy->uid) && has_taint(node, policy))) {
            world_reach(world, OPEN);
            return;
        }
    }
    if (policy == NULL || !awaits_outcome(policy, repair->node_uid)) {
        world_fail(world, "NodeRepair %s is left open", repair->name);
    }
}

static size_t count_open(const struct world *world, const char *node_uid, const char *owner_uid)
{
    const struct node_repairs *repairs = &world->history->repairs;
    size_t count = 0;
    for (size_t i = 0; i < repairs->count; i++) {
        const struct node_repair *repair = &repairs->items[i];
        count += is_of(repair, node_uid, owner_uid) && !node_repair_has_ended(repair);
    }
    return count;
}

static void judge_policy(struct world *world, const struct object *policy)
{
    bool disrupts = oracle_is_disruptive(policy->spec.policy);
    struct string_list tainted = status_list(&policy->status, "remediatedNodes");
    for (size_t i = 0; disrupts && i < tainted.count; i++) {
        const struct node *node = memory_cluster_node(world->cluster, tainted.items[i]);
        if (node != NULL && has_taint(node, policy) &&
            count_open(world, node->uid, policy->uid) != 1) {
            world_fail(world, "%s is disrupted by %s, and has %zu open NodeRepairs", node->name,
                       policy->name, count_open(world, node->uid, policy->uid));
        }
    }
}

static void judge_settled(struct world *world)
{
    const struct node_repairs *repairs = &world->history->repairs;
    for (size_t i = 0; i < repairs->count; i++) {
        const struct node_repair *repair = &repairs->items[i];
        judge_unique(world, i);
        if (string_equal(repair->name, "expired")) {
            world_fail(world, "a NodeRepair has outlived its 30 days");
        } else if (!node_repair_has_ended(repair)) {
            judge_open(world, repair);
        } else if (repair->outcome == NODE_REPAIR_IN_PROGRESS) {
            world_fail(world, "NodeRepair %s has ended with no outcome", repair->name);
        } else if (repair->steps.count > 1) {
            world_reach(world, repair->outcome == NODE_REPAIR_SUCCEEDED ? SUCCEEDED
                               : repair->outcome == NODE_REPAIR_FAILED  ? FAILED
                                                                        : ENDED);
        }
    }
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_POLICY); i++) {
        judge_policy(world, memory_cluster_object_at(world->cluster, KIND_POLICY, i));
    }
}

const struct check HISTORY_INVARIANTS = {
    .populate = populate,
    .judge_settled = judge_settled,
    .milestones = {ENDED, SUCCEEDED, FAILED, OPEN},
};
