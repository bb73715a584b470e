#include "core/remediation/repair/confirm.h"

/* For how long a direct read that has come back vouches for further acts. */
#define CONFIRMATION_LIFE_MS SECOND_MS

/* A list, since the operator needs no right to get nodes otherwise. */
static struct call read_of(struct job *job, const struct node_record *node)
{
    return (struct call){
        .verb = VERB_LIST,
        .place = {.api_version = "v1", .kind = "Node", .plural = "nodes"},
        .field_selector = arena_format(&job->step->arena, "metadata.name=%s", node->node->name),
    };
}

/* A watch that is silently stuck would never catch up, so in the end it is started afresh. */
static void await_watch(struct job *job)
{
    int64_t now_ms = job->step->now.monotonic_ms;
    job->behind_since_ms = time_earlier(job->behind_since_ms, now_ms);
    int64_t behind_ms = now_ms - job->behind_since_ms;
    if (behind_ms >= WATCH_PATIENCE_MS) {
        job->step->doubted[KIND_NODE] = true;
        job->behind_since_ms = TIME_NEVER;
    }
    job_rest(job, time_earlier(time_later(behind_ms, RETRY_AT_ONCE_MS), POLL_SOON_MS), "%s",
             behind_ms < SECOND_MS ? job->message : "waiting for the watch of nodes to catch up");
}

static bool agrees(struct job *job, const struct finding *found, const struct node_record *node)
{
    if (found->items.count != 1 || !text_equal(found->items.items[0].version, node->version)) {
        await_watch(job);
        return false;
    }
    return true;
}

bool confirm_cache_of(struct job *job, const struct node_record *node)
{
    struct call read = read_of(job, node);
    const struct finding *found = job_need(job, &read);
    return found != NULL && agrees(job, found, node);
}

bool confirm_node_is_clear(struct job *job)
{
    if (!job_is_clear(job)) {
        return false;
    }
    struct call read = read_of(job, job->node);
    const struct finding *found = job_need(job, &read);
    if (found == NULL) {
        return false;
    }
    /* A process that was frozen finds an answer that has just come, but is old. */
    int64_t now_ms = job->step->now.monotonic_ms;
    if (now_ms - found->answered_ms > CONFIRMATION_LIFE_MS ||
        now_ms - found->asked_ms > CONFIRMATION_AGE_MAX_MS) {
        errand_forget(&job->errand, job->step, &read);
        return job_need(job, &read) != NULL;
    }
    if (!agrees(job, found, job->node)) {
        return false;
    }
    job->behind_since_ms = TIME_NEVER;
    return true;
}
