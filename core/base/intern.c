#include "core/base/intern.h"

#include <string.h>

#include "core/base/memory.h"

struct intern_entry {
    uint32_t references;
    char text[];
};

void intern_pool_fini(struct intern_pool *pool)
{
    assert(pool->entries.count == 0);
    map_fini(&pool->entries);
}

const char *intern_acquire(struct intern_pool *pool, const char *text)
{
    struct intern_entry *entry = map_get(&pool->entries, text);
    if (entry == NULL) {
        size_t bytes = strlen(text) + 1;
        entry = memory_new(sizeof *entry + bytes);
        memcpy(entry->text, text, bytes);
        map_add(&pool->entries, entry->text, entry);
    }
    entry->references++;
    return entry->text;
}

void intern_release(struct intern_pool *pool, const char *interned)
{
    struct intern_entry *entry = map_get(&pool->entries, interned);
    assert(entry != NULL && entry->text == interned);
    if (--entry->references == 0) {
        map_remove(&pool->entries, interned);
        free(entry);
    }
}
