/* A policy's taint comes and goes only as the rules allow, and in the end as they demand. */
#include "test/sim/check.h"
#include "test/sim/oracle.h"
#include "test/sim/repair_log.h"
#include "test/sim/workload.h"

/* A process that writes a status has its caches complete, and so has judged its guard by them. */
static void note_holds(struct process *process, const char *name)
{
    struct observed_state *observed_state = &process->observed_state;
    const struct memory_cluster *known = observed_state->cluster;
    const struct object *policy = memory_cluster_object(known, KIND_POLICY, name);
    struct instant now = process_now(process);
    if (policy == NULL || !oracle_is_disruptive(policy->spec.policy) ||
        !observed_state_clock_is_steady(observed_state, now)) {
        return;
    }
    for (size_t i = 0; i < memory_cluster_count(known, KIND_NODE); i++) {
        const struct node *node = memory_cluster_node_at(known, i);
        if (string_equal(oracle_taint_blocker(known, policy, node, now.wall_ms),
                         ORACLE_GUARD_TRIPPED)) {
            *ARENA_APPEND(&observed_state->arena, &observed_state->holds) = (struct guard_hold){
                arena_string(&observed_state->arena, policy->uid), policy->generation,
                observed_state_latest(observed_state, node->name), now.monotonic_ms};
        }
    }
}

static bool was_just_held(const struct process *process, const struct object *policy,
                          const struct node *node)
{
    const struct observed_state *observed_state = &process->observed_state;
    struct instant now = process_now(process);
    const struct node *version = observed_state_latest(observed_state, node->name);
    for (size_t i = observed_state->holds.count; i-- > 0;) {
        const struct guard_hold *hold = &observed_state->holds.items[i];
        if (hold->node == version && hold->generation == policy->generation &&
            string_equal(hold->policy_uid, policy->uid)) {
            world_reach(process->world, "nodes disrupted after a guard reopened");
            return now.monotonic_ms - hold->monotonic_ms < policy->spec.policy->debounce.enter_ms &&
                   observed_state_clock_is_steady(observed_state, now);
        }
    }
    return false;
}

/* Why a taint or a repair may not start, the node's own wait apart. */
static const char *blocker_to_starting(const struct process *process, const struct object *policy,
                                       const struct node *node, bool repair)
{
    const struct observed_state *observed_state = &process->observed_state;
    struct instant now = process_now(process);
    const char *blocker = (repair ? oracle_step_blocker : oracle_taint_blocker)(
        observed_state->cluster, policy, node, now.wall_ms);
    /* A clock that steps back does not make the other nodes young or fresh again. */
    bool excused = string_equal(blocker, ORACLE_GUARD_TRIPPED) &&
                   !observed_state_clock_is_steady(observed_state, now) &&
                   (workload_has(process->world, TRAIT_YOUNG_NODES) ||
                    workload_has(process->world, TRAIT_HEARTBEATS));
    if (blocker != NULL && !excused) {
        return blocker;
    }
    if (oracle_spec_is_new(observed_state, policy, now)) {
        return "the policy's spec is under 5 s old";
    }
    return was_just_held(process, policy, node) ? "the guard has only just reopened" : NULL;
}

static const char *blocker_to_adding(const struct process *process, const struct node *node,
                                     const struct taint *taint)
{
    const struct observed_state *observed_state = &process->observed_state;
    const struct object *owner = oracle_owner(observed_state->cluster, taint->key);
    if (owner == NULL || !taint_equal(taint, &owner->spec.policy->taint)) {
        return "it is not the taint of the policy that owns the key";
    }
    if (!string_list_contains(owner->finalizers, POLICY_FINALIZER)) {
        return "the policy has no finalizer yet";
    }
    const char *blocker = blocker_to_starting(process, owner, node, false);
    if (blocker != NULL) {
        return blocker;
    }
    const struct policy *policy = owner->spec.policy;
    struct seen_versions versions = observed_state_versions(observed_state, node->name);
    if (oracle_has_waited(observed_state, owner, node, policy->debounce.enter_ms,
                          process_now(process))) {
        return NULL;
    }
    world_reach(process->world, "taints added early for flapping");
    return oracle_may_be_flapping(policy, versions) ? NULL : "the wait is not over";
}

static const char *blocker_to_removing(const struct process *process, const struct node *node,
                                       const struct taint *taint)
{
    const struct observed_state *observed_state = &process->observed_state;
    const struct object *owner = oracle_owner(observed_state->cluster, taint->key);
    if (owner == NULL || oracle_own_taint(owner->spec.policy, node->taints) != taint) {
        return "it is no policy's own taint";
    }
    if (owner->deleting) {
        world_reach(process->world, "taints removed for a deleted policy");
        return NULL;
    }
    const struct policy *policy = owner->spec.policy;
    if (!oracle_policy_is_valid(observed_state->cluster, owner)) {
        return "the policy is invalid";
    }
    if (!oracle_selects(&policy->selector, node)) {
        return NULL;
    }
    if (oracle_signal_at(policy, node, process_now(process).wall_ms) != ORACLE_CLEARED) {
        return "the node has not recovered";
    }
    world_reach(process->world, "taints removed on recovery");
    bool waited = oracle_has_waited(observed_state, owner, node, policy->debounce.exit_ms,
                                    process_now(process));
    return waited ? NULL : "the wait is not over";
}

static bool includes(struct taints taints, const struct taint *taint)
{
    for (size_t i = 0; i < taints.count; i++) {
        if (taint_equal(&taints.items[i], taint)) {
            return true;
        }
    }
    return false;
}

static void judge_taints(struct world *world, const struct inflight_request *sent,
                         const struct node *node)
{
    const struct request *request = &sent->request;
    struct taints next = request->patch.taints;
    for (size_t i = 0; i < next.count; i++) {
        const struct taint *taint = &next.items[i];
        if (string_starts_with(taint->key, POLICY_KEY_PREFIX) && !includes(node->taints, taint)) {
            const char *blocker = blocker_to_adding(sent->sender, node, taint);
            if (blocker != NULL) {
                world_fail(world, "%s is added to %s, but %s", taint->key, node->name, blocker);
            }
            world_reach(world, "taints added");
        }
    }
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        if (string_starts_with(taint->key, POLICY_KEY_PREFIX) && !includes(next, taint)) {
            const char *blocker = blocker_to_removing(sent->sender, node, taint);
            if (blocker != NULL) {
                world_fail(world, "%s is removed from %s, but %s", taint->key, node->name, blocker);
            }
        }
    }
}

/* Some policy with steps whose taint the node has must be free to start it. */
static void judge_repair_start(struct world *world, const struct process *process,
                               const struct node *node)
{
    const struct memory_cluster *known = process->observed_state.cluster;
    const char *blocker = "it has the taint of no policy with steps";
    for (size_t i = 0; blocker != NULL && i < memory_cluster_count(known, KIND_POLICY); i++) {
        const struct object *policy = memory_cluster_object_at(known, KIND_POLICY, i);
        if (repair_steps_any(&policy->spec.policy->steps) &&
            oracle_own_taint(policy->spec.policy, node->taints) != NULL) {
            blocker = blocker_to_starting(process, policy, node, true);
        }
    }
    for (size_t i = 0; oracle_is_control_plane(node) && i < memory_cluster_count(known, KIND_NODE);
         i++) {
        const struct node *peer = memory_cluster_node_at(known, i);
        if (oracle_is_control_plane(peer) &&
            repair_log_record(world, peer).phase != PHASE_WAITING) {
            blocker = "another control-plane node is under repair";
        }
    }
    if (blocker != NULL) {
        world_fail(world, "a repair starts on %s, but %s", node->name, blocker);
    }
}

/* The next process trusts a recorded first sight, so it may be no earlier than this one can
 * justify. */
static void judge_first_sights(struct world *world, const struct process *process,
                               const struct node *node, const char *annotation)
{
    const struct observed_state *observed = &process->observed_state;
    struct instant now = process_now(process);
    for (size_t i = 0; i < memory_cluster_count(observed->cluster, KIND_POLICY); i++) {
        const struct object *policy = memory_cluster_object_at(observed->cluster, KIND_POLICY, i);
        int64_t since_ms = oracle_recorded_since_ms(annotation, policy->spec.policy, node);
        if (since_ms == TIME_NEVER || !oracle_policy_is_valid(observed->cluster, policy)) {
            continue;
        }
        world_reach(world, "first sights recorded");
        if (!oracle_has_waited(observed, policy, node, max_i64(now.wall_ms - since_ms, 0), now)) {
            world_fail(world, "%s records too early a first sight on %s", policy->name, node->name);
        }
    }
}

/* A patch can land only on the version that it names, so the known node is also the server's. */
static void judge_request(struct world *world, const struct inflight_request *sent)
{
    const struct request *request = &sent->request;
    struct process *process = sent->sender;
    if (request->type == REQUEST_WRITE_STATUS && request->target.kind == KIND_POLICY) {
        note_holds(process, request->target.name);
    }
    if (request->type != REQUEST_PATCH_NODE || world->failure != NULL) {
        return;
    }
    const struct node *node =
        memory_cluster_node(process->observed_state.cluster, request->target.name);
    if (request->patch.sets_taints) {
        judge_taints(world, sent, node);
    }
    judge_first_sights(world, process, node,
                       string_map_get(request->patch.annotations, ANNOTATION_TRIGGERS));
    if (string_map_get(request->patch.annotations, ANNOTATION_REPAIR) != NULL &&
        string_map_get(node->annotations, ANNOTATION_REPAIR) == NULL) {
        judge_repair_start(world, process, node);
    }
}

static void judge_orphans(struct world *world, const struct node *node)
{
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        if (!string_starts_with(taint->key, POLICY_KEY_PREFIX) || workload_is_by_hand(taint)) {
            continue;
        }
        const struct object *owner = oracle_owner(world->cluster, taint->key);
        if (owner == NULL || !string_equal(owner->spec.policy->taint.value, taint->value) ||
            !string_list_contains(owner->finalizers, POLICY_FINALIZER)) {
            world_fail(world, "%s on %s has outlived its policy's finalizer", taint->key,
                       node->name);
        }
    }
}

static void judge_write(struct world *world, const struct inflight_request *sent,
                        const struct node *before)
{
    if (before != NULL || sent->request.type == REQUEST_SET_FINALIZERS) {
        for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
            judge_orphans(world, memory_cluster_node_at(world->cluster, i));
        }
    }
}

static bool has_room(struct world *world, const struct object *policy, const struct node *node)
{
    struct oracle_limits limits =
        oracle_limits(world->cluster, policy, node, world->clock.now.wall_ms, &world->scratch);
    bool room = true;
    for (size_t i = 0; i < limits.count; i++) {
        room = room && oracle_limit_has_room(&limits.items[i], node);
    }
    return room;
}

static void judge_settled_node(struct world *world, const struct object *object,
                               const struct node *node)
{
    const struct policy *policy = object->spec.policy;
    int64_t wall_ms = world->clock.now.wall_ms;
    bool timed = oracle_has_transition_time(policy, node);
    if (oracle_own_taint(policy, node->taints) != NULL) {
        if (!oracle_selects(&policy->selector, node) ||
            (oracle_signal_at(policy, node, wall_ms) == ORACLE_CLEARED && timed)) {
            world_fail(world, "%s never loses the taint of %s", node->name, object->name);
        }
    } else if (timed && oracle_taint_blocker(world->cluster, object, node, wall_ms) == NULL &&
               has_room(world, object, node)) {
        world_fail(world, "%s never gets the taint of %s", node->name, object->name);
    }
}

static void judge_label(struct world *world, const struct node *node)
{
    bool evicting = false;
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_POLICY); i++) {
        const struct policy *policy =
            memory_cluster_object_at(world->cluster, KIND_POLICY, i)->spec.policy;
        evicting =
            evicting || (oracle_evicts(policy) && oracle_own_taint(policy, node->taints) != NULL);
    }
    if (evicting != (labels_get(node->labels, TAINTED_LABEL) != NULL)) {
        world_fail(world, "%s is left %s the label " TAINTED_LABEL, node->name,
                   evicting ? "without" : "with");
    }
}

static void judge_settled(struct world *world)
{
    const struct memory_cluster *cluster = world->cluster;
    for (size_t i = 0; i < memory_cluster_count(cluster, KIND_NODE); i++) {
        judge_label(world, memory_cluster_node_at(cluster, i));
    }
    for (size_t i = 0; i < memory_cluster_count(cluster, KIND_POLICY); i++) {
        const struct object *policy = memory_cluster_object_at(cluster, KIND_POLICY, i);
        if (policy->deleting) {
            world_fail(world, "%s is never let go", policy->name);
        }
        if (oracle_owner(cluster, policy->spec.policy->taint.key) != policy &&
            string_list_contains(policy->finalizers, POLICY_FINALIZER)) {
            world_fail(world, "%s has a finalizer for a key that is not its own", policy->name);
        }
        for (size_t j = 0; j < memory_cluster_count(cluster, KIND_NODE); j++) {
            if (oracle_policy_is_valid(cluster, policy)) {
                judge_settled_node(world, policy, memory_cluster_node_at(cluster, j));
            }
        }
    }
}

const struct check POLICY_INVARIANTS = {
    .judge_request = judge_request,
    .judge_write = judge_write,
    .judge_settled = judge_settled,
    .milestones = {"first sights recorded", "taints added", "taints added early for flapping",
                   "taints removed on recovery", "taints removed for a deleted policy",
                   "nodes disrupted after a guard reopened"},
};
