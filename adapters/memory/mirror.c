#include "adapters/memory/mirror.h"

#include "adapters/memory/overlay.h"
#include "adapters/memory/parcel.h"
#include "core/base/map.h"
#include "core/base/memory.h"

/* The names that a live list has shown so far. */
struct listing {
    struct map names;
    struct arena arena;
};

struct mirror {
    struct cluster_port live;
    struct memory_cluster *rehearsed;
    /* As last seen live: every object, but of nodes only those that have been written to. */
    struct memory_cluster *actual;
    struct input_sink watcher;
    bool following[KIND_COUNT];
    struct listing listings[KIND_COUNT];
    struct vector parcels;
};

static void pass_on(struct mirror *mirror, const struct input *input)
{
    vector_append(&mirror->parcels, parcel_new(input));
}

/* The beginning of a sync has been passed on already, when the live one began. */
static void on_rehearsed_change(void *context, const struct input *input)
{
    struct mirror *mirror = context;
    if (mirror->following[input->kind] && input->type != INPUT_SYNC_BEGIN) {
        pass_on(mirror, input);
    }
}

static void reflect_node(struct mirror *mirror, const struct node *live)
{
    const struct node *base = memory_cluster_node(mirror->actual, live->name);
    if (base == NULL || !text_equal(base->uid, live->uid)) {
        memory_cluster_remove(mirror->actual, KIND_NODE, live->name);
        memory_cluster_put_node(mirror->rehearsed, live);
        return;
    }
    struct arena arena = {0};
    struct node node =
        overlay_node(&arena, base, memory_cluster_node(mirror->rehearsed, live->name), live);
    memory_cluster_put_node(mirror->rehearsed, &node);
    memory_cluster_put_node(mirror->actual, live);
    arena_fini(&arena);
}

/* An object that our finalizer would have held stays until that is dropped, and one that has taken
 * its name in the live cluster waits for that, as its creation would have had to. */
static void reflect_object(struct mirror *mirror, enum kind kind, const char *name)
{
    struct object *live = memory_cluster_object(mirror->actual, kind, name);
    struct object *rehearsed = memory_cluster_object(mirror->rehearsed, kind, name);
    if (rehearsed != NULL) {
        bool same = live != NULL && text_equal(live->uid, rehearsed->uid);
        struct object *object = overlay_object(rehearsed, same ? live : NULL);
        bool stays = !object->deleting || object->finalizers.count > 0;
        if (stays) {
            memory_cluster_put_object(mirror->rehearsed, object);
        } else {
            memory_cluster_remove(mirror->rehearsed, kind, object->name);
        }
        object_release(object);
        if (stays || same) {
            return;
        }
    }
    if (live != NULL) {
        memory_cluster_put_object(mirror->rehearsed, live);
    }
}

static void on_live_object(struct mirror *mirror, struct object *live)
{
    const struct object *last = memory_cluster_object(mirror->actual, live->kind, live->name);
    bool was_let_go = last != NULL && text_equal(last->uid, live->uid) &&
                      memory_cluster_object(mirror->rehearsed, live->kind, live->name) == NULL;
    memory_cluster_put_object(mirror->actual, live);
    if (!was_let_go) {
        reflect_object(mirror, live->kind, live->name);
    }
}

static void on_live_deletion(struct mirror *mirror, enum kind kind, const char *name)
{
    char *own_name = text_copy(name); /* It may point into what is removed. */
    memory_cluster_remove(mirror->actual, kind, own_name);
    if (kind == KIND_NODE) {
        memory_cluster_remove(mirror->rehearsed, kind, own_name);
    } else {
        reflect_object(mirror, kind, own_name);
    }
    free(own_name);
}

static void listing_fini(struct listing *listing)
{
    map_fini(&listing->names);
    arena_fini(&listing->arena);
}

static void note_listed(struct mirror *mirror, enum kind kind, const char *name)
{
    struct listing *listing = &mirror->listings[kind];
    if (!mirror->following[kind] && map_get(&listing->names, name) == NULL) {
        map_add(&listing->names, arena_text(&listing->arena, name), listing);
    }
}

static void delete_unlisted(struct mirror *mirror, enum kind kind)
{
    const struct memory_cluster *all = kind == KIND_NODE ? mirror->rehearsed : mirror->actual;
    for (size_t i = memory_cluster_count(all, kind); i-- > 0;) {
        const char *name = memory_cluster_name_at(all, kind, i);
        if (map_get(&mirror->listings[kind].names, name) == NULL) {
            on_live_deletion(mirror, kind, name);
        }
    }
    listing_fini(&mirror->listings[kind]);
}

static void on_live_input(void *context, const struct input *input)
{
    struct mirror *mirror = context;
    switch (input->type) {
    case INPUT_SYNC_BEGIN:
    case INPUT_WATCH_LOST:
    case INPUT_KIND_ABSENT:
        mirror->following[input->kind] = false;
        listing_fini(&mirror->listings[input->kind]);
        if (input->type == INPUT_KIND_ABSENT) {
            delete_unlisted(mirror, input->kind);
        }
        pass_on(mirror, input);
        break;
    case INPUT_SYNC_END:
        delete_unlisted(mirror, input->kind);
        mirror->following[input->kind] = true;
        memory_cluster_list(mirror->rehearsed, input->kind, mirror->watcher);
        break;
    case INPUT_UPSERT_NODE:
        note_listed(mirror, KIND_NODE, input->node->name);
        reflect_node(mirror, input->node);
        break;
    case INPUT_UPSERT_OBJECT:
        note_listed(mirror, input->kind, input->object->name);
        on_live_object(mirror, input->object);
        break;
    case INPUT_DELETE:
        on_live_deletion(mirror, input->kind, input->name);
        break;
    default:
        panic("the live cluster answers a request that it was never sent");
    }
}

/* While the live watch is up the copy is complete, and a recording has no further list to give. */
static void sync_kind(void *self, enum kind kind)
{
    struct mirror *mirror = self;
    if (mirror->following[kind]) {
        pass_on(mirror, &(struct input){.type = INPUT_SYNC_BEGIN, .kind = kind});
        memory_cluster_list(mirror->rehearsed, kind, mirror->watcher);
        return;
    }
    mirror->live.sync(mirror->live.self, kind);
}

static void keep_base(struct mirror *mirror, const char *name)
{
    const struct node *node = memory_cluster_node(mirror->rehearsed, name);
    if (node != NULL && memory_cluster_node(mirror->actual, name) == NULL) {
        memory_cluster_put_node(mirror->actual, node);
    }
}

/* Dropping the last finalizer makes way for a live object that has been waiting for the name. */
static void set_finalizers(struct mirror *mirror, const struct request *request)
{
    const struct target *target = &request->target;
    const struct object *live = memory_cluster_object(mirror->actual, target->kind, target->name);
    const struct object *old = memory_cluster_object(mirror->rehearsed, target->kind, target->name);
    bool is_awaited = live != NULL && old != NULL && !text_equal(live->uid, old->uid);
    vector_append(&mirror->parcels, parcel_new_answer(mirror->rehearsed, request));
    if (is_awaited) {
        reflect_object(mirror, target->kind, target->name);
    }
}

static void send_request(void *self, const struct request *request)
{
    struct mirror *mirror = self;
    if (request->type == REQUEST_SET_FINALIZERS) {
        set_finalizers(mirror, request);
        return;
    }
    if (request->type == REQUEST_PATCH_NODE) {
        keep_base(mirror, request->target.name);
    }
    vector_append(&mirror->parcels, parcel_new_answer(mirror->rehearsed, request));
}

static void wait_for_input(void *self, int64_t deadline_ms, struct input_sink sink)
{
    struct mirror *mirror = self;
    mirror->live.wait(mirror->live.self, mirror->parcels.count > 0 ? 0 : deadline_ms,
                      (struct input_sink){mirror, on_live_input});
    parcels_deliver(&mirror->parcels, sink);
}

struct mirror *mirror_new(struct cluster_port live)
{
    struct mirror *mirror = memory_new(sizeof *mirror);
    mirror->live = live;
    mirror->live.send = NULL;
    mirror->rehearsed = memory_cluster_new();
    mirror->actual = memory_cluster_new();
    mirror->watcher = (struct input_sink){mirror, on_rehearsed_change};
    memory_cluster_watch(mirror->rehearsed, &mirror->watcher);
    return mirror;
}

void mirror_free(struct mirror *mirror)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        listing_fini(&mirror->listings[kind]);
    }
    parcels_fini(&mirror->parcels);
    memory_cluster_unwatch(mirror->rehearsed, &mirror->watcher);
    memory_cluster_free(mirror->rehearsed);
    memory_cluster_free(mirror->actual);
    free(mirror);
}

struct cluster_port mirror_port(struct mirror *mirror)
{
    return (struct cluster_port){mirror, sync_kind, send_request, wait_for_input};
}
