#include "adapters/codec/preview/placement_preview.h"

#include <string.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/placement_pod.h"

static const char *group_of(const char *api_version, struct arena *arena)
{
    const char *slash = strchr(api_version, '/');
    return slash != NULL ? arena_string_sized(arena, api_version, (size_t)(slash - api_version))
                         : "";
}

bool placement_previews_read(struct placement_previews *previews, const struct manifest *manifest,
                             struct arena *arena, struct error *error)
{
    const struct pod_holder *holder =
        pod_holder_find(group_of(manifest->api_version, arena), manifest->kind);
    const json_t *metadata = json_object_get(manifest->json, "metadata");
    /* A Pod with a uid is from a dump of the cluster, and no policy touches one that exists. */
    if (holder == NULL ||
        (pod_holder_is_pod(holder) && json_string_at(metadata, "uid")[0] != '\0')) {
        return true;
    }
    const char *name = json_string_at(metadata, "name");
    struct placement_preview preview = {
        .kind = holder->kind,
        .namespace_name = arena_string(arena, json_string_at(metadata, "namespace")),
        .name =
            arena_string(arena, name[0] != '\0' ? name : json_string_at(metadata, "generateName")),
        .request.origin = pod_holder_is_daemon_set(holder) ? POD_DAEMON_SET_TEMPLATE : POD_ORDINARY,
    };
    if (!pod_placement_from_json(holder, manifest->json, arena, &preview.request.pod, error)) {
        return false;
    }
    *ARENA_APPEND(arena, previews) = preview;
    return true;
}
