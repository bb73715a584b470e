/* One list page or one watch: a transfer whose body is decoded as it arrives. */
#pragma once

#include "adapters/codec/stream/stream.h"
#include "adapters/kube/multiplexer.h"

struct feed_end {
    bool clean;
    int status;        /* Of HTTP, or of an error within a watch; 0 if the server gave none. */
    const char *cause; /* Unless it is clean. */
    int64_t retry_after_ms;
};

struct feed;

/* Only `ended` runs outside curl, so it alone may free the feed or start another. */
struct feed_listener {
    void *context;
    void (*answered)(void *context); /* With 200. */
    void (*accept)(void *context, const struct stream_item *item);
    void (*ended)(void *context, const struct feed_end *end);
};

/* Takes over the request, and starts it. */
struct feed *feed_new(struct multiplexer *multiplexer, enum kind kind, enum stream_type type,
                      struct api_request request, struct feed_listener listener);

/* Abandons it if it is still running. NULL is fine. */
void feed_free(struct feed *feed);

bool feed_is_answered(const struct feed *feed);

/* When it started, or last brought anything. */
int64_t feed_heard_ms(const struct feed *feed);
