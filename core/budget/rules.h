/* The limit that a budget's entries and windows set at any time. */
#pragma once

#include "core/budget/window.h"

#define BUDGET_UNLIMITED SIZE_MAX

struct budget_rule {
    size_t amount;
    bool is_percent;
    bool is_scheduled;
    struct window window;
};

struct budget_rules {
    struct {
        struct budget_rule *items;
        size_t count;
    } entries;
    struct {
        struct window *items;
        size_t count;
    } windows;
};

/* Checks the rest of the spec too, and borrows from it. The error names the field. */
MUST_USE bool budget_rules_read(const struct budget *budget, struct arena *arena,
                                struct budget_rules *rules, struct error *error);

/* The tightest entries that are active during a stretch of wall time. */
struct budget_limit {
    size_t count; /* Each is BUDGET_UNLIMITED if no such entry is active. */
    size_t percent;
    int64_t from_ms;
    int64_t until_ms;
    const struct window *next_window; /* NULL unless the budget has windows, and all are closed. */
    int64_t opens_ms;
};

struct budget_limit budget_rules_limit(const struct budget_rules *rules, int64_t now_ms);

/* How many of `selected` nodes may be under remediation, or BUDGET_UNLIMITED. */
size_t budget_limit_nodes(const struct budget_limit *limit, size_t selected);

static inline bool budget_limit_has_entry(const struct budget_limit *limit)
{
    return limit->count != BUDGET_UNLIMITED || limit->percent != BUDGET_UNLIMITED;
}

/* Follows the schedules into the future from `limit`, for a bounded number of changes. */
struct budget_forecast {
    const struct budget_rules *rules;
    struct budget_limit limit;
    unsigned changes;
};

/* When the limit is first above `used`, or TIME_NEVER. From call to call, `used` must not fall. */
int64_t budget_forecast_room_ms(struct budget_forecast *forecast, size_t selected, size_t used);
