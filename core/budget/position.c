#include "core/budget/position.h"

struct budget_line {
    const struct budget_usage *usage;
    struct map by_node;
};

/* Such as "third" or "21st", for a position that counts from one. */
static const char *ordinal(size_t position, struct arena *arena)
{
    static const char *const WORDS[] = {"first", "second",  "third",  "fourth", "fifth",
                                        "sixth", "seventh", "eighth", "ninth",  "tenth"};
    static const char *const SUFFIXES[] = {"th", "st", "nd", "rd"};
    assert(position > 0);
    if (position <= COUNT_OF(WORDS)) {
        return WORDS[position - 1];
    }
    size_t last = position / 10 % 10 == 1 || position % 10 > 3 ? 0 : position % 10;
    return arena_format(arena, "%zu%s", position, SUFFIXES[last]);
}

static const struct map *line_of(struct queue_positions *positions,
                                 const struct budget_usage *usage)
{
    for (size_t i = 0; i < positions->lines.count; i++) {
        if (positions->lines.items[i].usage == usage) {
            return &positions->lines.items[i].by_node;
        }
    }
    struct arena *arena = &positions->arena;
    struct budget_line *line = ARENA_APPEND(arena, &positions->lines);
    *line = (struct budget_line){.usage = usage};
    struct string_list names = queue_line(positions->queue, usage, arena);
    struct budget_forecast forecast = {
        .rules = usage->declared != NULL ? &usage->declared->rules : NULL, .limit = usage->limit};
    const char *name = budget_usage_name(usage, arena);
    const char *use = budget_usage_describe(usage, arena);
    const char *why = usage->limit.next_window != NULL
                          ? arena_format(arena, "and %s is %s", name, use)
                          : arena_format(arena, "%s (%s)", use, name);
    for (size_t i = 0; i < names.count; i++) {
        struct queue_position *position = ARENA_NEW(arena, struct queue_position, 1);
        position->phrase = arena_format(arena, "%s in line, %s", ordinal(i + 1, arena), why);
        position->until_ms = budget_forecast_room_ms(&forecast, usage->selected, usage->used + i);
        map_add(&line->by_node, names.items[i], position);
    }
    return &line->by_node;
}

void queue_positions_fini(struct queue_positions *positions)
{
    for (size_t i = 0; i < positions->lines.count; i++) {
        map_fini(&positions->lines.items[i].by_node);
    }
    arena_fini(&positions->arena);
}

bool queue_position_of(struct queue_positions *positions, const struct queue_entry *entry,
                       struct queue_position *position)
{
    const struct budget_usage *full =
        entry->subqueue != NULL ? subqueue_first_full(entry->subqueue) : NULL;
    if (full == NULL) {
        return false;
    }
    *position = *(struct queue_position *)map_get(line_of(positions, full), entry->order.name);
    /* Under several budgets, the room that one makes may go to others or be refused by the next. */
    if (entry->subqueue->budgets->limits.count > 1) {
        position->until_ms = TIME_NEVER;
    }
    return true;
}
