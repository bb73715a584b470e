#include "core/repair/repair.h"

#include "core/base/memory.h"
#include "core/io/report.h"
#include "core/model/annotations.h"
#include "core/model/timestamp.h"

struct repair *repair_new(const struct repair_host *host, const char *node_name,
                          const char *node_uid)
{
    struct repair *repair = memory_new(sizeof *repair);
    repair->host = host;
    repair->node_name = string_copy(node_name);
    repair->node_uid = string_copy(node_uid);
    repair->state.fields = REPAIR_FIELDS_BLANK;
    repair->waiting_since_ms = repair->behind_since_ms = repair->failing_since_ms = TIME_NEVER;
    repair->message = string_copy("");
    repair_wake(repair);
    return repair;
}

void repair_free(struct repair *repair)
{
    request_cache_reset(&repair->request_cache);
    arena_fini(&repair->state_strings);
    repair_drop_advance(repair);
    char *texts[] = {repair->node_name,  repair->node_uid,       repair->candidate_uid,
                     repair->next_state, repair->next_attempts,  repair->message,
                     repair->warned,     repair->next_owner_uid, repair->note};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        free(texts[i]);
    }
    free(repair);
}

static struct reference node_reference(const struct repair *repair)
{
    return (struct reference){KIND_NODE, repair->node_name, repair->node_uid};
}

static struct cached_object *owner_of(const struct repair *repair)
{
    return repair_owner_find(repair->host, repair_works_for(repair)).cached;
}

static struct reference owner_reference(const struct repair *repair)
{
    const struct cached_object *owner = owner_of(repair);
    return owner != NULL ? cached_object_reference(owner) : (struct reference){0};
}

static void emit(const struct repair *repair, struct engine_context *ctx, enum reason reason,
                 const char *note)
{
    report_repair(ctx, node_reference(repair), owner_reference(repair), reason, note);
}

void repair_report_due(struct repair *repair, const struct step_type *step)
{
    if (!repair->reported_due) {
        repair->reported_due = true;
        report_repair_due(repair->ctx, node_reference(repair), owner_reference(repair), step->name);
    }
}

void repair_mark_status_stale(const struct repair *repair)
{
    struct cached_object *owner = owner_of(repair);
    if (owner != NULL) {
        owner->status_stale = true;
    }
}

static void set_message(struct repair *repair, const char *message)
{
    if (!string_equal(repair->message, message)) {
        string_replace(&repair->message, message);
        repair_mark_status_stale(repair);
    }
}

void repair_wake(struct repair *repair)
{
    repair->requeue_at_ms = INT64_MIN;
    if (repair->request_cache.request_id == 0) {
        request_cache_reset(&repair->request_cache);
    }
}

void repair_load(struct repair *repair, struct engine_context *ctx, const char *text)
{
    struct arena strings = {0};
    struct repair_state state;
    bool readable = repair_state_parse(repair->host->step_types, text, &strings, &state);
    repair->state_is_unreadable = text != NULL && !readable;
    repair->state_is_foreign = readable && !string_equal(state.node_uid, repair->node_uid);
    if (repair->state_is_foreign) {
        state = (struct repair_state){.fields = REPAIR_FIELDS_BLANK};
    }
    bool landed = repair->advancing && string_equal(text, repair->next_state);
    const char *note = NULL;
    if (landed) {
        for (size_t i = 0; i < repair->event_count; i++) {
            note = repair->events[i].note;
            emit(repair, ctx, repair->events[i].reason, note);
        }
        repair_mark_status_stale(repair);
        repair_wake(repair);
    }
    if (note != NULL || state.phase != repair->state.phase ||
        state.since_ms != repair->state.since_ms) {
        repair_mark_status_stale(repair);
        set_message(repair, string_or_empty(note));
        string_replace(&repair->note, note);
        string_replace(&repair->warned, NULL);
        repair->abandoning = repair->reported_due = false;
        repair->waiting_since_ms = repair->behind_since_ms = TIME_NEVER;
        repair_wake(repair);
    }
    if (landed) {
        repair_drop_advance(repair);
    }
    arena_fini(&repair->state_strings);
    repair->state_strings = strings;
    repair->state = state;
}

static void end_reconcile(struct repair *repair, int64_t delay_ms)
{
    request_cache_reset(&repair->request_cache);
    repair->failing_since_ms = TIME_NEVER;
    repair->requeued_ms = repair->ctx->now.wall_ms;
    repair->requeue_at_ms = repair->requeued_ms + min_i64(max_i64(delay_ms, 1), POLL_RARELY_MS);
}

void repair_requeue_after(struct repair *repair, int64_t delay_ms, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(repair, arena_vformat(&repair->ctx->arena, format, arguments));
    va_end(arguments);
    end_reconcile(repair, delay_ms);
}

static void note_failure(struct repair *repair)
{
    if (repair->host->abandon && repair->claim.eligibility == REPAIR_DONE && !repair->abandoning) {
        repair->abandoning = true;
        repair_wake(repair);
    }
}

void repair_warn(struct repair *repair, enum reason reason, int64_t delay_ms, const char *format,
                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(&repair->ctx->arena, format, arguments);
    va_end(arguments);
    if (!string_equal(repair->warned, message) && !repair_is_orphan_gc(repair)) {
        string_replace(&repair->warned, message);
        emit(repair, repair->ctx, reason, message);
    }
    repair_requeue_after(repair, delay_ms, "%s", message);
    note_failure(repair);
}

void repair_defer_event(struct repair *repair, enum reason reason, const char *format, ...)
{
    assert(repair->event_count < DEFERRED_EVENTS_MAX);
    va_list arguments;
    va_start(arguments, format);
    repair->events[repair->event_count++] = (struct deferred_event){
        reason, string_copy(arena_vformat(&repair->ctx->arena, format, arguments))};
    va_end(arguments);
}

void repair_drop_advance(struct repair *repair)
{
    repair->advancing = false;
    string_replace(&repair->next_attempts, NULL);
    while (repair->event_count > 0) {
        free(repair->events[--repair->event_count].note);
    }
}

static void write_state(struct repair *repair, const char *text, const char *owner_uid)
{
    /* With no patch to make, there would be no watch event to wait for. */
    assert(text != NULL || repair->state.phase != NULL || repair->state_is_foreign);
    repair->advancing = true;
    string_replace(&repair->next_owner_uid, owner_uid);
    string_replace(&repair->next_state, text);
    if (repair->node == NULL) {
        repair_load(repair, repair->ctx, text);
    }
}

void repair_advance(struct repair *repair, const char *phase, struct record fields)
{
    record_remove(&fields, FIELD_PAUSED_AT, &repair->ctx->arena);
    record_remove(&fields, FIELD_PAUSED_FOR, &repair->ctx->arena);
    record_remove(&fields, FIELD_SUSPENDED, &repair->ctx->arena);
    record_remove(&fields, FIELD_YIELDED, &repair->ctx->arena);
    const char *owner_uid =
        repair->owner.cached != NULL ? repair_owner_uid(&repair->owner) : repair->state.owner_uid;
    write_state(repair,
                repair_state_format(fields, phase, repair->ctx->now.wall_ms, repair->node_uid,
                                    owner_uid, &repair->ctx->arena),
                owner_uid);
}

void repair_advance_to(struct repair *repair, const char *phase)
{
    repair_advance(repair, phase, repair->state.fields);
}

void repair_amend(struct repair *repair, struct record fields)
{
    assert(!string_equal(fields.text, repair->state.fields.text));
    write_state(repair, fields.text, repair->state.owner_uid);
}

void repair_amend_flag(struct repair *repair, const char *name, bool present)
{
    struct record fields = repair->state.fields;
    if (present) {
        record_set(&fields, name, "1", &repair->ctx->arena);
    } else {
        record_remove(&fields, name, &repair->ctx->arena);
    }
    repair_amend(repair, fields);
}

void repair_end_step(struct repair *repair)
{
    repair->step_ended = true;
}

void repair_finish(struct repair *repair)
{
    write_state(repair, NULL, NULL);
}

/* The remedy for a call that the server forbids. */
static const char *remedy_for(const struct dynamic_request *call)
{
    if (call->resource.management) {
        return "Grant the rights of the deploy component \"replace\" where the Machines are";
    }
    if (string_starts_with(call->resource.api_version, "karpenter.sh/")) {
        return "Grant the rights of the deploy component \"replace\"";
    }
    if (string_equal(call->resource.plural, "leases")) {
        return "Grant the rights of the deploy component \"external\"";
    }
    if (string_equal(call->resource.api_version, "v1")) {
        return "Grant the rights of the deploy component \"drain\"";
    }
    return "Apply the deploy component \"external\", and label the remediator's ClusterRole "
           "rbac.ext-remediation/aggregate-to-ext-remediation=true";
}

/* One lost answer is routine, and in a preview no call is answered. So status tells of a failure
 * only once a later try fails too, or if the repair is abandoned for it. */
static void retry(struct repair *repair, const char *what, const char *cause)
{
    int64_t now_ms = repair->ctx->now.monotonic_ms;
    int64_t since_ms = min_i64(repair->failing_since_ms, now_ms);
    if (since_ms < now_ms || repair->host->abandon) {
        set_message(repair, arena_format(&repair->ctx->arena, "trying to %s: %s", what, cause));
    }
    end_reconcile(repair, POLL_SOON_MS);
    repair->failing_since_ms = since_ms;
    note_failure(repair);
}

void repair_fail(struct repair *repair, const struct dynamic_request *call,
                 const struct response *response)
{
    const char *what = dynamic_request_describe(&repair->ctx->arena, call);
    bool outdated = response->outcome == OUTCOME_GONE &&
                    (call->verb == VERB_PATCH || call->verb == VERB_DELETE);
    if (response->outcome == OUTCOME_CONFLICT || outdated) {
        end_reconcile(repair, RETRY_AT_ONCE_MS);
    } else if (response->forbidden) {
        repair_block(repair, "cannot %s: %s. %s", what, response->message, remedy_for(call));
    } else if (response->outcome == OUTCOME_REJECTED || response->outcome == OUTCOME_GONE) {
        repair_block(repair, "cannot %s: %s", what, response->message);
    } else {
        retry(repair, what, response->message);
    }
}

const struct response *repair_read(struct repair *repair, const struct dynamic_request *call)
{
    const struct response *response = request_cache_ask(&repair->request_cache, call);
    if (response == NULL || response->outcome == OUTCOME_DONE ||
        response->outcome == OUTCOME_GONE) {
        return response;
    }
    repair_fail(repair, call, response);
    return NULL;
}

bool repair_discover(struct repair *repair, struct resource_ref *resource)
{
    const struct response *response =
        repair_read(repair, &(struct dynamic_request){VERB_DISCOVER, *resource, .name = NULL});
    resource->plural =
        response != NULL && response->outcome == OUTCOME_DONE ? response->plural : NULL;
    return response != NULL;
}

bool repair_get(struct repair *repair, struct resource_ref resource, const char *name,
                const struct partial_object **item)
{
    const struct response *response =
        repair_read(repair, &(struct dynamic_request){VERB_GET, resource, .name = name});
    *item = response != NULL && response->items.count > 0 ? &response->items.items[0] : NULL;
    return response != NULL;
}

bool repair_list(struct repair *repair, const struct dynamic_request *call,
                 struct partial_objects *items)
{
    const struct response *response = repair_read(repair, call);
    if (response != NULL && response->outcome != OUTCOME_DONE) {
        /* Its kind went, or a page expired: the list is partial. */
        repair_fail(repair, call, response);
        return false;
    }
    *items = response != NULL ? response->items : (struct partial_objects){0};
    return response != NULL;
}

/* On 403, assume that there are no orphans, so that a missing right holds no finalizer. */
bool repair_list_orphans(struct repair *gc, const struct dynamic_request *call,
                         struct partial_objects *items)
{
    *items = (struct partial_objects){0};
    const struct response *response =
        call->resource.plural != NULL ? request_cache_ask(&gc->request_cache, call) : NULL;
    if (response == NULL) {
        return call->resource.plural == NULL;
    }
    if (response->outcome != OUTCOME_DONE && !response->forbidden) {
        repair_fail(gc, call, response);
        return false;
    }
    *items = response->items;
    return true;
}

void repair_write(struct repair *repair, const struct dynamic_request *call)
{
    const struct response *failure = request_cache_ask(&repair->request_cache, call);
    repair->acting = failure == NULL;
    if (failure != NULL) {
        repair_fail(repair, call, failure);
    }
}

void repair_patch_node(const struct repair *repair, struct patch_builder *builder)
{
    struct record next = {repair->advancing
                              ? repair->next_state
                              : string_map_get(repair->node->node->annotations, ANNOTATION_REPAIR)};
    for (const struct step_type *const *step = repair->host->step_types; *step != NULL; step++) {
        if ((*step)->patch_node != NULL) {
            (*step)->patch_node(repair, next, builder);
        }
    }
}

static bool may_have_landed(const struct reply *reply)
{
    return reply->outcome == OUTCOME_DONE || reply->outcome == OUTCOME_UNKNOWN;
}

/* Here and not in the drain, whose pass may be dropped before it sees the reply. */
static void report_if_pod_removed(const struct repair *repair, struct engine_context *ctx,
                                  const struct reply *reply)
{
    const struct dynamic_request *call = request_cache_in_flight(&repair->request_cache);
    if (verb_writes(call->verb) && string_equal(call->resource.kind, "Pod") &&
        may_have_landed(reply)) {
        report_pod_removal(ctx, (struct pod_removal){
                                    node_reference(repair), owner_reference(repair),
                                    call->resource.namespace, call->name, call->verb == VERB_DELETE,
                                    reply->outcome == OUTCOME_UNKNOWN});
    }
}

void repair_on_reply(struct repair *repair, struct engine_context *ctx, const struct reply *reply)
{
    report_if_pod_removed(repair, ctx, reply);
    request_cache_on_reply(&repair->request_cache, ctx, reply);
    if ((repair->acting && may_have_landed(reply)) || repair->requeue_at_ms == INT64_MIN) {
        repair_wake(repair); /* Reads from before a write or a wake-up are void. */
    }
}

const struct budget_set *repair_budgets(const struct repair *repair)
{
    return repair->host->budgets(repair->host, &repair->owner, repair->node);
}

bool repair_is_eligible(struct repair *repair)
{
    if (repair->claim.eligibility != REPAIR_ELIGIBLE) {
        repair_requeue_after(repair, POLL_RARELY_MS, "on hold: %s",
                             repair->claim.budget_closed
                                 ? budget_repairs_explain(repair_budgets(repair), repair->node_name,
                                                          &repair->ctx->arena)
                                 : repair->claim.reason);
    }
    return repair->claim.eligibility == REPAIR_ELIGIBLE;
}

int64_t repair_paused_ms(const struct repair *repair)
{
    int64_t now_ms = repair->ctx->now.wall_ms;
    return record_number(repair->state.fields, FIELD_PAUSED_FOR, 0) +
           max_i64(now_ms - record_number(repair->state.fields, FIELD_PAUSED_AT, now_ms), 0);
}

bool repair_is_released(const struct repair *repair, struct record fields)
{
    const struct repair_claim *claim = &repair->claim;
    return repair_has_lost_taint(repair) &&
           !(claim->selected && claim->tainted && repair_fields_need_verifying(fields));
}

bool repair_has_lost_taint(const struct repair *repair)
{
    return repair->claim.eligibility == REPAIR_DONE ||
           (repair->owner.valid && !repair->claim.tainted);
}

bool repair_is_due(struct repair *repair, int64_t after_ms, const char *what)
{
    int64_t due_ms = repair->claim.since_ms + after_ms;
    int64_t now_ms = repair->ctx->now.wall_ms;
    if (after_ms == 0 || now_ms >= due_ms) {
        return true;
    }
    repair_requeue_after(repair, due_ms - now_ms, "%s starts at %s", what,
                         timestamp_format(due_ms, 0).text);
    return false;
}
