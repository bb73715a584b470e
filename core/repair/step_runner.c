#include "core/repair/step_runner.h"

#include "core/model/timestamp.h"
#include "core/repair/attempts.h"
#include "core/repair/slow_start.h"
#include "core/repair/step_end.h"
#include "core/repair/verification.h"

#define ABORT_RETRY_MS HOUR_MS

/* Reports the failure that the step has told of in this turn, if any. */
static struct record with_failure(struct repair *repair, struct record fields,
                                  const struct step_type *step)
{
    if (repair->failure != NULL) {
        verification_report_failure(repair, &fields, "%s has failed: %s", step->title,
                                    repair->failure);
    }
    return fields;
}

static bool is_due(struct repair *repair, const struct step_type *step)
{
    int64_t retry_ms = attempts_retry_ms(repair);
    int64_t left_ms = retry_ms - repair->ctx->now.wall_ms;
    if (repair->state.phase == NULL && left_ms > 0) {
        repair_requeue_after(repair, left_ms, "the drain was aborted, and starts over at %s",
                             timestamp_format(retry_ms, 0).text);
        return false;
    }
    return repair_is_due(repair, step_after_ms(repair->host->step_types, repair->owner.steps, step),
                         step->title);
}

static bool has_room(struct repair *repair, const struct step_type *step)
{
    if (!repair->has_room) {
        repair_requeue_after(
            repair, POLL_RARELY_MS, "%s waits for room: %s", step->title,
            budget_repairs_explain(repair_budgets(repair), repair->node_name, &repair->ctx->arena));
    }
    return repair->has_room;
}

static bool has_attempt_left(struct repair *repair, const struct step_type *step)
{
    size_t used = attempts_count(repair, step);
    if (step->limits == NULL || (int64_t)used < step->limits(repair->owner.steps).attempts) {
        return true;
    }
    struct record fields = repair->state.fields;
    verification_report_failure(repair, &fields,
                                "%s is not tried again: the node has had %zu attempt%s in 24 hours",
                                step->title, used, string_plural(used));
    verification_hand_over(repair, fields, step);
    return false;
}

/* A step that is not asked to begin cannot see its blocker go, so its wait starts over. */
static void restart_wait(struct repair *repair)
{
    repair->waiting_since_ms = TIME_NEVER;
}

/* Slow start is asked only once the step is ready, so a blocked one keeps no other waiting. */
static void begin_on_machine(struct repair *repair, const struct step_type *step)
{
    if (!has_attempt_left(repair, step) || !slow_start_has_slot(repair, step)) {
        restart_wait(repair);
        return;
    }
    repair_report_due(repair, step);
    const struct step_type *stale = NULL;
    if (!repair_find_stale_step(repair, &stale)) {
        return;
    }
    if (stale != NULL) {
        stale->begin(repair);
        return;
    }
    step->begin(repair);
    if (repair->ending == ENDING_FAILED) {
        verification_hand_over(repair, with_failure(repair, repair->state.fields, step), step);
    } else if (repair->advancing && !slow_start_admits(repair, step)) {
        repair_drop_advance(repair);
    } else if (repair->advancing && step->limits != NULL) {
        struct record next = {repair->next_state};
        record_set(&next, FIELD_ATTEMPT, step->name, &repair->ctx->arena);
        record_set_number(&next, FIELD_BEGAN, repair->ctx->now.wall_ms, &repair->ctx->arena);
        string_replace(&repair->next_state, next.text);
        if (!repair->owner.planned) { /* It must not use up the attempts at a later fault. */
            attempts_add(repair, step);
        }
    }
}

void step_runner_begin(struct repair *repair, const struct step_type *step)
{
    if (!repair_is_eligible(repair) || !is_due(repair, step) || !has_room(repair, step)) {
        restart_wait(repair);
    } else if (step->changes_machine) {
        begin_on_machine(repair, step);
    } else {
        repair_report_due(repair, step);
        step->begin(repair);
    }
}

/* Whether an earlier step has prepared the node, which a record must go on saying. */
static bool follows_another(const struct repair *repair, const struct step_type *step)
{
    const struct step_type *first = step_next(repair->host->step_types, repair->owner.steps, NULL);
    return step->changes_machine && first != NULL && !first->changes_machine;
}

static void leave_step(struct repair *repair, const struct step_type *step)
{
    struct arena *arena = &repair->ctx->arena;
    struct record fields = with_failure(repair, repair->state.fields, step);
    enum ending ending = repair->ending = repair_ending(repair);
    record_remove(&fields, FIELD_ENDING, arena);
    if (step->limits != NULL && (ending == ENDING_CANCELLED || ending == ENDING_ABORTED)) {
        record_remove(&fields, FIELD_ATTEMPT, arena);
        attempts_give_back(repair, step, record_number(fields, FIELD_BEGAN, 0));
    } else if (step->limits != NULL) {
        record_set(&fields, FIELD_ATTEMPT, step->name, arena);
    }

    bool goes_on = !repair_is_released(repair, fields);
    if (goes_on && ending == ENDING_ABORTED) {
        attempts_set_retry(repair, repair->ctx->now.wall_ms + ABORT_RETRY_MS);
        repair_finish(repair);
    } else if (goes_on && ending == ENDING_FAILED) {
        verification_hand_over(repair, fields, step);
    } else if (goes_on &&
               (ending == ENDING_COMPLETED || repair->claim.eligibility == REPAIR_DONE)) {
        verification_begin(repair, fields);
    } else if (goes_on && (repair_fields_need_verifying(fields) || follows_another(repair, step))) {
        repair_advance(repair, PHASE_PENDING.name, fields);
    } else {
        repair_finish(repair);
    }
}

/* Some owners never call a node recovered, such as a policy whose release is Manual. */
static bool is_mended(const struct repair *repair)
{
    return repair->state.step->limits != NULL && repair->claim.healthy &&
           repair->ctx->now.wall_ms >= verification_healthy_until_ms(repair);
}

/* An invalid spec does not say which steps are wanted, so it calls none off. */
static bool is_wanted(const struct repair *repair)
{
    return repair->claim.eligibility != REPAIR_DONE && !is_mended(repair) &&
           !(repair->claim.halted && repair->state.phase->withdrawable) &&
           (!repair->owner.valid ||
            step_is_taken(repair->host->step_types, repair->owner.steps, repair->state.step));
}

/* Records that the phase's clock stops or goes on. False if the caller must return. */
static bool pauses_are_recorded(struct repair *repair)
{
    struct record fields = repair->state.fields;
    bool blocked =
        repair->claim.eligibility != REPAIR_ELIGIBLE || record_has(fields, FIELD_SUSPENDED);
    if (!repair->state.phase->counts_pauses || blocked == record_has(fields, FIELD_PAUSED_AT)) {
        return true;
    }
    if (blocked) {
        record_set_number(&fields, FIELD_PAUSED_AT, repair->ctx->now.wall_ms, &repair->ctx->arena);
    } else {
        record_set_number(&fields, FIELD_PAUSED_FOR, repair_paused_ms(repair), &repair->ctx->arena);
        record_remove(&fields, FIELD_PAUSED_AT, &repair->ctx->arena);
    }
    repair_amend(repair, fields);
    return false;
}

/* A node that is healthy and only waits out `exit` has been in time. */
static void run_until_timeout(struct repair *repair, const struct step_type *step)
{
    bool is_timed = step->limits != NULL && repair->owner.valid && !repair->claim.healthy;
    int64_t deadline_ms = is_timed ? verification_deadline_ms(repair, step) : TIME_NEVER;
    if (repair->ctx->now.wall_ms >= deadline_ms) {
        repair_fail_step(repair, "%s", verification_timeout_message(repair, step));
    } else if (pauses_are_recorded(repair)) {
        repair->state.phase->run(repair);
        repair->requeue_at_ms = min_i64(repair->requeue_at_ms, deadline_ms);
    }
}

void step_runner_run(struct repair *repair)
{
    const struct step_type *step = repair->state.step;
    const struct phase *phase = repair->state.phase;
    repair->can_undo = !phase->undoes;
    if (phase->uninterruptible || phase->undoes) {
        phase->run(repair);
    } else if (is_wanted(repair)) {
        run_until_timeout(repair, step);
    } else {
        repair->can_undo = false;
        step->undo(repair);
    }
    repair->can_undo = false;

    if (repair->step_ended && repair->node == NULL) {
        repair_finish(repair);
    } else if (repair->step_ended) {
        leave_step(repair, step);
    } else if (repair->advancing && repair->ending != ENDING_NONE) {
        struct record next = with_failure(repair, (struct record){repair->next_state}, step);
        record_set(&next, FIELD_ENDING, ending_name(repair->ending), &repair->ctx->arena);
        string_replace(&repair->next_state, next.text);
    }
}
