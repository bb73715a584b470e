#include "adapters/kube/read_batching.h"

enum {
    PAUSE_MS = 20,
    LIST_PAUSE_MS = 3,
    INPUT_WEIGHT_MS = 10,
    DENSE_MS = 15 * INPUT_WEIGHT_MS, /* More than the few inputs that one taint brings. */
    BUCKET_MS = 2 * DENSE_MS,
};

void read_batching_note(struct read_batching *batching, size_t inputs, bool listing_nodes,
                        int64_t now_ms)
{
    int64_t level_ms = max_i64(batching->drained_ms - now_ms, 0);
    level_ms = min_i64(level_ms + (int64_t)inputs * INPUT_WEIGHT_MS, BUCKET_MS);
    batching->drained_ms = now_ms + level_ms;
    if (inputs > 0 && level_ms > DENSE_MS) {
        batching->until_ms = now_ms + PAUSE_MS;
    }
    if (inputs > 0 && listing_nodes) {
        batching->list_until_ms = now_ms + LIST_PAUSE_MS;
    }
}

int64_t read_batching_resume_ms(const struct read_batching *batching, bool only_watches)
{
    return only_watches ? batching->until_ms : batching->list_until_ms;
}
