/* The vocabulary that workloads share with each other and with the invariants. */
#pragma once

#include "test/sim/world.h"

/* A taint's key tells whose it is. Each policy has a value of its own, so the value of a taint
 * with a policy's key tells which policy put it there, or that a person did. */
#define POLICY_KEY_PREFIX "policy.test/"
#define RIVAL_KEY_PREFIX "rival.test/"
#define KUBERNETES_KEY "node.kubernetes.io/not-ready"
#define BY_HAND "by-hand"

#define RIVAL_FINALIZER "rival.test/hold"
#define BAD_OPERATOR "Resembles" /* Makes a selector invalid. */

const char *workload_condition_type(struct world *world);
const char *workload_policy_key(struct world *world);
const char *workload_effect(struct world *world);
/* One that exists, or NULL if none does. */
const struct node *workload_node(struct world *world);
/* Over the labels `pool` (a or b) and `zone` (x, y or z). Now and then it is invalid. */
struct selector workload_selector(struct world *world);

/* Applies the object as a user would, and gives up the caller's reference to it. */
void workload_apply(struct world *world, struct object *object);
/* Deletes the object, or has another controller add or remove a finalizer of its own. */
void workload_meddle(struct world *world, struct object *object);
void workload_delete(struct world *world, struct object *object);
