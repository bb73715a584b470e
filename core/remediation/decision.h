/* The rule for one policy and one node, as pure functions. */
#pragma once

#include "core/cache/node_store.h"
#include "core/trigger/debounce.h"

/* One node as one policy sees it, with no history. */
struct observation {
    struct trigger_result trigger;
    bool tainted;  /* Has the policy's key, value and effect. */
    bool clashing; /* Has another taint with that key. */
    bool vetoed;
    bool released; /* A person has told this policy to let the node go. */
};

/* A node's taints that have the key of a policy's. */
struct key_use {
    bool has_own;
    const struct taint *clashing; /* The first other one, or NULL. */
};

struct key_use node_key_use(const struct cached_node *cached, const struct taint *taint);

bool node_is_released(const struct node *node, const char *policy_name);

/* The annotation by which the node is vetoed, or NULL. */
const char *node_veto(const struct node *node);

enum taint_verdict {
    VERDICT_LEAVE,
    VERDICT_HOLD, /* A wait would have to be measured, and there is no time to measure from. */
    VERDICT_WAIT,
    VERDICT_ADD, /* Unless a pause, veto, guard or budget holds it back. */
    VERDICT_REMOVE,
};

struct decision {
    enum taint_verdict verdict;
    int64_t due_ms; /* When the wait ends or ended. */
};

/* All times are on the wall clock. */
struct decision decide(const struct policy *policy, const struct observation *observation,
                       const struct debounce_state *debounce, int64_t now_ms);
