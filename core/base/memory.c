#include "core/base/memory.h"

#include <string.h>

static void *checked(void *block)
{
    if (block == NULL) {
        panic("out of memory");
    }
    return block;
}

void *memory_new(size_t bytes)
{
    return checked(calloc(1, bytes > 0 ? bytes : 1));
}

void *memory_resize(void *block, size_t count, size_t item_bytes)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes)) {
        panic("allocation size overflows");
    }
    return checked(realloc(block, bytes > 0 ? bytes : 1));
}

void *memory_reach(void *block, size_t *capacity, size_t index, size_t item_bytes)
{
    if (index < *capacity) {
        return block;
    }
    size_t grown = index + index / 2 + 4;
    char *bytes = memory_resize(block, grown, item_bytes);
    memset(bytes + *capacity * item_bytes, 0, (grown - *capacity) * item_bytes);
    *capacity = grown;
    return bytes;
}
