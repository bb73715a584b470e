/* Stops new taints when so many nodes match that the signal is more likely wrong than they are.
 * A zeroed guard has counted nothing. */
#pragma once

#include "core/base/map.h"
#include "core/base/vector.h"
#include "core/remediation/decision.h"

/* The nodes that share a value of the topology key, or all those without one. */
struct guard_group {
    char *value; /* NULL for the latter. */
    size_t matched;
    size_t cleared;
    bool tripped; /* As last judged. */
    bool recounted;
};

struct guard {
    struct guard_group unlabelled;
    struct map groups;
    struct vector recounted;
    size_t tripped_count;
};

void guard_fini(struct guard *guard);

bool guard_is_off(const struct policy *policy);

/* Adds a node to its group's tally, or with a `delta` of -1 takes it out. */
void guard_count(struct guard *guard, const struct policy *policy, const struct node *node,
                 enum signal signal, int delta);

/* Judges the groups whose tallies have moved. Returns whether any tripped or reopened. */
bool guard_judge(struct guard *guard, const struct policy *policy);

/* The node's group, or NULL if no node that counts is in it. */
const struct guard_group *guard_group_of(const struct guard *guard, const struct policy *policy,
                                         const struct node *node);

/* The tripped group that comes first by name, or NULL. */
const struct guard_group *guard_first_tripped(const struct guard *guard);

/* The arithmetic, such as "3 of 4 nodes match, the limit is 50%". */
const char *guard_describe(const struct guard_group *group, const struct policy *policy,
                           struct arena *arena);
