#include "core/repair/scheduler.h"

#include "core/cache/node_writer.h"
#include "core/model/annotations.h"
#include "core/repair/attempts.h"
#include "core/repair/ladder.h"
#include "core/repair/slow_start_status.h"
#include "core/repair/successor.h"

/* Few to our own cluster, so that they never crowd out the patches that carry taints. */
static const size_t CALL_SLOTS[] = {CLUSTER_CALLS_IN_FLIGHT_MAX, MANAGEMENT_CALLS_IN_FLIGHT_MAX};

static bool is_unconfirmed(const struct repair *repair)
{
    return repair->node != NULL && node_is_unconfirmed(repair->node);
}

static bool is_writable(const struct repair *repair)
{
    return !is_unconfirmed(repair) && (repair->node == NULL || node_is_writable(repair->node)) &&
           !repair->host->is_unsynced(repair->host, &repair->owner, repair->node);
}

static bool is_free(const struct repair *repair)
{
    return repair->request_cache.request_id == 0 && is_writable(repair);
}

static void choose_candidate(struct repair *repair)
{
    struct repair_candidate candidate = repair_owner_choose(repair->host, repair->node, NULL);
    if (candidate.owner.cached != NULL) {
        repair->start_order = candidate.due_ms - candidate.owner.head_start_ms;
    }
    if (!string_equal(repair_owner_uid(&candidate.owner), repair->candidate_uid)) {
        repair_mark_status_stale(repair);
        string_replace(&repair->candidate_uid, repair_owner_uid(&candidate.owner));
        repair_mark_status_stale(repair);
        repair_wake(repair);
    }
}

static void refresh(struct repairs *repairs, struct repair *repair, struct engine_context *ctx)
{
    repair->ctx = ctx;
    if (repair->advancing && !is_unconfirmed(repair)) { /* It did not land, so decide afresh. */
        repair_drop_advance(repair);
        repair_wake(repair);
        repairs->room_stale = true;
    }
    if (!repair_has_begun(repair) && !repair_is_orphan_gc(repair)) {
        choose_candidate(repair);
    }
    struct repair_claim before = repair->claim;
    repair->owner = repair_owner_find(repair->host, repair_works_for(repair));
    repair->claim = repair_owner_claim(repair->host, &repair->owner, repair->node);
    if (!string_equal(before.reason, repair->claim.reason) ||
        before.healthy != repair->claim.healthy || before.faulty != repair->claim.faulty ||
        before.tainted != repair->claim.tainted || ctx->now.wall_ms < repair->requeued_ms) {
        repair->requeued_ms = ctx->now.wall_ms;
        repair_wake(repair);
    }
    if (!repairs->may_act) {
        repair->collected = false; /* Another leader may leave something behind meanwhile. */
        repair_wake(repair);
    }
}

static void count_deleted_nodes(struct repairs *repairs)
{
    const struct repair_host *host = &repairs->host;
    struct repair_owner owner;
    for (size_t i = 0; (owner = host->owner_at(host, i)).cached != NULL; i++) {
        struct status_machine_repairs entries = owner.cached->object->status.machine_repairs;
        for (size_t j = 0; j < entries.count; j++) {
            const struct cached_node *node = successor_placeholder(host, &owner, &entries.items[j]);
            if (node != NULL) {
                /* By uid, or a new node of the same name would take the slot for its own. */
                budget_repairs_add(host->budgets(host, &owner, node), entries.items[j].uid, true);
            }
        }
    }
}

/* A transfer counts for both owners from the moment that its record might land. Repairs that wait
 * for room get a turn, since there may be some now. */
void scheduler_recount(struct repairs *repairs)
{
    const struct repair_host *host = &repairs->host;
    budget_repairs_clear(host->budget_tracker);
    count_deleted_nodes(repairs);
    for (size_t i = 0; i < repairs->all.count; i++) {
        struct repair *repair = repairs->all.items[i];
        struct repair_owner owner = repair_owner_find(host, repair_works_for(repair));
        if (owner.cached == NULL && host->is_unsynced(host, &owner, repair->node)) {
            budget_repairs_add(host->budgets(host, &owner, repair->node), repair->node_name, true);
        } else if (repair->node != NULL && repair_has_begun(repair)) {
            budget_repairs_add(host->budgets(host, &owner, repair->node), repair->node_name, false);
            if (repair->advancing) {
                struct repair_owner next = repair_owner_find(host, repair->next_owner_uid);
                budget_repairs_add(host->budgets(host, &next, repair->node), repair->node_name,
                                   false);
            }
        } else if (!repair->has_room) {
            repair_set_mark(repairs, repair);
        }
    }
    repairs->room_stale = false;
}

/* Finds what an owner left behind for nodes that went away while no operator was looking: their
 * records went with them, but their remediation objects and extra replicas did not. */
static void collect_orphans(struct repairs *repairs, struct repair *gc)
{
    bool complete = true;
    for (const struct step_type *const *step = gc->host->step_types;
         complete && !gc->abandoning && *step != NULL; step++) {
        struct orphans orphans = {0};
        complete = (*step)->find_orphans == NULL ||
                   (*step)->after_ms(gc->owner.steps) == STEP_ABSENT ||
                   (*step)->find_orphans(gc, &orphans);
        /* At once: they borrow from replies, which go if the next step's search ends the pass. */
        for (size_t i = 0; complete && i < orphans.count; i++) {
            repair_set_adopt(repairs, gc, &orphans.items[i]);
        }
    }
    if (complete) {
        gc->collected = true;
        repair_requeue_after(gc, POLL_RARELY_MS, "%s", "");
    }
}

/* Whether a repair of an orphan finds its node alive and under repair after all. Another leader may
 * have begun that since, and the orphan is then that repair's. */
static bool is_superseded(const struct repairs *repairs, const struct repair *repair)
{
    const struct repair *live = map_get(&repairs->by_node, repair->node_name);
    return repair->node == NULL && live != NULL && string_equal(live->node_uid, repair->node_uid) &&
           string_equal(live->state.owner_uid, repair->state.owner_uid);
}

static void reconcile(struct repairs *repairs, struct repair *repair)
{
    bool starts = repair->node != NULL && !repair_has_begun(repair);
    bool had_room = repair->has_room;
    repair->has_room =
        !starts || budget_repairs_first_full(repair_budgets(repair), repair->node_name) == NULL;
    if (repair->has_room != had_room) {
        repair_wake(repair);
    }
    struct instant now = repair->ctx->now;
    if (now.monotonic_ms < repair->request_cache.quiet_until_ms ||
        now.wall_ms < repair->requeue_at_ms) {
        return;
    }

    if (repair->request_cache.responses.count == 0 && repair->request_cache.open == NULL) {
        repair->pass_number = ++repairs->last_pass_number;
    }
    repair->requeue_at_ms = now.wall_ms;
    repair_drop_advance(repair);
    repair->acting = false;
    if (repair_is_orphan_gc(repair)) {
        collect_orphans(repairs, repair);
    } else if (repair->state.phase != NULL && is_superseded(repairs, repair)) {
        repair_finish(repair);
    } else if (repair->abandoning && repair->state.phase != NULL) {
        repair_defer_event(repair, REASON_REPAIR_ABANDONED, "left in step %s: %s",
                           repair->state.phase->name, repair->message);
        repair_finish(repair);
    } else if (starts && repair->has_room &&
               repair_set_has_previous_node(repairs, repair->node_name)) {
        repair_requeue_after(repair, POLL_SOON_MS,
                             "waiting until the repair of an earlier node of this name is undone");
    } else {
        ladder_run(repair);
    }
    if (starts && repair->advancing) {
        budget_repairs_add(repair_budgets(repair), repair->node_name, false);
    }
}

/* Each cluster has slots of its own, and the oldest pass gets the next one. So a slow cluster holds
 * up no call to the other, and repairs that poll cannot starve one that starts. */
static void send_call(struct repairs *repairs, struct repair *repair)
{
    const struct dynamic_request *call = request_cache_unsent(&repair->request_cache);
    if (call == NULL) {
        return;
    }
    struct call_queue *calls = &repairs->call_queues[call->resource.management];
    if (calls->inflight.count < CALL_SLOTS[call->resource.management] &&
        repair->pass_number < heap_first_key(&calls->waiting)) {
        request_cache_send(&repair->request_cache, repair->ctx);
        vector_append(&calls->inflight, repair);
    } else {
        repair_enqueue(repair, &calls->waiting, repair->pass_number);
    }
    repair->request_cache.wants_to_send = false;
}

static bool tainted_at_needs_patch(struct repair *repair)
{
    if (repair->tainted_at_stale) {
        CLEANUP(patch_builder_fini) struct patch_builder builder = {0};
        repair->host->plan_tainted_at(repair->host, repair->node, repair->ctx->now.wall_ms,
                                      &builder);
        repair_patch_node(repair, &builder);
        repair->tainted_at_stale = !patch_builder_is_empty(&builder);
    }
    return repair->tainted_at_stale;
}

static bool is_over(const struct repairs *repairs, const struct repair *repair)
{
    if (repair->request_cache.request_id != 0 || repair_has_begun(repair)) {
        return false;
    }
    if (repair_is_orphan_gc(repair)) {
        return !repair_set_needs_gc(repairs, &repair->owner);
    }
    return repair->node == NULL ||
           (repair->candidate_uid == NULL && !repair->tainted_at_stale &&
            !repair->state_is_foreign &&
            string_map_find(repair->node->node->annotations, ANNOTATION_ATTEMPTS) == NULL);
}

/* A repair that ends up in no heap waits for a reply or for its node, and either marks it. */
static void reconcile_repair(struct repairs *repairs, struct repair *repair)
{
    if (repairs->may_act && is_free(repair) && !is_over(repairs, repair)) {
        reconcile(repairs, repair);
        send_call(repairs, repair);
    }
    if (repairs->may_act && repair->node != NULL && is_writable(repair) &&
        (tainted_at_needs_patch(repair) || repair->advancing ||
         attempts_are_expired(repair->host, repair->node->node, repair->ctx->now.wall_ms))) {
        heap_put(&repairs->patches, &repair->patch, 0, repair->node_name);
    }
    int64_t quiet_until_ms = repair->request_cache.quiet_until_ms;
    if (is_over(repairs, repair)) {
        repair_mark_status_stale(repair);
        repair_set_remove(repairs, repair);
    } else if (repairs->may_act && is_free(repair) && !repair->advancing && repair->queue == NULL) {
        bool quiet = repair->ctx->now.monotonic_ms < quiet_until_ms;
        repair_enqueue(repair, quiet ? &repairs->quiet : &repairs->timers,
                       quiet ? quiet_until_ms : repair->requeue_at_ms);
    }
}

static struct repair *take_due(struct heap *queue, int64_t key)
{
    struct heap_entry *due = heap_take_due(queue, key);
    struct repair *repair = due != NULL ? CONTAINER_OF(due, struct repair, queue_entry) : NULL;
    if (repair != NULL) {
        repair->queue = NULL;
    }
    return repair;
}

/* Repairs under way go first. New ones start in the budgets' order. */
static void gather_due(struct repairs *repairs, struct engine_context *ctx)
{
    for (struct repair *repair;
         (repair = take_due(&repairs->timers, ctx->now.wall_ms)) != NULL ||
         (repair = take_due(&repairs->quiet, ctx->now.monotonic_ms)) != NULL;) {
        refresh(repairs, repair, ctx);
        bool starts = repair->node != NULL && repair->state.phase == NULL;
        repair_enqueue(repair, starts ? &repairs->starting : &repairs->ready,
                       starts ? repair->start_order : repair->requeued_ms);
    }
}

static struct repair *next_turn(struct repairs *repairs, struct engine_context *ctx)
{
    struct repair *repair = take_due(&repairs->ready, TIME_NEVER);
    repair = repair != NULL ? repair : take_due(&repairs->starting, TIME_NEVER);
    for (size_t i = 0; repair == NULL && i < COUNT_OF(CALL_SLOTS); i++) {
        if (repairs->call_queues[i].inflight.count < CALL_SLOTS[i] &&
            (repair = take_due(&repairs->call_queues[i].waiting, TIME_NEVER)) != NULL) {
            refresh(repairs, repair, ctx);
        }
    }
    return repair;
}

void scheduler_tick(struct repairs *repairs, struct engine_context *ctx, bool may_act,
                    uint64_t revision)
{
    if (may_act != repairs->may_act || revision != repairs->revision ||
        ctx->now.wall_ms < repairs->ticked_ms) {
        repair_set_mark_all(repairs);
    }
    repairs->may_act = may_act;
    repairs->revision = revision;
    repairs->ticked_ms = ctx->now.wall_ms;

    int64_t poll_ms = slow_start_tick(repairs, ctx);

    /* A patch is decided in the tick that sends it. */
    for (struct heap_entry *unsent; (unsent = heap_take_due(&repairs->patches, 0)) != NULL;) {
        repair_set_mark(repairs, CONTAINER_OF(unsent, struct repair, patch));
    }
    gather_due(repairs, ctx);
    if (may_act && repairs->room_stale) {
        scheduler_recount(repairs);
        gather_due(repairs, ctx);
    }
    for (struct repair *repair; (repair = next_turn(repairs, ctx)) != NULL;) {
        reconcile_repair(repairs, repair);
    }
    repairs->due.wall_ms =
        max_i64(min_i64(heap_first_key(&repairs->timers), poll_ms), ctx->now.wall_ms);
    repairs->due.monotonic_ms = heap_first_key(&repairs->quiet);
}
