/* Stops new taints when so many nodes match that the signal is more likely wrong than they are. */
#pragma once

#include "core/base/map.h"
#include "core/base/vector.h"
#include "core/remediation/policy_limits.h"

/* The nodes that share a value of the topology key, or all those without one. */
struct guard_group {
    char *value; /* NULL for the latter. */
    size_t matched;
    size_t cleared;
    bool recounted;

    /* As last judged. */
    bool tripped;
    bool too_tight;   /* One matched node would trip it. */
    bool reopening;   /* Tripped a moment ago: holds its nodes until `until_ms`. */
    int64_t until_ms; /* On the wall clock. */
};

/* Zeroed but for `limits`, it has counted nothing. */
struct guard {
    struct guard_limits limits;
    struct guard_group unlabelled;
    struct map groups;
    struct vector recounted;
    size_t tripped_count;
    size_t too_tight_count;
    size_t reopening_count;

    /* Of any group, before it began to count: under an earlier spec or process. */
    bool was_tripped;
    bool was_reopening;
};

void guard_fini(struct guard *guard);

bool guard_is_off(const struct guard_limits *limits);

/* Adds a node to its group's tally, or with a `delta` of -1 takes it out. */
void guard_count(struct guard *guard, const struct node *node, enum signal signal, int delta);

/* Judges the groups whose tallies have moved. Returns whether any began or ceased to hold nodes. */
bool guard_judge(struct guard *guard, int64_t now_ms);

/* The wall time at which a reopened group lets its nodes go, or TIME_NEVER. */
int64_t guard_deadline_ms(const struct guard *guard);

/* The node's group, or NULL if no node that counts is in it. */
const struct guard_group *guard_group_of(const struct guard *guard, const struct node *node);

/* The arithmetic, such as "3 of 4 nodes match, the limit is 50%". */
const char *guard_describe(const struct guard *guard, const struct guard_group *group,
                           struct arena *arena);

/* These name the first such group and count the others. NULL if there is none. */
const char *guard_describe_tripped(const struct guard *guard, struct arena *arena);
const char *guard_describe_too_tight(const struct guard *guard, struct arena *arena);
