/* A budget's status and gauges. */
#pragma once

#include "core/budget/queue.h"
#include "core/cache/status_draft.h"

struct budget_gauges {
    size_t selected;
    size_t allowed; /* Equals `selected` while no entry is active. */
    size_t used;
    size_t waiting;
    bool valid;
};

struct budget_gauges budget_gauges(const struct budget_tracker *tracker, const struct queue *queue,
                                   const char *name);

void budget_status(const struct budget_tracker *tracker, const struct queue *queue,
                   struct status_draft *draft);
