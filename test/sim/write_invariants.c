/* The invariants of every write, whatever it is for. */
#include "test/sim/check.h"
#include "test/sim/workload.h"
#include "test/support/node_edit.h"

static struct taints foreign_taints(struct arena *arena, const struct node *node)
{
    struct taints foreign = {0};
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        if (string_starts_with(taint->key, FOREIGN_KEY_PREFIX) ||
            string_equal(taint->value, BY_HAND) || string_equal(taint->key, KUBERNETES_KEY) ||
            string_equal(taint->key, AUTOSCALER_KEY) || string_equal(taint->key, KARPENTER_KEY)) {
            *ARENA_APPEND(arena, &foreign) = *taint;
        }
    }
    return foreign;
}

static void judge_foreign_taints(struct world *world, const struct node *before)
{
    struct arena *arena = &world->scratch;
    struct taints had = foreign_taints(arena, before);
    struct taints has = foreign_taints(arena, memory_cluster_node(world->cluster, before->name));
    if (!taints_equal(had, has)) {
        world_fail(world, "the foreign taints of %s went from %s to %s", before->name,
                   node_describe_taints(arena, had), node_describe_taints(arena, has));
    } else if (had.count > 0) {
        world_reach(world, "patches beside foreign taints");
    }
}

static void judge_leadership(struct world *world, const struct inflight_request *sent)
{
    const struct lease *lease = &world->lease.lease;
    if (!string_equal(lease->holder, sent->sender_name)) {
        world_fail(world, "a write by %s landed while it did not hold the lease",
                   sent->sender_name);
    } else if (lease->transitions > 0) {
        world_reach(world, "writes after a change of leader");
    }
}

static void judge_write(struct world *world, const struct inflight_request *sent,
                        const struct node *before)
{
    const struct request *request = &sent->request;
    if (request->type == REQUEST_GET_LEASE || request->type == REQUEST_PUT_LEASE ||
        (request->type == REQUEST_DYNAMIC && !verb_writes(request->call.verb))) {
        return;
    }
    if (world->elects) {
        judge_leadership(world, sent);
    }
    if (before != NULL) {
        judge_foreign_taints(world, before);
    }
    if (sent->failed) {
        world_reach(world, "writes that landed although they were reported as failed");
    }
    if (sent->sender == NULL) {
        world_reach(world, "writes that landed after their sender died");
    }
}

static void judge_finalizers(struct world *world, const struct inflight_request *sent)
{
    const struct request *request = &sent->request;
    const struct object *object =
        memory_cluster_object(world->cluster, request->target.kind, request->target.name);
    if (object != NULL &&
        string_equal(object->resource_version, request->target.resource_version) &&
        string_list_contains(object->finalizers, FOREIGN_FINALIZER) &&
        !string_list_contains(request->finalizers, FOREIGN_FINALIZER)) {
        world_fail(world, "a foreign finalizer is dropped from %s", object->name);
    }
}

static void judge_patch(struct world *world, const struct inflight_request *sent)
{
    const struct observed_state *observed_state = &sent->sender->observed_state;
    const struct target *target = &sent->request.target;
    if (!observed_state->synced[KIND_NODE] || !observed_state->synced[KIND_POLICY] ||
        !observed_state->synced[KIND_BUDGET]) {
        world_fail(world, "%s is patched while a watch is down", target->name);
        return;
    }

    if (memory_cluster_node(observed_state->cluster, target->name) == NULL ||
        !string_equal(observed_state_latest(observed_state, target->name)->resource_version,
                      target->resource_version)) {
        world_fail(world, "a patch of %s does not name the version last seen", target->name);
    }
}

static void judge_request(struct world *world, const struct inflight_request *sent)
{
    if (sent->request.type == REQUEST_PATCH_NODE) {
        judge_patch(world, sent);
    } else if (sent->request.type == REQUEST_SET_FINALIZERS) {
        judge_finalizers(world, sent);
    }
}

const struct check WRITE_INVARIANTS = {
    .judge_request = judge_request,
    .judge_write = judge_write,
    .milestones = {"patches beside foreign taints", "writes after a change of leader",
                   "writes that landed although they were reported as failed",
                   "writes that landed after their sender died"},
};
