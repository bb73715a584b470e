#include "core/remediation/report.h"

#include "core/budget/status.h"
#include "core/io/report.h"
#include "core/remediation/maintenance_status.h"
#include "core/remediation/policy_problems.h"
#include "core/remediation/policy_status.h"

void report_refresh(struct remediation *remediation, bool leading)
{
    const struct vector *policy_states = &remediation->policy_states;
    for (size_t i = 0; i < policy_states->count && !leading; i++) {
        ((struct policy_state *)policy_states->items[i])->warnings_known = false;
    }
    if (!remediation->budget_tracker.changed && !remediation->queue.changed) {
        return;
    }
    remediation->budget_tracker.changed = remediation->queue.changed = false;

    for (size_t i = 0; i < remediation->budgets->entries.count; i++) {
        object_cache_at(remediation->budgets, i)->status_stale = true;
    }
    for (size_t i = 0; i < policy_states->count; i++) {
        struct policy_state *state = policy_states->items[i];
        state->cached->status_stale |= state->out_of_budget;
        state->out_of_budget = false;
    }
    for (size_t i = 0; i < remediation->queue.subqueues.count; i++) {
        const struct subqueue *subqueue = remediation->queue.subqueues.items[i];
        if (!subqueue_has_room(subqueue, true)) {
            struct policy_state *state = subqueue->owner;
            state->out_of_budget = true;
            state->cached->status_stale = true;
        }
    }
}

/* Whether an earlier leader gave this warning, as far as the status that it left shows. */
static bool shows_warning(const struct status *status, enum reason reason)
{
    bool shown = reason == REASON_MISSING_TRANSITION_TIME && status_count(status, "heldCount") > 0;
    for (size_t i = 0; i < status->conditions.count; i++) {
        shown |= string_equal(status->conditions.items[i].reason, reason_name(reason));
    }
    return shown;
}

static void warn(const struct remediation *remediation, struct engine_context *ctx,
                 struct policy_state *state)
{
    struct reference policy = cached_object_reference(state->cached);
    for (enum reason reason = 0; reason < REASON_COUNT; reason++) {
        bool given = state->warnings_known ? state->warned[reason]
                                           : shows_warning(&state->cached->object->status, reason);
        state->warned[reason] = policy_has_problem(state, reason);
        const char *message =
            given ? NULL : policy_problem_message(remediation, state, reason, &ctx->arena);
        if (message != NULL) {
            (reason_info(reason)->warning ? report_problem : report_event)(ctx, policy, reason,
                                                                           message);
        }
    }
    state->warnings_known = true;
}

/* Whether every taint that the policy may have added is gone, or is another's to remove. */
static bool has_no_taints_left(const struct policy_state *state)
{
    const struct policy_state *owner = state->key_owner;
    return state->counted == 0 || (owner != NULL && state->role != ROLE_RELEASING &&
                                   cached_object_has_finalizer(owner->cached, POLICY_FINALIZER));
}

static void update_finalizer(const struct remediation *remediation, struct engine_context *ctx,
                             const struct policy_state *state, bool may_release)
{
    struct cached_object *cached = state->cached;
    if (cached->object->deleting || remediation->undo_all) {
        if (may_release && has_no_taints_left(state) &&
            !repair_set_is_open(&remediation->repairs, cached->object->uid)) {
            cached_object_set_finalizer(cached, ctx, POLICY_FINALIZER, false);
        }
    } else if (state->is_maintenance ? state->role == ROLE_ACTIVE && state->planned.refusal == NULL
                                     : state->key_owner == state) {
        cached_object_set_finalizer(cached, ctx, POLICY_FINALIZER, true);
    }
}

static void report_policy(const struct remediation *remediation, struct engine_context *ctx,
                          struct policy_state *state, size_t list_limit)
{
    if (!state->is_maintenance && state->cached->status_stale) {
        warn(remediation, ctx, state);
    }
    if (cached_object_status_is_due(state->cached, ctx)) {
        struct status_draft draft = status_draft_of(state->cached, ctx, list_limit);
        if (state->is_maintenance) {
            maintenance_status(remediation, &draft);
            status_draft_warn(&draft, ctx);
        } else {
            policy_status(remediation, &draft);
        }
        cached_object_report(state->cached, ctx, &draft.status);
    }
}

void report_write(struct remediation *remediation, struct engine_context *ctx, size_t list_limit,
                  bool may_release)
{
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        const struct policy_state *state = remediation->policy_states.items[i];
        if (remediation_sees_kind_of(remediation, state)) {
            update_finalizer(remediation, ctx, state, may_release);
        }
    }
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        struct policy_state *state = remediation->policy_states.items[i];
        state->cached->status_stale &= !remediation->undo_all;
        report_policy(remediation, ctx, state, list_limit);
    }
    for (size_t i = 0; i < remediation->budgets->entries.count; i++) {
        struct cached_object *cached = object_cache_at(remediation->budgets, i);
        cached->status_stale &= !remediation->undo_all;
        if (cached_object_status_is_due(cached, ctx)) {
            struct status_draft draft = status_draft_of(cached, ctx, list_limit);
            budget_status(&remediation->budget_tracker, &remediation->queue, &draft);
            status_draft_warn(&draft, ctx);
            cached_object_report(cached, ctx, &draft.status);
        }
    }
}

static bool has_taint_of_another(const struct remediation *remediation,
                                 const struct policy_state *state)
{
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        const struct policy_state *other = remediation->policy_states.items[i];
        if (other != state &&
            taint_equal(&policy_state_spec(other)->taint, &policy_state_spec(state)->taint)) {
            return true;
        }
    }
    return false;
}

void report_departure(const struct remediation *remediation, struct engine_context *ctx,
                      const struct policy_state *state)
{
    /* A standby may see the policy go before it sees the leader's removals. */
    if (context_is_leading(ctx) && state->counted > 0 && !state->is_maintenance &&
        !has_taint_of_another(remediation, state)) {
        CONTEXT_LOG(ctx, LOG_WARNING, "a policy is gone, but nodes still carry its taint",
                    {"policy", policy_state_name(state)},
                    {"key", policy_state_spec(state)->taint.key},
                    {"nodes", arena_format(&ctx->arena, "%zu", state->counted)},
                    {"remedy", "apply the policy again, or remove the taint with kubectl taint"});
    }
}
