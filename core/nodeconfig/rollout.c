#include "core/nodeconfig/rollout.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/node/writer.h"

#define FIRST_HOLD_MS (5 * SECOND_MS)
#define LONGEST_HOLD_MS (5 * MINUTE_MS)
/* A value that has stood for this long is not being fought over. */
#define CALM_MS MINUTE_MS

enum {
    /* A person who tries a change a few times is no rival, and one timeout is no refusal. */
    WRITES_BEFORE_CONTEST = 4,
    TIMEOUTS_BEFORE_HOLD = 3,
    DETAIL_BYTES_MAX = 400,
};

struct progress {
    struct node_record *record;
    struct setback *setback;
    int64_t calm_ms;     /* Monotonic. A write from then on is no repetition. */
    uint32_t request_id; /* The low half, of the last patch that carried the goal. */
    uint32_t goal;
    uint32_t former_goal; /* The one before, unless a config has changed since; else `goal`. */
    uint8_t writes;       /* Accepted ones, each soon after the last. */
    uint8_t failures;     /* In a row. */
    bool toggled;         /* The node has gone back to its former goal. */
    bool queued;
};

void rollout_fini(struct rollout *rollout)
{
    assert(rollout->queued == 0);
    free(rollout->nodes);
    heap_fini(&rollout->timers);
}

/* NULL for a node that has never needed a write. */
static struct progress *progress_of(const struct rollout *rollout, const struct node_record *record)
{
    bool known = record->slot < rollout->capacity && rollout->nodes[record->slot].record != NULL;
    return known ? &rollout->nodes[record->slot] : NULL;
}

static void end_setback(struct rollout *rollout, struct progress *progress)
{
    if (progress->setback != NULL) {
        heap_remove(&rollout->timers, &progress->setback->timer);
        free(progress->setback->detail);
        free(progress->setback);
        progress->setback = NULL;
    }
}

void rollout_forget(struct rollout *rollout, const struct node_record *record)
{
    struct progress *progress = progress_of(rollout, record);
    if (progress != NULL) {
        end_setback(rollout, progress);
        rollout->queued -= progress->queued;
        *progress = (struct progress){0};
    }
}

void rollout_on_configs(struct rollout *rollout)
{
    for (size_t slot = 0; slot < rollout->capacity; slot++) {
        struct progress *progress = &rollout->nodes[slot];
        progress->former_goal = progress->goal;
        if (progress->toggled) {
            rollout_forget(rollout, progress->record);
        }
    }
}

void rollout_update(struct rollout *rollout, struct node_record *record, bool needs_write,
                    uint32_t goal)
{
    struct progress *progress = progress_of(rollout, record);
    uint32_t last_goal = progress != NULL ? progress->goal : goal;
    if (goal != last_goal && goal == progress->former_goal && progress->failures == 0) {
        progress->former_goal = last_goal;
        progress->goal = goal;
        progress->toggled = true;
    } else if (goal != last_goal || (progress != NULL && !needs_write && progress->failures > 0)) {
        rollout_forget(rollout, record);
        progress = NULL;
    }
    if (progress == NULL && !needs_write) {
        return;
    }
    if (progress == NULL) {
        rollout->nodes =
            memory_reach(rollout->nodes, &rollout->capacity, record->slot, sizeof *rollout->nodes);
        progress = &rollout->nodes[record->slot];
        *progress = (struct progress){.record = record, .goal = goal, .former_goal = last_goal};
    }
    bool held = progress->setback != NULL && progress->setback->holds;
    bool queued = needs_write && !held && node_is_writable(record);
    rollout->queued = rollout->queued - progress->queued + queued;
    progress->queued = queued;
}

struct node_record *rollout_next(struct rollout *rollout)
{
    if (rollout->queued == 0) {
        rollout->cursor = 0;
        return NULL;
    }
    while (!rollout->nodes[rollout->cursor].queued) {
        rollout->cursor = (rollout->cursor + 1) % rollout->capacity;
    }
    return rollout->nodes[rollout->cursor].record;
}

bool rollout_is_due(const struct rollout *rollout, const struct node_record *record, bool shares)
{
    const struct progress *progress = progress_of(rollout, record);
    return progress != NULL && progress->queued && !(shares && progress->failures > 0);
}

void rollout_on_sent(struct rollout *rollout, const struct node_record *record, uint64_t id)
{
    progress_of(rollout, record)->request_id = (uint32_t)id;
}

static void hold(struct rollout *rollout, struct step *step, struct progress *progress,
                 enum setback_cause cause, unsigned times)
{
    if (progress->setback == NULL || progress->setback->cause != cause) {
        end_setback(rollout, progress);
        progress->setback = memory_new(sizeof *progress->setback);
        *progress->setback = (struct setback){.cause = cause, .record = progress->record};
    }
    const char *name = progress->record->node->name;
    struct random jitter = {step->seed ^ (uint64_t)step->now.monotonic_ms ^ text_hash(name)};
    int64_t until_ms =
        step->now.monotonic_ms + random_backoff_ms(&jitter, times, FIRST_HOLD_MS, LONGEST_HOLD_MS);
    progress->setback->holds = true;
    progress->calm_ms = until_ms + CALM_MS;
    heap_put(&rollout->timers, &progress->setback->timer, until_ms, name);
}

static void count_up(uint8_t *count)
{
    if (*count < UINT8_MAX) {
        (*count)++;
    }
}

static void on_accepted(struct rollout *rollout, struct step *step, struct progress *progress)
{
    if (step->now.monotonic_ms >= progress->calm_ms) {
        progress->writes = 0;
        progress->toggled = false;
    }
    count_up(&progress->writes);
    progress->failures = 0;
    progress->calm_ms = step->now.monotonic_ms + CALM_MS;
    if (progress->writes >= WRITES_BEFORE_CONTEST) {
        hold(rollout, step, progress, progress->toggled ? SETBACK_TOGGLED : SETBACK_CONTESTED,
             progress->writes - (WRITES_BEFORE_CONTEST - 1U));
    } else {
        end_setback(rollout, progress);
    }
}

static void on_failed(struct rollout *rollout, struct step *step, struct progress *progress,
                      const struct reply *reply)
{
    count_up(&progress->failures);
    if (reply->outcome == OUTCOME_REJECTED || progress->failures >= TIMEOUTS_BEFORE_HOLD) {
        hold(rollout, step, progress, SETBACK_REJECTED, progress->failures);
        size_t length = text_fit(reply->message, DETAIL_BYTES_MAX);
        text_replace(&progress->setback->detail,
                     arena_text_sized(&step->arena, reply->message, length));
    }
}

void rollout_on_reply(struct rollout *rollout, struct step *step, const struct node_record *record,
                      const struct reply *reply)
{
    struct progress *progress = progress_of(rollout, record);
    if (progress == NULL || progress->request_id != (uint32_t)reply->id) {
        return;
    }
    if (reply->outcome == OUTCOME_DONE) {
        on_accepted(rollout, step, progress);
    } else if (reply->outcome == OUTCOME_REJECTED || reply->outcome == OUTCOME_UNKNOWN) {
        on_failed(rollout, step, progress, reply);
    }
}

struct setback *rollout_setback(const struct rollout *rollout, const struct node_record *record)
{
    const struct progress *progress = progress_of(rollout, record);
    return progress != NULL ? progress->setback : NULL;
}

struct node_record *rollout_wake(struct rollout *rollout, const struct step *step)
{
    struct heap_entry *due = heap_take_due(&rollout->timers, step->now.monotonic_ms);
    if (due == NULL) {
        return NULL;
    }
    struct setback *setback = CONTAINER_OF(due, struct setback, timer);
    struct node_record *record = setback->record;
    struct progress *progress = progress_of(rollout, record);
    if (setback->holds) {
        setback->holds = false;
        heap_put(&rollout->timers, due, progress->calm_ms, record->node->name);
    } else {
        end_setback(rollout, progress);
    }
    return record;
}
