/* When a drain times out, and when it deletes what is left. Time on hold counts toward neither. */
#pragma once

#include "core/repair/repair.h"

struct drain_clock {
    int64_t timeout_ms;  /* The moment, by the repair's own owner. */
    int64_t deadline_ms; /* The earliest of any owner with onTimeout: Delete, or TIME_NEVER. */
};

/* For an eligible repair in a phase that `counts_pauses`. False if the caller must return. */
bool drain_clock_read(struct repair *repair, struct drain_clock *clock);

/* The clock's `timeout_ms` alone. */
int64_t drain_timeout_at_ms(const struct repair *repair);
