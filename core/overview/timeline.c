#include "core/overview/timeline.h"

#include <string.h>

void history_timeline_add(struct node_repairs *timeline, struct node_repairs repairs,
                          struct history_filter filter, struct arena *arena)
{
    for (size_t i = 0; i < repairs.count; i++) {
        const struct node_repair *repair = &repairs.items[i];
        bool is_recent = filter.since_ms == TIME_UNSET || !node_repair_has_ended(repair) ||
                         repair->end_ms >= filter.since_ms;
        if (is_recent && (filter.node == NULL || string_equal(repair->node_name, filter.node))) {
            *ARENA_APPEND(arena, timeline) = node_repair_copy(arena, repair);
        }
    }
}

static int compare_starts(const void *left, const void *right)
{
    const struct node_repair *a = left;
    const struct node_repair *b = right;
    int order = (a->start_ms > b->start_ms) - (a->start_ms < b->start_ms);
    return order != 0 ? order : strcmp(a->name, b->name);
}

void history_timeline_sort(struct node_repairs timeline)
{
    LIST_SORT(timeline, compare_starts);
}
