/* One shared copy of each set of labels, the host name aside. Zeroed, it is empty and ready. */
#pragma once

#include "core/base/intern.h"
#include "core/base/slab.h"
#include "core/model/labels.h"

struct label_sets {
    struct map by_digest;
    struct slab_pool blocks;
};

/* Every set must have been released. */
void label_sets_fini(struct label_sets *sets);

/* Equal labels that borrow only the host name, and that last until they are released. */
struct labels label_sets_acquire(struct label_sets *sets, struct intern_pool *strings,
                                 struct labels labels);
void label_sets_release(struct label_sets *sets, struct intern_pool *strings, struct labels labels);
