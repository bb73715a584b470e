/* Pods and workloads on their way into a plan. */
#pragma once

#include "adapters/codec/file/manifest.h"
#include "core/preview/placement.h"

/* Appends the manifest if it holds a pod that has yet to be admitted. */
MUST_USE bool placement_previews_read(struct placement_previews *previews,
                                      const struct manifest *manifest, struct arena *arena,
                                      struct error *error);
