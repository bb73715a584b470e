#include "core/view.h"

#include "core/base/memory.h"
#include "core/cache/packed_node.h"
#include "core/controllers.h"
#include "core/nodeconfig/explain.h"
#include "core/nodeconfig/report.h"
#include "core/placement/controller.h"
#include "core/remediation/explain.h"
#include "core/remediation/waits.h"

bool view_kind_is_synced(const struct engine *engine, enum kind kind)
{
    return engine->caches[kind].sync == SYNC_CURRENT || engine->caches[kind].sync == SYNC_ABSENT;
}

bool view_kind_is_watched(const struct engine *engine, enum kind kind)
{
    return engine->caches[kind].asked;
}

size_t view_count(const struct engine *engine, enum kind kind)
{
    return kind == KIND_NODE ? engine->nodes.entries.count : engine->objects[kind].entries.count;
}

const struct node *view_node(const struct engine *engine, size_t index)
{
    assert(index < view_count(engine, KIND_NODE));
    return node_store_at(&engine->nodes, index)->node;
}

const struct node *view_find_node(const struct engine *engine, const char *name)
{
    const struct cached_node *cached = node_store_find(&engine->nodes, name);
    return cached != NULL ? cached->node : NULL;
}

static const struct cached_object *cached_object_at(const struct engine *engine, enum kind kind,
                                                    size_t index)
{
    assert(index < engine->objects[kind].entries.count);
    return object_cache_at(&engine->objects[kind], index);
}

const struct object *view_object(const struct engine *engine, enum kind kind, size_t index)
{
    return cached_object_at(engine, kind, index)->object;
}

struct status view_status(const struct engine *engine, enum kind kind, size_t index,
                          size_t list_limit, struct arena *arena)
{
    struct status_draft draft = {cached_object_at(engine, kind, index), list_limit,
                                 engine->ctx.now.wall_ms, .arena = arena};
    if (controller_of(kind)->status != NULL) {
        controller_of(kind)->status(engine, &draft);
    }
    return draft.status;
}

struct policy_gauges view_policy_gauges(const struct engine *engine, size_t index)
{
    return policy_state_gauges(cached_object_at(engine, KIND_POLICY, index)->state);
}

struct budget_gauges view_budget_gauges(const struct engine *engine, size_t index)
{
    return budget_gauges(&engine->remediation.budget_tracker, &engine->remediation.queue,
                         view_object(engine, KIND_BUDGET, index)->name);
}

struct config_gauges view_config_gauges(const struct engine *engine, size_t index)
{
    return ((const struct config *)cached_object_at(engine, KIND_CONFIG, index)->state)->gauges;
}

struct placement_gauges view_placement_gauges(const struct engine *engine, size_t index)
{
    return placement_controller_gauges(cached_object_at(engine, KIND_PLACEMENT, index));
}

size_t view_backlog(const struct engine *engine)
{
    return remediation_backlog(&engine->remediation) + engine->writer.requeues.entries.count +
           nodeconfig_backlog(&engine->nodeconfig);
}

bool view_repairs_are_open(const struct engine *engine)
{
    const struct vector *policy_states = &engine->remediation.policy_states;
    for (size_t i = 0; i < policy_states->count; i++) {
        const struct policy_state *state = policy_states->items[i];
        if (repair_set_is_open(&engine->remediation.repairs, state->cached->object->uid)) {
            return true;
        }
    }
    return false;
}

struct waits view_waits(const struct engine *engine, struct arena *arena)
{
    struct waits waits = remediation_waits(&engine->remediation, engine->ctx.now.wall_ms, arena);
    nodeconfig_add_waits(&engine->nodeconfig, arena, &waits);
    return waits;
}

bool view_explain(const struct engine *engine, const char *node, struct arena *arena,
                  struct explanations *explanations)
{
    const struct cached_node *cached = node_store_find(&engine->nodes, node);
    *explanations = (struct explanations){0};
    if (cached == NULL) {
        return false;
    }
    remediation_explain(&engine->remediation, cached, engine->ctx.now.wall_ms, arena, explanations);
    nodeconfig_explain(&engine->nodeconfig, cached, arena, explanations);
    return true;
}

uint64_t view_revision(const struct engine *engine, enum kind kind)
{
    return engine->caches[kind].revision;
}

struct snapshot *view_snapshot(struct engine *engine)
{
    struct snapshot *snapshot = memory_new(sizeof *snapshot);
    struct arena *arena = &snapshot->arena;
    snapshot->pool = &engine->nodes.pool;
    snapshot->nodes.count = view_count(engine, KIND_NODE);
    snapshot->nodes.items = ARENA_NEW(arena, const struct node *, snapshot->nodes.count);
    for (size_t i = 0; i < snapshot->nodes.count; i++) {
        snapshot->nodes.items[i] = packed_node_retain(view_node(engine, i));
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        size_t count = engine->objects[kind].entries.count;
        snapshot->synced[kind] = view_kind_is_synced(engine, kind);
        snapshot->filled[kind] = engine->caches[kind].filled;
        snapshot->revisions[kind] = view_revision(engine, kind);
        snapshot->objects[kind].count = count;
        snapshot->objects[kind].items = ARENA_NEW(arena, struct object *, count);
        for (size_t i = 0; i < count; i++) {
            snapshot->objects[kind].items[i] =
                object_retain(cached_object_at(engine, kind, i)->object);
        }
    }
    return snapshot;
}
