#include "core/base/map.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/strings.h"

struct map_slot {
    const char *key;
    void *value;
};

static size_t home_of(const struct map *map, const char *key)
{
    uint64_t hash = string_hash(key);
    return (size_t)(hash ^ (hash >> 32U)) & (map->capacity - 1);
}

/* The slot that holds `key`, or the free one where it belongs. */
static struct map_slot *probe(const struct map *map, const char *key)
{
    size_t index = home_of(map, key);
    while (map->slots[index].key != NULL && strcmp(map->slots[index].key, key) != 0) {
        index = (index + 1) & (map->capacity - 1);
    }
    return &map->slots[index];
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity > 0 ? old.capacity * 2 : 8;
    map->slots = memory_new(map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key != NULL) {
            *probe(map, old.slots[i].key) = old.slots[i];
        }
    }
    free(old.slots);
}

void map_fini(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

void map_fini_with(struct map *map, void (*release)(void *value))
{
    size_t cursor = 0;
    for (void *value; (value = map_next(map, &cursor)) != NULL;) {
        release(value);
    }
    map_fini(map);
}

void *map_get(const struct map *map, const char *key)
{
    return map->count > 0 ? probe(map, key)->value : NULL;
}

void map_add(struct map *map, const char *key, void *value)
{
    if ((map->count + 1) * 4 > map->capacity * 3) {
        grow(map);
    }
    struct map_slot *slot = probe(map, key);
    assert(slot->key == NULL && value != NULL);
    *slot = (struct map_slot){key, value};
    map->count++;
}

void map_remove(struct map *map, const char *key)
{
    assert(map->count > 0);
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(probe(map, key) - map->slots);
    assert(map->slots[hole].key != NULL);

    /* Closing the hole leaves no tombstones for churning names to pile up. */
    for (size_t next = (hole + 1) & mask; map->slots[next].key != NULL; next = (next + 1) & mask) {
        size_t displacement = (next - home_of(map, map->slots[next].key)) & mask;
        if (displacement >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole] = (struct map_slot){0};
    map->count--;
}

void *map_next(const struct map *map, size_t *cursor)
{
    while (*cursor < map->capacity) {
        void *value = map->slots[(*cursor)++].value;
        if (value != NULL) {
            return value;
        }
    }
    return NULL;
}

void *map_entry(struct map *map, const char *key, size_t value_bytes)
{
    char *value = map_get(map, key);
    if (value == NULL) {
        size_t key_bytes = strlen(key) + 1;
        value = memory_new(value_bytes + key_bytes);
        map_add(map, memcpy(value + value_bytes, key, key_bytes), value);
    }
    return value;
}

void map_free_entry(struct map *map, const char *key)
{
    void *value = map_get(map, key);
    if (value != NULL) {
        map_remove(map, key);
        free(value);
    }
}

void map_free_entries(struct map *map)
{
    map_fini_with(map, free);
}
