/* The part of a plan about Pods and workloads in its files. A zeroed one is empty. */
#pragma once

#include "adapters/codec/file/manifest.h"
#include "core/engine.h"
#include "core/preview/plan.h"

struct pod_manifests {
    struct placement_previews previews;
    const char *problem; /* About the first that could not be read, or NULL. */
    struct arena arena;
};

void pod_manifests_fini(struct pod_manifests *manifests);

/* Keeps what holds a pod, and ignores the rest. */
void pod_manifests_accept(struct pod_manifests *manifests, const struct manifest *manifest);

/* Fills in the plan's placements, which borrow from the pod manifests and the engine. Without a
 * placement policy there are none, and a manifest that could not be read is no failure. */
MUST_USE bool pod_manifests_assess(struct pod_manifests *manifests, struct engine *engine,
                                   const char *default_namespace, struct plan *plan,
                                   struct error *error);
