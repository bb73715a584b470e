#include "core/engine.h"

#include "core/base/memory.h"
#include "core/controllers.h"
#include "core/first_list.h"
#include "core/informer.h"
#include "core/tick.h"

struct engine *engine_new(const struct engine_options *options)
{
    assert(options->node_writes_max > 0);
    struct engine *engine = memory_new(sizeof *engine);
    engine->options = *options;
    engine->ctx.seed = options->seed;
    engine->ctx.lead_until_ms = INT64_MIN;
    engine->writer.inflight_max = options->node_writes_max;
    controllers_init(engine);
    engine->first_list_due_ms = TIME_NEVER;
    engine->ticked_wall_ms = INT64_MIN;
    engine->due = (struct instant){TIME_NEVER, TIME_NEVER};
    return engine;
}

void engine_free(struct engine *engine)
{
    if (engine == NULL) {
        return;
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        informer_clear(engine, kind);
        vector_fini(&engine->objects[kind].entries);
    }
    vector_fini(&engine->writable);
    controllers_fini(engine);
    node_writer_fini(&engine->writer);
    node_store_fini(&engine->nodes);
    context_fini(&engine->ctx);
    free(engine);
}

static bool is_wanted(const struct engine *engine, enum kind kind)
{
    return !kind_names(kind)->lazy ||
           engine->objects[kind_names(kind)->needed_by].entries.count > 0;
}

static void resync(struct engine *engine, enum kind kind, const struct input *cause)
{
    bool may_lag = kind == KIND_NODE && first_list_begin(engine, cause);
    engine->caches[kind].asked = true;
    engine->caches[kind].sync = SYNC_STALE;
    engine->caches[kind].revision++;
    context_emit(&engine->ctx,
                 (struct effect){.type = EFFECT_SYNC, .kind = kind, .may_lag = may_lag});
}

static void on_lead(struct engine *engine, int64_t until_ms)
{
    struct engine_context *ctx = &engine->ctx;
    int64_t now_ms = ctx->now.monotonic_ms;
    bool gained = !context_is_leading(ctx) && now_ms < until_ms;
    ctx->lead_until_ms = until_ms;
    if (!gained) {
        return;
    }
    engine->handing_over = engine->options.handover_ms > 0;
    engine->handover_until_ms = now_ms + engine->options.handover_ms;
    /* A standby's watch may lag behind the last writes of the leader before it. */
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        ctx->needs_relist[kind] |=
            engine->caches[kind].sync != SYNC_ABSENT && !kind_names(kind)->read_only;
    }
}

static void on_reply(struct engine *engine, const struct reply *reply)
{
    struct engine_context *ctx = &engine->ctx;
    ctx->unanswered -= ctx->unanswered > 0 ? 1 : 0;
    if (reply->type == REQUEST_DYNAMIC) {
        repair_set_on_reply(&engine->remediation.repairs, ctx, reply);
        return;
    }
    if (reply->type == REQUEST_PATCH_NODE) {
        struct cached_node *cached = node_writer_on_reply(&engine->writer, ctx, reply);
        if (cached != NULL) {
            rollout_on_reply(&engine->nodeconfig.rollout, ctx, cached, reply);
            controllers_on_node(engine, cached, cached->node, false);
        }
        return;
    }
    for (size_t i = 0; i < engine->writable.count; i++) {
        cached_object_on_reply(engine->writable.items[i], ctx, reply);
    }
}

static void dispatch(struct engine *engine, const struct input *input)
{
    switch (input->type) {
    case INPUT_SYNC_BEGIN:
    case INPUT_SYNC_END:
    case INPUT_WATCH_LOST:
    case INPUT_WATCH_RESUMED:
    case INPUT_KIND_ABSENT:
    case INPUT_UPSERT_NODE:
    case INPUT_UPSERT_OBJECT:
    case INPUT_DELETE:
        informer_observe(engine, input);
        return;
    case INPUT_TICK:
        tick_run(engine);
        return;
    case INPUT_REPLY:
        on_reply(engine, input->reply);
        break;
    case INPUT_LEAD:
        on_lead(engine, input->lead_until_ms);
        break;
    case INPUT_SHUTDOWN:
        engine->stopping = true;
        break;
    }
    engine->has_news = true;
}

struct effects engine_handle(struct engine *engine, const struct input *input, struct instant now)
{
    struct engine_context *ctx = &engine->ctx;
    context_begin(ctx, now);
    dispatch(engine, input);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (engine->caches[kind].asked ? ctx->needs_relist[kind] : is_wanted(engine, kind)) {
            resync(engine, kind, input);
        }
        ctx->needs_relist[kind] = false;
    }
    return ctx->effects;
}

int64_t engine_deadline_ms(const struct engine *engine, struct instant now)
{
    bool clock_stepped_back = now.wall_ms < engine->ticked_wall_ms;
    if (engine->has_news || clock_stepped_back) {
        return now.monotonic_ms;
    }
    return min_i64(engine->due.monotonic_ms, instant_monotonic_at(now, engine->due.wall_ms));
}

bool engine_is_synced(const struct engine *engine)
{
    return informer_is_synced(engine);
}

bool engine_has_tried_all_kinds(const struct engine *engine)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const struct cache_state *cache = &engine->caches[kind];
        if (cache->asked && !cache->filled && !cache->lost) {
            return false;
        }
    }
    return true;
}

bool engine_is_settled(const struct engine *engine)
{
    for (size_t i = 0; i < engine->writable.count; i++) {
        const struct cached_object *cached = engine->writable.items[i];
        if (pending_write_is_unconfirmed(&cached->pending)) {
            return false;
        }
    }
    return engine->ctx.unanswered == 0 && engine->writer.unconfirmed == 0 &&
           repairs_are_quiet(&engine->remediation.repairs, engine->ctx.now);
}

bool engine_reads_annotation(const struct engine *engine, const char *key)
{
    return node_store_keeps_annotation(&engine->nodes, key);
}
