/* The reasons that hold a policy back from a node, its waits and budgets aside. */
#pragma once

#include "core/io/reason.h"
#include "core/remediation/policy_state.h"

/* The first that applies. */
enum blocker blocker_of_taint(const struct policy_state *state, const struct cached_node *cached);
enum blocker blocker_of_steps(const struct policy_state *state, const struct cached_node *cached);

/* The blocker of the policy's next change to the node, if it wants one. */
enum blocker blocker_of_node_state(const struct node_state *node_state);

struct blocker_info {
    const char *name;    /* As `plan` shows it, or NULL for the reason's name. */
    const char *summary; /* The same for every node. */
    enum reason reason;  /* Of its Event and the HeldBack condition, or REASON_COUNT for neither. */
    bool cancels_repair; /* A repair under way is undone, rather than kept waiting. */
};

const struct blocker_info *blocker_info(enum blocker blocker);
const char *blocker_name(enum blocker blocker);

/* BLOCKER_NONE if no blocker has that reason. */
enum blocker blocker_with_reason(enum reason reason);

/* The summary, in the words of a policy or a maintenance. A constant. */
const char *blocker_summary(enum blocker blocker, const struct policy_state *state);

/* With the particulars. */
const char *blocker_describe(enum blocker blocker, const struct policy_state *state,
                             const struct cached_node *cached, struct arena *arena);

/* The wall time at which it ends by itself, or TIME_NEVER. */
int64_t blocker_until_ms(enum blocker blocker, const struct node_state *node_state);
