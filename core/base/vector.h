/* An ordered list of pointers that it does not own. A zeroed vector is empty and ready. */
#pragma once

#include "core/base/compiler.h"

struct vector {
    void **items;
    size_t count;
    size_t capacity;
};

void vector_fini(struct vector *vector);
/* The same, and calls free() on each item. */
void vector_free_items(struct vector *vector);
void vector_append(struct vector *vector, void *item);
void vector_insert(struct vector *vector, size_t index, void *item);
void vector_remove_at(struct vector *vector, size_t index);

/* The item must be there. */
void vector_remove(struct vector *vector, const void *item);

/* For a vector sorted by name: the index at which `name` is, or would be inserted. */
size_t vector_rank(const struct vector *vector, const char *name,
                   const char *(*name_of)(const void *item));

/* For the same: the item of this name, or NULL. */
void *vector_find(const struct vector *vector, const char *name,
                  const char *(*name_of)(const void *item));

/* For the same, with unique names: adds or removes the item. Returns whether that was a change. */
bool vector_set_member(struct vector *vector, void *item, bool wanted,
                       const char *(*name_of)(const void *item));
