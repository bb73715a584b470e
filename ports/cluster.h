/* The cluster: where inputs come from and where requests go. */
#pragma once

#include "core/io/input.h"

/* `accept` may call the port's `sync` and `send`, which take effect only after it returns. */
struct input_sink {
    void *context;
    void (*accept)(void *context, const struct input *input);
};

struct cluster_port {
    void *self;

    /* Lists a kind and then watches it, for ever, starting over if it already was. With `may_lag`
     * the first list can come from a cache, and be as far behind as a watch. */
    void (*sync)(void *self, enum kind kind, bool may_lag);

    /* Copies what it needs. The reply comes through a later `wait`, never from this call. */
    void (*send)(void *self, const struct request *request);

    /* The loop's only blocking call. Waits for input or for the monotonic deadline, then delivers
     * all the input that is ready. It may return early, and against a real clock it does so at
     * least once a second, so that a step of the wall clock is noticed. */
    void (*wait)(void *self, int64_t deadline_ms, struct input_sink sink);
};
