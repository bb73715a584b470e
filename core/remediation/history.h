/* What this process remembers of one node under one policy: since when its signal has held, and
 * how often it has entered the condition. A zeroed history remembers nothing. */
#pragma once

#include "core/remediation/decision.h"

struct history {
    bool begun;
    enum signal signal;
    int64_t transition_ms; /* As last seen. */
    /* The earliest of the transition times seen and our first sight of this signal, so that a
     * detector that rewrites the time, or whose clock runs ahead, cannot put a change off. */
    int64_t since_ms;
    bool flapping;
    int64_t *entries_ms; /* Oldest first; room for POLICY_FLAP_COUNT_MAX. */
    size_t entry_count;
};

void history_fini(struct history *history);

/* `after_gap` says that versions of the node may have gone by unseen. */
void history_observe(struct history *history, const struct policy *policy,
                     const struct reading *reading, int64_t now_ms, bool after_gap);

/* After the rule for flapping has been edited. */
void history_rejudge(struct history *history, const struct policy *policy);

/* For a node that is neither matched nor tainted: when its flapping stops being of interest. */
int64_t history_expiry_ms(const struct history *history, const struct policy *policy);
