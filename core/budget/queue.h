/* The nodes that wait for room in their budgets, and the order in which they get it.
 *
 * Candidates go by `rank + age / 30m`. All ages grow alike, so that order is the order of the
 * fixed key `due - rank * 30m`, and nothing is ever sorted again. Candidates that face the same
 * budgets share a subqueue, so a full budget is passed over at the cost of one look at each
 * subqueue. */
#pragma once

#include "core/base/heap.h"
#include "core/budget/tracker.h"

struct subqueue {
    void *owner; /* Such as a policy's state. */
    const struct budget_set *budgets;
    struct heap entries;
    bool counted[]; /* For each of the set's limits: whether these nodes count there already. */
};

/* Embedded in whatever waits. Zeroed, it is in no queue. */
struct queue_entry {
    struct heap_entry order;
    struct subqueue *subqueue;
};

/* A zeroed queue is empty and ready. */
struct queue {
    struct vector subqueues; /* None is empty. */
    bool changed;            /* Set when a subqueue gains or loses; the caller clears it. */
};

/* The queue must be empty. */
void queue_fini(struct queue *queue);

/* The smaller, the sooner its turn. */
int64_t queue_key(int64_t due_ms, int64_t rank);

/* Adds or moves the entry. Call it again whenever the budgets that the node counts in change. */
void queue_put(struct queue *queue, struct queue_entry *entry, void *owner,
               const struct budget_set *budgets, const char *node, int64_t key);
void queue_remove(struct queue *queue, struct queue_entry *entry);

/* The first budget that has no room for the subqueue's nodes, or NULL. */
const struct budget_usage *subqueue_first_full(const struct subqueue *subqueue);

/* Unless `may_spend`, only nodes that no budget limits have room. */
bool subqueue_has_room(const struct subqueue *subqueue, bool may_spend);

/* The best entry that has room, or NULL. */
struct queue_entry *queue_next(const struct queue *queue, bool may_spend);

/* How many entries have room. */
size_t queue_ready_count(const struct queue *queue);

/* The nodes that wait for room in this budget, each once, next first. */
struct string_list queue_line(const struct queue *queue, const struct budget_usage *usage,
                              struct arena *arena);
