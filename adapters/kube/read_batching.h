/* When the sockets may be left unread for a moment, so that input gathers. Waking up costs about as
 * much as reading a heartbeat, and a fifth of reading one of a list's thousands of pieces. Times
 * are monotonic. */
#pragma once

#include "core/base/instant.h"

/* Zeroed, it is ready. */
struct read_batching {
    int64_t drained_ms; /* When a bucket that each input fills, and time drains, will be empty. */
    int64_t until_ms;   /* The pause of watches that bring over a hundred inputs a second. */
    int64_t list_until_ms; /* The shorter one of a list of nodes, which applies to every read. */
};

void read_batching_note(struct read_batching *batching, size_t inputs, bool listing_nodes,
                        int64_t now_ms);

/* When to read again. A list, or the reply to a write, does not wait for a batch of heartbeats. */
int64_t read_batching_resume_ms(const struct read_batching *batching, bool only_watches);
