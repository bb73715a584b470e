/* A size-class allocator, against fragmentation. When every node grows, the slabs of the old size
 * empty and are freed whole. malloc would leave holes too small for the new blocks. */
#pragma once

#include "core/base/compiler.h"

enum {
    SLAB_STEP_BYTES = 16,
    SLAB_SIZES = 128, /* A larger block gets a slab to itself. */
};

/* A zeroed pool is empty. It must not move, and needs no release once its blocks are gone. */
struct slab_pool {
    struct slab *with_room[SLAB_SIZES];
    bool solitary; /* Every block gets a slab to itself, where a sanitizer can check its bounds. */
};

/* Not zeroed. Aligned for pointers and 64-bit numbers. */
void *slab_take(struct slab_pool *pool, size_t bytes) __attribute__((returns_nonnull));
void slab_release(void *block);
