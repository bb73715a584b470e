#include "core/base/vector.h"

#include <string.h>

#include "core/base/memory.h"

void vector_fini(struct vector *vector)
{
    free(vector->items);
    *vector = (struct vector){0};
}

void vector_free_items(struct vector *vector)
{
    for (size_t i = 0; i < vector->count; i++) {
        free(vector->items[i]);
    }
    vector_fini(vector);
}

void vector_append(struct vector *vector, void *item)
{
    vector_insert(vector, vector->count, item);
}

void vector_insert(struct vector *vector, size_t index, void *item)
{
    assert(index <= vector->count);
    vector->items = memory_reach(vector->items, &vector->capacity, vector->count, sizeof(void *));
    memmove(vector->items + index + 1, vector->items + index,
            (vector->count - index) * sizeof(void *));
    vector->items[index] = item;
    vector->count++;
}

void vector_remove_at(struct vector *vector, size_t index)
{
    assert(index < vector->count);
    vector->count--;
    memmove(vector->items + index, vector->items + index + 1,
            (vector->count - index) * sizeof(void *));
}

void vector_remove(struct vector *vector, const void *item)
{
    size_t index = 0;
    while (index < vector->count && vector->items[index] != item) {
        index++;
    }
    vector_remove_at(vector, index);
}

size_t vector_rank(const struct vector *vector, const char *name,
                   const char *(*name_of)(const void *item))
{
    size_t low = 0;
    size_t high = vector->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(name_of(vector->items[middle]), name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void *vector_find(const struct vector *vector, const char *name,
                  const char *(*name_of)(const void *item))
{
    size_t index = vector_rank(vector, name, name_of);
    bool found = index < vector->count && strcmp(name_of(vector->items[index]), name) == 0;
    return found ? vector->items[index] : NULL;
}

bool vector_set_member(struct vector *vector, void *item, bool wanted,
                       const char *(*name_of)(const void *item))
{
    size_t index = vector_rank(vector, name_of(item), name_of);
    bool present = index < vector->count && vector->items[index] == item;
    if (wanted && !present) {
        vector_insert(vector, index, item);
    } else if (present && !wanted) {
        vector_remove_at(vector, index);
    }
    return present != wanted;
}
