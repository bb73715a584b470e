/* The figures of a policy and a budget that are worth graphing. */
#pragma once

#include "core/base/contract.h"

/* Each has a list and a count in a policy's status. A node can be in several. */
enum roster {
    ROSTER_SELECTED,
    ROSTER_MATCHED,
    ROSTER_PENDING,
    ROSTER_HELD,
    ROSTER_UNKNOWN,
    ROSTER_REMEDIATED,
    ROSTER_VETOED,
    ROSTER_COUNT,
};

/* "selected", "matched" and so on. */
const char *roster_name(enum roster roster);

struct policy_gauges {
    size_t nodes[ROSTER_COUNT];
    bool valid;
    bool guard_tripped;
    bool signal_present;
    int64_t oldest_remediation_ms; /* When it began, on the wall clock; TIME_NEVER if none. */
};

struct budget_gauges {
    size_t selected;
    size_t allowed; /* Equals `selected` while no entry is active. */
    size_t used;
    size_t waiting;
};
