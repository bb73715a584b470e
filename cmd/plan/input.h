/* A copy of a cluster to ask questions of: files, the live cluster, or the first over the second.
 */
#pragma once

#include "cmd/cli/flags.h"
#include "cmd/plan/workloads.h"
#include "cmd/simulation.h"
#include "core/overview/overview.h"

struct plan_flags {
    struct string_list files;
    bool live;
    const char *now;
    const char *output;         /* Filled by OUTPUT_FLAGS. */
    struct kube_source cluster; /* Filled by CLUSTER_FLAGS. */
};

extern const struct flag PLAN_INPUT_FLAGS[];

/* Must not move once initialised. */
struct plan_input {
    int64_t now_ms;
    bool live;
    struct kube_client *client;     /* NULL unless live. */
    struct kube_client *own_client; /* The same, unless that is borrowed. */
    struct simulation simulation;   /* Holds the nodes and objects. */
    /* For an engine whose writes take effect at once, and that has no predecessor to wait for. */
    struct engine_options options;
    struct engine
        *observer;    /* From plan_input_overview(). It never leads, so it changes nothing. */
    struct plan plan; /* From plan_input_simulate(). */

    size_t manifests;             /* Read so far. */
    struct map filed[KIND_COUNT]; /* The names of our objects that the files hold. */
    struct workloads workloads;
    struct placement_previews placements;
    const char *placement_problem; /* About the first pod that could not be read, or NULL. */
    struct arena arena;
};

/* A zeroed input may be finished, and so must one whose initialisation failed. */
MUST_USE bool plan_input_init(struct plan_input *input, const struct plan_flags *flags,
                              struct error *error);
MUST_USE bool plan_input_init_live(struct plan_input *input, struct kube_client *client,
                                   struct error *error);
void plan_input_fini(struct plan_input *input);

/* NULL, with an error, if there is no such node. The operand is "NAME" or "node/NAME". */
const struct node *plan_input_node(const struct plan_input *input, const char *operand,
                                   struct error *error);

/* Reads the Lease now. */
struct leader plan_input_leader(struct plan_input *input);

/* Both are called at most once, and their results borrow from the input. The second runs the
 * operator on the input until it has nothing left to do. */
struct overview plan_input_overview(struct plan_input *input);
struct plan plan_input_simulate(struct plan_input *input);

/* Adds what becomes of running pods, and warns if they cannot be read. */
void plan_input_assess_pods(struct plan_input *input, struct plan *plan);

/* After the simulation, adds where the files' pods would be placed. Without a placement policy
 * there is nothing to add, and a pod that could not be read is no failure. */
MUST_USE bool plan_input_place_pods(struct plan_input *input, const char *default_namespace,
                                    struct plan *plan, struct error *error);
