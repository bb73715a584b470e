#include "test/support/depot.h"

#include <inttypes.h>

#include "test/support/node_edit.h"

const char *const WARE_KINDS[WARE_KIND_COUNT] = {
    [WARE_POD] = "Pod",
    [WARE_TEMPLATE] = "RebootTemplate",
    [WARE_REMEDIATION] = "Reboot",
    [WARE_MACHINE] = "Machine",
    [WARE_DEPLOYMENT] = "MachineDeployment",
};

void depot_init(struct depot *depot, struct memory_cluster *cluster,
                const struct memory_clock *clock)
{
    *depot = (struct depot){.cluster = cluster,
                            .clock = clock,
                            .page_size = 2,
                            .machine_api = "cluster.x-k8s.io/v1beta2"};
    *memory_cluster_call_server(cluster) = (struct call_server){depot, depot_answer};
}

void depot_fini(struct depot *depot)
{
    for (size_t i = 0; i < WARE_KIND_COUNT; i++) {
        vector_fini(&depot->wares[i]);
    }
    arena_fini(&depot->arena);
}

static const char *name_of_ware(const void *ware)
{
    return ((const struct ware *)ware)->item.name;
}

struct ware *depot_find(const struct depot *depot, enum ware_kind kind, const char *name)
{
    const struct vector *wares = &depot->wares[kind];
    size_t rank = vector_rank(wares, name, name_of_ware);
    bool found = rank < wares->count && text_equal(name_of_ware(wares->items[rank]), name);
    return found ? wares->items[rank] : NULL;
}

void depot_touch(struct depot *depot, struct ware *ware)
{
    ware->item.version = arena_format(&depot->arena, "%" PRId64, ++depot->serial);
}

struct item depot_blank_item(void)
{
    return (struct item){
        .namespace = "",
        .name = "",
        .uid = "",
        .version = "",
        .generation = ITEM_ABSENT,

        .deletion_ms = TIME_UNSET,
        .phase = "",
        .grace_s = ITEM_ABSENT,
        .node_name = "",
        .provider_id = "",
        .replicas = ITEM_ABSENT,
        .observed_generation = ITEM_ABSENT,
        .running_replicas = ITEM_ABSENT,
        .current_replicas = ITEM_ABSENT,

    };
}

struct ware *depot_add(struct depot *depot, enum ware_kind kind, const char *name)
{
    assert(depot_find(depot, kind, name) == NULL);
    struct ware *ware = ARENA_NEW(&depot->arena, struct ware, 1);
    *ware = (struct ware){kind, depot_blank_item(), "", .created_ms = depot->clock->now.wall_ms};
    depot_touch(depot, ware);
    ware->item.namespace = DEPOT_NAMESPACE;
    ware->item.name = arena_text(&depot->arena, name);
    ware->item.uid = ware->item.version;
    ware->item.is_template = kind == WARE_TEMPLATE;
    ware->item.payload = kind == WARE_TEMPLATE ? "{}" : NULL;
    vector_insert(&depot->wares[kind], vector_rank(&depot->wares[kind], name, name_of_ware), ware);
    return ware;
}

void depot_annotate(struct depot *depot, struct ware *ware, const char *key, const char *value)
{
    struct arena *arena = &depot->arena;
    node_set_pair(arena, &ware->item.annotations, arena_text(arena, key), arena_text(arena, value));
    depot_touch(depot, ware);
}

void depot_delete(struct depot *depot, struct ware *ware, int64_t grace_s)
{
    int64_t end_ms = depot->clock->now.wall_ms + grace_s * SECOND_MS;
    if (!item_is_deleting(&ware->item) || end_ms < ware->item.deletion_ms) {
        ware->item.deletion_ms = end_ms;
        depot_touch(depot, ware);
    }
}

void depot_report(struct depot *depot, const char *format, ...)
{
    if (depot->observer.on_deed != NULL) {
        va_list arguments;
        va_start(arguments, format);
        depot->observer.on_deed(depot->observer.context,
                                arena_vformat(&depot->arena, format, arguments));
        va_end(arguments);
    }
}
