#include "core/remediation/queue.h"

#include <string.h>

#include "core/base/memory.h"

#define RANK_WORTH_MS (30 * MINUTE_MS)

void queue_fini(struct queue *queue)
{
    assert(queue->lanes.count == 0 && heap_first(&queue->removals) == NULL);
    heap_fini(&queue->removals);
    vector_fini(&queue->lanes);
}

void queue_withdraw(struct queue *queue, struct episode *episode)
{
    struct lane *lane = episode->lane;
    if (lane == NULL) {
        heap_remove(&queue->removals, &episode->place);
        return;
    }
    heap_remove(&lane->episodes, &episode->place);
    episode->lane = NULL;
    queue->changed = true;
    if (heap_first(&lane->episodes) == NULL) {
        vector_remove(&queue->lanes, lane);
        heap_fini(&lane->episodes);
        free(lane);
    }
}

void queue_removal(struct queue *queue, struct episode *episode)
{
    queue_withdraw(queue, episode);
    heap_put(&queue->removals, &episode->place, 0, episode->record->node->name);
}

static struct lane *lane_like(struct queue *queue, struct lane wanted)
{
    for (size_t i = 0; i < queue->lanes.count; i++) {
        struct lane *lane = queue->lanes.items[i];
        queue->work++;
        if (lane->tracker == wanted.tracker && lane->pool == wanted.pool &&
            lane->charged == wanted.charged && lane->in_fallback == wanted.in_fallback) {
            return lane;
        }
    }
    struct lane *lane = memory_new(sizeof *lane);
    *lane = wanted;
    lane->episodes.comparisons = &queue->work;
    vector_append(&queue->lanes, lane);
    return lane;
}

int64_t queue_key(int64_t due_ms, int64_t rank)
{
    return due_ms - rank * RANK_WORTH_MS;
}

void queue_addition(struct queue *queue, struct episode *episode, const struct ledger *ledger)
{
    queue_withdraw(queue, episode);
    episode->lane = lane_like(queue, (struct lane){
                                         .tracker = episode->tracker,
                                         .pool = ledger_pool_of(ledger, episode->record),
                                         .charged = ledger_is_charged(ledger, episode->record),
                                         .in_fallback = episode->in_fallback,
                                     });
    heap_put(&episode->lane->episodes, &episode->place,
             queue_key(episode->decision.due_ms, episode->tracker->rank),
             episode->record->node->name);
    queue->changed = true;
}

const struct account *lane_full_account(const struct lane *lane)
{
    if (!tracker_falls_back(lane->tracker, lane->pool)) {
        return pool_full_account(lane->pool, lane->charged);
    }
    const struct account *fallback = &lane->tracker->fallback;
    return account_has_room(fallback, lane->in_fallback) ? NULL : fallback;
}

bool lane_has_room(const struct lane *lane, bool may_spend)
{
    return may_spend
               ? lane_full_account(lane) == NULL
               : !pool_is_limited(lane->pool) && !tracker_falls_back(lane->tracker, lane->pool);
}

static int compare_places(const void *first, const void *second)
{
    const struct heap_entry *a = first;
    const struct heap_entry *b = second;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    return strcmp(a->name, b->name);
}

struct episode *queue_next(struct queue *queue, bool may_spend)
{
    struct heap_entry *removal = heap_first(&queue->removals);
    if (removal != NULL) {
        return CONTAINER_OF(removal, struct episode, place);
    }
    struct heap_entry *best = NULL;
    for (size_t i = 0; i < queue->lanes.count; i++) {
        const struct lane *lane = queue->lanes.items[i];
        struct heap_entry *first = heap_first(&lane->episodes);
        queue->work++;
        if (lane_has_room(lane, may_spend) && (best == NULL || compare_places(first, best) < 0)) {
            best = first;
        }
    }
    return best != NULL ? CONTAINER_OF(best, struct episode, place) : NULL;
}

static bool lane_waits_for(const struct lane *lane, const struct account *account)
{
    for (size_t i = 0; lane->pool != NULL && i < lane->pool->accounts.count; i++) {
        if (lane->pool->accounts.items[i] == account) {
            return !account_has_room(account, lane->charged);
        }
    }
    return lane_full_account(lane) == account;
}

struct text_list queue_line(const struct queue *queue, const struct account *account,
                            struct arena *arena)
{
    struct {
        struct heap_entry *items;
        size_t count;
    } places = {0};
    for (size_t i = 0; i < queue->lanes.count; i++) {
        const struct lane *lane = queue->lanes.items[i];
        size_t count = lane_waits_for(lane, account) ? lane->episodes.entries.count : 0;
        for (size_t k = 0; k < count; k++) {
            *ARENA_APPEND(arena, &places) = *(struct heap_entry *)lane->episodes.entries.items[k];
        }
    }
    if (places.count > 1) {
        qsort(places.items, places.count, sizeof *places.items, compare_places);
    }

    CLEANUP(map_fini) struct map listed = {0};
    struct text_list line = {0};
    for (size_t i = 0; i < places.count; i++) {
        const char *name = places.items[i].name;
        if (map_get(&listed, name) == NULL) { /* A node takes its best score. */
            map_add(&listed, name, &places.items[i]);
            *ARENA_APPEND(arena, &line) = name;
        }
    }
    return line;
}
