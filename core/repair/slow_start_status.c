#include "core/repair/slow_start_status.h"

#include "core/io/report.h"
#include "core/model/duration.h"
#include "core/repair/slow_start.h"
#include "core/repair/successor.h"

/* The next values, while they are worked out. */
struct slow_start {
    const struct repairs *repairs;
    struct repair_owner owner;
    int64_t now_ms;
    struct arena *arena;
    int64_t at_once;
    int64_t failures;
    struct status_machine_repairs entries;
};

/* Growing past the budget would gain nothing now, and be untested when the budget is raised. */
static void count_success(struct slow_start *next, const struct cached_node *node)
{
    const struct repair_host *host = &next->repairs->host;
    const struct vector *budgets = &host->budgets(host, &next->owner, node)->limits;
    int64_t doubled = min_i64(2 * next->at_once, SLOW_START_AT_ONCE_MAX);
    for (size_t i = 0; i < budgets->count; i++) {
        size_t limit = budget_usage_limit(budgets->items[i]);
        doubled = limit < (size_t)doubled ? (int64_t)limit : doubled;
    }
    if (next->failures < SLOW_START_FAILURES_MAX) {
        next->at_once = max_i64(next->at_once, doubled);
        next->failures = 0;
    }
}

static void count_failure(struct slow_start *next)
{
    next->at_once = 1;
    next->failures = min_i64(next->failures + 1, SLOW_START_FAILURES_MAX);
}

/* Whether the repair needs an entry even if slow start has no slot for one. */
static bool is_on_machine(const struct repair *repair)
{
    return (repair->state.step != NULL && repair->state.step->changes_machine &&
            !repair->state.phase->yields_slot &&
            !record_has(repair->state.fields, FIELD_YIELDED)) ||
           repair->state.phase == &PHASE_RECOVERING || repair->admission == ADMISSION_TO_FAIL;
}

/* A node that a veto holds between two steps must not keep all others waiting. */
static bool keeps_entry(const struct repair *repair)
{
    return is_on_machine(repair) || repair->admission == ADMISSION_WANTED ||
           repair->state.phase == &PHASE_VERIFYING ||
           (repair_fields_need_verifying(repair->state.fields) && !repair->claim.halted);
}

/* Both return whether the entry stays. */

static bool review_living(struct slow_start *next, struct status_machine_repair *entry)
{
    const struct repair *repair = map_get(&next->repairs->by_node, entry->node);
    if (repair == NULL || !string_equal(repair_works_for(repair), repair_owner_uid(&next->owner))) {
        return false;
    }
    if (repair->state.phase == &PHASE_VERIFIED) {
        count_success(next, repair->node);
        return false;
    }
    if (repair->state.phase == &PHASE_FAILED) {
        count_failure(next);
        return false;
    }
    entry->successor = record_get(repair->state.fields, FIELD_SUCCESSOR, next->arena);
    return keeps_entry(repair);
}

static bool review_deleted(struct slow_start *next, struct status_machine_repairs all,
                           struct status_machine_repair *entry)
{
    const struct repair_host *host = &next->repairs->host;
    if (!machine_repair_is_open(entry)) {
        return successor_is_contested(host, all, entry, next->now_ms);
    }
    if (next->owner.valid) {
        successor_judge(host, &next->owner, all, entry, next->now_ms);
    }
    if (string_equal(entry->outcome, MACHINE_REPAIR_SUCCEEDED)) {
        count_success(next, node_store_find(host->nodes, entry->successor));
    } else if (!machine_repair_is_open(entry)) {
        count_failure(next);
    }
    return true;
}

static void review(struct slow_start *next, struct status_machine_repairs stored)
{
    struct status_machine_repairs all = {0};
    for (size_t i = 0; i < stored.count; i++) {
        *ARENA_APPEND(next->arena, &all) = stored.items[i];
    }
    for (size_t i = 0; i < all.count; i++) {
        struct status_machine_repair *entry = &all.items[i];
        if (machine_repair_node(&next->repairs->host, entry) != NULL
                ? review_living(next, entry)
                : review_deleted(next, all, entry)) {
            *ARENA_APPEND(next->arena, &next->entries) = *entry;
        }
    }
}

static bool is_unlisted(const struct slow_start *next, const struct repair *repair)
{
    return repair->node != NULL && repair->state.phase != &PHASE_FAILED &&
           string_equal(repair_works_for(repair), repair_owner_uid(&next->owner)) &&
           slow_start_find(next->entries, repair->node_uid) == NULL;
}

static void add_entry(struct slow_start *next, const struct repair *repair)
{
    *ARENA_APPEND(next->arena, &next->entries) = (struct status_machine_repair){
        .node = repair->node_name,
        .uid = repair->node_uid,
        .pool = node_pool_label(repair->node->node, next->arena),
        .since_ms = next->now_ms - next->now_ms % SECOND_MS,
        .deleted_ms = TIME_UNSET,
        .successor = "",
        .outcome = "",
    };
}

/* In the order in which their repairs started. NULL if none waits. */
static const struct repair *first_waiting(const struct slow_start *next)
{
    const struct repair *first = NULL;
    for (size_t i = 0; i < next->repairs->all.count; i++) {
        const struct repair *repair = next->repairs->all.items[i];
        if (repair->admission == ADMISSION_WANTED && is_unlisted(next, repair) &&
            (first == NULL || repair->start_order < first->start_order)) {
            first = repair;
        }
    }
    return first;
}

static void admit(struct slow_start *next)
{
    for (size_t i = 0; i < next->repairs->all.count; i++) {
        const struct repair *repair = next->repairs->all.items[i];
        if (is_on_machine(repair) && is_unlisted(next, repair)) {
            add_entry(next, repair);
        }
    }
    for (const struct repair *repair;
         next->failures < SLOW_START_FAILURES_MAX &&
         (int64_t)slow_start_count_open(next->entries) < next->at_once &&
         (repair = first_waiting(next)) != NULL;) {
        add_entry(next, repair);
    }
}

void slow_start_describe(const struct repairs *repairs, struct status_draft *draft)
{
    struct slow_start next = {repairs,
                              repair_owner_find(&repairs->host, draft->cached->object->uid),
                              draft->now_ms, .arena = draft->arena};
    const struct status *stored = &next.owner.cached->object->status;
    if (step_next_on_machine(repairs->host.step_types, next.owner.steps, NULL) == NULL &&
        status_count(stored, STATUS_REPAIRS_AT_ONCE) == 0) {
        return;
    }
    next.at_once = slow_start_at_once(stored);
    next.failures =
        min_i64(max_i64(status_count(stored, STATUS_FAILED_REPAIRS), 0), SLOW_START_FAILURES_MAX);
    review(&next, stored->machine_repairs);
    admit(&next);
    status_draft_count(draft, STATUS_REPAIRS_AT_ONCE, (size_t)next.at_once);
    status_draft_count(draft, STATUS_FAILED_REPAIRS, (size_t)next.failures);
    draft->status.machine_repairs = next.entries;
}

static void report_outcome(struct engine_context *ctx, const struct repair_owner *owner,
                           const struct status_machine_repair *entry)
{
    bool succeeded = string_equal(entry->outcome, MACHINE_REPAIR_SUCCEEDED);
    const char *note =
        arena_format(&ctx->arena, "deleted, and no new node took its place within %s",
                     duration_format(SUCCESSOR_TIMEOUT_MS).text);
    if (succeeded) {
        note = arena_format(&ctx->arena, "replaced by %s, which has been Ready and healthy for %s",
                            entry->successor, duration_format(owner->steps->verify_ms).text);
    } else if (entry->successor[0] != '\0') {
        note = arena_format(&ctx->arena, "replaced by %s, which is not healthy either",
                            entry->successor);
    }
    struct reference node = {KIND_NODE, entry->node, entry->uid};
    struct reference by = cached_object_reference(owner->cached);
    report_repair(ctx, node, by, succeeded ? REASON_REPAIR_SUCCEEDED : REASON_REPAIR_FAILED, note);
}

static void on_status(struct repairs *repairs, struct engine_context *ctx,
                      const struct repair_owner *owner, const struct status *before)
{
    const struct status *status = &owner->cached->object->status;
    if (status_machine_repairs_equal(status, before) &&
        slow_start_at_once(status) == slow_start_at_once(before) &&
        slow_start_is_stalled(status) == slow_start_is_stalled(before)) {
        return;
    }
    for (size_t i = 0; context_is_leading(ctx) && i < status->machine_repairs.count; i++) {
        const struct status_machine_repair *entry = &status->machine_repairs.items[i];
        const struct status_machine_repair *was =
            slow_start_find(before->machine_repairs, entry->uid);
        if (!machine_repair_is_open(entry) && was != NULL && machine_repair_is_open(was)) {
            report_outcome(ctx, owner, entry);
        }
    }
    for (size_t i = 0; i < repairs->all.count; i++) {
        struct repair *repair = repairs->all.items[i];
        if (repair->awaits_status &&
            string_equal(repair_works_for(repair), repair_owner_uid(owner))) {
            repair_wake(repair);
            repair_set_mark(repairs, repair);
        }
    }
    repairs->room_stale = true;
}

static bool has_deleted_node(const struct repair_host *host, const struct status *status)
{
    for (size_t i = 0; i < status->machine_repairs.count; i++) {
        if (machine_repair_node(host, &status->machine_repairs.items[i]) == NULL) {
            return true;
        }
    }
    return false;
}

/* Replaces the version of the owner that was last seen. Returns the old one to release, or NULL. */
static struct object *swap_seen(struct vector *seen, size_t index, struct object *object)
{
    if (index == seen->count) {
        vector_append(seen, NULL);
    }
    struct object *before = seen->items[index];
    seen->items[index] = object_retain(object);
    return before;
}

int64_t slow_start_tick(struct repairs *repairs, struct engine_context *ctx)
{
    int64_t now_ms = ctx->now.wall_ms;
    bool polls = now_ms >= repairs->successors_polled_ms + POLL_SOON_MS ||
                 now_ms < repairs->successors_polled_ms;
    repairs->successors_polled_ms = polls ? now_ms : repairs->successors_polled_ms;
    bool any_deleted = false;
    struct repair_owner owner;
    for (size_t i = 0; (owner = repairs->host.owner_at(&repairs->host, i)).cached != NULL; i++) {
        struct object *object = owner.cached->object;
        struct object *before = swap_seen(&repairs->owners_seen, i, object);
        if (before != object) {
            bool same = before != NULL && string_equal(before->uid, object->uid);
            on_status(repairs, ctx, &owner, same ? &before->status : &(struct status){0});
        }
        object_release(before);
        if (repairs->may_act && has_deleted_node(&repairs->host, &object->status)) {
            any_deleted = true;
            owner.cached->status_stale |= polls;
            repairs->room_stale |= polls;
        }
    }
    return any_deleted ? repairs->successors_polled_ms + POLL_SOON_MS : TIME_NEVER;
}
