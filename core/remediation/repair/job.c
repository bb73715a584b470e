#include "core/remediation/repair/job.h"

#include "core/base/memory.h"
#include "core/model/timestamp.h"
#include "core/remediation/remediation.h"
#include "core/remediation/repair/taint_clock.h"

struct job *job_new(struct remediation *remediation, const char *node_name, const char *node_uid)
{
    struct job *job = memory_new(sizeof *job);
    job->remediation = remediation;
    job->node_name = text_copy(node_name);
    job->node_uid = text_copy(node_uid);
    job->record = repair_record_blank(job->node_uid);
    job->unsure_since_ms = job->behind_since_ms = TIME_NEVER;
    job->message = text_copy("");
    job_wake(job);
    return job;
}

void job_free(struct job *job)
{
    errand_reset(&job->errand);
    arena_fini(&job->record_strings);
    char *texts[] = {job->node_name,    job->node_uid, job->candidate_uid, job->next_record,
                     job->tidings.note, job->message,  job->warned,        job->heir_uid};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        free(texts[i]);
    }
    free(job);
}

static void emit(const struct job *job, struct step *step, const char *reason, bool warning,
                 const char *note)
{
    const struct tracker *tracker = repairs_tracker_of(job->remediation, job);
    struct event event = {
        .regarding = {KIND_NODE, job->node_name, job->node_uid},
        .warning = warning,
        .reason = reason,
        .action = "Repair",
        .note = arena_format(&step->arena, "Node %s: %s", job->node_name, note),
    };
    step_event(step, event);
    if (tracker != NULL) {
        event.regarding = resource_reference(tracker->resource);
        step_event(step, event);
    }
    STEP_LOG(step, warning ? LOG_WARNING : LOG_INFO, "repair", {"node", job->node_name},
             {"policy", tracker != NULL ? tracker_name(tracker) : ""}, {"reason", reason},
             {"detail", note});
}

void job_mark_status_stale(const struct job *job)
{
    struct tracker *tracker = repairs_tracker_of(job->remediation, job);
    if (tracker != NULL) {
        tracker->resource->status_stale = true;
    }
}

static void set_message(struct job *job, const char *message)
{
    if (!text_equal(job->message, message)) {
        text_replace(&job->message, message);
        job_mark_status_stale(job);
    }
}

void job_wake(struct job *job)
{
    job->rest_until_ms = INT64_MIN;
    if (job->errand.request_id == 0) {
        errand_reset(&job->errand);
    }
}

void job_load(struct job *job, struct step *step, const char *text)
{
    struct arena strings = {0};
    struct repair_record record = repair_record_blank(job->node_uid);
    job->record_is_unreadable = text != NULL && !repair_record_parse(text, &strings, &record);
    job->record_is_foreign =
        !job->record_is_unreadable && !text_equal(record.node_uid, job->node_uid);
    if (job->record_is_unreadable || job->record_is_foreign) {
        record = repair_record_blank(job->node_uid);
    }
    bool landed = job->advancing && text_equal(text, job->next_record);
    bool has_tidings = landed && job->tidings.reason != NULL;
    if (has_tidings) { /* Before the record goes, while it still names the policy. */
        emit(job, step, job->tidings.reason, job->tidings.warning, job->tidings.note);
    }
    if (landed || record.stage != job->record.stage) {
        job_mark_status_stale(job);
        set_message(job, has_tidings ? job->tidings.note : "");
        text_replace(&job->warned, NULL);
        job->gives_up = job->said_due = false;
        job->unsure_since_ms = job->behind_since_ms = TIME_NEVER;
        job_wake(job);
    }
    job->advancing &= !landed;
    arena_fini(&job->record_strings);
    job->record_strings = strings;
    job->record = record;
}

static void end_pass(struct job *job, int64_t rest_ms)
{
    errand_reset(&job->errand);
    job->rested_ms = job->step->now.wall_ms;
    job->rest_until_ms = job->rested_ms + time_earlier(time_later(rest_ms, 1), POLL_RARELY_MS);
}

void job_rest(struct job *job, int64_t rest_ms, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(job, arena_vformat(&job->step->arena, format, arguments));
    va_end(arguments);
    end_pass(job, rest_ms);
}

static void note_failure(struct job *job)
{
    if (job->remediation->abandon && job->standing == STANDING_OVER && !job->gives_up) {
        job->gives_up = true;
        job_wake(job);
    }
}

void job_warn(struct job *job, const char *reason, int64_t rest_ms, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(&job->step->arena, format, arguments);
    va_end(arguments);
    if (!text_equal(job->warned, message) && !job_is_sweeper(job)) {
        text_replace(&job->warned, message);
        emit(job, job->step, reason, true, message);
    }
    job_rest(job, rest_ms, "%s", message);
    note_failure(job);
}

void job_promise(struct job *job, const char *reason, bool warning, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_replace(&job->tidings.note, arena_vformat(&job->step->arena, format, arguments));
    va_end(arguments);
    job->tidings.reason = reason;
    job->tidings.warning = warning;
}

static void write_record(struct job *job, const char *text)
{
    /* With no patch to make, there would be no watch event to wait for. */
    assert(text != NULL || job->record.stage != STAGE_WAITING || job->record_is_foreign);
    job->advancing = true;
    text_replace(&job->heir_uid, NULL);
    text_replace(&job->next_record, text);
    if (job->node == NULL) {
        job_load(job, job->step, text);
    }
}

void job_advance(struct job *job, struct repair_record record)
{
    record.since_ms = time_later(job->step->now.wall_ms, 0);
    write_record(job, repair_record_format(&record, &job->step->arena));
}

void job_advance_to(struct job *job, enum stage stage)
{
    struct repair_record record = job->record;
    record.stage = stage;
    job_advance(job, record);
}

void job_finish(struct job *job)
{
    write_record(job, NULL);
}

/* What a person can do about a call that the server forbids. */
static const char *remedy_for(const struct call *call)
{
    if (call->place.management) {
        return "Grant the rights of the deploy component \"replace\" where the Machines are";
    }
    if (text_equal(call->place.api_version, "v1")) {
        return "Grant the rights of the deploy component \"drain\"";
    }
    return "Apply the deploy component \"external\", and label the remediator's ClusterRole "
           "rbac.ext-remediation/aggregate-to-ext-remediation=true";
}

void job_fail(struct job *job, const struct call *call, const struct finding *finding)
{
    const char *what = call_describe(&job->step->arena, call);
    bool outdated =
        finding->outcome == OUTCOME_GONE && (call->verb == VERB_PATCH || call->verb == VERB_DELETE);
    if (finding->outcome == OUTCOME_CONFLICT || outdated) {
        end_pass(job, RETRY_AT_ONCE_MS);
    } else if (finding->forbidden) {
        job_block(job, "cannot %s: %s. %s", what, finding->message, remedy_for(call));
    } else if (finding->outcome == OUTCOME_REJECTED || finding->outcome == OUTCOME_GONE) {
        job_block(job, "cannot %s: %s", what, finding->message);
    } else {
        job_rest(job, POLL_SOON_MS, "trying to %s: %s", what, finding->message);
        note_failure(job);
    }
}

const struct finding *job_need(struct job *job, const struct call *call)
{
    const struct finding *finding = errand_ask(&job->errand, job->step, call);
    if (finding == NULL || finding->outcome == OUTCOME_DONE || finding->outcome == OUTCOME_GONE) {
        return finding;
    }
    job_fail(job, call, finding);
    return NULL;
}

bool job_discover(struct job *job, struct place *place)
{
    const struct finding *finding =
        job_need(job, &(struct call){VERB_DISCOVER, *place, .name = NULL});
    place->plural = finding != NULL && finding->outcome == OUTCOME_DONE ? finding->plural : NULL;
    return finding != NULL;
}

bool job_get(struct job *job, struct place place, const char *name, const struct item **item)
{
    const struct finding *finding = job_need(job, &(struct call){VERB_GET, place, .name = name});
    *item = finding != NULL && finding->items.count > 0 ? &finding->items.items[0] : NULL;
    return finding != NULL;
}

bool job_list(struct job *job, const struct call *call, struct items *items)
{
    const struct finding *finding = job_need(job, call);
    if (finding != NULL && finding->outcome != OUTCOME_DONE) {
        job_fail(job, call, finding); /* Its kind went, or a page expired: the list is partial. */
        return false;
    }
    *items = finding != NULL ? finding->items : (struct items){0};
    return finding != NULL;
}

void job_act(struct job *job, const struct call *call)
{
    const struct finding *failure = errand_ask(&job->errand, job->step, call);
    job->acting = failure == NULL;
    if (failure != NULL) {
        job_fail(job, call, failure);
    }
}

void job_on_reply(struct job *job, struct step *step, const struct reply *reply)
{
    if (!errand_on_reply(&job->errand, step, reply)) {
        return;
    }
    bool wrote =
        job->acting && (reply->outcome == OUTCOME_DONE || reply->outcome == OUTCOME_UNKNOWN);
    job->acting = false;
    if (wrote || job->rest_until_ms == INT64_MIN) {
        job_wake(job); /* What was read before the write, or before a wake-up call, is void. */
    }
}

bool job_is_clear(struct job *job)
{
    if (job->standing != STANDING_CLEAR) {
        job_rest(job, POLL_RARELY_MS, "on hold: %s", job->objection);
    }
    return job->standing == STANDING_CLEAR;
}

bool job_has_lost_taint(const struct job *job)
{
    return job->standing == STANDING_OVER ||
           (job->tracker->role == ROLE_ACTIVE &&
            !tracker_lists(job->tracker, job->node, ROSTER_REMEDIATED));
}

bool job_is_due(struct job *job, int64_t after_ms, const char *what)
{
    int64_t due_ms = episode_tainted_since_ms(tracker_episode(job->tracker, job->node)) + after_ms;
    int64_t now_ms = job->step->now.wall_ms;
    if (after_ms == 0 || now_ms >= due_ms) {
        return true;
    }
    job_rest(job, due_ms - now_ms, "%s starts at %s", what, timestamp_format(due_ms, 0).text);
    return false;
}
