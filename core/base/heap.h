/* A min-heap of entries that are embedded in their owners, ordered by key and then by name, so
 * that ties never fall to addresses. Zeroed heaps and entries are ready. */
#pragma once

#include "core/base/vector.h"

struct heap_entry {
    int64_t key;
    const char *name;
    size_t position; /* One-based; 0 while in no heap. */
};

struct heap {
    struct vector entries;
};

void heap_fini(struct heap *heap);

/* The order of two entries, as qsort() takes it. */
int heap_entry_compare(const void *first, const void *second);

/* Adds the entry, or moves it if it is already in this heap. `name` must outlive its stay. */
void heap_put(struct heap *heap, struct heap_entry *entry, int64_t key, const char *name);

/* Does nothing to an entry that is in no heap. */
void heap_remove(struct heap *heap, struct heap_entry *entry);

/* NULL if empty. */
struct heap_entry *heap_first(const struct heap *heap);

/* INT64_MAX if empty. */
int64_t heap_first_key(const struct heap *heap);

/* Removes and returns the first entry if its key is at most `key`; otherwise NULL. */
struct heap_entry *heap_take_due(struct heap *heap, int64_t key);
