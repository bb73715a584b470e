/* Remembers which strings it has met, in a fixed space: it may take a stranger for one of them, but
 * never the reverse. A zeroed sieve is empty and ready. */
#pragma once

#include "core/base/arena.h"

enum {
    SIEVE_BITS = 4096
};

struct sieve {
    uint64_t bits[SIEVE_BITS / 64];
};

/* Returns whether that changed the sieve. */
bool sieve_add(struct sieve *sieve, const char *text);
bool sieve_may_hold(const struct sieve *sieve, const char *text);

/* A string such as "unread 52" that any sieve takes for this one, and that does not give it away.
 */
const char *sieve_stand_in(struct arena *arena, const char *text);
