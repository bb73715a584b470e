/* Compares the actions of the replay on nodes with the recorded ones. Each action must have its
 * equal on the other side at about the same time, in any order. */
#pragma once

#include "adapters/record/request_matcher.h"
#include "core/base/map.h"
#include "core/io/effect.h"

/* Zeroed, it is empty and ready. */
struct action_diff {
    struct vector unmatched; /* Oldest first. */
    struct map attempts;     /* By node: a hash of each side's last patch, until one succeeds. */
};

/* Where and when an effect came. */
struct action_source {
    enum side side;
    size_t line;
    struct instant now;
    bool excused; /* The action may go unmatched. */
};

struct difference {
    size_t line;
    int64_t wall_ms;
    const char *subject;           /* Such as "Node/n1". */
    const char *sides[SIDE_COUNT]; /* Each side's action, or "nothing". */
    const char *why; /* Why this release held back what was recorded; NULL if unknown. */
};

void action_diff_fini(struct action_diff *diff);

/* Ignores effects that do not bear on a node, and retries, whose number is a matter of jitter. */
void action_diff_add(struct action_diff *diff, const struct effect *effect,
                     struct action_source source);

/* A patch of this node has succeeded, so the same patch again would not be a retry. */
void action_diff_conclude(struct action_diff *diff, const char *node);

/* Excuses the replay's actions from this line on: a kill can lose the lines that would match it. */
void action_diff_excuse_from(struct action_diff *diff, size_t line);

/* Whether an action from before this monotonic time is still unmatched. */
MUST_USE bool action_diff_differ(struct action_diff *diff, int64_t before_ms, struct arena *arena,
                                 struct difference *difference);

/* Such as "add taint key=value:NoSchedule, by NodeRemediationPolicy/p". */
const char *action_describe_change(struct arena *arena, const struct change *change);
