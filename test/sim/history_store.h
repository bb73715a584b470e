/* The API server's part for NodeRepairs. */
#pragma once

#include "adapters/memory/queued_input.h"
#include "test/sim/world.h"

#define HISTORY_KEPT_MS (30 * DAY_MS)

/* In the world's arena. No run fills it, so deleting one before it expires fails the run. */
struct history_store {
    struct node_repairs repairs; /* In order of name. */
    int64_t version;
};

struct history_request history_request_copy(struct arena *arena,
                                            const struct history_request *call);

/* Creates or replaces one, under a new version. */
void history_store_put(struct world *world, const struct node_repair *repair);

struct queued_input *history_store_answer(struct world *world, const struct request *request);
