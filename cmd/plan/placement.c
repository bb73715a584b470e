#include "cmd/plan/placement.h"

#include "adapters/codec/preview/placement_preview.h"
#include "core/view.h"

void pod_manifests_fini(struct pod_manifests *manifests)
{
    arena_fini(&manifests->arena);
}

void pod_manifests_accept(struct pod_manifests *manifests, const struct manifest *manifest)
{
    struct error error;
    if (!placement_previews_read(&manifests->previews, manifest, &manifests->arena, &error) &&
        manifests->problem == NULL) {
        manifests->problem = arena_format(&manifests->arena, "%s:%zu: %s", manifest->file,
                                          manifest->line, error.message);
    }
}

bool pod_manifests_assess(struct pod_manifests *manifests, struct engine *engine,
                          const char *default_namespace, struct plan *plan, struct error *error)
{
    if (view_count(engine, KIND_PLACEMENT) == 0) {
        return true;
    }
    if (manifests->problem != NULL) {
        return error_set(error, "%s", manifests->problem);
    }
    struct snapshot *snapshot = view_snapshot(engine);
    placement_previews_decide(manifests->previews, snapshot, default_namespace, &manifests->arena);
    snapshot_free(snapshot);
    plan->placements = manifests->previews;
    return true;
}
