/* A Cluster API MachineDeployment and its Machines: reading them, and what they rule out. */
#pragma once

#include "core/repair/steps/machine.h"
#include "core/repair/steps/replacement_state.h"

/* As one pass found it. */
struct machine_deployment {
    struct resource_ref machine_resource;
    const struct partial_object *deployment; /* NULL if it is gone. */
    const struct partial_object *cluster;    /* Likewise. */
    struct partial_objects machines;
    const char *title; /* Such as "MachineDeployment default/workers". */

    /* The wanted replicas: from its entry in the Cluster's topology, if that sets the number. */
    int64_t replicas;
    bool in_topology;
    size_t topology_index;

    bool has_our_replica; /* Its record is this repair's, and is in `state`. */
    struct replacement_state state;
    bool has_our_pause;
    struct partial_objects sets; /* Read only under our pause. */
};

struct resource_ref machine_deployment_resource(struct resource_ref machines);
struct resource_ref machine_set_resource(struct resource_ref machines);

/* Those that take a repair return false when the caller must return. */

bool machine_deployment_read(struct repair *repair, const char *namespace, const char *name,
                             struct machine_deployment *md);

/* Reads the node's Machine and its MachineDeployment, and says what keeps a replica from being
 * added now. */
bool machine_deployment_read_own(struct repair *repair, struct machine_deployment *md,
                                 struct node_machine *own);

/* Whether this Machine may be deleted now. It would otherwise use up a scale-down that another
 * repair means for a Machine that it has marked. */
bool machine_deployment_allows_deletion(struct repair *repair, const struct node_machine *own);

/* Someone else's pause of it or of its Cluster, if there is one. */
struct machine_blocker machine_deployment_pause(const struct machine_deployment *md,
                                                struct arena *arena);

/* Whether Cluster API has taken in its present spec. */
bool machine_deployment_is_observed(const struct machine_deployment *md);

/* Whether its Machines are, or are about to be, in more than one MachineSet. */
bool machine_deployment_spans_sets(const struct machine_deployment *md);

/* A Machine that has our mark and is not being deleted yet, other than `except`. Or NULL. */
const struct partial_object *machine_deployment_find_marked(const struct machine_deployment *md,
                                                            const char *except);

/* The Machines that are not being deleted: of one MachineSet, or with NULL of all. */
int64_t machine_deployment_count_live(const struct machine_deployment *md, const char *set_name);
