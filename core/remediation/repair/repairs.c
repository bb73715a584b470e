#include "core/remediation/repair/repairs.h"

#include "core/node/writer.h"
#include "core/remediation/remediation.h"
#include "core/remediation/repair/standing.h"
#include "core/remediation/repair/taint_clock.h"

void repairs_fini(struct repairs *repairs)
{
    for (size_t i = 0; i < repairs->jobs.count; i++) {
        job_free(repairs->jobs.items[i]);
    }
    vector_fini(&repairs->jobs);
    map_fini(&repairs->by_node);
}

static const char *name_of_job(const void *job)
{
    return ((const struct job *)job)->node_name;
}

static struct job *add_job(struct remediation *remediation, const char *node_name,
                           const char *node_uid)
{
    struct vector *jobs = &remediation->repairs.jobs;
    struct job *job = job_new(remediation, node_name, node_uid);
    vector_insert(jobs, vector_rank(jobs, node_name, name_of_job), job);
    return job;
}

static const char *policy_uid_of(const struct job *job)
{
    return job->record.stage != STAGE_WAITING ? job->record.policy_uid : job->candidate_uid;
}

struct tracker *repairs_tracker_of(const struct remediation *remediation, const struct job *job)
{
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        struct tracker *tracker = remediation->trackers.items[i];
        if (text_equal(tracker->resource->object->uid, policy_uid_of(job))) {
            return tracker;
        }
    }
    return NULL;
}

const struct job *repairs_job_of(const struct remediation *remediation,
                                 const struct node_record *node)
{
    return map_get(&remediation->repairs.by_node, node->node->name);
}

static bool is_of_interest(const struct remediation *remediation, const struct node_record *node)
{
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        const struct tracker *tracker = remediation->trackers.items[i];
        if (tracker_lists(tracker, node, ROSTER_REMEDIATED) &&
            policy_escalates(tracker_policy(tracker))) {
            return true;
        }
    }
    return pairs_find(node->node->annotations, ANNOTATION_REPAIR) != NULL ||
           pairs_find(node->node->annotations, ANNOTATION_TAINTED) != NULL;
}

void repairs_on_node(struct remediation *remediation, struct step *step, struct node_record *node)
{
    struct job *job = map_get(&remediation->repairs.by_node, node->node->name);
    if (job == NULL && is_of_interest(remediation, node)) {
        job = add_job(remediation, node->node->name, node->node->uid);
        job->node = node;
        map_add(&remediation->repairs.by_node, job->node_name, job);
    }
    if (job != NULL) {
        job_load(job, step, pairs_get(node->node->annotations, ANNOTATION_REPAIR));
        job->clock_stale = true;
    }
}

void repairs_forget_node(struct remediation *remediation, const struct node_record *node)
{
    struct job *job = map_get(&remediation->repairs.by_node, node->node->name);
    if (job != NULL) {
        map_remove(&remediation->repairs.by_node, job->node_name);
        job->node = NULL;
        job->advancing = false;
        job_wake(job);
    }
}

static struct job *sweeper_of(const struct remediation *remediation, const struct tracker *tracker)
{
    const struct vector *jobs = &remediation->repairs.jobs;
    for (size_t i = 0; i < jobs->count && job_is_sweeper(jobs->items[i]); i++) {
        struct job *job = jobs->items[i];
        if (text_equal(job->candidate_uid, tracker->resource->object->uid)) {
            return job;
        }
    }
    return NULL;
}

void repairs_on_policies(struct remediation *remediation, struct step *step)
{
    bool any_escalates = false;
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        const struct tracker *tracker = remediation->trackers.items[i];
        any_escalates |= policy_escalates(tracker_policy(tracker));
        if (tracker_may_leave_objects(tracker) && sweeper_of(remediation, tracker) == NULL) {
            text_replace(&add_job(remediation, "", "")->candidate_uid,
                         tracker->resource->object->uid);
        }
    }
    for (size_t i = 0; any_escalates && i < remediation->nodes->records.count; i++) {
        repairs_on_node(remediation, step, node_store_at(remediation->nodes, i));
    }
    for (size_t i = 0; i < remediation->repairs.jobs.count; i++) {
        struct job *job = remediation->repairs.jobs.items[i];
        job->swept = false;
        job->clock_stale = true;
        job_wake(job);
    }
}

void repairs_on_reply(struct remediation *remediation, struct step *step, const struct reply *reply)
{
    const struct vector *jobs = &remediation->repairs.jobs;
    for (size_t i = 0; i < jobs->count; i++) {
        job_on_reply(jobs->items[i], step, reply);
    }
}

/* Whether the job's own repair will see to what the sweeper has found. One that has lost its record
 * takes its remediation up again, and a record that we cannot read may account for anything. */
static bool accounts_for(const struct job *job, const struct job *sweeper,
                         const struct repair_record *found)
{
    const char *objection = NULL;
    return job->record.stage != STAGE_WAITING || job->advancing ||
           ((job->record_is_unreadable || found->stage == STAGE_WITHDRAWING) &&
            standing_of(job->remediation, sweeper->tracker, job->node, &objection) !=
                STANDING_OVER);
}

void repairs_adopt(struct job *sweeper, const char *node_name, const struct repair_record *record)
{
    const struct vector *jobs = &sweeper->remediation->repairs.jobs;
    for (size_t i = 0; i < jobs->count; i++) {
        const struct job *job = jobs->items[i];
        if (text_equal(job->node_uid, record->node_uid) && accounts_for(job, sweeper, record)) {
            return;
        }
    }
    if (node_name[0] != '\0') {
        job_load(add_job(sweeper->remediation, node_name, record->node_uid), sweeper->step,
                 repair_record_format(record, &sweeper->step->arena));
    }
}

struct node_record *repairs_next(const struct remediation *remediation)
{
    const struct vector *jobs = &remediation->repairs.jobs;
    for (size_t i = 0; i < jobs->count; i++) {
        const struct job *job = jobs->items[i];
        if (job->wants_patch && job->node != NULL && node_is_writable(job->node)) {
            return job->node;
        }
    }
    return NULL;
}

void repairs_intend(struct remediation *remediation, struct step *step,
                    const struct node_record *node, struct intent *intent)
{
    taint_clock_intend(&remediation->trackers, node, step->now.wall_ms, intent);
    struct job *job = map_get(&remediation->repairs.by_node, node->node->name);
    if (job == NULL) {
        return;
    }
    if (job->wants_patch && job->advancing) {
        intent_annotate(intent, ANNOTATION_REPAIR, job->next_record);
    }
    job->wants_patch = false;
}

bool repairs_are_open(const struct remediation *remediation, const struct tracker *tracker)
{
    const struct vector *jobs = &remediation->repairs.jobs;
    for (size_t i = 0; i < jobs->count; i++) {
        const struct job *job = jobs->items[i];
        bool open = job_is_sweeper(job) ? !job->swept
                                        : job->record.stage != STAGE_WAITING || job->advancing;
        if (open && text_equal(policy_uid_of(job), tracker->resource->object->uid)) {
            return true;
        }
    }
    return false;
}

bool repairs_are_quiet(const struct repairs *repairs, struct instant now)
{
    for (size_t i = 0; i < repairs->jobs.count; i++) {
        if (now.monotonic_ms <
            ((const struct job *)repairs->jobs.items[i])->errand.quiet_until_ms) {
            return false;
        }
    }
    return true;
}

void repairs_describe(const struct remediation *remediation, const struct tracker *tracker,
                      size_t limit, struct arena *arena, struct status *status)
{
    const struct vector *jobs = &remediation->repairs.jobs;
    /* Repairs under way come first, so that a cut list loses only nodes that wait. */
    for (int waiting = 0; waiting <= 1; waiting++) {
        for (size_t i = 0; i < jobs->count; i++) {
            const struct job *job = jobs->items[i];
            if (job_is_sweeper(job) || (job->record.stage == STAGE_WAITING) != waiting ||
                !text_equal(policy_uid_of(job), tracker->resource->object->uid)) {
                continue;
            }
            if (status->repairs.count == limit ||
                (limit != SIZE_MAX && status->repairs.count == STATUS_REPAIRS_MAX)) {
                status->lists_truncated = true;
                return;
            }
            int64_t since_ms = job_since_ms(job);
            *ARENA_APPEND(arena, &status->repairs) = (struct status_repair){
                job->node_name, stage_name(job->record.stage), since_ms - since_ms % SECOND_MS,
                arena_text_sized(arena, job->message,
                                 text_fit(job->message, STATUS_REPAIR_MESSAGE_MAX))};
        }
    }
}
