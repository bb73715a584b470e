/* A stretch of time that recurs on a schedule. */
#pragma once

#include "core/model/budget.h"
#include "core/model/cron.h"

struct window {
    struct cron schedule;
    int64_t duration_ms;
    struct time_zone zone;
    const char *zone_name; /* "" for UTC. */
};

/* Borrows from the spec. `path` is the window's field path, for the error. */
MUST_USE bool window_parse(const struct budget *budget, const struct budget_window *written,
                           const char *path, struct window *window, struct error *error);

struct window_state {
    bool open;
    int64_t until_ms; /* The earliest that this can change. */
};

struct window_state window_state_at(const struct window *window, int64_t now_ms);

/* Such as "2026-01-05T08:00:00Z (Mon 09:00 in Europe/Paris)". */
const char *window_format_time(const struct window *window, int64_t time_ms, struct arena *arena);
