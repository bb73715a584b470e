#include "core/tick.h"

#include "core/controllers.h"
#include "core/first_list.h"
#include "core/informer.h"
#include "core/remediation/repair_policy.h"
#include "core/remediation/report.h"

static bool may_write(const struct engine *engine)
{
    return context_is_leading(&engine->ctx) && !engine->stopping && informer_is_synced(engine);
}

/* The last writes of the process before have landed by now, but the watch may not show them yet. */
static void end_handover(struct engine *engine)
{
    if (engine->handing_over && engine->ctx.now.monotonic_ms >= engine->handover_until_ms) {
        engine->handing_over = false;
        engine->ctx.needs_relist[KIND_NODE] = true;
    }
}

static void wake_pending_writes(struct engine *engine)
{
    struct engine_context *ctx = &engine->ctx;
    for (struct cached_node *cached; (cached = node_writer_wake(&engine->writer, ctx)) != NULL;) {
        controllers_on_node(engine, cached, cached->node, false);
    }
    for (size_t i = 0; i < engine->writable.count; i++) {
        struct cached_object *cached = engine->writable.items[i];
        pending_write_tick(&cached->pending, ctx, cached->object->kind);
    }
}

static struct cached_node *next_node(struct engine *engine)
{
    if (!node_writer_has_room(&engine->writer)) {
        return NULL;
    }
    struct cached_node *cached = remediation_next(&engine->remediation, !engine->handing_over);
    cached = cached != NULL ? cached : node_writer_next_requeue(&engine->writer);
    if (cached == NULL && node_writer_has_spare_room(&engine->writer)) {
        cached = nodeconfig_next(&engine->nodeconfig);
    }
    return cached;
}

static void write_nodes(struct engine *engine)
{
    struct engine_context *ctx = &engine->ctx;
    for (struct cached_node *cached; (cached = next_node(engine)) != NULL;) {
        struct patch_builder builder = {0};
        remediation_plan(&engine->remediation, ctx, cached, !engine->handing_over, &builder);
        bool has_room =
            !patch_builder_is_empty(&builder) || node_writer_has_spare_room(&engine->writer);
        bool configures = has_room && nodeconfig_plan(&engine->nodeconfig, cached, &builder);
        node_writer_send(&engine->writer, ctx, cached, &builder);
        if (configures) {
            rollout_on_sent(&engine->nodeconfig.rollout, cached, ctx->last_request_id);
        }
        controllers_on_node(engine, cached, cached->node, false);
    }
}

static int64_t next_write_ms(const struct engine *engine)
{
    int64_t next_ms = engine->handing_over ? engine->handover_until_ms : TIME_NEVER;
    next_ms = min_i64(next_ms, heap_first_key(&engine->writer.timers));
    next_ms = min_i64(next_ms, nodeconfig_deadline_ms(&engine->nodeconfig));
    next_ms = min_i64(next_ms, engine->remediation.repairs.due.monotonic_ms);
    for (size_t i = 0; i < engine->writable.count; i++) {
        next_ms = min_i64(next_ms, cached_object_deadline_ms(engine->writable.items[i]));
    }
    return next_ms;
}

void tick_run(struct engine *engine)
{
    struct engine_context *ctx = &engine->ctx;
    end_handover(engine);
    first_list_check(engine);
    remediation_tick(&engine->remediation, ctx,
                     (struct cache_sync){engine->caches[KIND_NODE].sync == SYNC_CURRENT,
                                         informer_is_synced(engine),
                                         controllers_see_all(engine, KIND_MAINTENANCE)});
    if (may_write(engine)) {
        wake_pending_writes(engine); /* Before any write: it may find a watch behind. */
    }
    bool busy = false;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        busy |= controller_of(kind)->tick != NULL && controller_of(kind)->tick(engine);
    }
    repairs_tick(&engine->remediation, ctx, may_write(engine) && !engine->handing_over);
    if (may_write(engine)) {
        write_nodes(engine);
    }
    report_refresh(&engine->remediation, context_is_leading(ctx));
    for (enum kind kind = 0; kind < KIND_COUNT && may_write(engine); kind++) {
        if (controller_of(kind)->report != NULL) {
            controller_of(kind)->report(engine);
        }
    }

    engine->has_news = false;
    engine->ticked_wall_ms = ctx->now.wall_ms;
    engine->due.wall_ms = remediation_deadline_ms(&engine->remediation);
    engine->due.monotonic_ms =
        may_write(engine) ? next_write_ms(engine) : engine->first_list_due_ms;
    if (busy) {
        engine->due.monotonic_ms = ctx->now.monotonic_ms;
    }
}
