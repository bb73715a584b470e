#include "core/cache/object_cache.h"

#include "core/base/memory.h"

static const char *cached_object_name(const void *cached)
{
    return ((const struct cached_object *)cached)->object->name;
}

void object_cache_fini(struct object_cache *cache)
{
    while (cache->entries.count > 0) {
        object_cache_remove(cache, object_cache_at(cache, cache->entries.count - 1));
    }
    vector_fini(&cache->entries);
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
    vector_insert(&cache->entries, vector_rank(&cache->entries, object->name, cached_object_name),
                  cached);
    return cached;
}

void object_cache_remove(struct object_cache *cache, struct cached_object *cached)
{
    vector_remove_at(&cache->entries,
                     vector_rank(&cache->entries, cached->object->name, cached_object_name));
    object_release(cached->object);
    free(cached);
}

void object_cache_on_reply(struct object_cache *cache, struct engine_context *ctx,
                           const struct reply *reply)
{
    for (size_t i = 0; i < cache->entries.count; i++) {
        cached_object_on_reply(object_cache_at(cache, i), ctx, reply);
    }
}

void object_cache_wake(struct object_cache *cache, struct engine_context *ctx)
{
    for (size_t i = 0; i < cache->entries.count; i++) {
        struct cached_object *cached = object_cache_at(cache, i);
        pending_write_tick(&cached->pending, ctx, cached->object->kind);
    }
}

int64_t object_cache_deadline_ms(const struct object_cache *cache)
{
    int64_t deadline_ms = TIME_NEVER;
    for (size_t i = 0; i < cache->entries.count; i++) {
        deadline_ms = min_i64(deadline_ms, cached_object_deadline_ms(object_cache_at(cache, i)));
    }
    return deadline_ms;
}

bool object_cache_is_unconfirmed(const struct object_cache *cache)
{
    for (size_t i = 0; i < cache->entries.count; i++) {
        if (pending_write_is_unconfirmed(&object_cache_at(cache, i)->pending)) {
            return true;
        }
    }
    return false;
}
