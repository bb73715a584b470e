#include "adapters/system/allocator.h"

#include <malloc.h>

enum {
    ARENAS_MAX = 2, /* By default there are eight for each core, and each keeps what it freed. */
    /* The buffers of TLS and curl are over this, and mostly unused. In a mapping of their own, only
     * the pages that they touch take memory. */
    OWN_MAPPING_BYTES = 16 * 1024,
};

void allocator_prefer_small(void)
{
    mallopt(M_ARENA_MAX, ARENAS_MAX);
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    mallopt(M_TOP_PAD, 0); /* Or they would be cut from the padding. */
}

void allocator_trim(void)
{
    malloc_trim(0);
}
