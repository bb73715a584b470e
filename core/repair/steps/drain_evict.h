/* One round of evictions. */
#pragma once

#include "core/repair/steps/drain_progress.h"

/* Evicts the present wave, or at the deadline deletes, and notes in `progress` what came of it.
 * False if the caller must return. */
bool drain_evict(struct repair *repair, const struct drain_rules *rules,
                 struct drain_progress *progress, int64_t deadline_ms);

/* Names the pods that must not be evicted, and why. NULL if there are none. */
const char *drain_describe_kept(struct arena *arena, const struct drain_progress *progress);
