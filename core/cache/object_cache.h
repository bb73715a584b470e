/* The cache of one kind of object. Only the watch updates it. A zeroed cache is empty and ready. */
#pragma once

#include "core/base/vector.h"
#include "core/cache/cached_object.h"

struct object_cache {
    struct vector entries; /* In order of name. */
};

static inline struct cached_object *object_cache_at(const struct object_cache *cache, size_t index)
{
    return cache->entries.items[index];
}

/* Of a struct cached_object, for vectors that are sorted by name. */
const char *cached_object_name(const void *cached);

/* NULL if absent. */
struct cached_object *object_cache_find(const struct object_cache *cache, const char *name);

struct cached_object *object_cache_add(struct object_cache *cache, struct object *object);
void object_cache_remove(struct object_cache *cache, struct cached_object *cached);
