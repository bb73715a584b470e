/* Keeps the caches as the watches show them, and tells the controllers what changed. */
#include "core/base/limits.h"
#include "core/engine_state.h"
#include "core/node/packed_node.h"

static void note_change(struct engine *engine, enum kind kind)
{
    engine->caches[kind].revision++;
    engine->has_news = true;
}

/* Leaving an object out would make the guard and the budgets wrong, so the limit only warns. */
static void warn_past_limit(struct engine *engine, enum kind kind, size_t count, size_t limit)
{
    if (count == limit + 1) {
        STEP_LOG(&engine->step, LOG_WARNING, "more objects than node-warden is made for",
                 {"kind", kind_names(kind)->kind},
                 {"limit", arena_format(&engine->step.arena, "%zu", limit)});
    }
}

static void remove_node(struct engine *engine, struct node_record *record)
{
    remediation_forget_node(&engine->remediation, record);
    nodeconfig_forget_node(&engine->nodeconfig, record);
    node_writer_forget(&engine->writer, record);
    node_store_remove(&engine->nodes, record);
    note_change(engine, KIND_NODE);
}

static struct node_record *add_node(struct engine *engine, const struct node *node)
{
    struct node_record *record = node_store_add(&engine->nodes, node);
    node_writer_on_new_version(&engine->writer, &engine->step, record);
    remediation_on_node(&engine->remediation, &engine->step, record, NULL, false);
    nodeconfig_on_node(&engine->nodeconfig, record);
    note_change(engine, KIND_NODE);
    warn_past_limit(engine, KIND_NODE, engine->nodes.records.count, LIMIT_NODES);
    return record;
}

static void update_node(struct engine *engine, struct node_record *record, const struct node *node)
{
    bool changed = !node_equal(record->node, node);
    bool moved = !text_equal(record->version, node->version);
    if (moved) {
        text_replace(&record->version, node->version);
    }
    if (!changed && (!moved || record->write == NULL)) {
        return; /* A heartbeat. */
    }

    const struct node *before =
        changed ? node_store_replace(&engine->nodes, record, node) : record->node;
    if (moved) {
        node_writer_on_new_version(&engine->writer, &engine->step, record);
    }
    bool after_gap = engine->caches[KIND_NODE].sync != SYNC_CURRENT;
    remediation_on_node(&engine->remediation, &engine->step, record, before, after_gap);
    nodeconfig_on_node(&engine->nodeconfig, record);
    if (changed) {
        packed_node_release(&engine->nodes.pool, before);
    }
    note_change(engine, KIND_NODE);
}

void intake_on_gate(struct engine *engine, struct node_record *record)
{
    remediation_on_node(&engine->remediation, &engine->step, record, record->node, false);
    nodeconfig_on_node(&engine->nodeconfig, record);
}

static void upsert_node(struct engine *engine, const struct node *observed)
{
    nodeconfig_prepare_store(&engine->nodeconfig, observed);
    struct node node = node_store_project(&engine->nodes, observed, &engine->step.arena);
    struct node_record *record = node_store_find(&engine->nodes, node.name);
    if (record != NULL && !text_equal(record->node->uid, node.uid)) {
        remove_node(engine, record); /* It was recreated while we were not looking. */
        record = NULL;
    }
    if (record == NULL) {
        record = add_node(engine, &node);
    } else {
        update_node(engine, record, &node);
    }
    record->epoch = engine->caches[KIND_NODE].epoch;
}

static void remove_object(struct engine *engine, struct resource *resource)
{
    enum kind kind = resource->object->kind;
    if (kind == KIND_POLICY) {
        remediation_forget_policy(&engine->remediation, &engine->step, resource);
    } else if (kind == KIND_BUDGET) {
        remediation_on_budgets(&engine->remediation);
    } else if (kind == KIND_CONFIG) {
        nodeconfig_forget_config(&engine->nodeconfig, resource);
    } else if (kind == KIND_PLACEMENT || kind == KIND_NAMESPACE) {
        coverage_forget(&engine->coverage, resource);
    }
    resource_set_remove(&engine->objects[kind], resource);
    note_change(engine, kind);
}

/* What has just brought the nodes or a policy may have brought other kinds too. */
static void doubt_absences(struct engine *engine)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        engine->step.doubted[kind] |= engine->caches[kind].sync == SYNC_ABSENT;
    }
}

/* `before` is NULL if the resource is new. */
static void tell_controller(struct engine *engine, struct resource *resource,
                            const struct object *before)
{
    const struct object *object = resource->object;
    bool spec_is_new = object_spec_is_new(object, before);
    if (object->kind == KIND_POLICY) {
        remediation_on_policy(&engine->remediation, &engine->step, resource, before);
        if (spec_is_new) {
            doubt_absences(engine);
        }
    } else if (object->kind == KIND_BUDGET && spec_is_new) {
        remediation_on_budgets(&engine->remediation);
    } else if (object->kind == KIND_CONFIG) {
        bool lacking = nodeconfig_on_config(&engine->nodeconfig, resource, before);
        engine->step.doubted[KIND_NODE] |= lacking && engine->caches[KIND_NODE].sync != SYNC_STALE;
    } else if (object->kind == KIND_PLACEMENT || object->kind == KIND_NAMESPACE) {
        coverage_on_object(&engine->coverage, resource, before);
    }
}

static void upsert_object(struct engine *engine, struct object *object)
{
    struct resource_set *set = &engine->objects[object->kind];
    struct resource *resource = resource_set_find(set, object->name);
    if (resource != NULL && !text_equal(resource->object->uid, object->uid)) {
        remove_object(engine, resource);
        resource = NULL;
    }
    struct object *before = resource != NULL ? object_retain(resource->object) : NULL;
    if (resource == NULL) {
        resource = resource_set_add(set, object);
        warn_past_limit(engine, object->kind, set->resources.count,
                        object->kind == KIND_NAMESPACE ? LIMIT_NAMESPACES : LIMIT_OBJECTS_PER_KIND);
    } else {
        resource_update(resource, object);
    }
    resource->epoch = engine->caches[object->kind].epoch;
    tell_controller(engine, resource, before);
    object_release(before);
    note_change(engine, object->kind);
}

static void remove_named(struct engine *engine, enum kind kind, const char *name)
{
    struct node_record *record = kind == KIND_NODE ? node_store_find(&engine->nodes, name) : NULL;
    struct resource *resource = resource_set_find(&engine->objects[kind], name);
    if (record != NULL) {
        remove_node(engine, record);
    } else if (resource != NULL) {
        remove_object(engine, resource);
    }
}

/* Removes what the current sync has not shown. */
static void sweep(struct engine *engine, enum kind kind)
{
    uint32_t epoch = engine->caches[kind].epoch;
    for (size_t i = kind == KIND_NODE ? engine->nodes.records.count : 0; i-- > 0;) {
        if (node_store_at(&engine->nodes, i)->epoch != epoch) {
            remove_node(engine, node_store_at(&engine->nodes, i));
        }
    }
    for (size_t i = engine->objects[kind].resources.count; i-- > 0;) {
        if (resource_set_at(&engine->objects[kind], i)->epoch != epoch) {
            remove_object(engine, resource_set_at(&engine->objects[kind], i));
        }
    }
}

void intake_clear(struct engine *engine, enum kind kind)
{
    engine->caches[kind].epoch++;
    sweep(engine, kind);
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
    engine->step.doubted[KIND_NODE] |= engine->objects[kind].resources.count > 0;
    intake_clear(engine, kind);
    set_sync(engine, kind, SYNC_ABSENT);
}

static void end_sync(struct engine *engine, enum kind kind)
{
    if (engine->caches[kind].sync != SYNC_LISTING) {
        return; /* It began before we asked for a fresh one. */
    }
    sweep(engine, kind);
    set_sync(engine, kind, SYNC_CURRENT);
    if (kind == KIND_NODE || kind == KIND_POLICY) {
        doubt_absences(engine);
    }
    size_t count =
        kind == KIND_NODE ? engine->nodes.records.count : engine->objects[kind].resources.count;
    STEP_LOG(&engine->step, LOG_INFO, "cache synced", {"kind", kind_names(kind)->kind},
             {"count", arena_format(&engine->step.arena, "%zu", count)});
}

void intake_observe(struct engine *engine, const struct input *input)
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
        set_sync(engine, input->kind, SYNC_STALE);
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
