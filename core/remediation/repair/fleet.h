/* A Cluster API MachineDeployment and its Machines: reading them, and what they rule out. */
#pragma once

#include "core/remediation/repair/job.h"

#define ANNOTATION_DELETE_MACHINE CLUSTER_API_PREFIX "delete-machine"

/* As one pass found it. */
struct fleet {
    struct place machine_place;
    struct place deployment_place;
    const struct item *deployment; /* NULL if it is gone. */
    struct items machines;
    const char *title; /* Such as "MachineDeployment default/workers". */

    bool has_our_replica; /* Its record is this job's, and is in `record`. */
    struct replacement_record record;
};

/* Those that return bool return false when the caller must return. */

/* Finds the newest version of the API that is served. Both plurals are NULL if none is. */
bool fleet_locate(struct job *job, const char *namespace, struct fleet *fleet);

bool fleet_read(struct job *job, const char *namespace, const char *name, struct fleet *fleet);

/* Reads the fleet that the node's annotations lead to, and refuses unless the Machine is the
 * node's own and may be replaced now. */
bool fleet_vet(struct job *job, struct fleet *fleet, const struct item **machine);

/* A kubelet can name any Machine, but only Cluster API writes these two fields. */
bool machine_runs(const struct item *machine, const struct node *node);

bool machine_is_marked(const struct item *machine);
