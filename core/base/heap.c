#include "core/base/heap.h"

#include <string.h>

static struct heap_entry *entry_at(const struct heap *heap, size_t position)
{
    return heap->entries.items[position - 1];
}

static void put_at(struct heap *heap, struct heap_entry *entry, size_t position)
{
    heap->entries.items[position - 1] = entry;
    entry->position = position;
}

int heap_entry_compare(const void *first, const void *second)
{
    const struct heap_entry *a = first;
    const struct heap_entry *b = second;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    return strcmp(a->name, b->name);
}

/* Fills the hole at `position` with `entry`, sifting it up or down as needed. */
static void sift(struct heap *heap, struct heap_entry *entry, size_t position)
{
    while (position > 1 && heap_entry_compare(entry, entry_at(heap, position / 2)) < 0) {
        put_at(heap, entry_at(heap, position / 2), position);
        position /= 2;
    }
    for (size_t child = position * 2; child <= heap->entries.count; child = position * 2) {
        if (child < heap->entries.count &&
            heap_entry_compare(entry_at(heap, child + 1), entry_at(heap, child)) < 0) {
            child++;
        }
        if (heap_entry_compare(entry_at(heap, child), entry) >= 0) {
            break;
        }
        put_at(heap, entry_at(heap, child), position);
        position = child;
    }
    put_at(heap, entry, position);
}

void heap_fini(struct heap *heap)
{
    vector_fini(&heap->entries);
}

void heap_put(struct heap *heap, struct heap_entry *entry, int64_t key, const char *name)
{
    if (entry->position == 0) {
        vector_append(&heap->entries, entry);
        entry->position = heap->entries.count;
    }
    assert(entry_at(heap, entry->position) == entry);
    entry->key = key;
    entry->name = name;
    sift(heap, entry, entry->position);
}

void heap_remove(struct heap *heap, struct heap_entry *entry)
{
    if (entry->position == 0) {
        return;
    }
    assert(entry_at(heap, entry->position) == entry);
    struct heap_entry *last = entry_at(heap, heap->entries.count--);
    if (last != entry) {
        sift(heap, last, entry->position);
    }
    entry->position = 0;
}

struct heap_entry *heap_first(const struct heap *heap)
{
    return heap->entries.count > 0 ? entry_at(heap, 1) : NULL;
}

int64_t heap_first_key(const struct heap *heap)
{
    return heap->entries.count > 0 ? entry_at(heap, 1)->key : INT64_MAX;
}

struct heap_entry *heap_take_due(struct heap *heap, int64_t key)
{
    struct heap_entry *first = heap_first(heap);
    if (first == NULL || first->key > key) {
        return NULL;
    }
    heap_remove(heap, first);
    return first;
}
