#include "core/repair/ladder.h"

#include "core/model/annotations.h"
#include "core/repair/slow_start.h"
#include "core/repair/step_runner.h"
#include "core/repair/verification.h"

static const char *failed_message(const struct repair *repair)
{
    const char *why = repair_field(repair, FIELD_WHY);
    return arena_format(
        &repair->ctx->arena,
        "%s. No step is left, and the node stays isolated. Run `kubectl warden release %s`, or "
        "remove its annotations " ANNOTATION_REPAIR " and " ANNOTATION_ATTEMPTS " to try again",
        why[0] != '\0' ? why : "the last step has failed", repair->node_name);
}

static const struct step_type *step_after(const struct repair *repair,
                                          const struct step_type *previous)
{
    return step_next(repair->host->step_types, repair->owner.steps, previous);
}

static const struct step_type *machine_step_after(const struct repair *repair,
                                                  const struct step_type *previous)
{
    return step_next_on_machine(repair->host->step_types, repair->owner.steps, previous);
}

static void await_start(struct repair *repair)
{
    if (repair->state_is_foreign) {
        repair_finish(repair);
    } else if (repair->owner.cached == NULL) {
        repair_requeue_after(repair, POLL_RARELY_MS, "%s", "");
    } else if (repair->state_is_unreadable) {
        repair_warn(repair, REASON_REPAIR_BLOCKED, POLL_RARELY_MS,
                    "its annotation " ANNOTATION_REPAIR " is damaged or "
                    "from a later release, so the node is left as it is. Remove the annotation to "
                    "start over");
    } else {
        step_runner_begin(repair, step_after(repair, NULL));
    }
}

/* Gives the node to an owner that goes further and could start now, if there is one. That owner's
 * own drain is not skipped: a pod that tolerated one taint may not tolerate the other. */
static bool transfer(struct repair *repair)
{
    const struct step_type *done = repair->state.step;
    struct repair_candidate next = repair_owner_choose(repair->host, repair->node, done);
    if (next.claim.eligibility != REPAIR_ELIGIBLE ||
        (next.due_ms > next.claim.since_ms && next.due_ms > repair->ctx->now.wall_ms)) {
        return false;
    }
    const struct budget_set *budgets =
        repair->host->budgets(repair->host, &next.owner, repair->node);
    if (budget_repairs_first_full(budgets, repair->node_name) != NULL) {
        return false;
    }
    budget_repairs_add(budgets, repair->node_name, false);
    repair->owner = next.owner;
    if (step_after(repair, NULL) == done) {
        done->begin(repair);
    } else {
        repair_advance_to(repair, repair->state.phase->name);
    }
    return true;
}

/* The owner's status counts a failure when it drops the node, so it has to list the node first. */
static void fail(struct repair *repair)
{
    if (slow_start_lists(repair)) {
        repair_defer_event(repair, REASON_REPAIR_FAILED, "%s", failed_message(repair));
        repair_advance_to(repair, PHASE_FAILED.name);
    } else {
        repair_requeue_after(repair, POLL_LATER_MS, "no step is left");
    }
    repair->admission = ADMISSION_TO_FAIL;
}

/* For a node that is prepared, or that a machine step has left. */
static void go_on(struct repair *repair)
{
    const struct step_type *tried =
        step_find(repair->host->step_types, repair_field(repair, FIELD_TRIED));
    const struct step_type *next = machine_step_after(repair, tried);
    if (repair->claim.healthy && repair_fields_need_verifying(repair->state.fields)) {
        verification_begin(repair, repair->state.fields);
    } else if (next != NULL) {
        step_runner_begin(repair, next);
    } else if (machine_step_after(repair, NULL) != NULL) {
        fail(repair);
    } else if (repair->state.step == NULL || step_after(repair, NULL) == NULL) {
        repair_finish(repair);
    } else if (!transfer(repair)) {
        repair_requeue_after(repair, POLL_LATER_MS, "%s",
                             repair->note != NULL ? repair->note : repair->state.phase->message);
    }
}

/* The record stays until the owner's status has counted the success, and in the case of planned
 * work says that the node is done. */
static void conclude(struct repair *repair)
{
    if (slow_start_lists(repair) ||
        (repair->owner.planned && repair->claim.eligibility != REPAIR_DONE)) {
        repair_requeue_after(repair, POLL_LATER_MS, "repaired");
    } else {
        repair_finish(repair);
    }
}

/* No step is running. Pods can come back while the taint is off, so a drained node is released
 * then like any other. */
static void run_between_steps(struct repair *repair)
{
    const struct phase *phase = repair->state.phase;
    if (repair_is_released(repair, repair->state.fields)) {
        if (repair->owner.planned && repair->node != NULL && phase->result == STEP_DONE &&
            machine_step_after(repair, NULL) == NULL) {
            repair_defer_event(repair, REASON_REPAIR_SUCCEEDED, "held drained, and given back");
        }
        repair_finish(repair);
    } else if (phase == &PHASE_FAILED) {
        repair_requeue_after(repair, POLL_RARELY_MS, "%s", failed_message(repair));
    } else if (phase == &PHASE_VERIFIED) {
        conclude(repair);
    } else if (!repair->owner.valid) {
        (void)repair_is_eligible(repair);
    } else if (phase == &PHASE_RECOVERING || phase == &PHASE_VERIFYING) {
        verification_run(repair);
    } else {
        go_on(repair);
    }
}

static void run_phase(struct repair *repair)
{
    const struct phase *phase = repair->state.phase;
    const struct step_type *step = repair->state.step;
    if (phase == NULL) {
        await_start(repair);
    } else if (step != NULL && phase->result == STEP_RUNNING) {
        step_runner_run(repair);
    } else if (step == NULL || !step->changes_machine) {
        run_between_steps(repair);
    } else if (repair->claim.eligibility == REPAIR_DONE) {
        repair_finish(repair);
    } else { /* The node is on its way out. */
        repair_requeue_after(repair, POLL_RARELY_MS, "%s", phase->message);
    }
}

void ladder_run(struct repair *repair)
{
    enum admission before = repair->admission;
    repair->admission = ADMISSION_NONE;
    repair->awaits_status = repair->step_ended = false;
    repair->ending = ENDING_NONE;
    repair->failure = NULL;
    run_phase(repair);
    if (repair_awaits_call(repair)) {
        repair->admission = before;
    }
    if (repair->admission != before) {
        repair_mark_status_stale(repair);
    }
}
