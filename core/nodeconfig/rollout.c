#include "core/nodeconfig/rollout.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/cache/node_writer.h"

#define FIRST_HOLD_MS (5 * SECOND_MS)
#define LONGEST_HOLD_MS (5 * MINUTE_MS)
/* A value that has stood for this long is not being fought over. */
#define STABLE_MS MINUTE_MS

enum {
    /* Allows for a person who tries a change a few times, and for a stray timeout. */
    WRITES_BEFORE_CONTEST = 4,
    TIMEOUTS_BEFORE_HOLD = 3,
    DETAIL_BYTES_MAX = 400,
};

struct progress {
    struct cached_node *cached;
    struct backoff *backoff;
    int64_t stable_ms;   /* Monotonic. A write from then on resets `writes`. */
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
static struct progress *progress_of(const struct rollout *rollout, const struct cached_node *cached)
{
    bool known = cached->slot < rollout->capacity && rollout->nodes[cached->slot].cached != NULL;
    return known ? &rollout->nodes[cached->slot] : NULL;
}

static void end_backoff(struct rollout *rollout, struct progress *progress)
{
    if (progress->backoff != NULL) {
        heap_remove(&rollout->timers, &progress->backoff->timer);
        free(progress->backoff->detail);
        free(progress->backoff);
        progress->backoff = NULL;
    }
}

void rollout_forget(struct rollout *rollout, const struct cached_node *cached)
{
    struct progress *progress = progress_of(rollout, cached);
    if (progress != NULL) {
        end_backoff(rollout, progress);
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
            rollout_forget(rollout, progress->cached);
        }
    }
}

void rollout_update(struct rollout *rollout, struct cached_node *cached, bool needs_write,
                    uint32_t goal)
{
    struct progress *progress = progress_of(rollout, cached);
    uint32_t last_goal = progress != NULL ? progress->goal : goal;
    if (goal != last_goal && goal == progress->former_goal && progress->failures == 0) {
        progress->former_goal = last_goal;
        progress->goal = goal;
        progress->toggled = true;
    } else if (goal != last_goal || (progress != NULL && !needs_write && progress->failures > 0)) {
        rollout_forget(rollout, cached);
        progress = NULL;
    }
    if (progress == NULL && !needs_write) {
        return;
    }
    if (progress == NULL) {
        rollout->nodes =
            memory_reach(rollout->nodes, &rollout->capacity, cached->slot, sizeof *rollout->nodes);
        progress = &rollout->nodes[cached->slot];
        *progress = (struct progress){.cached = cached, .goal = goal, .former_goal = last_goal};
    }
    bool held = progress->backoff != NULL && progress->backoff->holds;
    bool queued = needs_write && !held && node_is_writable(cached);
    rollout->queued = rollout->queued - progress->queued + queued;
    progress->queued = queued;
}

struct cached_node *rollout_next(struct rollout *rollout)
{
    if (rollout->queued == 0) {
        rollout->cursor = 0;
        return NULL;
    }
    while (!rollout->nodes[rollout->cursor].queued) {
        rollout->cursor = (rollout->cursor + 1) % rollout->capacity;
    }
    return rollout->nodes[rollout->cursor].cached;
}

bool rollout_is_due(const struct rollout *rollout, const struct cached_node *cached, bool shares)
{
    const struct progress *progress = progress_of(rollout, cached);
    return progress != NULL && progress->queued && !(shares && progress->failures > 0);
}

void rollout_on_sent(struct rollout *rollout, const struct cached_node *cached, uint64_t id)
{
    progress_of(rollout, cached)->request_id = (uint32_t)id;
}

static void hold(struct rollout *rollout, struct engine_context *ctx, struct progress *progress,
                 enum backoff_cause cause, unsigned times)
{
    if (progress->backoff == NULL || progress->backoff->cause != cause) {
        end_backoff(rollout, progress);
        progress->backoff = memory_new(sizeof *progress->backoff);
        *progress->backoff = (struct backoff){.cause = cause, .cached = progress->cached};
    }
    const char *name = progress->cached->node->name;
    struct random jitter = {ctx->seed ^ (uint64_t)ctx->now.monotonic_ms ^ string_hash(name)};
    int64_t until_ms =
        ctx->now.monotonic_ms + random_backoff_ms(&jitter, times, FIRST_HOLD_MS, LONGEST_HOLD_MS);
    progress->backoff->holds = true;
    progress->stable_ms = until_ms + STABLE_MS;
    heap_put(&rollout->timers, &progress->backoff->timer, until_ms, name);
}

static void count_up(uint8_t *count)
{
    if (*count < UINT8_MAX) {
        (*count)++;
    }
}

static void on_accepted(struct rollout *rollout, struct engine_context *ctx,
                        struct progress *progress)
{
    if (ctx->now.monotonic_ms >= progress->stable_ms) {
        progress->writes = 0;
        progress->toggled = false;
    }
    count_up(&progress->writes);
    progress->failures = 0;
    progress->stable_ms = ctx->now.monotonic_ms + STABLE_MS;
    if (progress->writes >= WRITES_BEFORE_CONTEST) {
        hold(rollout, ctx, progress, progress->toggled ? BACKOFF_TOGGLED : BACKOFF_CONTESTED,
             progress->writes - (WRITES_BEFORE_CONTEST - 1U));
    } else {
        end_backoff(rollout, progress);
    }
}

static void on_failed(struct rollout *rollout, struct engine_context *ctx,
                      struct progress *progress, const struct reply *reply)
{
    count_up(&progress->failures);
    if (reply->outcome == OUTCOME_REJECTED || progress->failures >= TIMEOUTS_BEFORE_HOLD) {
        hold(rollout, ctx, progress, BACKOFF_REJECTED, progress->failures);
        string_replace(&progress->backoff->detail,
                       arena_string_cut(&ctx->arena, reply->message, DETAIL_BYTES_MAX));
    }
}

void rollout_on_reply(struct rollout *rollout, struct engine_context *ctx,
                      const struct cached_node *cached, const struct reply *reply)
{
    struct progress *progress = progress_of(rollout, cached);
    if (progress == NULL || progress->request_id != (uint32_t)reply->id) {
        return;
    }
    if (reply->outcome == OUTCOME_DONE) {
        on_accepted(rollout, ctx, progress);
    } else if (reply->outcome == OUTCOME_REJECTED || reply->outcome == OUTCOME_UNKNOWN) {
        on_failed(rollout, ctx, progress, reply);
    }
}

struct backoff *rollout_backoff(const struct rollout *rollout, const struct cached_node *cached)
{
    const struct progress *progress = progress_of(rollout, cached);
    return progress != NULL ? progress->backoff : NULL;
}

struct cached_node *rollout_wake(struct rollout *rollout, const struct engine_context *ctx)
{
    struct heap_entry *due = heap_take_due(&rollout->timers, ctx->now.monotonic_ms);
    if (due == NULL) {
        return NULL;
    }
    struct backoff *backoff = CONTAINER_OF(due, struct backoff, timer);
    struct cached_node *cached = backoff->cached;
    struct progress *progress = progress_of(rollout, cached);
    if (backoff->holds) {
        backoff->holds = false;
        heap_put(&rollout->timers, due, progress->stable_ms, cached->node->name);
    } else {
        end_backoff(rollout, progress);
    }
    return cached;
}
