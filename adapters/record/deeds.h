/* Holds what the replay does to nodes against what the recording did. Each deed must have its equal
 * on the other side at about the same time, in any order. */
#pragma once

#include "adapters/record/exchanges.h"
#include "core/base/map.h"
#include "core/step/effect.h"

/* Zeroed, it is empty and ready. */
struct deeds {
    struct vector unmatched; /* Oldest first. */
    struct map attempts;     /* By node: each side's last patch, until one succeeds. */
};

/* Where and when an effect came. */
struct occasion {
    enum side side;
    size_t line;
    struct instant now;
    bool excused; /* It may go unmatched. */
};

struct difference {
    size_t line;
    int64_t wall_ms;
    const char *subject;           /* Such as "Node/n1". */
    const char *sides[SIDE_COUNT]; /* What each did, or "nothing". */
};

void deeds_fini(struct deeds *deeds);

/* Ignores effects that do not bear on a node, and retries, whose number is a matter of jitter. */
void deeds_add(struct deeds *deeds, const struct effect *effect, struct occasion occasion);

/* A patch of this node has succeeded, so the same patch again would not be a retry. */
void deeds_conclude(struct deeds *deeds, const char *node);

/* Excuses what the replay did from this line on: a kill can lose the lines that would match it. */
void deeds_excuse_from(struct deeds *deeds, size_t line);

/* Whether a deed from before this monotonic time is still unmatched. */
MUST_USE bool deeds_differ(struct deeds *deeds, int64_t before_ms, struct arena *arena,
                           struct difference *difference);

/* Such as "add taint key=value:NoSchedule, by NodeRemediationPolicy/p". */
const char *deed_describe_change(struct arena *arena, const struct change *change);
