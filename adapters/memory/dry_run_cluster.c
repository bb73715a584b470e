#include "adapters/memory/dry_run_cluster.h"

#include "adapters/memory/overlay.h"
#include "adapters/memory/queued_input.h"
#include "core/base/map.h"
#include "core/base/memory.h"

struct dry_run_cluster {
    struct cluster_port live;
    struct memory_cluster *simulated;
    /* As last seen live: every object, but of nodes only those that have been written to. */
    struct memory_cluster *actual;
    struct input_sink watcher;
    bool following[KIND_COUNT];
    bool lost[KIND_COUNT];         /* The live watch has yet to resume. */
    bool owes_list[KIND_COUNT];    /* A sync was asked for meanwhile. */
    struct map listed[KIND_COUNT]; /* The names that a live list has shown so far. */
    struct vector queue;
};

static void forward(struct dry_run_cluster *cluster, const struct input *input)
{
    vector_append(&cluster->queue, queued_input_new(cluster->simulated, input));
}

/* The beginning of a sync has been passed on already, when the live one began. */
static void on_simulated_change(void *context, const struct input *input)
{
    struct dry_run_cluster *cluster = context;
    if (cluster->following[input->kind] && input->type != INPUT_SYNC_BEGIN) {
        forward(cluster, input);
    }
}

static void reflect_node(struct dry_run_cluster *cluster, const struct node *live)
{
    const struct node *base = memory_cluster_node(cluster->actual, live->name);
    if (base == NULL || !string_equal(base->uid, live->uid)) {
        memory_cluster_remove(cluster->actual, KIND_NODE, live->name);
        memory_cluster_put_node(cluster->simulated, live);
        return;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    struct node node =
        overlay_node(&arena, base, memory_cluster_node(cluster->simulated, live->name), live);
    memory_cluster_put_node(cluster->simulated, &node);
    memory_cluster_put_node(cluster->actual, live);
}

/* An object that our finalizer would have held stays until that is dropped, and one that has taken
 * its name in the live cluster waits for that, as its creation would have had to. */
static void reflect_object(struct dry_run_cluster *cluster, enum kind kind, const char *name)
{
    struct object *live = memory_cluster_object(cluster->actual, kind, name);
    struct object *simulated = memory_cluster_object(cluster->simulated, kind, name);
    if (simulated != NULL) {
        bool same = live != NULL && string_equal(live->uid, simulated->uid);
        struct object *object = overlay_object(simulated, same ? live : NULL);
        bool stays = !object->deleting || object->finalizers.count > 0;
        if (stays) {
            memory_cluster_put_object(cluster->simulated, object);
        } else {
            memory_cluster_remove(cluster->simulated, kind, object->name);
        }
        object_release(object);
        if (stays || same) {
            return;
        }
    }
    if (live != NULL) {
        memory_cluster_put_object(cluster->simulated, live);
    }
}

static void on_live_object(struct dry_run_cluster *cluster, struct object *live)
{
    const struct object *last = memory_cluster_object(cluster->actual, live->kind, live->name);
    bool was_finalized = last != NULL && string_equal(last->uid, live->uid) &&
                         memory_cluster_object(cluster->simulated, live->kind, live->name) == NULL;
    memory_cluster_put_object(cluster->actual, live);
    if (!was_finalized) {
        reflect_object(cluster, live->kind, live->name);
    }
}

static void on_live_deletion(struct dry_run_cluster *cluster, enum kind kind, const char *name)
{
    char *own_name = string_copy(name); /* `name` may point into what is removed. */
    memory_cluster_remove(cluster->actual, kind, own_name);
    if (kind == KIND_NODE) {
        memory_cluster_remove(cluster->simulated, kind, own_name);
    } else {
        reflect_object(cluster, kind, own_name);
    }
    free(own_name);
}

static void note_listed(struct dry_run_cluster *cluster, enum kind kind, const char *name)
{
    if (!cluster->following[kind]) {
        map_entry(&cluster->listed[kind], name, 0);
    }
}

static void delete_unlisted(struct dry_run_cluster *cluster, enum kind kind)
{
    const struct memory_cluster *all = kind == KIND_NODE ? cluster->simulated : cluster->actual;
    for (size_t i = memory_cluster_count(all, kind); i-- > 0;) {
        const char *name = memory_cluster_name_at(all, kind, i);
        if (map_get(&cluster->listed[kind], name) == NULL) {
            on_live_deletion(cluster, kind, name);
        }
    }
    map_free_entries(&cluster->listed[kind]);
}

static void list_if_owed(struct dry_run_cluster *cluster, enum kind kind)
{
    if (cluster->owes_list[kind] && !cluster->lost[kind]) {
        cluster->owes_list[kind] = false;
        forward(cluster, &(struct input){.type = INPUT_SYNC_BEGIN, .kind = kind});
        memory_cluster_list(cluster->simulated, kind, cluster->watcher);
    }
}

static void on_live_input(void *context, const struct input *input)
{
    struct dry_run_cluster *cluster = context;
    switch (input->type) {
    case INPUT_WATCH_LOST:
    case INPUT_WATCH_RESUMED:
        cluster->lost[input->kind] = input->type == INPUT_WATCH_LOST;
        forward(cluster, input);
        list_if_owed(cluster, input->kind);
        break;
    case INPUT_SYNC_BEGIN:
    case INPUT_KIND_ABSENT:
        cluster->lost[input->kind] = cluster->owes_list[input->kind] = false;
        cluster->following[input->kind] = false;
        map_free_entries(&cluster->listed[input->kind]);
        if (input->type == INPUT_KIND_ABSENT) {
            delete_unlisted(cluster, input->kind);
        }
        forward(cluster, input);
        break;
    case INPUT_SYNC_END:
        delete_unlisted(cluster, input->kind);
        cluster->following[input->kind] = true;
        memory_cluster_list(cluster->simulated, input->kind, cluster->watcher);
        break;
    case INPUT_UPSERT_NODE:
        note_listed(cluster, KIND_NODE, input->node->name);
        reflect_node(cluster, input->node);
        break;
    case INPUT_UPSERT_OBJECT:
        note_listed(cluster, input->kind, input->object->name);
        on_live_object(cluster, input->object);
        break;
    case INPUT_DELETE:
        on_live_deletion(cluster, input->kind, input->name);
        break;
    default:
        panic("the live cluster answers a request that it was never sent");
    }
}

/* After the live list the copy is complete, and a recording has no further list to give. */
static void sync_kind(void *self, enum kind kind, bool may_lag)
{
    struct dry_run_cluster *cluster = self;
    if (cluster->following[kind]) {
        cluster->owes_list[kind] = true;
        list_if_owed(cluster, kind);
        return;
    }
    cluster->live.sync(cluster->live.self, kind, may_lag);
}

static void keep_base(struct dry_run_cluster *cluster, const char *name)
{
    const struct node *node = memory_cluster_node(cluster->simulated, name);
    if (node != NULL && memory_cluster_node(cluster->actual, name) == NULL) {
        memory_cluster_put_node(cluster->actual, node);
    }
}

/* Dropping the last finalizer makes way for a live object that has been waiting for the name. */
static void set_finalizers(struct dry_run_cluster *cluster, const struct request *request)
{
    const struct target *target = &request->target;
    const struct object *live = memory_cluster_object(cluster->actual, target->kind, target->name);
    const struct object *old =
        memory_cluster_object(cluster->simulated, target->kind, target->name);
    bool is_awaited = live != NULL && old != NULL && !string_equal(live->uid, old->uid);
    vector_append(&cluster->queue, queued_input_new_answer(cluster->simulated, request));
    if (is_awaited) {
        reflect_object(cluster, target->kind, target->name);
    }
}

static void send_request(void *self, const struct request *request)
{
    struct dry_run_cluster *cluster = self;
    if (request->type == REQUEST_SET_FINALIZERS) {
        set_finalizers(cluster, request);
        return;
    }
    if (request->type == REQUEST_PATCH_NODE) {
        keep_base(cluster, request->target.name);
    }
    vector_append(&cluster->queue, queued_input_new_answer(cluster->simulated, request));
}

static void wait_for_input(void *self, int64_t deadline_ms, struct input_sink sink)
{
    struct dry_run_cluster *cluster = self;
    cluster->live.wait(cluster->live.self, cluster->queue.count > 0 ? 0 : deadline_ms,
                       (struct input_sink){cluster, on_live_input});
    queued_inputs_deliver(&cluster->queue, sink);
}

struct dry_run_cluster *dry_run_cluster_new(struct cluster_port live)
{
    struct dry_run_cluster *cluster = memory_new(sizeof *cluster);
    cluster->live = live;
    cluster->live.send = NULL;
    cluster->simulated = memory_cluster_new();
    cluster->actual = memory_cluster_new();
    cluster->watcher = (struct input_sink){cluster, on_simulated_change};
    memory_cluster_watch(cluster->simulated, &cluster->watcher);
    return cluster;
}

void dry_run_cluster_free(struct dry_run_cluster *cluster)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        map_free_entries(&cluster->listed[kind]);
    }
    queued_inputs_fini(&cluster->queue);
    memory_cluster_unwatch(cluster->simulated, &cluster->watcher);
    memory_cluster_free(cluster->simulated);
    memory_cluster_free(cluster->actual);
    free(cluster);
}

struct cluster_port dry_run_cluster_port(struct dry_run_cluster *cluster)
{
    return (struct cluster_port){
        .self = cluster, .sync = sync_kind, .send = send_request, .wait = wait_for_input};
}
