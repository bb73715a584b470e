/* The kinds of object that the operator watches. */
#pragma once

#include "core/base/compiler.h"
#include "core/base/limits.h"

#define WARDEN_API "warden.scality.com/v1alpha1"

/* Every kind but Node, which has a model, a cache and a codec of its own. A row has the `enum
 * kind`, the struct of the spec, its member of `object->spec`, and then the `struct kind_names`.
 * Recordings and a tick's turns go in this order, so a new kind comes last. */
#define OBJECT_KINDS(ROW)                                                                         \
    ROW(KIND_POLICY, struct policy, policy, WARDEN_API, "NodeRemediationPolicy",                  \
        "noderemediationpolicies", "nrp", LIMIT_OBJECTS_PER_KIND, .required = true,               \
        .runs_as_policy = true)                                                                   \
    ROW(KIND_BUDGET, struct budget, budget, WARDEN_API, "NodeRemediationBudget",                  \
        "noderemediationbudgets", "nrb", LIMIT_OBJECTS_PER_KIND, .required = true,                \
        .optional = true)                                                                         \
    ROW(KIND_CONFIG, struct node_config, config, "config.snappcloud.io/v1alpha1", "NodeConfig",   \
        "nodeconfigs", "nodeconfig", LIMIT_OBJECTS_PER_KIND, .optional = true)                    \
    ROW(KIND_PLACEMENT, struct placement, placement, WARDEN_API, "PodPlacementPolicy",            \
        "podplacementpolicies", "ppp", LIMIT_OBJECTS_PER_KIND, .optional = true)                  \
    ROW(KIND_NAMESPACE, struct namespace_facts, namespace, "v1", "Namespace", "namespaces", "ns", \
        LIMIT_NAMESPACES, .optional = true, .read_only = true, .lazy = true,                      \
        .needed_by = KIND_PLACEMENT)                                                              \
    ROW(KIND_MAINTENANCE, struct maintenance, maintenance, WARDEN_API, "NodeMaintenance",         \
        "nodemaintenances", "nmt", LIMIT_OBJECTS_PER_KIND, .optional = true,                      \
        .runs_as_policy = true, .planned = true)

#define KIND_ENUMERATOR(kind, ...) kind,
enum kind {
    KIND_NODE,
    OBJECT_KINDS(KIND_ENUMERATOR) KIND_COUNT
};

struct kind_names {
    const char *api_version; /* "v1" or "group/version" */
    const char *kind;
    const char *plural;
    const char *short_name; /* As kubectl takes it. The singular, if there is none shorter. */
    size_t limit;           /* How many objects the operator is made for. */
    const char *noun;       /* For messages and the log: "policy", "config" and so on. */
    bool required;  /* Nothing is written unless this kind is synced, or known to have no CRD. */
    bool optional;  /* A missing CRD is no cause for a warning. */
    bool read_only; /* Gets no status or finalizer from us. */
    bool lazy;      /* Not read, and needs no RBAC, until a `needed_by` object exists. */
    enum kind needed_by;
    /* Its spec begins with a `struct policy`. So it taints, owns repairs, and can be paused. */
    bool runs_as_policy;
    bool planned; /* Its nodes are chosen by a person, and not by a trigger. */
};

const struct kind_names *kind_names(enum kind kind);

/* Whether it is one of our CRDs. */
bool kind_is_custom(enum kind kind);

/* Looks a kind up by its name, such as "Node". */
MUST_USE bool kind_parse(const char *name, enum kind *kind);
