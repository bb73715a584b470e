/* Sends intents to nodes, a bounded number at a time, and follows each write until it is settled.
 *
 * A patch is planned only when there is room to send it, so it rests on the freshest version and
 * the freshest guard, and nothing queued can hold up a taint. */
#pragma once

#include "core/base/heap.h"
#include "core/node/intent.h"
#include "core/node/store.h"
#include "core/step/step.h"

/* Zeroed but for `flights_max`, it is ready. */
struct node_writer {
    size_t flights_max;
    struct vector flights; /* Requests that await their reply. */
    struct heap timers;    /* Gates that wait, by monotonic deadline. */
    struct heap revisits;  /* Open gates whose node is due another look, oldest first. */
    int64_t last_ticket;
    size_t active; /* Nodes with a `write`. */
    size_t in_doubt;
};

/* Every node must have been forgotten. */
void node_writer_fini(struct node_writer *writer);

bool node_writer_has_room(const struct node_writer *writer);

/* Whether a write that can wait may go, and still leave room for a taint that cannot. */
bool node_writer_has_spare_room(const struct node_writer *writer);

/* Whether a write may be sent to the node now, and whether one might be missing from the cache. */
bool node_is_writable(const struct node_record *record);
bool node_is_in_doubt(const struct node_record *record);

/* The next node that is writable and due to be planned again, or NULL. It stays next until
 * node_writer_send() is called for it. */
struct node_record *node_writer_next_revisit(const struct node_writer *writer);

/* Takes the intent over. An empty one sends nothing, unless an earlier write needs settling. */
void node_writer_send(struct node_writer *writer, struct step *step, struct node_record *record,
                      struct intent *intent);

/* Returns the node that the reply was about, or NULL if it is gone. */
struct node_record *node_writer_on_reply(struct node_writer *writer, struct step *step,
                                         const struct reply *reply);

/* For a node that is new, or that the watch shows at another version. */
void node_writer_on_new_version(struct node_writer *writer, struct step *step,
                                struct node_record *record);

/* Before a node leaves the store. */
void node_writer_forget(struct node_writer *writer, struct node_record *record);

/* Opens one gate whose wait is over and returns its node, or returns NULL. */
struct node_record *node_writer_wake(struct node_writer *writer, struct step *step);
