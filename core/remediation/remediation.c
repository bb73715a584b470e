#include "core/remediation/remediation.h"

#include "core/cache/node_writer.h"
#include "core/remediation/blocker.h"
#include "core/remediation/key_ownership.h"
#include "core/remediation/maintenance.h"
#include "core/remediation/maintenance_spec.h"
#include "core/remediation/messages.h"
#include "core/remediation/node_records.h"
#include "core/remediation/repair_policy.h"
#include "core/remediation/report.h"
#include "core/trigger/needs.h"

void remediation_fini(struct remediation *remediation)
{
    assert(remediation->policy_states.count == 0);
    vector_fini(&remediation->policy_states);
    repairs_fini(&remediation->repairs);
    queue_fini(&remediation->queue);
    budget_tracker_fini(&remediation->budget_tracker);
    vector_fini(&remediation->stale_records);
    heap_fini(&remediation->removals);
    heap_fini(&remediation->timers);
}

static bool wants_removal(const struct node_state *node_state)
{
    enum role role = node_state->policy_state->role;
    bool due = (role == ROLE_RELEASING && node_state->observation.tainted) ||
               (role == ROLE_ACTIVE && node_state->decision.verdict == VERDICT_REMOVE);
    return due && !node_state_is_pinned(node_state);
}

static bool wants_addition(const struct remediation *remediation,
                           const struct node_state *node_state)
{
    const struct policy_state *state = node_state->policy_state;
    return remediation_sees_kind_of(remediation, state) && state->role == ROLE_ACTIVE &&
           node_state->decision.verdict == VERDICT_ADD &&
           cached_object_has_finalizer(state->cached, POLICY_FINALIZER) &&
           node_state->blocker == BLOCKER_NONE;
}

static void withdraw(struct remediation *remediation, struct node_state *node_state)
{
    queue_remove(&remediation->queue, &node_state->addition);
    heap_remove(&remediation->removals, &node_state->removal);
}

static void requeue(struct remediation *remediation, struct node_state *node_state)
{
    struct policy_state *state = node_state->policy_state;
    const char *name = node_state->cached->node->name;
    node_state_set_blocker(node_state, blocker_of_node_state(node_state));
    withdraw(remediation, node_state);
    if (!node_is_writable(node_state->cached)) {
        return;
    }
    if (wants_removal(node_state)) {
        heap_put(&remediation->removals, &node_state->removal, 0, name);
    } else if (wants_addition(remediation, node_state)) {
        queue_put(&remediation->queue, &node_state->addition, state,
                  budget_set_for(&state->budgets, node_state->cached), name,
                  queue_key(node_state->decision.due_ms, state->rank));
    }
}

/* The heaps order by key and name, so the order of this walk reaches no output. */
static void each_node_state(struct remediation *remediation, const struct policy_state *state,
                            void (*visit)(struct remediation *remediation,
                                          struct node_state *node_state))
{
    size_t cursor = 0;
    for (struct node_state *node_state;
         (node_state = map_next(&state->node_states, &cursor)) != NULL;) {
        visit(remediation, node_state);
    }
}

static void leave_budgets(struct remediation *remediation, struct node_state *node_state)
{
    withdraw(remediation, node_state);
    node_state_set_counted(node_state, false);
}

static void enter_budgets(struct remediation *remediation, struct node_state *node_state)
{
    (void)remediation;
    node_state_set_counted(node_state, node_state->observation.tainted || node_state->adding);
}

static void end_node_state(struct remediation *remediation, struct node_state *node_state)
{
    leave_budgets(remediation, node_state);
    heap_remove(&remediation->timers, &node_state->timer);
    node_state_free(node_state);
}

static struct node_sample sample_of(struct cached_node *cached, const struct node *before,
                                    int64_t now_ms)
{
    return (struct node_sample){
        cached, before, {now_ms, now_ms, false}, node_maintenance(cached->node) != NULL};
}

/* Leaves the queue alone: a node's subqueue depends on where every policy has counted it. */
static void assess(struct remediation *remediation, struct policy_state *state,
                   struct node_sample sample)
{
    struct node_state *node_state =
        state->awaits_nodes ? NULL : policy_state_assess(state, &sample);
    if (node_state == NULL) {
        return;
    }
    node_state->adding &=
        node_count_unconfirmed(sample.cached) > node_state->unconfirmed_before_adding;
    if (node_state_is_over(node_state, sample.when.now_ms)) {
        end_node_state(remediation, node_state);
        return;
    }
    enter_budgets(remediation, node_state);
    int64_t deadline_ms = node_state_deadline_ms(node_state);
    if (deadline_ms != TIME_NEVER) {
        heap_put(&remediation->timers, &node_state->timer, deadline_ms, sample.cached->node->name);
    } else {
        heap_remove(&remediation->timers, &node_state->timer);
    }
}

void remediation_on_node(struct remediation *remediation, struct engine_context *ctx,
                         struct cached_node *cached, const struct node *before, bool after_gap)
{
    const struct vector *policy_states = &remediation->policy_states;
    struct node_sample sample = sample_of(cached, before, ctx->now.wall_ms);
    sample.when.after_gap = after_gap;
    if (after_gap && !remediation->sync.nodes) {
        sample.when.previous_ms = remediation->nodes_current_ms;
    }
    if (before != cached->node) {
        budget_tracker_add_node(&remediation->budget_tracker, cached);
    }
    cached->awaits_heartbeat = false;
    for (size_t i = 0; i < policy_states->count; i++) {
        assess(remediation, policy_states->items[i], sample);
    }
    for (size_t i = 0; i < policy_states->count; i++) {
        struct node_state *node_state = policy_state_node(policy_states->items[i], cached);
        if (node_state != NULL) {
            requeue(remediation, node_state);
        }
    }
    node_records_on_node(remediation, cached);
    repairs_on_node(remediation, ctx, cached);
}

static void drop_node_state(struct remediation *remediation, const struct policy_state *state,
                            const struct cached_node *cached)
{
    struct node_state *node_state = policy_state_node(state, cached);
    if (node_state != NULL) {
        end_node_state(remediation, node_state);
    }
}

void remediation_forget_node(struct remediation *remediation, struct cached_node *cached)
{
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        policy_state_forget(remediation->policy_states.items[i], cached);
        drop_node_state(remediation, remediation->policy_states.items[i], cached);
    }
    budget_tracker_remove_node(&remediation->budget_tracker, cached);
    node_records_forget_node(remediation, cached);
    repair_set_forget_node(&remediation->repairs, cached);
}

static const char *name_of_policy_state(const void *state)
{
    return policy_state_name(state);
}

static void assess_all(struct remediation *remediation, struct policy_state *state, int64_t now_ms)
{
    for (size_t i = 0; i < remediation->nodes->entries.count; i++) {
        assess(remediation, state, sample_of(node_store_at(remediation->nodes, i), NULL, now_ms));
    }
    remediation->roles_stale = true;
}

/* A maintenance's status says which nodes are done, so a new status can change their signal. */
static void reassess_done(struct remediation *remediation, struct engine_context *ctx,
                          const struct policy_state *maintenance, const struct object *before)
{
    const struct object *object = maintenance->cached->object;
    if (string_list_equal(status_list(&before->status, STATUS_DONE_NODES),
                          status_list(&object->status, STATUS_DONE_NODES))) {
        return;
    }
    for (size_t i = 0; i < remediation->nodes->entries.count; i++) {
        struct cached_node *cached = node_store_at(remediation->nodes, i);
        const char *name = cached->node->name;
        if (maintenance_is_done_with(before, name) != maintenance_is_done_with(object, name)) {
            remediation_on_node(remediation, ctx, cached, cached->node, false);
        }
    }
}

/* Returns whether cached nodes lack something that the object reads. */
static bool declare_needs(const struct policy_state *state, struct node_store *nodes)
{
    const struct policy *policy = policy_state_spec(state);
    return state->is_maintenance ? policy->steps.reboot.present && node_store_need_boot_id(nodes)
                                 : trigger_declare_needs(policy, nodes);
}

bool remediation_on_policy(struct remediation *remediation, struct engine_context *ctx,
                           struct cached_object *cached, const struct object *before)
{
    const struct object *object = cached->object;
    if (before == NULL) {
        struct policy_state *added = policy_state_new(cached, &remediation->budget_tracker);
        added->planned.peers = &remediation->policy_states;
        cached->state = added;
        vector_insert(&remediation->policy_states,
                      vector_rank(&remediation->policy_states, object->name, name_of_policy_state),
                      cached->state);
    } else if (!object_spec_is_new(object, before)) {
        remediation->roles_stale |= before->deleting != object->deleting ||
                                    !string_list_equal(before->finalizers, object->finalizers);
        policy_state_rebind(cached->state);
        if (!string_map_equal(before->labels, object->labels)) {
            policy_state_relabel(cached->state, ctx->now.wall_ms);
        }
        if (kind_names(object->kind)->planned) {
            reassess_done(remediation, ctx, cached->state, before);
        }
        return false;
    }

    struct policy_state *state = cached->state;
    bool watched =
        before != NULL || (remediation->sync.all && remediation_sees_kind_of(remediation, state));
    policy_state_restart(state, before, watched, ctx->now.wall_ms);
    bool lacking = declare_needs(state, remediation->nodes);
    state->awaits_nodes |= lacking;
    assess_all(remediation, state, ctx->now.wall_ms);
    return lacking;
}

void remediation_forget_policy(struct remediation *remediation, struct engine_context *ctx,
                               struct cached_object *cached)
{
    struct policy_state *state = cached->state;
    report_departure(remediation, ctx, state);
    for (size_t i = 0; i < remediation->nodes->entries.count; i++) {
        drop_node_state(remediation, state, node_store_at(remediation->nodes, i));
    }
    vector_remove(&remediation->policy_states, state);
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        struct policy_state *other = remediation->policy_states.items[i];
        other->key_owner = other->key_owner != state ? other->key_owner : NULL;
    }
    policy_state_free(state);
    remediation->roles_stale = true;
}

void remediation_on_budgets(struct remediation *remediation)
{
    remediation->budgets_stale = true;
}

/* Put off until the tick, so that a list of 200 objects costs one pass and not 200. */
static void reconfigure(struct remediation *remediation, struct engine_context *ctx)
{
    const struct vector *policy_states = &remediation->policy_states;
    for (size_t i = 0; i < policy_states->count; i++) {
        struct policy_state *state = policy_states->items[i];
        each_node_state(remediation, state, leave_budgets);
        budget_consumer_reset(&state->budgets);
    }
    if (remediation->budgets_stale) {
        budget_tracker_rebuild(&remediation->budget_tracker, remediation->budgets,
                               remediation->nodes, ctx->now.wall_ms);
    }
    key_ownership_assign(policy_states, remediation->undo_all);
    for (size_t i = 0; i < policy_states->count; i++) {
        each_node_state(remediation, policy_states->items[i], enter_budgets);
    }
    for (size_t i = 0; i < remediation->nodes->entries.count; i++) {
        node_records_on_node(remediation, node_store_at(remediation->nodes, i));
    }
    repairs_on_policies(remediation, ctx);
    remediation->roles_stale = remediation->budgets_stale = false;
}

/* Nodes with a node state have timers of their own. The others share one, the earliest. */
static void recheck_quiet_nodes(struct remediation *remediation, struct policy_state *state,
                                int64_t now_ms)
{
    state->recheck_ms = TIME_NEVER;
    for (size_t i = 0; i < remediation->nodes->entries.count; i++) {
        struct cached_node *cached = node_store_at(remediation->nodes, i);
        if (policy_state_node(state, cached) == NULL) {
            assess(remediation, state, sample_of(cached, cached->node, now_ms));
        }
    }
}

void remediation_tick(struct remediation *remediation, struct engine_context *ctx,
                      struct cache_sync sync)
{
    int64_t now_ms = ctx->now.wall_ms;
    if (sync.nodes || remediation->sync.nodes) {
        remediation->nodes_current_ms = now_ms;
    }
    remediation->roles_stale |= sync.maintenances != remediation->sync.maintenances;
    remediation->sync = sync;
    for (size_t i = 0; sync.all && i < remediation->policy_states.count; i++) {
        struct policy_state *state = remediation->policy_states.items[i];
        if (state->awaits_nodes) {
            state->awaits_nodes = false;
            assess_all(remediation, state, now_ms);
        }
    }
    for (struct heap_entry *due; (due = heap_take_due(&remediation->timers, now_ms)) != NULL;) {
        struct cached_node *cached = CONTAINER_OF(due, struct node_state, timer)->cached;
        remediation_on_node(remediation, ctx, cached, cached->node, false);
    }

    struct budget_tracker *tracker = &remediation->budget_tracker;
    remediation->budgets_stale |= budget_tracker_is_outdated(tracker, now_ms);
    bool reconfigured = remediation->roles_stale || remediation->budgets_stale;
    if (reconfigured) {
        reconfigure(remediation, ctx);
    }
    bool all_moved =
        reconfigured || remediation->control_plane_unready != tracker->control_plane_unready;
    remediation->control_plane_unready = tracker->control_plane_unready;

    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        struct policy_state *state = remediation->policy_states.items[i];
        if (now_ms >= state->recheck_ms) {
            recheck_quiet_nodes(remediation, state, now_ms);
        }
        /* Half a list of nodes would trip and reopen a guard for nothing. */
        bool moved = sync.all && policy_state_judge(state, now_ms);
        if (sync.all && state->is_maintenance) {
            moved |= maintenance_judge(remediation, state);
        }
        if (moved || all_moved) {
            each_node_state(remediation, state, requeue);
            state->cached->status_stale = true;
            repair_set_mark_all(&remediation->repairs);
        }
    }
}

int64_t remediation_deadline_ms(const struct remediation *remediation)
{
    int64_t deadline_ms =
        min_i64(min_i64(heap_first_key(&remediation->timers), remediation->budget_tracker.until_ms),
                remediation->repairs.due.wall_ms);
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        const struct policy_state *state = remediation->policy_states.items[i];
        deadline_ms = min_i64(deadline_ms, state->recheck_ms);
        if (remediation->sync.all) {
            deadline_ms =
                min_i64(deadline_ms, min_i64(state->settles_ms, guard_deadline_ms(&state->guard)));
        }
    }
    return deadline_ms;
}

struct cached_node *remediation_next(struct remediation *remediation, bool may_spend)
{
    struct heap_entry *removal = heap_first(&remediation->removals);
    if (removal != NULL) {
        return CONTAINER_OF(removal, struct node_state, removal)->cached;
    }
    struct queue_entry *addition = queue_next(&remediation->queue, may_spend);
    if (addition != NULL) {
        return CONTAINER_OF(addition, struct node_state, addition)->cached;
    }
    struct cached_node *cached = repair_set_next(&remediation->repairs);
    const struct vector *stale = &remediation->stale_records;
    return cached == NULL && stale->count > 0 ? stale->items[0] : cached;
}

size_t remediation_backlog(const struct remediation *remediation)
{
    return remediation->removals.entries.count + queue_ready_count(&remediation->queue);
}

static void change_taint(struct patch_builder *builder, struct engine_context *ctx,
                         const struct node_state *node_state, enum change_action action)
{
    const struct policy_state *state = node_state->policy_state;
    struct change change = {
        .by = cached_object_reference(state->cached),
        .action = action,
        .why = message_of_cause(node_state, ctx->now.wall_ms, &ctx->arena),
        .due_ms = state->role == ROLE_RELEASING ? ctx->now.wall_ms : node_state->decision.due_ms,
    };
    patch_builder_change_taint(builder, node_state->cached->node, &policy_state_spec(state)->taint,
                               change);
}

static bool is_next(const struct node_state *node_state, bool may_spend)
{
    const struct subqueue *subqueue = node_state != NULL ? node_state->addition.subqueue : NULL;
    return subqueue != NULL && subqueue_has_room(subqueue, may_spend);
}

/* Whether the node's patch adds no policy's taint and no maintenance's yet, so that one may. */
static bool is_free_for_maintenance(const struct remediation *remediation,
                                    const struct cached_node *cached, bool may_spend,
                                    const struct patch_builder *builder)
{
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        const struct policy_state *state = remediation->policy_states.items[i];
        if (!state->is_maintenance && is_next(policy_state_node(state, cached), may_spend)) {
            return false;
        }
    }
    return taints_find(patch_builder_taints(builder, cached->node), MAINTENANCE_TAINT_KEY) == NULL;
}

void remediation_plan(struct remediation *remediation, struct engine_context *ctx,
                      struct cached_node *cached, bool may_spend, struct patch_builder *builder)
{
    /* The wall clock may have stepped back since the node was queued. */
    remediation_on_node(remediation, ctx, cached, cached->node, false);

    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        const struct policy_state *state = remediation->policy_states.items[i];
        struct node_state *node_state = policy_state_node(state, cached);
        if (node_state == NULL) {
            continue;
        }
        if (node_state->removal.position != 0) {
            change_taint(builder, ctx, node_state, CHANGE_REMOVE);
        } else if (is_next(node_state, may_spend) &&
                   (!state->is_maintenance ||
                    is_free_for_maintenance(remediation, cached, may_spend, builder))) {
            change_taint(builder, ctx, node_state, CHANGE_ADD);
            if (!node_state->adding) {
                node_state->unconfirmed_before_adding = node_count_unconfirmed(cached);
            }
            node_state->adding = true;
        }
    }
    node_records_plan(remediation, cached, builder);
    repair_set_plan(&remediation->repairs, ctx->now.wall_ms, cached, builder);
}
