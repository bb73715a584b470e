/* The objects that calls reach, in memory: pods, a remediator's template and remediations, and one
 * MachineDeployment with its Machines. Stand-ins for their controllers run on each tick. */
#pragma once

#include "adapters/memory/clock.h"
#include "adapters/memory/cluster.h"
#include "core/base/vector.h"

#define DEPOT_NAMESPACE "default"
#define DEPOT_DEPLOYMENT "workers"
#define DEPOT_REMEDIATION_API "remediator.test/v1"
#define DEPOT_DELETE_MACHINE "cluster.x-k8s.io/delete-machine"
#define DEPOT_TICK_MS SECOND_MS

enum ware_kind {
    WARE_POD,
    WARE_TEMPLATE,
    WARE_REMEDIATION,
    WARE_MACHINE,
    WARE_DEPLOYMENT,
    WARE_KIND_COUNT
};

/* "Pod", "RebootTemplate", "Reboot", "Machine" and "MachineDeployment". */
extern const char *const WARE_KINDS[WARE_KIND_COUNT];

struct ware {
    enum ware_kind kind;
    struct item item; /* Its strings last as long as the depot. */
    const char *host; /* The node that a pod is bound to. */
    int64_t created_ms;
    bool guarded; /* A disruption budget refuses its eviction. */
    bool stuck;   /* Its deletion never ends: a dead kubelet, or a finalizer that stays. */
};

/* What becomes of a new Machine. Its node, if it gets one, is Ready. */
enum birth {
    BIRTH_HEALTHY, /* Sick=False */
    BIRTH_SICK,
    BIRTH_SILENT, /* No detector reports. */
    BIRTH_NEVER,
};

struct depot_observer {
    void *context;
    /* Each is optional. The first is told of every write that a call or a controller makes. */
    void (*on_deed)(void *context, const char *deed);
    void (*on_scale_down)(void *context, const struct item *machine);
};

struct depot {
    struct memory_cluster *cluster;
    const struct memory_clock *clock;
    struct depot_observer observer;
    struct vector wares[WARE_KIND_COUNT]; /* In order of name. */
    int64_t serial;
    int64_t births;
    struct arena arena;

    size_t page_size;
    const char *machine_api; /* The one version that is served. */
    enum birth birth;
    bool unserved[WARE_KIND_COUNT];
    bool forbidden[WARE_KIND_COUNT];
};

/* From now on it answers the cluster's calls. It must not move afterwards. */
void depot_init(struct depot *depot, struct memory_cluster *cluster,
                const struct memory_clock *clock);
void depot_fini(struct depot *depot);

/* An item with every field missing. */
struct item depot_blank_item(void);

/* There must be none of that name. */
struct ware *depot_add(struct depot *depot, enum ware_kind kind, const char *name);
/* NULL if there is none. A ware stays readable after it is gone. */
struct ware *depot_find(const struct depot *depot, enum ware_kind kind, const char *name);
/* After a change to it: moves its version. */
void depot_touch(struct depot *depot, struct ware *ware);
/* A NULL value removes it. */
void depot_annotate(struct depot *depot, struct ware *ware, const char *key, const char *value);
/* Begins a deletion, or brings its end forward. */
void depot_delete(struct depot *depot, struct ware *ware, int64_t grace_s);
void depot_report(struct depot *depot, const char *format, ...) PRINTF_LIKE(2, 3);

/* Gives a node a Machine, "m-" and its name, and the MachineDeployment a replica for it. */
void depot_enlist(struct depot *depot, const char *node_name);
/* Writes on a node what Cluster API would for this Machine. */
void depot_link(struct depot *depot, struct node *node, const struct item *machine);
/* Runs the stand-ins for the kubelets, the remediator and Cluster API once. */
void depot_tick(struct depot *depot);

/* As `struct call_server` wants it. */
struct reply depot_answer(void *self, const struct call *call, struct arena *arena);
