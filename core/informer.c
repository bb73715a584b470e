#include "core/informer.h"

#include "core/cache/packed_node.h"
#include "core/controllers.h"
#include "core/first_list.h"

static void note_change(struct engine *engine, enum kind kind)
{
    engine->caches[kind].revision++;
    engine->has_news = true;
}

static bool misses_no_change(const struct engine *engine, enum kind kind)
{
    enum sync_state sync = engine->caches[kind].sync;
    return sync == SYNC_CURRENT || sync == SYNC_INTERRUPTED;
}

/* Leaving an object out would make the guard and the budgets wrong, so the limit only warns. */
static void warn_past_limit(struct engine *engine, enum kind kind, size_t count)
{
    size_t limit = kind_names(kind)->limit;
    if (count == limit + 1) {
        CONTEXT_LOG(&engine->ctx, LOG_WARNING, "more objects than node-warden is made for",
                    {"kind", kind_names(kind)->kind},
                    {"limit", arena_format(&engine->ctx.arena, "%zu", limit)});
    }
}

static void remove_node(struct engine *engine, struct cached_node *cached)
{
    controllers_forget_node(engine, cached);
    node_writer_forget(&engine->writer, cached);
    node_store_remove(&engine->nodes, cached);
    note_change(engine, KIND_NODE);
}

static struct cached_node *add_node(struct engine *engine, const struct node *node)
{
    struct cached_node *cached = node_store_add(&engine->nodes, node);
    node_writer_on_new_version(&engine->writer, &engine->ctx, cached);
    controllers_on_node(engine, cached, NULL, false);
    note_change(engine, KIND_NODE);
    warn_past_limit(engine, KIND_NODE, engine->nodes.entries.count);
    return cached;
}

static void update_node(struct engine *engine, struct cached_node *cached, const struct node *node)
{
    bool changed = !node_equal(cached->node, node) || node_store_note_heartbeats(cached, node);
    bool moved = !string_equal(cached->resource_version, node->resource_version);
    if (moved) {
        string_replace(&cached->resource_version, node->resource_version);
    }
    if (!changed && (!moved || cached->write == NULL)) {
        return; /* A heartbeat. */
    }

    const struct node *before =
        changed ? node_store_replace(&engine->nodes, cached, node) : cached->node;
    if (moved) {
        node_writer_on_new_version(&engine->writer, &engine->ctx, cached);
    }
    bool after_gap = !misses_no_change(engine, KIND_NODE);
    controllers_on_node(engine, cached, before, after_gap);
    if (changed) {
        packed_node_release(&engine->nodes.pool, before);
    }
    note_change(engine, KIND_NODE);
}

static void upsert_node(struct engine *engine, const struct node *observed)
{
    nodeconfig_prepare_store(&engine->nodeconfig, observed);
    engine->nodes.knows_needs =
        engine->caches[KIND_POLICY].filled || engine->caches[KIND_POLICY].lost;
    struct node node = node_store_project(&engine->nodes, observed, &engine->ctx.arena);
    struct cached_node *cached = node_store_find(&engine->nodes, node.name);
    if (cached != NULL && !string_equal(cached->node->uid, node.uid)) {
        remove_node(engine, cached); /* The node was recreated unseen. */
        cached = NULL;
    }
    if (cached == NULL) {
        cached = add_node(engine, &node);
    } else {
        update_node(engine, cached, &node);
    }
    cached->epoch = engine->caches[KIND_NODE].epoch;
}

static void remove_object(struct engine *engine, struct cached_object *cached)
{
    enum kind kind = cached->object->kind;
    if (controller_of(kind)->forget != NULL) {
        controller_of(kind)->forget(engine, cached);
    }
    if (!kind_names(kind)->read_only) {
        vector_remove(&engine->writable, cached);
    }
    object_cache_remove(&engine->objects[kind], cached);
    note_change(engine, kind);
}

/* Looks for missing CRDs again: one `kubectl apply` can bring a policy and its budget's CRD. */
static void relist_absent_kinds(struct engine *engine)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        engine->ctx.needs_relist[kind] |= engine->caches[kind].sync == SYNC_ABSENT;
    }
}

static void upsert_object(struct engine *engine, struct object *object)
{
    struct object_cache *set = &engine->objects[object->kind];
    struct cached_object *cached = object_cache_find(set, object->name);
    if (cached != NULL && !string_equal(cached->object->uid, object->uid)) {
        remove_object(engine, cached);
        cached = NULL;
    }
    struct object *before = cached != NULL ? object_retain(cached->object) : NULL;
    if (cached == NULL) {
        cached = object_cache_add(set, object);
        if (!kind_names(object->kind)->read_only) {
            vector_append(&engine->writable, cached);
        }
        warn_past_limit(engine, object->kind, set->entries.count);
    } else {
        cached_object_update(cached, object);
    }
    cached->epoch = engine->caches[object->kind].epoch;
    if (controller_of(object->kind)->on_object != NULL) {
        controller_of(object->kind)->on_object(engine, cached, before);
    }
    if (object->kind == KIND_POLICY && object_spec_is_new(object, before)) {
        relist_absent_kinds(engine);
    }
    object_release(before);
    note_change(engine, object->kind);
}

static void remove_named(struct engine *engine, enum kind kind, const char *name)
{
    struct cached_node *node = kind == KIND_NODE ? node_store_find(&engine->nodes, name) : NULL;
    struct cached_object *object = object_cache_find(&engine->objects[kind], name);
    if (node != NULL) {
        remove_node(engine, node);
    } else if (object != NULL) {
        remove_object(engine, object);
    }
}

/* Removes what the current sync has not shown. */
static void remove_unlisted(struct engine *engine, enum kind kind)
{
    uint32_t epoch = engine->caches[kind].epoch;
    for (size_t i = kind == KIND_NODE ? engine->nodes.entries.count : 0; i-- > 0;) {
        if (node_store_at(&engine->nodes, i)->epoch != epoch) {
            remove_node(engine, node_store_at(&engine->nodes, i));
        }
    }
    for (size_t i = engine->objects[kind].entries.count; i-- > 0;) {
        if (object_cache_at(&engine->objects[kind], i)->epoch != epoch) {
            remove_object(engine, object_cache_at(&engine->objects[kind], i));
        }
    }
}

void informer_clear(struct engine *engine, enum kind kind)
{
    engine->caches[kind].epoch++;
    remove_unlisted(engine, kind);
}

static void set_sync(struct engine *engine, enum kind kind, enum sync_state sync)
{
    engine->caches[kind].sync = sync;
    engine->caches[kind].filled |= sync == SYNC_CURRENT || sync == SYNC_ABSENT;
    engine->caches[kind].lost |= sync == SYNC_STALE;
    note_change(engine, kind);
}

/* A missing CRD is known only by a 404, which a proxy in trouble gives too, and a budget taken for
 * missing limits nothing. So if objects vanish with it, nothing is written until the nodes have
 * been listed again, and with that the kind is looked for once more. */
static void note_absence(struct engine *engine, enum kind kind)
{
    engine->ctx.needs_relist[KIND_NODE] |= engine->objects[kind].entries.count > 0;
    first_list_on_absence(engine);
    informer_clear(engine, kind);
    set_sync(engine, kind, SYNC_ABSENT);
}

static void end_sync(struct engine *engine, enum kind kind)
{
    if (engine->caches[kind].sync != SYNC_LISTING) {
        return; /* This sync began before we asked for a fresh one. */
    }
    remove_unlisted(engine, kind);
    set_sync(engine, kind, SYNC_CURRENT);
    if (kind == KIND_NODE) {
        /* Noted here, since another list may begin before any tick has seen this one. */
        engine->remediation.nodes_current_ms = engine->ctx.now.wall_ms;
    }
    if (kind == KIND_NODE || kind == KIND_POLICY) {
        relist_absent_kinds(engine);
    }
    size_t count =
        kind == KIND_NODE ? engine->nodes.entries.count : engine->objects[kind].entries.count;
    CONTEXT_LOG(&engine->ctx, LOG_INFO, "cache synced", {"kind", kind_names(kind)->kind},
                {"count", arena_format(&engine->ctx.arena, "%zu", count)});
}

bool informer_is_synced(const struct engine *engine)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        enum sync_state sync = engine->caches[kind].sync;
        if (kind_names(kind)->required &&
            ((sync != SYNC_CURRENT && sync != SYNC_ABSENT) || engine->ctx.needs_relist[kind])) {
            return false;
        }
    }
    return !first_list_is_in_doubt(engine);
}

void informer_observe(struct engine *engine, const struct input *input)
{
    switch (input->type) {
    case INPUT_SYNC_BEGIN:
        engine->caches[input->kind].epoch++;
        set_sync(engine, input->kind, SYNC_LISTING);
        return;
    case INPUT_SYNC_END:
        end_sync(engine, input->kind);
        return;
    case INPUT_WATCH_LOST:
        set_sync(engine, input->kind,
                 misses_no_change(engine, input->kind) ? SYNC_INTERRUPTED : SYNC_STALE);
        return;
    case INPUT_WATCH_RESUMED:
        /* A list that was asked for meanwhile is still needed. */
        if (engine->caches[input->kind].sync == SYNC_INTERRUPTED) {
            set_sync(engine, input->kind, SYNC_CURRENT);
        }
        return;
    case INPUT_KIND_ABSENT:
        note_absence(engine, input->kind);
        return;
    case INPUT_UPSERT_NODE:
        upsert_node(engine, input->node);
        return;
    case INPUT_UPSERT_OBJECT:
        upsert_object(engine, input->object);
        return;
    case INPUT_DELETE:
        remove_named(engine, input->kind, input->name);
        return;
    default:
        panic("not an input about a cache");
    }
}
