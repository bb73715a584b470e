/* One part of the simulation: something that happens, something that must hold, or both.
 * To add one, define a constant in a file of its own and list it here and in check.c. */
#pragma once

#include "test/sim/network.h"
#include "test/sim/process.h"

enum {
    CHECK_MILESTONES_MAX = 16
};

/* Every function is optional. */
struct check {
    /* Before the first operator starts. */
    void (*populate)(struct world *world);
    /* Does one random thing during the chaos. Checks take turns in proportion to their weight. */
    void (*disturb)(struct world *world);
    unsigned weight;
    /* Makes the last changes, as the chaos ends. */
    void (*conclude)(struct world *world);

    /* As an operator decides on a request. Judge it by its sender's `observed_state`. */
    void (*judge_request)(struct world *world, const struct inflight_request *sent);
    /* Once the server has accepted one. `before` is a patched node as it was, or else NULL. */
    void (*judge_write)(struct world *world, const struct inflight_request *sent,
                        const struct node *before);
    /* After each step of an operator's engine, before its effects are carried out. */
    void (*judge_step)(struct world *world, const struct process *process,
                       const struct input *input, struct effects effects);
    /* Long after the chaos, when every wait has run out. */
    void (*judge_settled)(struct world *world);

    /* What must happen at least once in a few hundred runs, or its checks would prove nothing. */
    const char *milestones[CHECK_MILESTONES_MAX];
};

extern const struct check NODE_WORKLOAD;
extern const struct check POLICY_WORKLOAD;
extern const struct check BUDGET_WORKLOAD;
extern const struct check CONFIG_WORKLOAD;
extern const struct check FAULTS;

extern const struct check WRITE_INVARIANTS;
extern const struct check POLICY_INVARIANTS;
extern const struct check BUDGET_INVARIANTS;
extern const struct check CONFIG_INVARIANTS;
extern const struct check STATUS_INVARIANTS;
extern const struct check REPORT_INVARIANTS;
extern const struct check HISTORY_INVARIANTS;

extern const struct check REPAIR_WORKLOAD;
extern const struct check REPAIR_ACT_INVARIANTS;
extern const struct check REPAIR_STEP_INVARIANTS;
extern const struct check REPAIR_PACE_INVARIANTS;
extern const struct check REPAIR_LADDER_INVARIANTS;

/* One kind of run. */
struct suite {
    const char *name;
    const struct check *const *checks; /* Ends with NULL. */
    void (*play)(struct world *world);
    uint64_t seeds; /* How many are played unless told. */
    /* If set, only this one's milestones must be reached. */
    const struct check *focus;
};

extern const struct suite TAINT_SUITE;
extern const struct suite REPAIR_SUITE;
extern const struct suite KILL_SUITE;
extern const struct suite WRONG_DETECTOR_SUITE;
extern const struct suite HISTORY_SUITE;
extern const struct suite MAINTENANCE_SUITE;
extern const struct suite HANDOVER_SUITE;

/* CHECKS_CALL(judge_request, world, sent) */
#define CHECKS_CALL(function, ...)                                                           \
    for (const struct check *const *check = world->suite->checks; *check != NULL; check++) { \
        if ((*check)->function != NULL) {                                                    \
            (*check)->function(__VA_ARGS__);                                                 \
        }                                                                                    \
    }
