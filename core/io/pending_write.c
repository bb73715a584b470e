#include "core/io/pending_write.h"

#include "core/base/random.h"

#define FIRST_BACKOFF_MS 100
#define LONGEST_BACKOFF_MS (10 * SECOND_MS)
#define LONGEST_RETRY_AFTER_MS MINUTE_MS

void pending_write_send(struct pending_write *pending, struct engine_context *ctx,
                        struct request request)
{
    assert(pending->state == PENDING_NONE);
    pending->request_id = context_request(ctx, request);
    pending->state = PENDING_REPLY;
}

static void await_watch(struct pending_write *pending, const struct engine_context *ctx)
{
    pending->state = PENDING_WATCH;
    pending->until_ms = ctx->now.monotonic_ms + WATCH_TIMEOUT_MS;
    pending->unconfirmed++;
    pending->failures = 0;
}

/* The jitter follows from this failure alone. Drawn from one sequence, it would change with every
 * other failure, and a release that writes statuses differently could not replay a recording. */
static void back_off(struct pending_write *pending, const struct engine_context *ctx,
                     const struct reply *reply, const char *resource_version)
{
    struct random jitter = {ctx->seed ^ (uint64_t)ctx->now.monotonic_ms ^
                            string_hash(resource_version)};
    int64_t own_ms =
        random_backoff_ms(&jitter, ++pending->failures, FIRST_BACKOFF_MS, LONGEST_BACKOFF_MS);
    int64_t asked_ms = min_i64(reply->retry_after_ms, LONGEST_RETRY_AFTER_MS);
    pending->state = PENDING_BACKOFF;
    pending->until_ms = ctx->now.monotonic_ms + max_i64(own_ms, asked_ms);
}

void pending_write_on_reply(struct pending_write *pending, struct engine_context *ctx,
                            const struct reply *reply, const char *cached_version)
{
    if (reply->id != pending->request_id) {
        return;
    }
    if (pending->state != PENDING_REPLY) {
        /* The watch overtook this reply, which can still tell that the failures are over. */
        pending->failures = reply->outcome == OUTCOME_DONE ? 0 : pending->failures;
        return;
    }
    switch (reply->outcome) {
    case OUTCOME_DONE:
        if (string_equal(reply->resource_version, cached_version)) {
            /* The write changed nothing, so no watch event will come. */
            back_off(pending, ctx, reply, cached_version);
        } else {
            await_watch(pending, ctx);
        }
        return;
    case OUTCOME_CONFLICT:
    case OUTCOME_GONE:
        await_watch(pending, ctx);
        return;
    case OUTCOME_UNKNOWN:
        pending->unconfirmed++;
        back_off(pending, ctx, reply, cached_version);
        return;
    case OUTCOME_REJECTED: /* These say nothing about earlier attempts. */
    case OUTCOME_DEFERRED:
        back_off(pending, ctx, reply, cached_version);
        return;
    }
    panic("outcome out of range");
}

void pending_write_on_new_version(struct pending_write *pending)
{
    pending->unconfirmed = 0;
    if (pending->state != PENDING_BACKOFF) { /* A new version does not reset back-off. */
        pending->state = PENDING_NONE;
    }
}

int64_t pending_write_deadline_ms(const struct pending_write *pending)
{
    bool timed = pending->state == PENDING_WATCH || pending->state == PENDING_BACKOFF;
    return timed ? pending->until_ms : TIME_NEVER;
}

void pending_write_tick(struct pending_write *pending, struct engine_context *ctx, enum kind kind)
{
    if (ctx->now.monotonic_ms >= pending_write_deadline_ms(pending)) {
        ctx->needs_relist[kind] |= pending->state == PENDING_WATCH;
        pending->state = PENDING_NONE;
    }
}

unsigned pending_write_count_unconfirmed(const struct pending_write *pending)
{
    return pending->unconfirmed + (pending->state == PENDING_REPLY);
}

bool pending_write_is_unconfirmed(const struct pending_write *pending)
{
    return pending_write_count_unconfirmed(pending) > 0;
}
