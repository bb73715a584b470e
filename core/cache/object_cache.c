#include "core/cache/object_cache.h"

#include "core/base/memory.h"

const char *cached_object_name(const void *cached)
{
    return ((const struct cached_object *)cached)->object->name;
}

struct cached_object *object_cache_find(const struct object_cache *cache, const char *name)
{
    return vector_find(&cache->entries, name, cached_object_name);
}

struct cached_object *object_cache_add(struct object_cache *cache, struct object *object)
{
    struct cached_object *cached = memory_new(sizeof *cached);
    cached->object = object_retain(object);
    cached->status_stale = true;
    (void)vector_set_member(&cache->entries, cached, true, cached_object_name);
    return cached;
}

void object_cache_remove(struct object_cache *cache, struct cached_object *cached)
{
    (void)vector_set_member(&cache->entries, cached, false, cached_object_name);
    object_release(cached->object);
    free(cached);
}
