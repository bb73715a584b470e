/* A policy marks nodes or it disrupts them, and what disrupts is limited unless its author says
 * otherwise. Every default that follows from that is here. */
#pragma once

#include "core/trigger/trigger.h"

struct guard_limits {
    size_t max_percent; /* 100 is off. */
    size_t always_allow;
    const char *topology_key; /* "" if the nodes are one group. */
    int64_t reopen_wait_ms;   /* How long a guard that has reopened goes on holding nodes. */
};

struct policy_limits {
    bool evicts;     /* The policy's taint is NoExecute. */
    bool disruptive; /* The policy evicts, or has a step. */

    /* The default budgets, the control-plane rule and others' maintenance hold it back. Only a
     * NoExecute policy with no step can opt out, by stating its own guard percentage. */
    bool limited;

    struct guard_limits guard;
    struct trigger trigger;
    int64_t settle_ms; /* How long a new spec waits, for the budgets that are applied with it. */
};

/* The result borrows from the policy. */
struct policy_limits policy_limits(const struct policy *policy);
