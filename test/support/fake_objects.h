/* The objects that calls reach, in memory: pods, a remediator's template, remediations and Leases,
 * one MachineDeployment with all that belongs to it, and NodeClaims. Stand-ins for their
 * controllers run on each tick. */
#pragma once

#include "adapters/memory/clock.h"
#include "adapters/memory/cluster.h"
#include "core/base/vector.h"

#define FAKE_OBJECTS_NAMESPACE "default"
#define FAKE_OBJECTS_DEPLOYMENT "workers"
#define FAKE_OBJECTS_CLUSTER "main"
#define FAKE_OBJECTS_REMEDIATION_API "remediator.test/v1"
#define FAKE_OBJECTS_DELETE_MACHINE "cluster.x-k8s.io/delete-machine"
#define FAKE_OBJECTS_TICK_MS SECOND_MS

enum fake_kind {
    FAKE_POD,
    FAKE_TEMPLATE,
    FAKE_REMEDIATION,
    FAKE_MACHINE,
    FAKE_DEPLOYMENT,
    FAKE_MACHINE_SET,
    FAKE_CLUSTER,
    FAKE_NODE_CLAIM,
    FAKE_LEASE,
    FAKE_KIND_COUNT
};

/* "Pod", "RebootTemplate", "Reboot", "Machine" and so on. */
extern const char *const FAKE_KINDS[FAKE_KIND_COUNT];

struct fake_object {
    enum fake_kind kind;
    struct partial_object item; /* Its strings last as long as the fake cluster. */
    int64_t created_ms;
    bool guarded; /* A disruption budget refuses its eviction. */
    bool stuck;   /* Its deletion never ends: a dead kubelet, or a finalizer that stays. */
};

/* What becomes of a new Machine. Its node, if it gets one, is Ready. */
enum new_machine {
    NEW_MACHINE_HEALTHY, /* Sick=False */
    NEW_MACHINE_SICK,
    NEW_MACHINE_SILENT, /* No detector reports. */
    NEW_MACHINE_NEVER,
    NEW_MACHINE_CORDONED,
    NEW_MACHINE_TAINTED,
    NEW_MACHINE_UNAVAILABLE, /* Its node is healthy, but the Machine has Available=False. */
};

struct fake_objects_observer {
    void *context;
    /* Each is optional. The first is told of every write that a call or a controller makes. */
    void (*on_action)(void *context, const char *action);
    void (*on_scale_down)(void *context, const struct partial_object *machine);
};

struct fake_objects {
    struct memory_cluster *cluster;
    const struct memory_clock *clock;
    struct fake_objects_observer observer;
    struct dynamic_server others; /* Answers for what a drain reads besides pods. Optional. */
    struct vector objects[FAKE_KIND_COUNT]; /* In order of name. */
    int64_t serial;
    int64_t new_machines;
    size_t template_changes;
    int64_t available_replicas; /* In the MachineDeployment's status, so it moves the version. */
    struct arena arena;

    size_t page_size;
    const char *machine_api; /* The one version that is served. */
    enum new_machine new_machine;
    bool lease_namespace_exists;
    bool unserved[FAKE_KIND_COUNT];
    bool forbidden[FAKE_KIND_COUNT];
};

/* From now on it answers the cluster's calls. It must not move afterwards. */
void fake_objects_init(struct fake_objects *fake, struct memory_cluster *cluster,
                       const struct memory_clock *clock);
void fake_objects_fini(struct fake_objects *fake);

/* There must be none of that name. */
struct fake_object *fake_objects_add(struct fake_objects *fake, enum fake_kind kind,
                                     const char *name);
/* NULL if there is none. An object stays readable after it is gone. */
struct fake_object *fake_objects_find(const struct fake_objects *fake, enum fake_kind kind,
                                      const char *name);
/* After a change to it: moves its version. */
void fake_objects_touch(struct fake_objects *fake, struct fake_object *fake_object);
/* A NULL value removes it. */
void fake_objects_annotate(struct fake_objects *fake, struct fake_object *fake_object,
                           const char *key, const char *value);
/* Moves the object's version only if the status is new. */
void fake_objects_set_condition(struct fake_objects *fake, struct fake_object *fake_object,
                                const char *type, const char *status);
/* Begins a deletion, or brings its end forward. */
void fake_objects_delete(struct fake_objects *fake, struct fake_object *fake_object,
                         int64_t grace_s);
void fake_objects_report(struct fake_objects *fake, const char *format, ...) PRINTF_LIKE(2, 3);

/* Gives a node a Machine, "m-" and its name, and the MachineDeployment a replica for it. */
void fake_objects_add_machine(struct fake_objects *fake, const char *node_name);
/* Writes on a node what Cluster API would for this Machine. */
void fake_objects_link(struct fake_objects *fake, struct node *node,
                       const struct partial_object *machine);
/* Edits the MachineDeployment's template, so that it gets a new MachineSet. It rolls out with
 * maxSurge 1 and maxUnavailable 0, unless `custom.rolls_out_on_delete` is set. */
void fake_objects_change_template(struct fake_objects *fake);
/* Puts the MachineDeployment under the Cluster's topology. Negative replicas set none. */
void fake_objects_set_topology(struct fake_objects *fake, int64_t replicas);
/* Gives a node a NodeClaim, "c-" and its name, as Karpenter would. */
void fake_objects_add_node_claim(struct fake_objects *fake, const char *node_name);

/* Runs the stand-ins for the kubelets, the remediator, Karpenter and Cluster API once. */
void fake_objects_tick(struct fake_objects *fake);
void fake_objects_tick_cluster_api(struct fake_objects *fake);

/* As `struct dynamic_server` wants it. */
struct reply fake_objects_answer(void *self, const struct dynamic_request *call,
                                 struct arena *arena);
