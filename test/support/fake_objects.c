#include "test/support/fake_objects.h"

#include <inttypes.h>

#include "test/support/node_edit.h"

const char *const FAKE_KINDS[FAKE_KIND_COUNT] = {
    [FAKE_POD] = "Pod",
    [FAKE_TEMPLATE] = "RebootTemplate",
    [FAKE_REMEDIATION] = "Reboot",
    [FAKE_MACHINE] = "Machine",
    [FAKE_DEPLOYMENT] = "MachineDeployment",
    [FAKE_MACHINE_SET] = "MachineSet",
    [FAKE_CLUSTER] = "Cluster",
    [FAKE_NODE_CLAIM] = "NodeClaim",
    [FAKE_LEASE] = "Lease",
};

void fake_objects_init(struct fake_objects *fake, struct memory_cluster *cluster,
                       const struct memory_clock *clock)
{
    *fake = (struct fake_objects){.cluster = cluster,
                                  .clock = clock,
                                  .page_size = 2,
                                  .machine_api = "cluster.x-k8s.io/v1beta2"};
    *memory_cluster_dynamic_server(cluster) = (struct dynamic_server){fake, fake_objects_answer};
}

void fake_objects_fini(struct fake_objects *fake)
{
    for (size_t i = 0; i < FAKE_KIND_COUNT; i++) {
        vector_fini(&fake->objects[i]);
    }
    arena_fini(&fake->arena);
}

static const char *name_of(const void *fake_object)
{
    return ((const struct fake_object *)fake_object)->item.name;
}

struct fake_object *fake_objects_find(const struct fake_objects *fake, enum fake_kind kind,
                                      const char *name)
{
    const struct vector *objects = &fake->objects[kind];
    size_t rank = vector_rank(objects, name, name_of);
    bool found = rank < objects->count && string_equal(name_of(objects->items[rank]), name);
    return found ? objects->items[rank] : NULL;
}

void fake_objects_touch(struct fake_objects *fake, struct fake_object *fake_object)
{
    fake_object->item.resource_version = arena_format(&fake->arena, "%" PRId64, ++fake->serial);
}

struct fake_object *fake_objects_add(struct fake_objects *fake, enum fake_kind kind,
                                     const char *name)
{
    assert(fake_objects_find(fake, kind, name) == NULL);
    struct fake_object *fake_object = ARENA_NEW(&fake->arena, struct fake_object, 1);
    *fake_object =
        (struct fake_object){kind, partial_object_blank(), .created_ms = fake->clock->now.wall_ms};
    fake_objects_touch(fake, fake_object);
    fake_object->item.namespace = kind == FAKE_LEASE        ? "medik8s-leases"
                                  : kind == FAKE_NODE_CLAIM ? ""
                                                            : FAKE_OBJECTS_NAMESPACE;
    fake_object->item.created_ms = fake_object->created_ms / SECOND_MS * SECOND_MS;
    fake_object->item.controller_kind = kind == FAKE_POD ? "ReplicaSet" : "";
    fake_object->item.name = arena_string(&fake->arena, name);
    fake_object->item.uid = fake_object->item.resource_version;
    fake_object->item.is_template = kind == FAKE_TEMPLATE;
    fake_object->item.payload = kind == FAKE_TEMPLATE ? "{}" : NULL;
    vector_insert(&fake->objects[kind], vector_rank(&fake->objects[kind], name, name_of),
                  fake_object);
    return fake_object;
}

void fake_objects_annotate(struct fake_objects *fake, struct fake_object *fake_object,
                           const char *key, const char *value)
{
    struct arena *arena = &fake->arena;
    node_set_pair(arena, &fake_object->item.annotations, arena_string(arena, key),
                  arena_string(arena, value));
    fake_objects_touch(fake, fake_object);
}

void fake_objects_set_condition(struct fake_objects *fake, struct fake_object *fake_object,
                                const char *type, const char *status)
{
    if (!custom_fields_has(&fake_object->item.custom, type, status)) {
        node_set_pair(&fake->arena, &fake_object->item.custom.conditions, type, status);
        fake_objects_touch(fake, fake_object);
    }
}

void fake_objects_delete(struct fake_objects *fake, struct fake_object *fake_object,
                         int64_t grace_s)
{
    int64_t end_ms = fake->clock->now.wall_ms + grace_s * SECOND_MS;
    if (!partial_object_is_deleting(&fake_object->item) || end_ms < fake_object->item.deletion_ms) {
        fake_object->item.deletion_ms = end_ms;
        fake_objects_touch(fake, fake_object);
    }
}

void fake_objects_report(struct fake_objects *fake, const char *format, ...)
{
    if (fake->observer.on_action != NULL) {
        va_list arguments;
        va_start(arguments, format);
        fake->observer.on_action(fake->observer.context,
                                 arena_vformat(&fake->arena, format, arguments));
        va_end(arguments);
    }
}
