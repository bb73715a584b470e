/* The Cluster API Machine behind a node, and the Cluster that it belongs to. */
#pragma once

#include "core/model/annotations.h"
#include "core/repair/repair.h"

#define ANNOTATION_DELETE_MACHINE CLUSTER_API_PREFIX "delete-machine"
#define ANNOTATION_CLUSTER_API_PAUSED CLUSTER_API_PREFIX "paused"
#define LABEL_NODE_POOL "karpenter.sh/nodepool"

/* The value of those two annotations when we set them, so that we never lift another's. */
#define MACHINE_OUR_MARK "node-warden"

enum machine_blocker_kind {
    MACHINE_BLOCKER_NONE,
    MACHINE_BLOCKER_QUEUE,     /* Another repair has its turn. */
    MACHINE_BLOCKER_PASSING,   /* It should go by itself. */
    MACHINE_BLOCKER_FIXABLE,   /* A person has to see to it. */
    MACHINE_BLOCKER_PERMANENT, /* The step fails. */
};

/* Why a node is not replaced now. Zeroed, nothing is in the way. */
struct machine_blocker {
    enum machine_blocker_kind kind;
    const char *message;
};

/* A node's Machine or NodeClaim, as one pass found it. */
struct node_machine {
    struct resource_ref resource;
    const struct partial_object *object; /* May be NULL if there is a blocker. */
    struct machine_blocker blocker;
};

/* Says so in status, or warns, and ends the pass. */
void machine_blocker_report(struct repair *repair, struct machine_blocker blocker);

/* Those that take a repair return false when the caller must return. */

/* Finds the newest version of the API that is served. The plural is NULL if none is. */
bool machine_locate(struct repair *repair, const char *namespace, struct resource_ref *machines);
struct machine_blocker machine_unserved(void);

/* Another of Cluster API's kinds, in the same version and namespace. */
struct resource_ref machine_sibling(struct resource_ref machines, const char *kind,
                                    const char *plural);

/* Reads the Machine that the node's annotations name. There is a blocker unless it is the node's
 * own, and a worker's. */
bool machine_read_own(struct repair *repair, struct node_machine *own);

/* The Cluster of a Machine or a MachineDeployment, or NULL in `*cluster`. */
bool machine_read_cluster(struct repair *repair, struct resource_ref machines,
                          const struct partial_object *member,
                          const struct partial_object **cluster);

/* A kubelet can name any Machine, but only Cluster API writes these two fields. The same goes for a
 * NodeClaim. */
bool machine_runs(const struct partial_object *machine, const struct node *node);

/* Whether the value of a label or an annotation, which may be NULL, can name an object. */
bool is_object_name(const char *text);

bool machine_is_marked(const struct partial_object *machine);
bool machine_has_our_mark(const struct partial_object *machine);

/* The name of the MachineSet that owns it, or "". */
const char *machine_set_name(const struct partial_object *machine);
