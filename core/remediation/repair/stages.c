#include "core/remediation/repair/stages.h"

#include "core/remediation/remediation.h"
#include "core/remediation/repair/drain.h"
#include "core/remediation/repair/external.h"
#include "core/remediation/repair/replace.h"
#include "core/remediation/repair/standing.h"

static void begin_drain(struct job *job)
{
    struct repair_record record = repair_record_blank(job->node_uid);
    record.policy_uid = job->tracker->resource->object->uid;
    record.stage = STAGE_DRAINING;
    drain_announce(job, job->tracker);
    job_advance(job, record);
}

/* Starts the policy's first step, or with `drained` the one after its drain. */
static void begin(struct job *job, bool drained)
{
    const struct policy *policy = job_policy(job);
    void (*start)(struct job *) = begin_drain;
    const char *what = "the drain";
    const char *step = "drain";
    int64_t after_ms = policy->drain.after_ms;
    if (policy->replace.present) { /* Its drain waits for the replacement. */
        start = replace_begin;
        what = "the replacement";
        step = "replace";
        after_ms = policy->replace.after_ms;
    } else if (drained || !policy->drain.present) {
        start = external_begin;
        what = "the external repair";
        step = "external";
        after_ms = policy->external.after_ms;
    }
    if (!job_is_clear(job) || !job_is_due(job, after_ms, what)) {
        return;
    }
    if (job->has_room && !job->said_due) {
        job->said_due = true;
        STEP_LOG(job->step, LOG_INFO, NOTICE_STEP_DUE, {"node", job->node_name},
                 {"policy", tracker_name(job->tracker)}, {"step", step});
    }
    if (job->has_room) {
        start(job);
    } else {
        job_rest(job, POLL_RARELY_MS, "%s waits for room: its budget is used by nodes under repair",
                 what);
    }
}

static void await_start(struct job *job)
{
    if (job->record_is_foreign) {
        job_finish(job);
    } else if (job->record_is_unreadable && job->tracker != NULL) {
        job_warn(job, "RepairBlocked", POLL_RARELY_MS,
                 "its annotation " ANNOTATION_REPAIR " is damaged or "
                 "from a later release, so the node is left as it is. Remove the annotation to "
                 "start over");
    } else if (job->tracker != NULL) {
        begin(job, false);
    } else {
        job_rest(job, POLL_RARELY_MS, "%s", "");
    }
}

/* Pods can come back while the taint is off, so a drain does not outlast it. */
static void drain(struct job *job)
{
    if (job_has_lost_taint(job) ||
        (job->tracker->role == ROLE_ACTIVE &&
         (!job_policy(job)->drain.present || job_policy(job)->replace.present))) {
        job_finish(job);
    } else if (drain_run(job)) {
        job_advance_to(job, STAGE_DRAINED);
    }
}

/* Whether a policy could start on the node now, were the node not another's. */
static bool may_inherit(const struct job *job, const struct tracker *heir)
{
    const char *objection = NULL;
    const struct pool *pool = ledger_pool_of(&job->remediation->ledger, job->node);
    return standing_of(job->remediation, heir, job->node, &objection) == STANDING_CLEAR &&
           (policy_first_step_after_ms(tracker_policy(heir)) == 0 ||
            standing_first_due_ms(tracker_episode(heir, job->node)) <= job->step->now.wall_ms) &&
           (!tracker_falls_back(heir, pool) ||
            heir->fallback.escalating < account_limit(&heir->fallback));
}

/* The heir's own drain is not skipped: a pod that tolerated one taint may not tolerate the other.
 */
static void hand_over(struct job *job, const struct tracker *heir)
{
    struct repair_record record = job->record;
    record.policy_uid = heir->resource->object->uid;
    if (tracker_policy(heir)->drain.present && !tracker_policy(heir)->replace.present) {
        record.stage = STAGE_DRAINING;
        drain_announce(job, heir);
    }
    job_advance(job, record);
    text_replace(&job->heir_uid, record.policy_uid);
}

/* A policy that only drains is done here, and lets one that goes further take over. */
static void rest_drained(struct job *job)
{
    if (job_has_lost_taint(job) ||
        (job->tracker->role == ROLE_ACTIVE && !policy_escalates(job_policy(job)))) {
        job_finish(job);
        return;
    }
    if (job_policy(job)->external.present || job_policy(job)->replace.present) {
        begin(job, true);
        return;
    }
    struct tracker *heir = standing_candidate(job->remediation, job->node, true);
    if (heir != NULL && may_inherit(job, heir)) {
        hand_over(job, heir);
    } else {
        job_rest(job, POLL_LATER_MS, "%s",
                 text_starts_with(job->message, "drained") ? job->message : "drained");
    }
}

static void rest_for_good(struct job *job, const char *message)
{
    if (job->standing == STANDING_OVER) {
        job_finish(job);
    } else {
        job_rest(job, POLL_RARELY_MS, "%s", message);
    }
}

static void rest_replaced(struct job *job)
{
    rest_for_good(job, "replaced; waiting for Cluster API to delete the Machine");
}

static void rest_failed(struct job *job)
{
    rest_for_good(job,
                  "no replacement became healthy in three attempts, and the original is kept. To "
                  "try again, remove the node's annotation " ANNOTATION_REPAIR);
}

void stages_run(struct job *job)
{
    static void (*const STAGES[STAGE_COUNT])(struct job *) = {
        [STAGE_WAITING] = await_start,      [STAGE_DRAINING] = drain,
        [STAGE_DRAINED] = rest_drained,     [STAGE_REQUESTING] = external_request,
        [STAGE_REQUESTED] = external_await, [STAGE_WITHDRAWING] = external_withdraw,
        [STAGE_SCALING] = replace_scale,    [STAGE_PROVISIONING] = replace_provision,
        [STAGE_VACATING] = replace_vacate,  [STAGE_RETIRING] = replace_retire,
        [STAGE_REPLACED] = rest_replaced,   [STAGE_REVERTING] = replace_revert,
        [STAGE_COOLING] = replace_cool,     [STAGE_FAILED] = rest_failed,
    };
    STAGES[job->record.stage](job);
}
