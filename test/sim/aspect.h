/* One part of the simulation: something that happens, something that must hold, or both.
 * To add one, define a constant in a file of its own and list it here and in aspect.c. */
#pragma once

#include "test/sim/network.h"
#include "test/sim/process.h"

enum {
    ASPECT_MILESTONES_MAX = 10
};

/* Every function is optional. */
struct aspect {
    /* Before the first operator starts. */
    void (*populate)(struct world *world);
    /* Does one random thing during the storm. Aspects take turns in proportion to their weight. */
    void (*disturb)(struct world *world);
    unsigned weight;
    /* Has the last word of the storm. */
    void (*conclude)(struct world *world);

    /* As an operator decides on a request. Judge it by `flight->sender->knowledge`. */
    void (*judge_request)(struct world *world, const struct flight *flight);
    /* Once the server has accepted one. `before` is a patched node as it was, or else NULL. */
    void (*judge_write)(struct world *world, const struct flight *flight,
                        const struct node *before);
    /* Long after the storm, when every wait has run out. */
    void (*judge_settled)(struct world *world);

    /* What must happen at least once in a few hundred runs, or its checks would prove nothing. */
    const char *milestones[ASPECT_MILESTONES_MAX];
};

extern const struct aspect NODE_WORKLOAD;
extern const struct aspect POLICY_WORKLOAD;
extern const struct aspect BUDGET_WORKLOAD;
extern const struct aspect CONFIG_WORKLOAD;
extern const struct aspect FAULTS;

extern const struct aspect WRITE_INVARIANTS;
extern const struct aspect POLICY_INVARIANTS;
extern const struct aspect BUDGET_INVARIANTS;
extern const struct aspect CONFIG_INVARIANTS;
extern const struct aspect STATUS_INVARIANTS;

extern const struct aspect REPAIR_WORKLOAD;
extern const struct aspect REPAIR_ACT_INVARIANTS;
extern const struct aspect REPAIR_STEP_INVARIANTS;
extern const struct aspect REPAIR_PACE_INVARIANTS;

/* One kind of run. */
struct plot {
    const char *name;
    const struct aspect *const *aspects; /* Ends with NULL. */
    void (*play)(struct world *world);
    uint64_t seeds; /* How many are played unless told. */
    /* If set, only this one's milestones must be reached. */
    const struct aspect *lead;
};

extern const struct plot TAINT_PLOT;
extern const struct plot REPAIR_PLOT;
extern const struct plot KILL_PLOT;

/* ASPECTS_CALL(judge_request, world, flight) */
#define ASPECTS_CALL(function, ...)                                                              \
    for (const struct aspect *const *aspect = world->plot->aspects; *aspect != NULL; aspect++) { \
        if ((*aspect)->function != NULL) {                                                       \
            (*aspect)->function(__VA_ARGS__);                                                    \
        }                                                                                        \
    }
