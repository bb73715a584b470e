/* Gives each job its turn: works out how it stands, whether there is room, and whether it is due.
 */
#include <string.h>

#include "core/node/writer.h"
#include "core/remediation/remediation.h"
#include "core/remediation/repair/stages.h"
#include "core/remediation/repair/standing.h"
#include "core/remediation/repair/sweep.h"
#include "core/remediation/repair/taint_clock.h"

/* Few, so that calls never crowd out the patches that carry taints. */
enum {
    CALLS_IN_FLIGHT_MAX = 4
};

static bool is_in_doubt(const struct job *job)
{
    return job->node != NULL && node_is_in_doubt(job->node);
}

static void choose_candidate(struct job *job)
{
    const struct tracker *candidate =
        job->node != NULL ? standing_candidate(job->remediation, job->node, false) : NULL;
    const char *uid = candidate != NULL ? candidate->resource->object->uid : NULL;
    if (candidate != NULL) {
        const struct episode *episode = tracker_episode(candidate, job->node);
        job->waiting_since_ms = episode_tainted_since_ms(episode);
        job->turn_key = queue_key(standing_first_due_ms(episode), candidate->rank);
    }
    if (!text_equal(uid, job->candidate_uid)) {
        job_mark_status_stale(job);
        text_replace(&job->candidate_uid, uid);
        job_mark_status_stale(job);
        job_wake(job);
    }
}

static void take_stock(struct job *job, struct step *step)
{
    job->step = step;
    job->wants_patch = false;
    job->advancing &= is_in_doubt(job); /* A record that did not land is decided afresh. */
    if (job->record.stage == STAGE_WAITING && !job->advancing && !job_is_sweeper(job)) {
        choose_candidate(job);
    }
    job->tracker = repairs_tracker_of(job->remediation, job);

    const char *objection = NULL;
    job->standing = standing_of(job->remediation, job->tracker, job->node, &objection);
    if (!text_equal(objection, job->objection) || step->now.wall_ms < job->rested_ms) {
        job->objection = objection;
        job->rested_ms = step->now.wall_ms;
        job_wake(job);
    }
}

static bool is_escalating(const struct job *job)
{
    return job->node != NULL && (job->record.stage != STAGE_WAITING || job->advancing);
}

/* Visits each budget that the job's node is under. */
static bool each_account(const struct job *job, bool (*visit)(struct account *account))
{
    const struct pool *pool = ledger_pool_of(&job->remediation->ledger, job->node);
    bool all = true;
    for (size_t i = 0; pool != NULL && i < pool->accounts.count; i++) {
        all &= visit(pool->accounts.items[i]);
    }
    if (job->tracker != NULL && tracker_falls_back(job->tracker, pool)) {
        all &= visit(&job->tracker->fallback);
    }
    return all;
}

static bool count_in(struct account *account)
{
    account->escalating++;
    return true;
}

static bool admits_another(struct account *account)
{
    return account->escalating < account_limit(account);
}

/* A handover counts for the heir from the moment that its record might land. */
static void count_heir_in(const struct job *job)
{
    const struct remediation *remediation = job->remediation;
    for (size_t i = 0; job->advancing && i < remediation->trackers.count; i++) {
        struct tracker *heir = remediation->trackers.items[i];
        if (text_equal(heir->resource->object->uid, job->heir_uid) &&
            tracker_falls_back(heir, ledger_pool_of(&remediation->ledger, job->node))) {
            count_in(&heir->fallback);
        }
    }
}

static void recount(struct remediation *remediation)
{
    for (size_t i = 0; i < remediation->ledger.accounts.count; i++) {
        ((struct account *)remediation->ledger.accounts.items[i])->escalating = 0;
    }
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        ((struct tracker *)remediation->trackers.items[i])->fallback.escalating = 0;
    }
    for (size_t i = 0; i < remediation->repairs.jobs.count; i++) {
        if (is_escalating(remediation->repairs.jobs.items[i])) {
            each_account(remediation->repairs.jobs.items[i], count_in);
            count_heir_in(remediation->repairs.jobs.items[i]);
        }
    }
}

/* Whether an earlier node of this name still has something being undone, which it would clash with.
 */
static bool has_namesake(const struct job *job)
{
    const struct vector *jobs = &job->remediation->repairs.jobs;
    for (size_t i = 0; i < jobs->count; i++) {
        const struct job *other = jobs->items[i];
        if (other->node == NULL && text_equal(other->node_name, job->node_name)) {
            return true;
        }
    }
    return false;
}

static bool clock_needs_patch(struct job *job)
{
    if (!job->clock_stale || job->node == NULL) {
        return false;
    }
    CLEANUP(intent_fini) struct intent intent = {0};
    taint_clock_intend(&job->remediation->trackers, job->node, job->step->now.wall_ms, &intent);
    job->clock_stale = !intent_is_empty(&intent);
    return job->clock_stale;
}

/* Whether it could run now, were it due. */
static bool is_free(const struct job *job)
{
    return job->errand.request_id == 0 && !is_in_doubt(job) &&
           (job->node == NULL || node_is_writable(job->node));
}

/* Whether a job that a sweep began finds its node alive and under repair after all. Another leader
 * may have begun that since, and what there is to find is then that repair's. */
static bool is_superseded(const struct job *job)
{
    const struct job *live = map_get(&job->remediation->repairs.by_node, job->node_name);
    return job->node == NULL && live != NULL && text_equal(live->node_uid, job->node_uid) &&
           text_equal(live->record.policy_uid, job->record.policy_uid);
}

static void take_turn(struct job *job)
{
    bool was_escalating = is_escalating(job);
    bool had_room = job->has_room;
    job->has_room = job->node == NULL || was_escalating || each_account(job, admits_another);
    if (job->has_room != had_room) {
        job_wake(job);
    }
    struct instant now = job->step->now;
    if (now.monotonic_ms < job->errand.quiet_until_ms || now.wall_ms < job->rest_until_ms) {
        return;
    }

    job->rest_until_ms = now.wall_ms;
    job->tidings.reason = NULL;
    if (job_is_sweeper(job)) {
        sweep_run(job);
    } else if (job->record.stage != STAGE_WAITING && is_superseded(job)) {
        job_finish(job);
    } else if (job->gives_up && job->record.stage != STAGE_WAITING) {
        job_promise(job, "RepairAbandoned", true, "left in step %s: %s",
                    stage_name(job->record.stage), job->message);
        job_finish(job);
    } else if (job->node != NULL && !was_escalating && job->has_room && has_namesake(job)) {
        job_rest(job, POLL_SOON_MS,
                 "waiting until the repair of an earlier node of this name is undone");
    } else {
        stages_run(job);
    }
    if (!was_escalating && is_escalating(job)) {
        each_account(job, count_in);
    }
    count_heir_in(job);
}

static bool is_done(const struct job *job)
{
    if (job->errand.request_id != 0 || is_escalating(job) || job->record.stage != STAGE_WAITING) {
        return false;
    }
    if (job_is_sweeper(job)) {
        return job->tracker == NULL || !tracker_may_leave_objects(job->tracker);
    }
    return job->node == NULL ||
           (job->candidate_uid == NULL && !job->clock_stale && !job->record_is_foreign);
}

static void drop_done_jobs(struct repairs *repairs)
{
    for (size_t i = repairs->jobs.count; i-- > 0;) {
        struct job *job = repairs->jobs.items[i];
        if (is_done(job)) {
            if (job->node != NULL) {
                map_remove(&repairs->by_node, job->node_name);
            }
            job_mark_status_stale(job);
            vector_remove_at(&repairs->jobs, i);
            job_free(job);
        }
    }
}

/* Those that have waited longest for a call go first; new repairs start in the budgets' order. */
static int compare_turns(const void *first, const void *second)
{
    const struct job *a = *(struct job *const *)first;
    const struct job *b = *(struct job *const *)second;
    bool a_waits = a->node != NULL && a->record.stage == STAGE_WAITING;
    bool b_waits = b->node != NULL && b->record.stage == STAGE_WAITING;
    if (a_waits != b_waits) {
        return a_waits ? 1 : -1;
    }
    int64_t a_key = a_waits ? a->turn_key : a->rested_ms;
    int64_t b_key = b_waits ? b->turn_key : b->rested_ms;
    if (a_key != b_key) {
        return a_key < b_key ? -1 : 1;
    }
    int by_name = strcmp(a->node_name, b->node_name);
    return by_name != 0 ? by_name : strcmp(a->node_uid, b->node_uid);
}

static size_t calls_in_flight(const struct vector *jobs)
{
    size_t count = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        count += ((const struct job *)jobs->items[i])->errand.request_id != 0 ? 1 : 0;
    }
    return count;
}

static void give_turns(struct remediation *remediation, struct step *step)
{
    /* A copy, also because a sweep adds jobs as it goes. */
    size_t count = remediation->repairs.jobs.count;
    struct job **order = ARENA_NEW(&step->arena, struct job *, count);
    memcpy(order, remediation->repairs.jobs.items, count * sizeof *order);
    qsort(order, count, sizeof *order, compare_turns);

    size_t calls = calls_in_flight(&remediation->repairs.jobs);
    for (size_t i = 0; i < count; i++) {
        struct job *job = order[i];
        if (is_free(job) && calls < CALLS_IN_FLIGHT_MAX && !is_done(job)) {
            take_turn(job);
            calls += job->errand.request_id != 0 ? 1 : 0;
        }
        job->wants_patch = !is_in_doubt(job) && (clock_needs_patch(job) || job->advancing);
    }
}

static struct instant next_turn(const struct vector *jobs, struct instant now)
{
    struct instant due = {TIME_NEVER, TIME_NEVER};
    if (calls_in_flight(jobs) >= CALLS_IN_FLIGHT_MAX) {
        return due; /* The next reply brings a tick. */
    }
    for (size_t i = 0; i < jobs->count; i++) {
        const struct job *job = jobs->items[i];
        if (!is_free(job) || job->advancing) {
            continue;
        }
        if (now.monotonic_ms < job->errand.quiet_until_ms) {
            due.monotonic_ms = time_earlier(due.monotonic_ms, job->errand.quiet_until_ms);
        } else {
            due.wall_ms = time_earlier(due.wall_ms, time_later(job->rest_until_ms, now.wall_ms));
        }
    }
    return due;
}

void repairs_tick(struct remediation *remediation, struct step *step, bool may_act)
{
    struct repairs *repairs = &remediation->repairs;
    for (size_t i = 0; i < repairs->jobs.count; i++) {
        struct job *job = repairs->jobs.items[i];
        take_stock(job, step);
        if (!may_act) {
            job->swept = false; /* Another leader may leave something behind meanwhile. */
            job_wake(job);
        }
    }
    repairs->due = (struct instant){TIME_NEVER, TIME_NEVER};
    if (may_act && repairs->jobs.count > 0) {
        recount(remediation);
        give_turns(remediation, step);
    }
    drop_done_jobs(repairs);
    if (may_act) {
        repairs->due = next_turn(&repairs->jobs, step->now);
    }
}
