/* Allows one write at a time to an object, and tracks whether the cache may be missing one.
 *
 * Each write names the version it was planned from. Once the watch shows any other version, that
 * write is either visible or can never apply. Nothing else confirms it: not a timeout, since it may
 * land late, and not a conflict, since the winner may be our own timed-out attempt. */
#pragma once

#include "core/io/context.h"

enum pending_state {
    PENDING_NONE,
    PENDING_REPLY,
    PENDING_WATCH,
    PENDING_BACKOFF,
};

/* Zeroed, no write is pending. */
struct pending_write {
    enum pending_state state;
    uint64_t request_id;
    int64_t until_ms;
    unsigned failures;
    unsigned unconfirmed; /* Answered writes of the cached version that may have landed. */
};

void pending_write_send(struct pending_write *pending, struct engine_context *ctx,
                        struct request request);

/* `cached_version` is the one that the watch last showed. Ignores replies to other writes. */
void pending_write_on_reply(struct pending_write *pending, struct engine_context *ctx,
                            const struct reply *reply, const char *cached_version);

void pending_write_on_new_version(struct pending_write *pending);

/* The monotonic time at which the wait for the watch or the back-off ends, or TIME_NEVER. */
int64_t pending_write_deadline_ms(const struct pending_write *pending);

/* Ends an expired wait. If the watch never showed the write, the kind is listed again. */
void pending_write_tick(struct pending_write *pending, struct engine_context *ctx, enum kind kind);

/* How many writes might be missing from the cache, the one in flight included. */
unsigned pending_write_count_unconfirmed(const struct pending_write *pending);
bool pending_write_is_unconfirmed(const struct pending_write *pending);
