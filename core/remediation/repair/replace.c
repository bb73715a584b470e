#include "core/remediation/repair/replace.h"

#include "core/model/duration.h"
#include "core/model/timestamp.h"
#include "core/remediation/remediation.h"
#include "core/remediation/repair/confirm.h"
#include "core/remediation/repair/drain.h"
#include "core/remediation/repair/replica.h"

enum {
    ATTEMPTS_MAX = 3
};

struct repair_record replace_record(const struct job *job, enum stage stage,
                                    const struct item *deployment)
{
    struct repair_record record = repair_record_blank(job->node_uid);
    record.policy_uid = job->tracker->resource->object->uid;
    record.stage = stage;
    record.failures = job->record.failures;
    record.kind = "MachineDeployment";
    record.namespace = deployment->namespace;
    record.name = deployment->name;
    return record;
}

void replace_begin(struct job *job)
{
    struct fleet fleet;
    const struct item *machine = NULL;
    if (fleet_vet(job, &fleet, &machine)) {
        job_advance(job, replace_record(job, STAGE_SCALING, fleet.deployment));
    }
}

static bool read_fleet(struct job *job, struct fleet *fleet)
{
    return fleet_read(job, job->record.namespace, job->record.name, fleet);
}

static bool is_called_off(const struct job *job)
{
    return job->standing == STANDING_OVER || job->standing == STANDING_STOPPED ||
           !job_policy(job)->replace.present;
}

/* Turns back through no fault of the replacement, so it costs no attempt. */
static void call_off(struct job *job)
{
    job_promise(job, "ReplacementCancelled", false,
                "not replaced, since %s; any extra replica is given back",
                job->standing != STANDING_CLEAR ? job->objection
                                                : "the policy no longer asks for it");
    job_advance_to(job, STAGE_REVERTING);
}

static void fail_attempt(struct job *job, const char *why)
{
    struct repair_record record = job->record;
    record.stage = STAGE_REVERTING;
    record.failures = time_earlier(record.failures + 1, ATTEMPTS_MAX);
    record.pause_ms = job_policy(job)->replace.timeout_ms << (record.failures - 1);
    job_promise(job, "ReplacementFailed", true, "attempt %d of %d failed: %s. The original is kept",
                (int)record.failures, ATTEMPTS_MAX, why);
    job_advance(job, record);
}

void replace_scale(struct job *job)
{
    struct fleet fleet;
    const struct item *machine = NULL;
    if (is_called_off(job) || job_has_lost_taint(job)) {
        call_off(job);
        return;
    }
    if (!read_fleet(job, &fleet)) {
        return;
    }
    if (fleet.has_our_replica) {
        job_promise(job, "ReplacementRequested", false,
                    "added a replica to %s, to replace Machine %s", fleet.title,
                    fleet.record.old_machine);
        job_advance_to(job, STAGE_PROVISIONING);
        return;
    }
    if (!job_is_clear(job) || !fleet_vet(job, &fleet, &machine)) {
        return;
    }
    if (!text_equal(fleet.deployment->namespace, job->record.namespace) ||
        !text_equal(fleet.deployment->name, job->record.name)) {
        job_advance(job, replace_record(job, STAGE_SCALING, fleet.deployment));
    } else if (confirm_node_is_clear(job)) {
        replica_add(job, &fleet, machine);
    }
}

/* In a small pool it can be the new node that trips the guard, if only while it starts. Turning
 * back at once would make and destroy Machines without end, so it gets its time and costs an
 * attempt. */
static bool may_outwait_guard(const struct job *job)
{
    return job->record.stage == STAGE_PROVISIONING && job->standing == STANDING_STOPPED &&
           job->tracker->role == ROLE_ACTIVE && job_policy(job)->replace.present &&
           tracker_obstacle(job->tracker, job->node) == OBSTACLE_GUARD;
}

/* What every stage that holds the extra replica begins with. False if the caller must return. */
static bool read_with_replica(struct job *job, struct fleet *fleet)
{
    if (is_called_off(job) && !may_outwait_guard(job)) {
        call_off(job);
        return false;
    }
    if (!read_fleet(job, fleet)) {
        return false;
    }
    if (!replica_is_intact(fleet)) {
        fail_attempt(job,
                     arena_format(&job->step->arena,
                                  "someone else took the extra replica of %s away", fleet->title));
        return false;
    }
    return true;
}

/* Whether the replacement is healthy and the node still clear. If not, the repair waits for that
 * until `since_ms` plus the timeout, and then turns back. False if the caller must return. */
static bool may_go_on(struct job *job, const struct fleet *fleet, int64_t since_ms)
{
    bool healthy = replica_healthy_node(job, fleet) != NULL;
    int64_t timeout_ms = job_policy(job)->replace.timeout_ms;
    int64_t now_ms = job->step->now.wall_ms;
    if (healthy && job->standing == STANDING_CLEAR) {
        job->unsure_since_ms = TIME_NEVER;
        return true;
    }
    job->unsure_since_ms = time_earlier(job->unsure_since_ms, since_ms);
    int64_t until_ms = job->unsure_since_ms + timeout_ms;
    if (now_ms < until_ms && !(healthy && is_called_off(job))) {
        job_rest(job, time_earlier(POLL_SOON_MS, until_ms - now_ms), "%s until %s",
                 healthy ? arena_format(&job->step->arena, "on hold, as %s,", job->objection)
                         : "waiting for a healthy replacement",
                 timestamp_format(until_ms, 0).text);
    } else if (healthy) {
        call_off(job);
    } else {
        fail_attempt(job, arena_format(&job->step->arena, "no healthy replacement within %s",
                                       duration_format(timeout_ms).text));
    }
    return false;
}

void replace_provision(struct job *job)
{
    struct fleet fleet;
    if (read_with_replica(job, &fleet) && may_go_on(job, &fleet, job->record.since_ms) &&
        job_is_due(job, job_policy(job)->drain.after_ms, "the drain")) {
        drain_announce(job, job->tracker);
        job_advance_to(job, STAGE_VACATING);
    }
}

void replace_vacate(struct job *job)
{
    struct fleet fleet;
    if (read_with_replica(job, &fleet) && may_go_on(job, &fleet, job->step->now.wall_ms) &&
        drain_run(job)) {
        job_advance_to(job, STAGE_RETIRING);
    }
}

static bool original_stays(const struct job *job, const struct fleet *fleet)
{
    for (size_t i = 0; job->node != NULL && i < fleet->machines.count; i++) {
        const struct item *machine = &fleet->machines.items[i];
        if (machine_runs(machine, job->node->node)) {
            return !machine_is_marked(machine) && !item_is_deleting(machine);
        }
    }
    return false;
}

/* The record is off the MachineDeployment. If that was our doing, the original is on its way out.
 */
static void conclude(struct job *job, const struct fleet *fleet)
{
    job_promise(job, "NodeReplaced", false,
                "its Machine is marked for deletion, and %s has its replica back", fleet->title);
    job_advance_to(job, STAGE_REPLACED);
}

void replace_retire(struct job *job)
{
    struct fleet fleet;
    if (!read_fleet(job, &fleet)) {
        return;
    }
    if (!fleet.has_our_replica && !original_stays(job, &fleet)) {
        conclude(job, &fleet);
        return;
    }
    if (!read_with_replica(job, &fleet) || !may_go_on(job, &fleet, job->step->now.wall_ms)) {
        return;
    }
    const struct item *original = items_find(fleet.machines, fleet.record.old_machine);
    if (original == NULL || !machine_runs(original, job->node->node)) {
        fail_attempt(job, "the original Machine is gone, or no longer this node's");
    } else if (confirm_cache_of(job, replica_healthy_node(job, &fleet)) &&
               confirm_node_is_clear(job)) {
        replica_take_back(job, &fleet, original);
    }
}

void replace_revert(struct job *job)
{
    struct fleet fleet;
    if (!read_fleet(job, &fleet)) {
        return;
    }
    if (fleet.has_our_replica) {
        replica_undo(job, &fleet);
    } else if (job->standing == STANDING_OVER) {
        job_finish(job);
    } else {
        job_advance_to(job, job->record.failures < ATTEMPTS_MAX ? STAGE_COOLING : STAGE_FAILED);
    }
}

void replace_cool(struct job *job)
{
    int64_t until_ms = job->record.since_ms + job->record.pause_ms;
    int64_t now_ms = job->step->now.wall_ms;
    /* Without its taint it would keep the room that the node tainted in its place needs. */
    if (job->standing == STANDING_OVER || (now_ms >= until_ms && job_has_lost_taint(job)) ||
        (job->tracker->role == ROLE_ACTIVE && !job_policy(job)->replace.present) ||
        job->record.failures == 0) {
        job_finish(job);
    } else if (now_ms < until_ms) {
        job_rest(job, until_ms - now_ms, "attempt %d of %d starts at %s",
                 (int)(job->record.failures + 1), ATTEMPTS_MAX, timestamp_format(until_ms, 0).text);
    } else if (job_is_clear(job)) {
        replace_begin(job);
    }
}
