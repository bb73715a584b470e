#include "adapters/kube/gathering.h"

enum {
    PAUSE_MS = 20,
    INPUT_WEIGHT_MS = 10,
    DENSE_MS = 15 * INPUT_WEIGHT_MS, /* More than the few inputs that one taint brings. */
    BUCKET_MS = 2 * DENSE_MS,
};

void gathering_note(struct gathering *gathering, size_t inputs, int64_t now_ms)
{
    int64_t level_ms = time_later(gathering->drained_ms - now_ms, 0);
    level_ms = time_earlier(level_ms + (int64_t)inputs * INPUT_WEIGHT_MS, BUCKET_MS);
    gathering->drained_ms = now_ms + level_ms;
    if (inputs > 0 && level_ms > DENSE_MS) {
        gathering->until_ms = now_ms + PAUSE_MS;
    }
}
