/* The extra replica of a MachineDeployment: adding it, and judging its Machine. A function that
 * writes makes at most one write; the next pass makes the next. */
#pragma once

#include "core/repair/steps/machine_deployment.h"

/* One patch of the MachineDeployment. */
struct replica_patch {
    const struct replacement_state *state; /* NULL removes the record, and our pause. */
    int64_t change;                        /* To the replicas. 0 if a topology sets them. */
    bool pauses;
};

void replica_patch_deployment(struct repair *repair, const struct machine_deployment *md,
                              struct replica_patch patch);
void replica_patch_topology(struct repair *repair, const struct machine_deployment *md,
                            int64_t change);
void replica_set_mark(struct repair *repair, const struct machine_deployment *md,
                      const struct partial_object *machine, bool marked);

/* Lifts one of our marks from a Machine other than `spared`, which may be NULL. False if there is
 * none to lift; otherwise the caller must return. */
bool replica_lift_mark(struct repair *repair, const struct machine_deployment *md,
                       const struct partial_object *spared);

/* Under a topology this only writes the record, and the Cluster is raised afterwards. */
void replica_add(struct repair *repair, const struct machine_deployment *md,
                 const struct partial_object *original);

/* Whether our record is there, and the replicas are not below it. */
bool replica_is_intact(const struct machine_deployment *md);

/* Whether the Machine was made since the replica was added. */
bool replica_is_new(const struct machine_deployment *md, const struct partial_object *machine);

/* Why the Machine cannot take the place of the repair's node, such as "is cordoned"; or NULL. */
const char *replica_defect(const struct repair *repair, const struct partial_object *machine);

/* A new Machine's node that has no defect. If there is none, NULL, and `*why` says so in words. */
const struct cached_node *replica_healthy_node(const struct repair *repair,
                                               const struct machine_deployment *md,
                                               const char **why);
