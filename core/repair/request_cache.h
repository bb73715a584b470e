/* Lets a repair be written as straight-line code although every call is answered later.
 *
 * The code asks for what it needs and returns if that is not there yet. Each answer runs it again
 * from the top, and it gets one call further, until the pass ends and the answers are dropped. So
 * every act rests on reads of the same pass, and no state but the records outlives a pass. */
#pragma once

#include "core/base/map.h"
#include "core/io/context.h"

struct response {
    enum outcome outcome;
    bool forbidden;
    const char *message;
    struct partial_objects items; /* Of every page. */
    const char *plural;
    int64_t asked_ms; /* Both monotonic. */
    int64_t answered_ms;
};

/* A zeroed request cache has asked nothing. */
struct request_cache {
    struct arena arena;
    struct map responses;         /* By the call's description. */
    struct pending_request *open; /* The call that is unanswered, or that has more pages. */
    uint64_t request_id;          /* 0 unless it is in flight. */
    bool wants_to_send;           /* The turn that has just run stopped at `open`. */
    int64_t quiet_until_ms;       /* Monotonic. Until then a write of unknown outcome might land. */
};

/* Drops the answers. No call may be in flight, unless the cache is not used again. */
void request_cache_reset(struct request_cache *cache);

/* The answer that this pass has, or NULL. */
const struct response *request_cache_find(const struct request_cache *cache,
                                          const struct dynamic_request *call);

/* The same, and without an answer the call becomes the one to send. */
const struct response *request_cache_ask(struct request_cache *cache,
                                         const struct dynamic_request *call);

/* The call that the last turn stopped at, or NULL. Send it at once or take another turn first: a
 * write must not rest on stale reads. */
const struct dynamic_request *request_cache_unsent(const struct request_cache *cache);
void request_cache_send(struct request_cache *cache, struct engine_context *ctx);

/* Only while there is a `request_id`. */
const struct dynamic_request *request_cache_in_flight(const struct request_cache *cache);

/* Drops one answer, so that it is asked for again. */
void request_cache_forget(struct request_cache *cache, struct engine_context *ctx,
                          const struct dynamic_request *call);

/* For the reply to `request_id`. */
void request_cache_on_reply(struct request_cache *cache, struct engine_context *ctx,
                            const struct reply *reply);
