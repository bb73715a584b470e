#include "core/model/pairs.h"

#include <string.h>

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct pair *)a)->key, ((const struct pair *)b)->key);
}

/* The index at which `key` is, or would be inserted. */
static size_t rank_of(struct pairs pairs, const char *key)
{
    size_t low = 0;
    size_t high = pairs.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(pairs.items[middle].key, key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void pairs_sort(struct pairs *pairs)
{
    /* The API server sends them sorted, so most calls end after one pass. */
    for (size_t i = 1; i < pairs->count; i++) {
        if (compare_keys(&pairs->items[i - 1], &pairs->items[i]) > 0) {
            qsort(pairs->items, pairs->count, sizeof *pairs->items, compare_keys);
            return;
        }
    }
}

const struct pair *pairs_find(struct pairs pairs, const char *key)
{
    size_t index = rank_of(pairs, key);
    bool found = index < pairs.count && text_equal(pairs.items[index].key, key);
    return found ? &pairs.items[index] : NULL;
}

const char *pairs_get(struct pairs pairs, const char *key)
{
    const struct pair *pair = pairs_find(pairs, key);
    return pair != NULL ? pair->value : NULL;
}

bool pairs_equal(struct pairs a, struct pairs b)
{
    if (a.count != b.count) {
        return false;
    }
    for (size_t i = 0; i < a.count; i++) {
        if (!text_equal(a.items[i].key, b.items[i].key) ||
            !text_equal(a.items[i].value, b.items[i].value)) {
            return false;
        }
    }
    return true;
}

struct pairs pairs_copy(struct arena *arena, struct pairs pairs)
{
    struct pairs copy = {ARENA_NEW(arena, struct pair, pairs.count), pairs.count};
    for (size_t i = 0; i < pairs.count; i++) {
        copy.items[i].key = arena_text(arena, pairs.items[i].key);
        copy.items[i].value = arena_text(arena, pairs.items[i].value);
    }
    return copy;
}

void pairs_put(struct arena *arena, struct pairs *pairs, const char *key, const char *value)
{
    size_t index = rank_of(*pairs, key);
    if (index == pairs->count || !text_equal(pairs->items[index].key, key)) {
        (void)ARENA_APPEND(arena, pairs);
        memmove(&pairs->items[index + 1], &pairs->items[index],
                (pairs->count - 1 - index) * sizeof *pairs->items);
    }
    pairs->items[index] = (struct pair){key, value};
}

struct pairs pairs_patched(struct arena *arena, struct pairs pairs, struct pairs patch)
{
    struct pairs result = {ARENA_NEW(arena, struct pair, pairs.count + patch.count), 0};
    for (size_t i = 0; i < pairs.count; i++) {
        if (pairs_find(patch, pairs.items[i].key) == NULL) {
            result.items[result.count++] = pairs.items[i];
        }
    }
    for (size_t i = 0; i < patch.count; i++) {
        if (patch.items[i].value != NULL) {
            result.items[result.count++] = patch.items[i];
        }
    }
    pairs_sort(&result);
    return result;
}
