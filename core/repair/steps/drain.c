#include "core/repair/steps/drain.h"

#include "core/model/annotations.h"
#include "core/model/duration.h"
#include "core/model/timestamp.h"
#include "core/repair/step_end.h"
#include "core/repair/steps/drain_clock.h"
#include "core/repair/steps/drain_cordon.h"
#include "core/repair/steps/drain_evict.h"

#define DRAINED "Drained"

/* After a drain that reached its deadline: the `forced_until_ms` of its recheck. */
#define FIELD_FORCED "forced"

/* kubectl retries an eviction this often, and asks after a terminating pod once a second. */
#define KUBECTL_RETRY_MS (5 * SECOND_MS)
#define POLL_MAX_MS (15 * SECOND_MS)

struct drain_rules drain_rules_of(const struct repair_steps *steps, const struct taint *taint,
                                  const struct node *node, int64_t now_ms)
{
    struct drain_rules rules = drain_rules_at_start(steps, taint, node, now_ms);
    int64_t began_ms =
        cordon_since_ms((struct record){string_map_get(node->annotations, ANNOTATION_REPAIR)});
    if (began_ms != TIME_NEVER) { /* A creationTimestamp has whole seconds. */
        rules.returned_from_ms = began_ms - began_ms % SECOND_MS + SECOND_MS;
    }
    return rules;
}

static struct drain_rules rules_of(const struct repair *repair)
{
    return drain_rules_of(repair->owner.steps, repair->owner.taint, repair->node->node,
                          repair->ctx->now.wall_ms);
}

/* A drain that waits sends no more requests than kubectl would. While it is young it looks often,
 * unless an eviction is refused, which makes each look cost writes. */
static int64_t poll_ms_of(const struct repair *repair, const struct drain_progress *progress)
{
    size_t terminating = drain_pods_with(&repair->ctx->arena, progress, POD_AWAIT).count;
    int64_t kubectl_requests = /* In KUBECTL_RETRY_MS. */
        (int64_t)progress->refused + (int64_t)terminating * (KUBECTL_RETRY_MS / SECOND_MS);
    int64_t paced_ms = KUBECTL_RETRY_MS * (int64_t)repair->request_cache.responses.count /
                       max_i64(kubectl_requests, 1);
    int64_t young_ms = progress->refused > 0
                           ? TIME_NEVER
                           : (repair->ctx->now.wall_ms - repair->state.since_ms) / 2;
    return max_i64(min_i64(min_i64(paced_ms, POLL_MAX_MS), young_ms), POLL_SOON_MS);
}

/* NULL if no pod is terminating. */
static const char *describe_terminating(struct arena *arena, const struct drain_progress *progress)
{
    struct pods pods = drain_pods_with(arena, progress, POD_AWAIT);
    int64_t last_ms = TIME_UNSET;
    for (size_t i = 0; i < pods.count; i++) {
        last_ms = max_i64(last_ms, pods.items[i]->deletion_ms);
    }
    return pods.count == 0 ? NULL
                           : arena_format(arena, "waiting for %s, terminating until %s",
                                          drain_describe_pods(arena, progress, POD_AWAIT),
                                          timestamp_format(last_ms, 0).text);
}

static void wait_for(struct repair *repair, const struct drain_progress *progress,
                     struct drain_clock clock)
{
    struct arena *arena = &repair->ctx->arena;
    const char *evicting = drain_describe_pods(arena, progress, POD_EVICT);
    const char *text = progress->blocker;
    bool is_moving = progress->accepted > 0; /* Pods have just been evicted, or are about to be. */
    if (text == NULL && (evicting == NULL || !is_moving)) {
        text = describe_terminating(arena, progress);
    }
    if (text == NULL) {
        text = arena_format(arena, "evicting %s", evicting);
        is_moving = true;
    }

    int64_t now_ms = repair->ctx->now.wall_ms;
    bool overdue = clock.deadline_ms == TIME_NEVER && now_ms >= clock.timeout_ms;
    if (clock.deadline_ms != TIME_NEVER && now_ms < clock.deadline_ms) {
        text = arena_format(arena, "%s; what is left is deleted at %s", text,
                            timestamp_format(clock.deadline_ms, 0).text);
    } else if (overdue) {
        text = arena_format(arena, "%s; still trying after the timeout of %s", text,
                            duration_format(repair->owner.steps->drain.timeout_ms).text);
    }

    int64_t poll_ms = is_moving ? SECOND_MS / 2 : poll_ms_of(repair, progress);
    poll_ms = clock.timeout_ms > now_ms ? min_i64(poll_ms, clock.timeout_ms - now_ms) : poll_ms;
    poll_ms = clock.deadline_ms > now_ms ? min_i64(poll_ms, clock.deadline_ms - now_ms) : poll_ms;
    if ((progress->blocker != NULL && !progress->blocker_passes) || (overdue && !is_moving)) {
        repair_warn(repair, REASON_DRAIN_BLOCKED, poll_ms, "%s", text);
    } else {
        repair_requeue_after(repair, poll_ms, "%s", text);
    }
}

static void give_up(struct repair *repair, const char *cause)
{
    repair_defer_event(repair, REASON_DRAIN_ABORTED,
                       "the drain did not end within %s, and is tried again in an hour: %s",
                       duration_format(repair->owner.steps->drain.timeout_ms).text, cause);
    repair_abort_step(repair);
}

static const char *describe_pending(struct arena *arena, const struct drain_progress *progress)
{
    const char *kept = drain_describe_kept(arena, progress);
    const char *left = drain_describe_pods(arena, progress, POD_EVICT);
    left = left != NULL ? left : drain_describe_pods(arena, progress, POD_AWAIT);
    return kept != NULL ? kept : arena_format(arena, "it still waits for %s", left);
}

/* So that the recheck overrides the same pods. False if the caller must return. */
static bool record_forcing(struct repair *repair, const struct drain_progress *progress)
{
    struct record fields = repair->state.fields;
    int64_t newest_ms = 0;
    for (size_t i = 0; i < progress->count; i++) {
        newest_ms = max_i64(newest_ms, progress->items[i].pod->created_ms);
    }
    if (newest_ms < record_number(fields, FIELD_FORCED, 0)) {
        return true;
    }
    record_set_number(&fields, FIELD_FORCED, newest_ms + 1, &repair->ctx->arena);
    repair_amend(repair, fields);
    return false;
}

static const char *remark(struct arena *arena, const struct drain_progress *progress,
                          enum pod_action action, const char *what)
{
    const char *pods = drain_describe_pods(arena, progress, action);
    return pods != NULL ? arena_format(arena, "; %s: %s", what, pods) : "";
}

bool drain_run(struct repair *repair)
{
    struct arena *arena = &repair->ctx->arena;
    struct drain_clock clock;
    if (!repair_is_eligible(repair) || !drain_clock_read(repair, &clock)) {
        return false;
    }
    if (cordon_since_ms(repair->state.fields) == TIME_NEVER) { /* An earlier release began it. */
        repair_amend(repair, cordon_request(repair, repair->state.fields));
        return false;
    }
    struct drain_rules rules = rules_of(repair);
    bool expired = rules.now_ms >= clock.deadline_ms;
    rules.timed_out = rules.now_ms >= clock.timeout_ms;
    rules.forced_until_ms = expired ? TIME_NEVER : TIME_UNSET;
    bool aborts = rules.timed_out && clock.deadline_ms == TIME_NEVER &&
                  rules.steps->drain.on_timeout == ON_TIMEOUT_ABORT;

    struct drain_progress progress;
    if (!drain_progress_read(repair, &rules, PODS_FROM_CACHE, &progress)) {
        if (aborts && !repair_awaits_call(repair) && repair_is_blocked(repair)) {
            give_up(repair, repair->message); /* The server has refused a read. */
        }
    } else if (drain_is_complete(&progress)) {
        if (expired && !record_forcing(repair, &progress)) {
            return false;
        }
        repair_defer_event(
            repair, REASON_DRAIN_COMPLETED, "drained%s%s",
            remark(arena, &progress, POD_RETURNED, "came since, tolerating the taint"),
            remark(arena, &progress, POD_GONE, "deleted, but not confirmed by the kubelet"));
        return true;
    } else if (aborts) {
        give_up(repair,
                progress.pending > 0 ? describe_pending(arena, &progress) : progress.blocker);
    } else if (progress.pending == 0 || drain_evict(repair, &rules, &progress, clock.deadline_ms)) {
        wait_for(repair, &progress, clock);
    }
    return false;
}

static enum recheck recheck(struct repair *repair)
{
    if (repair->node == NULL) {
        return RECHECK_HOLDS;
    }
    struct drain_rules rules = rules_of(repair);
    int64_t forced_ms = record_number(repair->state.fields, FIELD_FORCED, 0);
    rules.timed_out = true; /* The drain is over. */
    rules.forced_until_ms = forced_ms > 0 ? forced_ms : TIME_UNSET;
    struct drain_progress progress;
    if (!drain_progress_read(repair, &rules, PODS_FROM_STORAGE, &progress)) {
        return RECHECK_PENDING;
    }
    return drain_is_complete(&progress) ? RECHECK_HOLDS : RECHECK_STALE;
}

void drain_begin(struct repair *repair, const char *phase, struct record fields)
{
    fields = cordon_request(repair, fields);
    if (record_number(fields, FIELD_FORCED, 0) > 0) {
        record_set_number(&fields, FIELD_FORCED, 0, &repair->ctx->arena);
    }
    repair_defer_event(repair, REASON_DRAIN_STARTED, "%s %s is evicting its pods",
                       repair->owner.noun, repair->owner.cached->object->name);
    repair_advance(repair, phase, fields);
}

bool drain_still_holds(struct repair *repair, const char *phase)
{
    enum recheck result = recheck(repair);
    if (result == RECHECK_STALE) {
        drain_begin(repair, phase, repair->state.fields);
    }
    return result == RECHECK_HOLDS;
}

static void begin(struct repair *repair)
{
    drain_begin(repair, DRAIN_DRAINING, repair->state.fields);
}

/* Pods can come back while the taint is off, so a drain does not outlast it. */
static void drain(struct repair *repair)
{
    if (repair_has_lost_taint(repair)) {
        repair_end_step(repair);
    } else if (drain_run(repair)) {
        repair_advance_to(repair, DRAINED);
    }
}

static int64_t after_ms(const struct repair_steps *steps)
{
    return steps->drain.present ? steps->drain.after_ms : STEP_ABSENT;
}

static const char *describe(const struct repair_steps *steps, struct arena *arena)
{
    static const char *const ENDS[] = {[ON_TIMEOUT_HOLD] = "it keeps trying",
                                       [ON_TIMEOUT_DELETE] = "pods are deleted",
                                       [ON_TIMEOUT_ABORT] = "it gives up for an hour"};
    return arena_format(arena, "drain %s after the taint (%s after %s)",
                        duration_format(steps->drain.after_ms).text, ENDS[steps->drain.on_timeout],
                        duration_format(steps->drain.timeout_ms).text);
}

static const struct phase PHASES[] = {
    {DRAIN_DRAINING, .run = drain, .counts_pauses = true},
    {DRAINED, .result = STEP_DONE, .message = "drained"},
    {0},
};

const struct step_type DRAIN_STEP = {
    .name = "drain",
    .title = "the drain",
    .phases = PHASES,
    .after_ms = after_ms,
    .describe = describe,
    .begin = begin,
    .undo = repair_end_step,
    .recheck = recheck,
    .patch_node = cordon_plan,
};
