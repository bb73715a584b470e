#include "core/budget/queue.h"

#include <string.h>

#include "core/base/memory.h"

#define RANK_WORTH_MS (30 * MINUTE_MS)

void queue_fini(struct queue *queue)
{
    assert(queue->subqueues.count == 0);
    vector_fini(&queue->subqueues);
}

int64_t queue_key(int64_t due_ms, int64_t rank)
{
    return due_ms - rank * RANK_WORTH_MS;
}

void queue_remove(struct queue *queue, struct queue_entry *entry)
{
    struct subqueue *subqueue = entry->subqueue;
    if (subqueue == NULL) {
        return;
    }
    heap_remove(&subqueue->entries, &entry->order);
    entry->subqueue = NULL;
    queue->changed = true;
    if (heap_first(&subqueue->entries) == NULL) {
        vector_remove(&queue->subqueues, subqueue);
        heap_fini(&subqueue->entries);
        free(subqueue);
    }
}

static struct subqueue *subqueue_for(struct queue *queue, void *owner,
                                     const struct budget_set *budgets, const char *node)
{
    size_t limits = budgets->limits.count;
    struct subqueue *wanted = memory_new(sizeof *wanted + limits);
    wanted->owner = owner;
    wanted->budgets = budgets;
    for (size_t i = 0; i < limits; i++) {
        wanted->counted[i] = budget_usage_counts(budgets->limits.items[i], node);
    }
    for (size_t i = 0; i < queue->subqueues.count; i++) {
        struct subqueue *known = queue->subqueues.items[i];
        if (known->budgets == budgets && memcmp(known->counted, wanted->counted, limits) == 0) {
            free(wanted);
            return known;
        }
    }
    vector_append(&queue->subqueues, wanted);
    return wanted;
}

void queue_put(struct queue *queue, struct queue_entry *entry, void *owner,
               const struct budget_set *budgets, const char *node, int64_t key)
{
    queue_remove(queue, entry);
    entry->subqueue = subqueue_for(queue, owner, budgets, node);
    heap_put(&entry->subqueue->entries, &entry->order, key, node);
    queue->changed = true;
}

const struct budget_usage *subqueue_first_full(const struct subqueue *subqueue)
{
    const struct vector *limits = &subqueue->budgets->limits;
    for (size_t i = 0; i < limits->count; i++) {
        if (!budget_usage_has_room(limits->items[i], subqueue->counted[i])) {
            return limits->items[i];
        }
    }
    return NULL;
}

bool subqueue_has_room(const struct subqueue *subqueue, bool may_spend)
{
    const struct vector *limits = &subqueue->budgets->limits;
    for (size_t i = 0; !may_spend && i < limits->count; i++) {
        if (budget_usage_limit(limits->items[i]) != BUDGET_UNLIMITED) {
            return false;
        }
    }
    return subqueue_first_full(subqueue) == NULL;
}

struct queue_entry *queue_next(const struct queue *queue, bool may_spend)
{
    struct heap_entry *best = NULL;
    for (size_t i = 0; i < queue->subqueues.count; i++) {
        const struct subqueue *subqueue = queue->subqueues.items[i];
        struct heap_entry *first = heap_first(&subqueue->entries);
        if (subqueue_has_room(subqueue, may_spend) &&
            (best == NULL || heap_entry_compare(first, best) < 0)) {
            best = first;
        }
    }
    return best != NULL ? CONTAINER_OF(best, struct queue_entry, order) : NULL;
}

size_t queue_ready_count(const struct queue *queue)
{
    size_t count = 0;
    for (size_t i = 0; i < queue->subqueues.count; i++) {
        const struct subqueue *subqueue = queue->subqueues.items[i];
        count += subqueue_has_room(subqueue, true) ? subqueue->entries.entries.count : 0;
    }
    return count;
}

static bool subqueue_waits_for(const struct subqueue *subqueue, const struct budget_usage *usage)
{
    const struct vector *limits = &subqueue->budgets->limits;
    for (size_t i = 0; i < limits->count; i++) {
        if (limits->items[i] == usage) {
            return !budget_usage_has_room(usage, subqueue->counted[i]);
        }
    }
    return false;
}

struct string_list queue_line(const struct queue *queue, const struct budget_usage *usage,
                              struct arena *arena)
{
    struct {
        struct heap_entry *items;
        size_t count;
    } waiting = {0};
    for (size_t i = 0; i < queue->subqueues.count; i++) {
        const struct subqueue *subqueue = queue->subqueues.items[i];
        size_t count = subqueue_waits_for(subqueue, usage) ? subqueue->entries.entries.count : 0;
        for (size_t k = 0; k < count; k++) {
            *ARENA_APPEND(arena, &waiting) =
                *(struct heap_entry *)subqueue->entries.entries.items[k];
        }
    }
    LIST_SORT(waiting, heap_entry_compare);

    CLEANUP(map_fini) struct map listed = {0};
    struct string_list line = {0};
    for (size_t i = 0; i < waiting.count; i++) {
        const char *name = waiting.items[i].name;
        if (map_get(&listed, name) == NULL) { /* A node takes its best score. */
            map_add(&listed, name, &waiting.items[i]);
            *ARENA_APPEND(arena, &line) = name;
        }
    }
    return line;
}
