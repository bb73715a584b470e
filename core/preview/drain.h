/* Predicts what drains would do with the pods on their nodes. */
#pragma once

#include "core/drain/disruption.h"
#include "core/drain/pod_rule.h"
#include "core/model/reference.h"

enum drain_outcome {
    DRAIN_BLOCKS,
    DRAIN_EVICTS,
    DRAIN_AWAITS, /* The pod is terminating already. */
    DRAIN_OUTCOME_COUNT,
};

struct drain_pod {
    const struct partial_object *pod;
    const char *reason; /* Such as "NoController"; "" for a pod that is simply evicted. */
    const char *why;
};

struct drain_pods {
    struct drain_pod *items;
    size_t count;
};

/* The result borrows from the engine. */
struct drain_preview {
    const char *node;
    struct reference by;
    struct drain_rules rules;
    struct drain_pods pods[DRAIN_OUTCOME_COUNT]; /* Each in the order of eviction. */
};

struct drain_previews {
    struct drain_preview *items;
    size_t count;
};

struct engine;

/* The drains that are under way or that tainted nodes wait for, by policy. */
struct drain_previews drain_previews_find(const struct engine *engine, int64_t now_ms,
                                          struct arena *arena);

/* Appends a drain of the node for each draining policy that selects it, or for the one named. */
void drain_previews_add_node(struct drain_previews *previews, const struct engine *engine,
                             const char *node, const char *policy, int64_t now_ms,
                             struct arena *arena);

/* Fills in the pods, which the two above leave empty. The drains use up each budget in their order.
 */
void drain_previews_predict(struct drain_previews previews, struct pods pods,
                            struct disruption_budgets budgets, struct arena *arena);

size_t drain_previews_count(struct drain_previews previews, enum drain_outcome outcome);
