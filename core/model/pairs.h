/* Labels and annotations: unique keys, sorted. */
#pragma once

#include "core/base/arena.h"

struct pair {
    const char *key;
    const char *value; /* In a patch, NULL removes the key. */
};

struct pairs {
    struct pair *items;
    size_t count;
};

/* Puts freshly decoded pairs in order. */
void pairs_sort(struct pairs *pairs);

/* NULL if absent. */
const struct pair *pairs_find(struct pairs pairs, const char *key);
const char *pairs_get(struct pairs pairs, const char *key);

bool pairs_equal(struct pairs a, struct pairs b);
struct pairs pairs_copy(struct arena *arena, struct pairs pairs);

/* Sets one key, borrowing both strings. `pairs` must have been built by this function alone. */
void pairs_put(struct arena *arena, struct pairs *pairs, const char *key, const char *value);

/* What `pairs` become under a merge patch. The strings are borrowed. */
struct pairs pairs_patched(struct arena *arena, struct pairs pairs, struct pairs patch);
