#include "core/remediation/repair/drain.h"

#include "core/model/duration.h"
#include "core/model/timestamp.h"
#include "core/remediation/remediation.h"
#include "core/remediation/repair/confirm.h"
#include "core/remediation/repair/standing.h"
#include "core/remediation/repair/taint_clock.h"

enum {
    DEFAULT_GRACE_S = 30
};

/* A pod that ends this soon is not worth deleting again. */
#define NEARLY_GONE_MS (2 * SECOND_MS)

static const struct place PODS = {.api_version = "v1", .kind = "Pod", .plural = "pods"};

enum fate {
    FATE_SKIPPED,    /* Mirror, DaemonSet and finished pods. */
    FATE_TOLERATING, /* It would come straight back. */
    FATE_OVERDUE,    /* Past its deletionTimestamp: a dead kubelet never confirms. */
    FATE_LEAVING,
    FATE_STAYING,
    FATE_COUNT,
};

/* What one pass found. */
struct survey {
    size_t counts[FATE_COUNT];
    const struct item *first[FATE_COUNT];
    size_t removals; /* Evictions and deletions that were asked for. */
    size_t refused;
    size_t forbidden;
    struct {
        const struct item *pod;
        struct call call;
        const struct finding *finding;
    } first_refused;
};

static bool is_skipped(const struct item *pod)
{
    for (size_t i = 0; i < pod->owners.count; i++) {
        if (text_equal(pod->owners.items[i].kind, "DaemonSet")) {
            return true;
        }
    }
    return pairs_find(pod->annotations, ANNOTATION_MIRROR_POD) != NULL ||
           text_equal(pod->phase, "Succeeded") || text_equal(pod->phase, "Failed");
}

static enum fate fate_of(const struct item *pod, const struct taint *taint, int64_t now_ms)
{
    if (is_skipped(pod)) {
        return FATE_SKIPPED;
    }
    if (item_is_deleting(pod) && pod->deletion_ms <= now_ms) {
        return FATE_OVERDUE;
    }
    if (tolerations_tolerate(pod->tolerations, taint)) {
        return FATE_TOLERATING;
    }
    return item_is_deleting(pod) ? FATE_LEAVING : FATE_STAYING;
}

/* The earliest deadline of any policy that would drain this node now, or TIME_NEVER. */
static int64_t deadline_ms_of(const struct job *job)
{
    int64_t deadline_ms = TIME_NEVER;
    const struct vector *trackers = &job->remediation->trackers;
    for (size_t i = 0; i < trackers->count; i++) {
        const struct tracker *tracker = trackers->items[i];
        const struct policy *policy = tracker_policy(tracker);
        const char *objection = NULL;
        if (policy->drain.on_timeout != ON_TIMEOUT_DELETE ||
            standing_of(job->remediation, tracker, job->node, &objection) != STANDING_CLEAR) {
            continue;
        }
        int64_t start_ms = job->record.since_ms;
        if (tracker != job->tracker) {
            start_ms =
                time_later(start_ms, episode_tainted_since_ms(tracker_episode(tracker, job->node)) +
                                         policy->drain.after_ms);
        }
        deadline_ms = time_earlier(deadline_ms, start_ms + policy->drain.timeout_ms);
    }
    return deadline_ms;
}

/* The call that moves the pod on, if any. */
static bool removal_of(const struct item *pod, enum fate fate, int64_t left_ms, struct call *call)
{
    bool expired = left_ms <= 0;
    *call = (struct call){.verb = expired ? VERB_DELETE : VERB_EVICT,
                          .place = PODS,
                          .name = pod->name,
                          .uid = pod->uid};
    call->place.namespace = pod->namespace;

    int64_t own_s = pod->grace_s != ITEM_ABSENT ? pod->grace_s : DEFAULT_GRACE_S;
    /* Zero would free the pod's name while it may still be running. */
    call->grace_s = time_later(left_ms / SECOND_MS, 1);
    call->sets_grace = call->grace_s < own_s || fate == FATE_LEAVING;
    return fate == FATE_STAYING || (fate == FATE_LEAVING && expired);
}

/* False if the caller must return. */
static bool remove_pod(struct job *job, const struct item *pod, const struct call *call,
                       struct survey *survey)
{
    if (!errand_has_asked(&job->errand, call) && !confirm_node_is_clear(job)) {
        return false;
    }
    const struct finding *finding = errand_ask(&job->errand, job->step, call);
    if (finding == NULL) {
        return false;
    }
    if (finding->outcome == OUTCOME_DEFERRED) {
        job_fail(job, call, finding);
        return false;
    }
    /* One pod that cannot go must not keep the others. Even a 403 can be about that pod alone: an
     * admission policy gives one, and so does a namespace that is being deleted. */
    survey->removals++;
    survey->forbidden += finding->forbidden;
    if ((finding->outcome == OUTCOME_REJECTED || finding->outcome == OUTCOME_UNKNOWN) &&
        survey->refused++ == 0) {
        survey->first_refused.pod = pod;
        survey->first_refused.call = *call;
        survey->first_refused.finding = finding;
    }
    return true;
}

static const char *some_pods(struct arena *arena, const struct item *first, size_t count)
{
    const char *rest = count > 1 ? arena_format(arena, " and %zu more", count - 1) : "";
    return arena_format(arena, "pod %s/%s%s", first->namespace, first->name, rest);
}

static const char *remark(struct arena *arena, const struct survey *survey, enum fate fate,
                          const char *what)
{
    if (survey->counts[fate] == 0) {
        return "";
    }
    return arena_format(arena, "; %s: %s", what,
                        some_pods(arena, survey->first[fate], survey->counts[fate]));
}

static void report_progress(struct job *job, const struct survey *survey, int64_t deadline_ms)
{
    struct arena *arena = &job->step->arena;
    int64_t now_ms = job->step->now.wall_ms;
    int64_t timeout_ms = job_policy(job)->drain.timeout_ms;
    int64_t rest_ms =
        deadline_ms > now_ms ? time_earlier(POLL_SOON_MS, deadline_ms - now_ms) : SECOND_MS;
    bool overdue = deadline_ms == TIME_NEVER && now_ms >= job->record.since_ms + timeout_ms;
    const char *outlook = "";
    if (deadline_ms != TIME_NEVER) {
        outlook = arena_format(arena, "; what is left is deleted at %s",
                               timestamp_format(deadline_ms, 0).text);
    } else if (overdue) {
        outlook = arena_format(arena, "; still trying after the timeout of %s",
                               duration_format(timeout_ms).text);
    }

    const struct item *leaving = survey->first[FATE_LEAVING];
    if (survey->forbidden > 0 && survey->forbidden == survey->removals) {
        job_fail(job, &survey->first_refused.call, survey->first_refused.finding);
    } else if (survey->refused > 0) {
        job_warn(job, "DrainBlocked", rest_ms, "cannot evict %s: %s%s",
                 some_pods(arena, survey->first_refused.pod, survey->refused),
                 survey->first_refused.finding->message, outlook);
    } else if (survey->counts[FATE_STAYING] > 0) {
        job_rest(job, time_earlier(rest_ms, SECOND_MS / 2), "evicting %s%s",
                 some_pods(arena, survey->first[FATE_STAYING], survey->counts[FATE_STAYING]),
                 outlook);
    } else {
        const char *message = arena_format(arena, "waiting for %s, terminating until %s%s",
                                           some_pods(arena, leaving, survey->counts[FATE_LEAVING]),
                                           timestamp_format(leaving->deletion_ms, 0).text, outlook);
        if (overdue) {
            job_warn(job, "DrainBlocked", rest_ms, "%s", message);
        } else {
            job_rest(job, rest_ms, "%s", message);
        }
    }
}

bool drain_run(struct job *job)
{
    struct arena *arena = &job->step->arena;
    struct call list = {.verb = VERB_LIST,
                        .place = PODS,
                        .field_selector = arena_format(arena, "spec.nodeName=%s", job->node_name)};
    struct items pods;
    if (!job_is_clear(job) || !job_list(job, &list, &pods)) {
        return false;
    }

    int64_t now_ms = job->step->now.wall_ms;
    int64_t deadline_ms = deadline_ms_of(job);
    struct survey survey = {0};
    for (size_t i = 0; i < pods.count; i++) {
        const struct item *pod = &pods.items[i];
        enum fate fate = fate_of(pod, &job_policy(job)->taint, now_ms);
        if (survey.counts[fate]++ == 0) {
            survey.first[fate] = pod;
        }
        struct call call;
        bool nearly_gone = fate == FATE_LEAVING && pod->deletion_ms - now_ms <= NEARLY_GONE_MS;
        if (removal_of(pod, fate, deadline_ms - now_ms, &call) && !nearly_gone &&
            !remove_pod(job, pod, &call, &survey)) {
            return false;
        }
    }
    if (survey.counts[FATE_STAYING] + survey.counts[FATE_LEAVING] > 0) {
        report_progress(job, &survey, deadline_ms);
        return false;
    }
    job_promise(job, "DrainCompleted", false, "drained%s%s",
                remark(arena, &survey, FATE_TOLERATING, "left for tolerating the taint"),
                remark(arena, &survey, FATE_OVERDUE, "deleted, but not confirmed by the kubelet"));
    return true;
}

void drain_announce(struct job *job, const struct tracker *tracker)
{
    job_promise(job, "DrainStarted", false, "policy %s is evicting its pods",
                tracker_name(tracker));
}
