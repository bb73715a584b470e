/* Sends patches to nodes, a bounded number at a time, and follows each until it is confirmed.
 *
 * A patch is planned only when there is room to send it, so it rests on the freshest version and
 * the freshest guard, and nothing queued can hold up a taint. */
#pragma once

#include "core/base/heap.h"
#include "core/cache/node_store.h"
#include "core/cache/patch_builder.h"
#include "core/io/context.h"

/* Zeroed but for `inflight_max`, it is ready. */
struct node_writer {
    size_t inflight_max;
    struct vector inflight; /* Requests that await their reply. */
    struct heap timers;     /* Pending writes, by monotonic deadline. */
    struct heap requeues;   /* Writable nodes to plan again, oldest first. */
    int64_t last_sequence;
    size_t active; /* Nodes with a `write`. */
    size_t unconfirmed;
};

/* Every node must have been forgotten. */
void node_writer_fini(struct node_writer *writer);

bool node_writer_has_room(const struct node_writer *writer);

/* Whether a write that can wait may go, and still leave room for a taint that cannot. */
bool node_writer_has_spare_room(const struct node_writer *writer);

/* Whether a write may be sent to the node now, and whether one might be missing from the cache. */
bool node_is_writable(const struct cached_node *cached);
bool node_is_unconfirmed(const struct cached_node *cached);

/* How many writes might be. One that is refused stops counting, and a new version ends them all. */
unsigned node_count_unconfirmed(const struct cached_node *cached);

/* The next node that is writable and due to be planned again, or NULL. It stays next until
 * node_writer_send() is called for it. */
struct cached_node *node_writer_next_requeue(const struct node_writer *writer);

/* Consumes the builder. An empty one sends nothing, unless an earlier write is unconfirmed. */
void node_writer_send(struct node_writer *writer, struct engine_context *ctx,
                      struct cached_node *cached, struct patch_builder *builder);

/* Returns the node that the reply was about, or NULL if it is gone. */
struct cached_node *node_writer_on_reply(struct node_writer *writer, struct engine_context *ctx,
                                         const struct reply *reply);

/* For a node that is new, or that the watch shows at another version. */
void node_writer_on_new_version(struct node_writer *writer, struct engine_context *ctx,
                                struct cached_node *cached);

/* Before a node leaves the store. */
void node_writer_forget(struct node_writer *writer, struct cached_node *cached);

/* Ends one expired wait and returns its node, or returns NULL. */
struct cached_node *node_writer_wake(struct node_writer *writer, struct engine_context *ctx);
