/* A budget's status, as a function of its account and of the queue. */
#pragma once

#include "core/remediation/remediation.h"

/* Zeroes for a budget that no tick has seen yet. */
struct budget_gauges budget_gauges(const struct remediation *remediation, const char *name);

struct status budget_status(const struct remediation *remediation, const struct object *budget,
                            int64_t now_ms, struct arena *arena);
