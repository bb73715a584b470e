#include "core/remediation/remediation.h"

#include "core/node/writer.h"
#include "core/remediation/report.h"
#include "core/remediation/roles.h"
#include "core/remediation/wording.h"

void remediation_fini(struct remediation *remediation)
{
    assert(remediation->trackers.count == 0);
    vector_fini(&remediation->trackers);
    repairs_fini(&remediation->repairs);
    queue_fini(&remediation->queue);
    ledger_fini(&remediation->ledger);
    heap_fini(&remediation->timers);
}

bool episode_is_pinned(const struct episode *episode)
{
    return node_has_remediation_out(episode->record->node, episode->tracker->resource->object->uid);
}

static bool wants_removal(const struct episode *episode)
{
    enum role role = episode->tracker->role;
    bool due = (role == ROLE_RELEASING && episode->reading.tainted) ||
               (role == ROLE_ACTIVE && episode->decision.verdict == VERDICT_REMOVE);
    return due && !episode_is_pinned(episode);
}

static bool wants_addition(const struct episode *episode)
{
    const struct tracker *tracker = episode->tracker;
    return tracker->role == ROLE_ACTIVE && episode->decision.verdict == VERDICT_ADD &&
           resource_has_finalizer(tracker->resource, POLICY_FINALIZER) &&
           tracker_obstacle(tracker, episode->record) == OBSTACLE_NONE;
}

static void set_in_fallback(struct remediation *remediation, struct episode *episode,
                            bool in_fallback)
{
    struct account *fallback = &episode->tracker->fallback;
    fallback->used = fallback->used - episode->in_fallback + in_fallback;
    remediation->ledger.changed |= episode->in_fallback != in_fallback;
    episode->in_fallback = in_fallback;
}

static void requeue(struct remediation *remediation, struct episode *episode)
{
    const struct pool *pool = ledger_pool_of(&remediation->ledger, episode->record);
    set_in_fallback(remediation, episode,
                    episode->charged && tracker_falls_back(episode->tracker, pool));

    bool writable = node_is_writable(episode->record);
    if (writable && wants_removal(episode)) {
        queue_removal(&remediation->queue, episode);
    } else if (writable && wants_addition(episode)) {
        queue_addition(&remediation->queue, episode, &remediation->ledger);
    } else {
        queue_withdraw(&remediation->queue, episode);
    }
}

/* The heaps order by key and name, so the order of this walk reaches no output. */
static void each_episode(struct remediation *remediation, const struct tracker *tracker,
                         void (*visit)(struct remediation *remediation, struct episode *episode))
{
    size_t cursor = 0;
    for (struct episode *episode; (episode = map_next(&tracker->episodes, &cursor)) != NULL;) {
        visit(remediation, episode);
    }
}

static void set_charged(struct remediation *remediation, struct episode *episode, bool charged)
{
    if (episode->charged != charged) {
        episode->tracker->charged = episode->tracker->charged - episode->charged + charged;
        episode->charged = charged;
        ledger_charge(&remediation->ledger, episode->record, charged);
    }
}

static void end_episode(struct remediation *remediation, struct episode *episode)
{
    set_charged(remediation, episode, false);
    set_in_fallback(remediation, episode, false);
    queue_withdraw(&remediation->queue, episode);
    heap_remove(&remediation->timers, &episode->timer);
    episode_free(episode);
}

/* Leaves the queue alone: a place there depends on what every policy has charged to the node. */
static void assess(struct remediation *remediation, const struct step *step,
                   struct tracker *tracker, struct node_record *record, const struct node *before,
                   bool after_gap)
{
    struct episode *episode = tracker_assess(tracker, record, before, step->now.wall_ms, after_gap);
    if (episode == NULL) {
        return;
    }
    episode->adding &= node_is_in_doubt(record);
    if (episode_is_over(episode, step->now.wall_ms)) {
        end_episode(remediation, episode);
        return;
    }
    set_charged(remediation, episode, episode->reading.tainted || episode->adding);
    int64_t deadline_ms = episode_deadline_ms(episode);
    if (deadline_ms != TIME_NEVER) {
        heap_put(&remediation->timers, &episode->timer, deadline_ms, record->node->name);
    } else {
        heap_remove(&remediation->timers, &episode->timer);
    }
}

void remediation_on_node(struct remediation *remediation, struct step *step,
                         struct node_record *record, const struct node *before, bool after_gap)
{
    const struct vector *trackers = &remediation->trackers;
    if (before != record->node) {
        ledger_enrol(&remediation->ledger, record);
    }
    for (size_t i = 0; i < trackers->count; i++) {
        assess(remediation, step, trackers->items[i], record, before, after_gap);
    }
    for (size_t i = 0; i < trackers->count; i++) {
        struct episode *episode = tracker_episode(trackers->items[i], record);
        if (episode != NULL) {
            requeue(remediation, episode);
        }
    }
    repairs_on_node(remediation, step, record);
}

static void drop_episode(struct remediation *remediation, const struct tracker *tracker,
                         const struct node_record *record)
{
    struct episode *episode = tracker_episode(tracker, record);
    if (episode != NULL) {
        end_episode(remediation, episode);
    }
}

void remediation_forget_node(struct remediation *remediation, struct node_record *record)
{
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        tracker_forget(remediation->trackers.items[i], record);
        drop_episode(remediation, remediation->trackers.items[i], record);
    }
    ledger_expel(&remediation->ledger, record);
    repairs_forget_node(remediation, record);
}

static const char *name_of_tracker(const void *tracker)
{
    return tracker_name(tracker);
}

static void forget_history(struct remediation *remediation, struct episode *episode)
{
    (void)remediation;
    history_fini(&episode->history);
}

static void rejudge_history(struct remediation *remediation, struct episode *episode)
{
    (void)remediation;
    history_rejudge(&episode->history, tracker_policy(episode->tracker));
}

static bool define_flapping_alike(const struct policy *a, const struct policy *b)
{
    return a->debounce.flap_count == b->debounce.flap_count &&
           a->debounce.flap_window_ms == b->debounce.flap_window_ms;
}

static bool watch_same_signal(const struct policy *a, const struct policy *b)
{
    return text_equal(a->condition.type, b->condition.type) &&
           a->condition.triggers == b->condition.triggers;
}

void remediation_on_policy(struct remediation *remediation, struct step *step,
                           struct resource *resource, const struct object *before)
{
    const struct object *object = resource->object;
    if (before == NULL) {
        resource->state = tracker_new(resource);
        vector_insert(&remediation->trackers,
                      vector_rank(&remediation->trackers, object->name, name_of_tracker),
                      resource->state);
    } else if (!object_spec_is_new(object, before)) {
        remediation->roles_stale |= before->deleting != object->deleting ||
                                    !text_list_equal(before->finalizers, object->finalizers);
        return;
    }

    struct tracker *tracker = resource->state;
    if (before != NULL && !watch_same_signal(before->spec.policy, object->spec.policy)) {
        each_episode(remediation, tracker, forget_history);
    } else if (before != NULL && !define_flapping_alike(before->spec.policy, object->spec.policy)) {
        each_episode(remediation, tracker, rejudge_history);
    }
    tracker_restart(tracker);
    for (size_t i = 0; i < remediation->nodes->records.count; i++) {
        assess(remediation, step, tracker, node_store_at(remediation->nodes, i), NULL, false);
    }
    remediation->roles_stale = true;
}

void remediation_forget_policy(struct remediation *remediation, struct step *step,
                               struct resource *resource)
{
    struct tracker *tracker = resource->state;
    report_departure(remediation, step, tracker);
    for (size_t i = 0; i < remediation->nodes->records.count; i++) {
        drop_episode(remediation, tracker, node_store_at(remediation->nodes, i));
    }
    vector_remove(&remediation->trackers, tracker);
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        struct tracker *other = remediation->trackers.items[i];
        other->key_owner = other->key_owner != tracker ? other->key_owner : NULL;
    }
    tracker_free(tracker);
    remediation->roles_stale = true;
}

void remediation_on_budgets(struct remediation *remediation)
{
    remediation->ledger_stale = true;
}

static void withdraw(struct remediation *remediation, struct episode *episode)
{
    queue_withdraw(&remediation->queue, episode);
}

/* Put off until the tick, so that a list of 200 objects costs one pass and not 200. */
static void reconfigure(struct remediation *remediation, struct step *step)
{
    const struct vector *trackers = &remediation->trackers;
    for (size_t i = 0; i < trackers->count; i++) {
        each_episode(remediation, trackers->items[i], withdraw);
    }
    if (remediation->ledger_stale) {
        ledger_rebuild(&remediation->ledger, remediation->budgets, remediation->nodes,
                       step->now.wall_ms);
    }
    roles_assign(trackers, remediation->undo_all);
    for (size_t i = 0; i < trackers->count; i++) {
        struct tracker *tracker = trackers->items[i];
        each_episode(remediation, tracker, requeue);
        tracker->resource->status_stale = true;
    }
    repairs_on_policies(remediation, step);
    remediation->roles_stale = remediation->ledger_stale = false;
}

void remediation_tick(struct remediation *remediation, struct step *step)
{
    /* A window that opens or closes moves nodes between a budget and a policy's fallback. */
    if (ledger_advance(&remediation->ledger, step->now.wall_ms) || remediation->roles_stale ||
        remediation->ledger_stale) {
        reconfigure(remediation, step);
    }
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        struct tracker *tracker = remediation->trackers.items[i];
        /* A tripped guard's message shows tallies that no roster follows. */
        tracker->resource->status_stale |=
            tracker->guard.tripped_count > 0 && tracker->guard.recounted.count > 0;
        if (guard_judge(&tracker->guard, tracker_policy(tracker))) {
            each_episode(remediation, tracker, requeue);
            tracker->resource->status_stale = true;
        }
    }
    for (struct heap_entry *due;
         (due = heap_take_due(&remediation->timers, step->now.wall_ms)) != NULL;) {
        struct node_record *record = CONTAINER_OF(due, struct episode, timer)->record;
        remediation_on_node(remediation, step, record, record->node, false);
    }
}

int64_t remediation_deadline_ms(const struct remediation *remediation)
{
    return time_earlier(
        time_earlier(heap_first_key(&remediation->timers), remediation->ledger.until_ms),
        remediation->repairs.due.wall_ms);
}

struct node_record *remediation_next(struct remediation *remediation, bool may_spend)
{
    struct episode *episode = queue_next(&remediation->queue, may_spend);
    return episode != NULL ? episode->record : repairs_next(remediation);
}

static void describe(struct intent *intent, struct step *step, const struct episode *episode,
                     enum change_action action, const struct taint *taint)
{
    bool releasing = episode->tracker->role == ROLE_RELEASING;
    intent_describe(intent, episode->record->node,
                    (struct change){
                        .by = resource_reference(episode->tracker->resource),
                        .action = action,
                        .type = CHANGE_TAINT,
                        .key = taint->key,
                        .value = taint->value,
                        .effect = taint->effect,
                        .why = wording_of_cause(episode, step->now.wall_ms, &step->arena),
                        .due_ms = releasing ? step->now.wall_ms : episode->decision.due_ms,
                    });
}

static void intend_removal(struct intent *intent, struct step *step, const struct episode *episode)
{
    const struct node *node = episode->record->node;
    const char *key = tracker_policy(episode->tracker)->taint.key;
    intent_remove_taints(intent, node, key);
    for (size_t i = 0; i < node->taints.count; i++) {
        if (text_equal(node->taints.items[i].key, key)) {
            describe(intent, step, episode, CHANGE_REMOVE, &node->taints.items[i]);
        }
    }
}

void remediation_intend(struct remediation *remediation, struct step *step,
                        struct node_record *record, bool may_spend, struct intent *intent)
{
    /* The wall clock may have stepped back since the node was queued. */
    remediation_on_node(remediation, step, record, record->node, false);

    for (size_t i = 0; i < remediation->trackers.count; i++) {
        struct episode *episode = tracker_episode(remediation->trackers.items[i], record);
        if (episode == NULL || episode->place.position == 0) {
            continue;
        }
        if (episode->lane == NULL) {
            intend_removal(intent, step, episode);
        } else if (lane_has_room(episode->lane, may_spend)) {
            const struct taint *taint = &tracker_policy(episode->tracker)->taint;
            intent_add_taint(intent, record->node, taint);
            describe(intent, step, episode, CHANGE_ADD, taint);
            episode->adding = true;
        }
    }
    repairs_intend(remediation, step, record, intent);
}
