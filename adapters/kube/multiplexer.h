/* Runs many transfers on one thread, and carries what they bring to the loop. */
#pragma once

#include <sys/epoll.h>

#include "adapters/kube/transfer.h"
#include "core/base/random.h"
#include "ports/cluster.h"

enum {
    MULTIPLEXER_READY_MAX = 64 /* More sockets than are ever open. */
};

struct multiplexer {
    struct kube_client *client;
    struct random random;   /* For the jitter of all who use it. */
    struct input_sink sink; /* Set for the length of a wait. */
    size_t delivered;

    CURLM *multi;
    int wake_descriptor;
    int epoll_descriptor;
    struct epoll_event ready[MULTIPLEXER_READY_MAX]; /* As the last poll found them. */
    size_t ready_count;
};

void multiplexer_init(struct multiplexer *multiplexer, struct kube_client *client);
void multiplexer_fini(struct multiplexer *multiplexer);

/* Neither may be called from within a curl callback. A transfer is removed before it is told that
 * it has finished; removing it again is harmless. */
void multiplexer_add(struct multiplexer *multiplexer, struct transfer *transfer);
void multiplexer_remove(struct multiplexer *multiplexer, struct transfer *transfer);

/* Waits until a transfer can move, for a wake-up or for the timeout. Says if a transfer can move.
 */
bool multiplexer_poll(struct multiplexer *multiplexer, int64_t timeout_ms);

/* Sleeps, whatever the transfers could do. A wake-up ends it, and then the next poll too. */
void multiplexer_pause(const struct multiplexer *multiplexer, int64_t timeout_ms);

/* Moves the transfers that the last poll found ready, and those with a timer that is due. */
void multiplexer_perform(struct multiplexer *multiplexer);

void multiplexer_deliver(struct multiplexer *multiplexer, struct input input);

/* Safe in any thread and in a signal handler. */
void multiplexer_wake(const struct multiplexer *multiplexer);
