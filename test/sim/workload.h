/* The keys and edits that workloads share with each other and with the invariants. */
#pragma once

#include "test/sim/world.h"

/* A taint's key tells whose it is. Each policy has a value of its own. A person who uses a policy's
 * key gives the taint another value or, to copy the policy's taint, a time. */
#define POLICY_KEY_PREFIX "policy.test/"
#define FOREIGN_KEY_PREFIX "foreign.test/"
#define KUBERNETES_KEY "node.kubernetes.io/not-ready"
#define BY_HAND "by-hand"
#define FIRST_BOOT "first"

#define ZONE_LABEL "topology.kubernetes.io/zone"
#define CONTROL_PLANE_LABEL "node-role.kubernetes.io/control-plane"
#define TAINTED_LABEL "warden.scality.com/tainted"

/* How others say that they are working on a node. */
#define AUTOSCALER_KEY "ToBeDeletedByClusterAutoscaler"
#define KARPENTER_KEY "karpenter.sh/disrupted"
#define KURED_ANNOTATION "weave.works/kured-reboot-in-progress"
#define MEDIK8S_LABEL "remediation.medik8s.io/exclude-from-remediation"

#define FOREIGN_FINALIZER "foreign.test/hold"
#define BAD_OPERATOR "Resembles" /* Makes a selector invalid. */

/* Each seed has about half of these, since a rule that holds a node back hides the others. */
enum workload_trait {
    TRAIT_ZONES,
    TRAIT_CONTROL_PLANE,
    TRAIT_YOUNG_NODES,
    TRAIT_HEARTBEATS,
    TRAIT_MAINTENANCE,
};

bool workload_has(const struct world *world, enum workload_trait trait);
bool workload_is_by_hand(const struct taint *taint);

const char *workload_condition_type(struct world *world);
const char *workload_policy_key(struct world *world);
const char *workload_effect(struct world *world);
/* One that exists, or NULL if none does. */
const struct node *workload_node(struct world *world);
/* Over the labels `pool` (a or b) and `zone` (x, y or z). Now and then it is invalid. */
struct selector workload_selector(struct world *world);

/* Sets a condition to True or False as of now. The caller then puts the node. */
void workload_report(struct world *world, struct node *node, const char *type, bool holds);
/* Puts a Ready node on its first boot, with the condition Sick. */
void workload_put_node(struct world *world, const char *name, bool sick, int64_t created_ms);

/* Applies an object with this kind, name and spec, as a user would. */
void workload_apply(struct world *world, struct object manifest);
/* One budget for every node and policy. */
void workload_apply_budget(struct world *world, const char *nodes);
/* Deletes the object, or has another controller add or remove a finalizer of its own. */
void workload_delete_or_hold(struct world *world, struct object *object);
void workload_delete(struct world *world, struct object *object);
