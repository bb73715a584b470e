#include "core/base/sieve.h"

#include <stdio.h>

static size_t bit_of(const char *text)
{
    return text_hash(text) % SIEVE_BITS;
}

bool sieve_add(struct sieve *sieve, const char *text)
{
    size_t bit = bit_of(text);
    uint64_t before = sieve->bits[bit / 64];
    sieve->bits[bit / 64] |= UINT64_C(1) << bit % 64;
    return sieve->bits[bit / 64] != before;
}

bool sieve_may_hold(const struct sieve *sieve, const char *text)
{
    size_t bit = bit_of(text);
    return (sieve->bits[bit / 64] >> bit % 64 & 1) != 0;
}

const char *sieve_stand_in(struct arena *arena, const char *text)
{
    size_t bit = bit_of(text);
    char candidate[32];
    unsigned serial = 0;
    do {
        (void)snprintf(candidate, sizeof candidate, "unread %u", serial++);
    } while (bit_of(candidate) != bit);
    return arena_text(arena, candidate);
}
