#include "adapters/memory/cluster.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/memory.h"
#include "core/base/vector.h"

struct memory_cluster {
    struct vector items[KIND_COUNT]; /* Packed nodes or objects, in order of name. */
    struct node_pool pool;
    struct vector watchers;
    uint64_t revision;
    struct dynamic_server dynamic_server;
    struct lease_server lease_server;
};

/* The version and uid that a write assigns. */
struct stamp {
    char resource_version[24];
    char uid[32];
};

static struct stamp next_stamp(struct memory_cluster *cluster)
{
    struct stamp stamp;
    cluster->revision++;
    (void)snprintf(stamp.resource_version, sizeof stamp.resource_version, "%" PRIu64,
                   cluster->revision);
    (void)snprintf(stamp.uid, sizeof stamp.uid, "memory-%" PRIu64, cluster->revision);
    return stamp;
}

static const char *node_name(const void *item)
{
    return ((const struct node *)item)->name;
}

static const char *object_name(const void *item)
{
    return ((const struct object *)item)->name;
}

/* The item of this name or NULL, and the index at which it is or belongs. */
static void *find(const struct memory_cluster *cluster, enum kind kind, const char *name,
                  size_t *index)
{
    const char *(*name_of)(const void *) = kind == KIND_NODE ? node_name : object_name;
    const struct vector *items = &cluster->items[kind];
    *index = vector_rank(items, name, name_of);
    bool found = *index < items->count && string_equal(name_of(items->items[*index]), name);
    return found ? items->items[*index] : NULL;
}

static void release(struct memory_cluster *cluster, enum kind kind, void *item)
{
    if (kind == KIND_NODE) {
        packed_node_release(&cluster->pool, item);
    } else {
        object_release(item);
    }
}

static struct input upsert_of(enum kind kind, void *item)
{
    if (kind == KIND_NODE) {
        return (struct input){.type = INPUT_UPSERT_NODE, .kind = kind, .node = item};
    }
    return (struct input){.type = INPUT_UPSERT_OBJECT, .kind = kind, .object = item};
}

static void notify_watchers(const struct memory_cluster *cluster, struct input input)
{
    for (size_t i = 0; i < cluster->watchers.count; i++) {
        const struct input_sink *watcher = cluster->watchers.items[i];
        watcher->accept(watcher->context, &input);
    }
}

/* Takes over the caller's reference to the item. */
static void store(struct memory_cluster *cluster, enum kind kind, const char *name, void *item)
{
    size_t index = 0;
    void *old = find(cluster, kind, name, &index);
    if (old != NULL) {
        cluster->items[kind].items[index] = item;
        release(cluster, kind, old);
    } else {
        vector_insert(&cluster->items[kind], index, item);
    }
    notify_watchers(cluster, upsert_of(kind, item));
}

struct memory_cluster *memory_cluster_new(void)
{
    return memory_new(sizeof(struct memory_cluster));
}

void memory_cluster_free(struct memory_cluster *cluster)
{
    assert(cluster->watchers.count == 0);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < cluster->items[kind].count; i++) {
            release(cluster, kind, cluster->items[kind].items[i]);
        }
        vector_fini(&cluster->items[kind]);
    }
    vector_fini(&cluster->watchers);
    node_pool_fini(&cluster->pool);
    free(cluster);
}

static void store_node(struct memory_cluster *cluster, struct node node)
{
    struct stamp stamp = next_stamp(cluster);
    node.resource_version = stamp.resource_version;
    if (node.uid[0] == '\0') {
        node.uid = stamp.uid;
    }
    const struct node *packed = packed_node_new(&cluster->pool, &node);
    store(cluster, KIND_NODE, packed->name, (void *)packed);
}

/* Of nodes that are otherwise equal. */
static bool heartbeats_differ(const struct node *a, const struct node *b)
{
    for (size_t i = 0; i < a->conditions.count; i++) {
        if (a->conditions.items[i].heartbeat_s != b->conditions.items[i].heartbeat_s) {
            return true;
        }
    }
    return false;
}

void memory_cluster_put_node(struct memory_cluster *cluster, const struct node *node)
{
    const struct node *old = memory_cluster_node(cluster, node->name);
    struct node next = *node;
    if (old != NULL && next.uid[0] == '\0') {
        next.uid = old->uid;
    }
    if (old == NULL || !node_equal(old, &next) || heartbeats_differ(old, &next)) {
        store_node(cluster, next);
    }
}

void memory_cluster_touch_node(struct memory_cluster *cluster, const char *name)
{
    store_node(cluster, *memory_cluster_node(cluster, name));
}

void memory_cluster_put_object(struct memory_cluster *cluster, struct object *object)
{
    const struct object *old = memory_cluster_object(cluster, object->kind, object->name);
    struct stamp stamp = next_stamp(cluster);
    struct object *next = object_revise(object);
    next->resource_version = arena_string(&next->arena, stamp.resource_version);
    if (next->uid[0] == '\0') {
        next->uid = arena_string(&next->arena, old != NULL ? old->uid : stamp.uid);
    }
    if (next->generation == 0) {
        next->generation = 1;
    }
    store(cluster, next->kind, next->name, next);
}

void memory_cluster_apply_object(struct memory_cluster *cluster, struct object *object)
{
    const struct object *old = memory_cluster_object(cluster, object->kind, object->name);
    struct object *next = object_revise(object);
    if (old != NULL) {
        next->uid = old->uid;
        next->generation = old->generation + 1;
        next->created_ms = old->created_ms;
        next->deleting = old->deleting;
        next->finalizers = old->finalizers;
        next->status = old->status;
    }
    memory_cluster_put_object(cluster, next);
    object_release(next);
}

void memory_cluster_remove(struct memory_cluster *cluster, enum kind kind, const char *name)
{
    size_t index = 0;
    void *item = find(cluster, kind, name, &index);
    if (item != NULL) {
        vector_remove_at(&cluster->items[kind], index);
        cluster->revision++;
        notify_watchers(cluster, (struct input){.type = INPUT_DELETE, .kind = kind, .name = name});
        release(cluster, kind, item);
    }
}

const struct node *memory_cluster_node(const struct memory_cluster *cluster, const char *name)
{
    return find(cluster, KIND_NODE, name, &(size_t){0});
}

struct object *memory_cluster_object(const struct memory_cluster *cluster, enum kind kind,
                                     const char *name)
{
    assert(kind != KIND_NODE);
    return find(cluster, kind, name, &(size_t){0});
}

size_t memory_cluster_count(const struct memory_cluster *cluster, enum kind kind)
{
    return cluster->items[kind].count;
}

const char *memory_cluster_name_at(const struct memory_cluster *cluster, enum kind kind,
                                   size_t index)
{
    return kind == KIND_NODE ? memory_cluster_node_at(cluster, index)->name
                             : memory_cluster_object_at(cluster, kind, index)->name;
}

const struct node *memory_cluster_node_at(const struct memory_cluster *cluster, size_t index)
{
    assert(index < cluster->items[KIND_NODE].count);
    return cluster->items[KIND_NODE].items[index];
}

struct object *memory_cluster_object_at(const struct memory_cluster *cluster, enum kind kind,
                                        size_t index)
{
    assert(kind != KIND_NODE && index < cluster->items[kind].count);
    return cluster->items[kind].items[index];
}

struct dynamic_server *memory_cluster_dynamic_server(struct memory_cluster *cluster)
{
    return &cluster->dynamic_server;
}

struct lease_server *memory_cluster_lease_server(struct memory_cluster *cluster)
{
    return &cluster->lease_server;
}

struct node_pool *memory_cluster_pool(struct memory_cluster *cluster)
{
    return &cluster->pool;
}

uint64_t memory_cluster_revision(const struct memory_cluster *cluster)
{
    return cluster->revision;
}

void memory_cluster_list(const struct memory_cluster *cluster, enum kind kind,
                         struct input_sink sink)
{
    sink.accept(sink.context, &(struct input){.type = INPUT_SYNC_BEGIN, .kind = kind});
    for (size_t i = 0; i < cluster->items[kind].count; i++) {
        struct input upsert = upsert_of(kind, cluster->items[kind].items[i]);
        sink.accept(sink.context, &upsert);
    }
    sink.accept(sink.context, &(struct input){.type = INPUT_SYNC_END, .kind = kind});
}

void memory_cluster_watch(struct memory_cluster *cluster, struct input_sink *watcher)
{
    vector_append(&cluster->watchers, watcher);
}

void memory_cluster_unwatch(struct memory_cluster *cluster, struct input_sink *watcher)
{
    vector_remove(&cluster->watchers, watcher);
}
