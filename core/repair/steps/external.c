/* Hands a node to another operator, by the medik8s remediation-template protocol. */
#include <string.h>

#include "core/model/duration.h"
#include "core/model/syntax.h"
#include "core/model/timestamp.h"
#include "core/repair/live_read.h"
#include "core/repair/step_end.h"
#include "core/repair/steps/external_lease.h"
#include "core/repair/steps/external_request.h"

#define REQUESTING "Requesting"
#define REQUESTED "Requested"
#define WITHDRAWING "Withdrawing"

/* Tells a remediator to stop. It gets STOP_TIMEOUT_MS for that before its request is deleted. */
#define ANNOTATION_TIMED_OUT "remediation.medik8s.io/nhc-timed-out"
#define STOP_TIMEOUT_MS MINUTE_MS

static bool reports(const struct partial_object *object, const char *type, const char *status)
{
    return object != NULL && custom_fields_has(&object->custom, type, status);
}

static void begin(struct repair *repair)
{
    /* The record keeps the taint on until the request is seen to be absent, so it is written only
     * once that is known to be possible. */
    struct record fields = external_template_fields(repair);
    struct external_request request;
    struct external_plan plan;
    record_remove(&fields, FIELD_REQUEST, &repair->ctx->arena);
    if (!external_request_find(repair, fields, &request) ||
        !external_request_plan(repair, &request, &plan)) {
        return;
    }
    if (plan.is_stuck) {
        repair_fail_step(repair, "%s", plan.blocker);
    } else if (plan.blocker != NULL) {
        repair_block(repair, "%s", plan.blocker);
    } else {
        if (!string_equal(plan.name, repair->node_name)) {
            record_set(&fields, FIELD_REQUEST, plan.name, &repair->ctx->arena);
        }
        repair_advance(repair, REQUESTING, fields);
    }
}

static void make_request(struct repair *repair)
{
    struct external_request request;
    struct external_plan plan;
    if (!external_request_find(repair, repair->state.fields, &request)) {
        return;
    }
    if (request.object != NULL) {
        repair_defer_event(repair, REASON_REPAIR_REQUESTED, "created %s", request.title);
        repair_advance_to(repair, REQUESTED);
        return;
    }
    if (repair_has_lost_taint(repair) || repair->claim.halted) {
        repair_cancel_step(repair);
        return;
    }
    if (!repair_is_eligible(repair)) {
        return;
    }
    if (!string_equal(external_template_fields(repair).text, repair->state.fields.text)) {
        repair_cancel_step(repair); /* Nothing was made from the old one, so it starts over. */
        return;
    }
    if (!external_request_plan(repair, &request, &plan)) {
        return;
    }
    if (plan.blocker != NULL || !string_equal(plan.name, request.name)) {
        repair_cancel_step(repair); /* Another came first. begin() waits for it, at no cost. */
    } else if (external_lease_acquire(repair) && repair_recheck(repair) &&
               live_read_is_eligible(repair)) {
        external_request_create(repair, &request, plan.template);
    }
}

/* A remediator adds a finalizer or reports a status before it touches the machine. */
static bool is_acted_on(const struct partial_object *object)
{
    return object->custom.has_finalizers || object->custom.conditions.count > 0 ||
           object->phase[0] != '\0';
}

static void await_recovery(struct repair *repair)
{
    struct external_request request;
    if (!external_request_find(repair, repair->state.fields, &request)) {
        return;
    }
    const struct partial_object *object = request.object;
    if (reports(object, CONDITION_SUCCEEDED, "False")) {
        repair_fail_step(repair, "%s reports Succeeded=False", request.title);
    } else if (object != NULL && repair->claim.halted && !is_acted_on(object)) {
        repair_cancel_step(repair);
    } else if (!external_lease_renew(repair)) {
        return;
    } else if (object == NULL) {
        repair_warn(repair, REASON_REPAIR_BLOCKED, POLL_RARELY_MS,
                    "%s was deleted by someone else, and is not made twice. The node has until "
                    "the step's timeout to recover",
                    request.title);
    } else {
        repair_requeue_after(
            repair, POLL_LATER_MS, "%s %s; waiting for the node to recover", request.title,
            reports(object, CONDITION_SUCCEEDED, "True") ? "has succeeded" : "is requested");
    }
}

/* Whether the remediator has deleted the node on purpose, and still has time for the rest. */
static bool is_replacing_node(const struct repair *repair, const struct partial_object *object)
{
    return (repair->node == NULL || repair->node->node->deleting) &&
           !repair_owner_is_going(repair->host, &repair->owner) &&
           repair_ending(repair) != ENDING_FAILED &&
           reports(object, CONDITION_NODE_DELETION_EXPECTED, "True") &&
           !reports(object, CONDITION_SUCCEEDED, "True") &&
           !reports(object, CONDITION_SUCCEEDED, "False") &&
           repair->ctx->now.wall_ms <
               object->created_ms + repair->owner.steps->external.limits.timeout_ms;
}

static void delete_request(struct repair *repair, const struct external_request *request)
{
    const struct partial_object *object = request->object;
    int64_t now_ms = repair->ctx->now.wall_ms;
    bool must_stop = repair_ending(repair) == ENDING_FAILED &&
                     !reports(object, CONDITION_SUCCEEDED, "True") &&
                     now_ms < repair->state.since_ms + STOP_TIMEOUT_MS;
    struct dynamic_request call = {VERB_DELETE, request->resource, object->name,
                                   .uid = object->uid};
    if (is_replacing_node(repair, object)) {
        repair_requeue_after(repair, POLL_LATER_MS,
                             "%s has deleted the node; waiting for it to succeed", request->title);
    } else if (must_stop && string_map_find(object->annotations, ANNOTATION_TIMED_OUT) == NULL) {
        call.verb = VERB_PATCH;
        call.resource_version = object->resource_version;
        string_map_put(&repair->ctx->arena, &call.annotations, ANNOTATION_TIMED_OUT,
                       arena_string(&repair->ctx->arena, timestamp_format(now_ms, 0).text));
        repair_write(repair, &call);
    } else if (must_stop && reports(object, CONDITION_PROCESSING, "True")) {
        repair_requeue_after(repair, POLL_SOON_MS, "waiting for the remediator of %s to stop",
                             request->title);
    } else {
        repair_write(repair, &call);
    }
}

/* The ladder reports a failure itself. */
static void report_withdrawal(struct repair *repair)
{
    if (repair->claim.eligibility == REPAIR_DONE &&
        !repair_owner_is_going(repair->host, &repair->owner) &&
        repair_ending(repair) == ENDING_NONE) {
        repair_defer_event(repair, REASON_REPAIR_WITHDRAWN,
                           "its request to the remediator is withdrawn, since %s",
                           repair->claim.reason);
    } else if (repair_ending(repair) != ENDING_FAILED) {
        repair_defer_event(repair, REASON_REPAIR_CANCELLED,
                           "no longer asked of the remediator, although it has not recovered");
    }
}

static void withdraw(struct repair *repair)
{
    struct external_request request;
    if (!external_request_find(repair, repair->state.fields, &request)) {
        return;
    }
    const struct partial_object *object = request.object;
    if (object != NULL && !partial_object_is_deleting(object)) {
        delete_request(repair, &request);
        return;
    }
    /* A remediator's finalizer is there to restore the node. With none, it may stay for ever. */
    bool is_gone = object == NULL || repair->node == NULL;
    bool is_stuck =
        !is_gone && repair->ctx->now.wall_ms - object->deletion_ms >= EXTERNAL_DELETION_TIMEOUT_MS;
    bool abandons =
        repair->host->abandon ||
        (is_stuck && (repair->host->undo_all || repair_ending(repair) == ENDING_FAILED));
    if (!is_gone && !abandons && is_stuck) {
        repair_block(repair,
                     "%s is still being deleted after ten minutes, and the taint stays until it is "
                     "gone. Check its remediator; node-warden cleanup abandons it",
                     request.title);
    } else if (!is_gone && !abandons) {
        repair_requeue_after(repair, SECOND_MS, "waiting for %s to go", request.title);
    } else if (external_lease_release(repair)) {
        if (is_gone) {
            report_withdrawal(repair);
        } else {
            repair_defer_event(repair, REASON_REPAIR_ABANDONED,
                               "%s is still being deleted, and is left as it is", request.title);
        }
        repair_end_step(repair);
    }
}

static void undo(struct repair *repair)
{
    repair_advance_to(repair, WITHDRAWING);
}

static bool is_made_of(const char *text, const char *characters)
{
    return text[0] != '\0' && strlen(text) < 256 && text[strspn(text, characters)] == '\0';
}

/* These end up in a URL and in a record, so they must be plain. */
static bool check_template(const struct repair_steps *steps, struct error *error)
{
    const char *kind = steps->external.kind;
    const char *slash = strchr(steps->external.api_version, '/');
    if (slash == NULL || !syntax_check_qualified_name(steps->external.api_version, error)) {
        return error_set(
            error, "apiVersion: \"%.80s\" is not a group and a version, such as example.com/v1",
            steps->external.api_version);
    }
    if (!is_made_of(kind, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789") ||
        !string_ends_with(kind + 1, POLICY_TEMPLATE_SUFFIX)) {
        return error_set(
            error, "kind: \"%.80s\" is not a kind that ends in " POLICY_TEMPLATE_SUFFIX, kind);
    }
    if (!syntax_check_subdomain(steps->external.namespace, error)) {
        return error_wrap(error, "namespace");
    }
    return syntax_check_subdomain(steps->external.name, error) || error_wrap(error, "name");
}

static bool validate(const struct repair_steps *steps, struct error *error)
{
    return check_template(steps, error) || error_wrap(error, "templateRef");
}

static bool find_orphans(struct repair *gc, struct orphans *orphans)
{
    struct error ignored;
    return !check_template(gc->owner.steps, &ignored) ||
           external_request_find_orphans(gc, WITHDRAWING, orphans);
}

static struct step_limits limits(const struct repair_steps *steps)
{
    return steps->external.limits;
}

static int64_t after_ms(const struct repair_steps *steps)
{
    return steps->external.present ? steps->external.after_ms : STEP_ABSENT;
}

static const char *describe(const struct repair_steps *steps, struct arena *arena)
{
    return arena_format(arena, "request a repair from %s %s/%s %s after the taint",
                        steps->external.kind, steps->external.namespace, steps->external.name,
                        duration_format(steps->external.after_ms).text);
}

static const struct phase PHASES[] = {
    {REQUESTING, make_request, .keeps_taint = true},
    {REQUESTED, await_recovery, .keeps_taint = true},
    {WITHDRAWING, withdraw, .keeps_taint = true, .undoes = true},
    {0},
};

const struct step_type EXTERNAL_STEP = {
    .name = "external",
    .title = "the external repair",
    .changes_machine = true,
    .phases = PHASES,
    .required_fields = {"namespace", "name"},
    .after_ms = after_ms,
    .limits = limits,
    .validate = validate,
    .describe = describe,
    .begin = begin,
    .undo = undo,
    .find_orphans = find_orphans,
};
