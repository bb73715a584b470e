#include "test/sim/history_store.h"

#include <string.h>

enum {
    PAGE_ITEMS = 7
};

struct history_request history_request_copy(struct arena *arena, const struct history_request *call)
{
    struct node_repair *repair = NULL;
    if (call->repair != NULL) {
        repair = ARENA_NEW(arena, struct node_repair, 1);
        *repair = node_repair_copy(arena, call->repair);
    }
    return (struct history_request){call->verb, arena_string(arena, call->name),
                                    arena_string(arena, call->page), repair};
}

static size_t rank_of(const struct node_repairs *repairs, const char *name)
{
    size_t rank = 0;
    while (rank < repairs->count && strcmp(repairs->items[rank].name, name) < 0) {
        rank++;
    }
    return rank;
}

static struct node_repair *find(const struct node_repairs *repairs, const char *name)
{
    size_t rank = rank_of(repairs, name);
    return rank < repairs->count && string_equal(repairs->items[rank].name, name)
               ? &repairs->items[rank]
               : NULL;
}

void history_store_put(struct world *world, const struct node_repair *repair)
{
    struct node_repairs *repairs = &world->history->repairs;
    size_t rank = rank_of(repairs, repair->name);
    if (find(repairs, repair->name) == NULL) {
        (void)ARENA_APPEND(&world->arena, repairs);
        memmove(&repairs->items[rank + 1], &repairs->items[rank],
                (repairs->count - 1 - rank) * sizeof *repair);
    }
    repairs->items[rank] = node_repair_copy(&world->arena, repair);
    repairs->items[rank].resource_version =
        arena_format(&world->arena, "%lld", (long long)++world->history->version);
}

/* The token is the name to go on from. */
static struct history_answer list(const struct node_repairs *repairs, const char *page,
                                  struct arena *arena)
{
    struct history_answer answer = {.next_page = ""};
    size_t i = rank_of(repairs, page);
    for (; i < repairs->count && answer.items.count < PAGE_ITEMS; i++) {
        *ARENA_APPEND(arena, &answer.items) = repairs->items[i];
    }
    answer.next_page = i < repairs->count ? repairs->items[i].name : "";
    return answer;
}

static enum outcome carry_out(struct world *world, const struct history_request *call,
                              struct arena *arena, struct history_answer *answer)
{
    struct node_repairs *repairs = &world->history->repairs;
    struct node_repair *stored = find(repairs, call->name);
    if (call->verb == HISTORY_LIST) {
        *answer = list(repairs, call->page, arena);
    } else if (stored == NULL && call->verb != HISTORY_CREATE) {
        return OUTCOME_GONE;
    } else if (call->verb == HISTORY_GET) {
        *ARENA_APPEND(arena, &answer->items) = *stored;
    } else if (call->verb == HISTORY_DELETE) {
        if (stored->end_ms == TIME_UNSET ||
            world->clock.now.wall_ms - stored->end_ms < HISTORY_KEPT_MS) {
            world_fail(world, "NodeRepair %s is deleted before it has expired", stored->name);
        }
        repairs->count--;
        memmove(stored, stored + 1,
                (size_t)(repairs->items + repairs->count - stored) * sizeof *stored);
    } else if (stored != NULL &&
               !string_equal(stored->resource_version, call->repair->resource_version)) {
        return OUTCOME_CONFLICT;
    } else {
        history_store_put(world, call->repair);
    }
    return OUTCOME_DONE;
}

struct queued_input *history_store_answer(struct world *world, const struct request *request)
{
    struct queued_input *queued = queued_input_new_failure(request, OUTCOME_DONE, "");
    struct reply *reply = ARENA_NEW(&queued->arena, struct reply, 1);
    *reply = *queued->input.reply;
    reply->outcome = carry_out(world, &request->history, &queued->arena, &reply->history);
    queued->input.reply = reply;
    return queued;
}
