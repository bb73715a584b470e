/* Tracks which nodes are due a write for their configs, and backs off where writes fail or are
 * undone. A queued node costs only a flag, so a large rollout takes no more memory. */
#pragma once

#include "core/base/heap.h"
#include "core/cache/node_store.h"
#include "core/io/context.h"

enum backoff_cause {
    BACKOFF_CONTESTED, /* Something keeps undoing the write. */
    BACKOFF_TOGGLED,   /* Something keeps changing, back and forth, which configs match. */
    BACKOFF_REJECTED,
};

struct backoff {
    enum backoff_cause cause;
    char *detail; /* The server's words, or the key that is fought over once that is known. */
    bool holds;   /* Until the timer fires. The back-off ends if the node then stays stable. */
    struct heap_entry timer;
    struct cached_node *cached;
};

/* Zeroed, it is empty and ready. */
struct rollout {
    struct progress *nodes; /* By slot. */
    size_t capacity;
    size_t queued;
    size_t cursor;
    struct heap timers; /* Back-offs, by monotonic deadline. */
};

/* Every node must have been forgotten. */
void rollout_fini(struct rollout *rollout);
void rollout_forget(struct rollout *rollout, const struct cached_node *cached);

/* Call after a config changes, so that a goal that returns with it does not count as toggling. */
void rollout_on_configs(struct rollout *rollout);

/* Notes what the node needs. A new goal resets the back-off, unless it is the former goal again. */
void rollout_update(struct rollout *rollout, struct cached_node *cached, bool needs_write,
                    uint32_t goal);

/* The next node that is due, or NULL. It stays next until it is updated. */
struct cached_node *rollout_next(struct rollout *rollout);

/* A write that has failed is never due in a patch that it `shares`, or it could block a taint. */
bool rollout_is_due(const struct rollout *rollout, const struct cached_node *cached, bool shares);

void rollout_on_sent(struct rollout *rollout, const struct cached_node *cached, uint64_t id);
void rollout_on_reply(struct rollout *rollout, struct engine_context *ctx,
                      const struct cached_node *cached, const struct reply *reply);

/* NULL if the node has none. */
struct backoff *rollout_backoff(const struct rollout *rollout, const struct cached_node *cached);

/* Ends one wait that is over and returns its node, or returns NULL. */
struct cached_node *rollout_wake(struct rollout *rollout, const struct engine_context *ctx);
