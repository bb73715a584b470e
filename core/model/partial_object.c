#include "core/model/partial_object.h"

#include <string.h>

#include "core/base/instant.h"
#include "core/model/annotations.h"

struct partial_object partial_object_blank(void)
{
    return (struct partial_object){
        .namespace = "",
        .name = "",
        .uid = "",
        .resource_version = "",
        .generation = PARTIAL_OBJECT_ABSENT,
        .unreadable = "",
        .created_ms = TIME_UNSET,
        .deletion_ms = TIME_UNSET,
        .controller_kind = "",
        .phase = "",
        .grace_s = PARTIAL_OBJECT_ABSENT,
        .started_ms = TIME_UNSET,
        .priority_class = "",
        .volume_name = "",
        .node_name = "",
        .provider_id = "",
        .custom = {.lease = {.renewed_ms = TIME_UNSET}},
        .replicas = PARTIAL_OBJECT_ABSENT,
        .observed_generation = PARTIAL_OBJECT_ABSENT,
        .running_replicas = PARTIAL_OBJECT_ABSENT,
        .current_replicas = PARTIAL_OBJECT_ABSENT,
    };
}

struct partial_object partial_object_copy(struct arena *arena, const struct partial_object *item)
{
    struct partial_object copy = *item;
    ARENA_COPY_STRINGS(arena, &copy.namespace, &copy.name, &copy.uid, &copy.resource_version,
                       &copy.phase, &copy.node_name, &copy.provider_id, &copy.payload,
                       &copy.unreadable, &copy.priority_class, &copy.volume_name,
                       &copy.controller_kind);
    copy.custom = custom_fields_copy(arena, &item->custom);
    copy.labels = string_map_copy(arena, item->labels);
    copy.annotations = string_map_copy(arena, item->annotations);

    copy.owners.items = ARENA_NEW(arena, struct owner, item->owners.count);
    for (size_t i = 0; i < item->owners.count; i++) {
        struct owner *owner = &copy.owners.items[i];
        *owner = item->owners.items[i];
        ARENA_COPY_STRINGS(arena, &owner->api_version, &owner->kind, &owner->name, &owner->uid);
    }
    copy.tolerations.items = ARENA_NEW(arena, struct toleration, item->tolerations.count);
    for (size_t i = 0; i < item->tolerations.count; i++) {
        struct toleration *toleration = &copy.tolerations.items[i];
        *toleration = item->tolerations.items[i];
        ARENA_COPY_STRINGS(arena, &toleration->key, &toleration->operator, & toleration->value,
                           &toleration->effect);
    }
    copy.volumes.items = ARENA_NEW(arena, struct volume, item->volumes.count);
    for (size_t i = 0; i < item->volumes.count; i++) {
        struct volume *volume = &copy.volumes.items[i];
        *volume = item->volumes.items[i];
        ARENA_COPY_STRINGS(arena, &volume->name, &volume->medium, &volume->claim_name);
    }
    copy.budget = item->budget != NULL ? disruption_budget_copy(arena, item->budget) : NULL;
    return copy;
}

bool partial_object_keeps_key(const char *key)
{
    return string_starts_with(key, ANNOTATION_PREFIX) || string_equal(key, ANNOTATION_MIRROR_POD) ||
           string_equal(key, "app.kubernetes.io/name") || strstr(key, CLUSTER_API_PREFIX) != NULL ||
           string_starts_with(key, ANNOTATION_SAFE_TO_EVICT) ||
           string_equal(key, ANNOTATION_DO_NOT_DISRUPT) ||
           string_starts_with(key, "remediation.medik8s.io/");
}

bool partial_object_is_deleting(const struct partial_object *item)
{
    return item->deletion_ms != TIME_UNSET;
}

const struct partial_object *partial_objects_find(struct partial_objects items, const char *name)
{
    for (size_t i = 0; i < items.count; i++) {
        if (string_equal(items.items[i].name, name)) {
            return &items.items[i];
        }
    }
    return NULL;
}
