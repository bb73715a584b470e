/* A hash table from borrowed strings to non-NULL pointers. A zeroed map is empty and ready. */
#pragma once

#include "core/base/compiler.h"

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

void map_fini(struct map *map);

/* The same, and passes each value to `release`, in no particular order. */
void map_fini_with(struct map *map, void (*release)(void *value));

/* NULL if absent. */
void *map_get(const struct map *map, const char *key);

/* The key must be absent, and must outlive its entry. */
void map_add(struct map *map, const char *key, void *value);

/* The key must be present. */
void map_remove(struct map *map, const char *key);

/* Walks an unchanging map from a cursor of 0, until NULL. The order must not reach any output. */
void *map_next(const struct map *map, size_t *cursor);

/* For a map that owns its keys and values, and that only these three change. */

/* The key's value, which is `value_bytes` of zeroes if it was absent. */
void *map_entry(struct map *map, const char *key, size_t value_bytes);
/* Does nothing if the key is absent. */
void map_free_entry(struct map *map, const char *key);
void map_free_entries(struct map *map);
