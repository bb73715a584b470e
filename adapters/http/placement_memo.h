/* Remembers the choice of policy for each namespace, so that a review costs one lookup however
 * many policies there are. Any thread may use it. */
#pragma once

#include <pthread.h>

#include "core/base/map.h"
#include "core/placement/choice.h"

struct placement_memo {
    pthread_mutex_t lock;
    uint64_t revision; /* Of the snapshot that the entries point into. */
    struct map choices;
    struct arena arena;
    size_t bytes; /* Roughly what they hold. */
};

void placement_memo_init(struct placement_memo *memo);
void placement_memo_fini(struct placement_memo *memo);

/* As placement_choose(). */
struct placement_choice placement_memo_choose(struct placement_memo *memo, struct arena *arena,
                                              const struct snapshot *snapshot,
                                              const char *namespace_name);
