/* Turns what is known into writes: taints first, then configs, finalizers and status. */
#include "core/engine_state.h"
#include "core/nodeconfig/report.h"
#include "core/policy_keys.h"
#include "core/remediation/report.h"

static bool may_write(const struct engine *engine)
{
    return step_is_leading(&engine->step) && !engine->stopping && engine_is_synced(engine);
}

static bool handover_is_over(const struct engine *engine)
{
    return !engine->handing_over;
}

/* The last writes of the process before have landed by now, but the watch may not show them yet. */
static void end_handover(struct engine *engine)
{
    if (engine->handing_over && engine->step.now.monotonic_ms >= engine->handover_until_ms) {
        engine->handing_over = false;
        engine->step.doubted[KIND_NODE] = true;
    }
}

static void wake_gates(struct engine *engine)
{
    struct step *step = &engine->step;
    for (struct node_record *record; (record = node_writer_wake(&engine->writer, step)) != NULL;) {
        intake_on_gate(engine, record);
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!kind_names(kind)->read_only) {
            resource_set_wake(&engine->objects[kind], step);
        }
    }
}

static struct node_record *next_node(struct engine *engine)
{
    if (!node_writer_has_room(&engine->writer)) {
        return NULL;
    }
    struct node_record *record = remediation_next(&engine->remediation, handover_is_over(engine));
    record = record != NULL ? record : node_writer_next_revisit(&engine->writer);
    if (record == NULL && node_writer_has_spare_room(&engine->writer)) {
        record = nodeconfig_next(&engine->nodeconfig);
    }
    return record;
}

static void write_nodes(struct engine *engine)
{
    struct step *step = &engine->step;
    for (struct node_record *record; (record = next_node(engine)) != NULL;) {
        struct intent intent = {0};
        remediation_intend(&engine->remediation, step, record, handover_is_over(engine), &intent);
        bool has_room = !intent_is_empty(&intent) || node_writer_has_spare_room(&engine->writer);
        bool configures = has_room && nodeconfig_intend(&engine->nodeconfig, record, &intent);
        node_writer_send(&engine->writer, step, record, &intent);
        if (configures) {
            rollout_on_sent(&engine->nodeconfig.rollout, record, step->last_request_id);
        }
        intake_on_gate(engine, record);
    }
}

static int64_t next_write_ms(const struct engine *engine)
{
    int64_t next_ms = handover_is_over(engine) ? TIME_NEVER : engine->handover_until_ms;
    next_ms = time_earlier(next_ms, heap_first_key(&engine->writer.timers));
    next_ms = time_earlier(next_ms, nodeconfig_deadline_ms(&engine->nodeconfig));
    next_ms = time_earlier(next_ms, engine->remediation.repairs.due.monotonic_ms);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!kind_names(kind)->read_only) {
            next_ms = time_earlier(next_ms, resource_set_deadline_ms(&engine->objects[kind]));
        }
    }
    return next_ms;
}

static enum namespace_sight namespace_sight(const struct engine *engine)
{
    const struct cache_state *cache = &engine->caches[KIND_NAMESPACE];
    if (cache->filled) {
        return NAMESPACES_KNOWN;
    }
    return cache->lost ? NAMESPACES_REFUSED : NAMESPACES_AWAITED;
}

/* A missing CRD may be an accident, so only a cleanup takes it to mean that there are no configs.
 */
static bool sees_all_configs(const struct engine *engine)
{
    enum sync_state sync = engine->caches[KIND_CONFIG].sync;
    return sync == SYNC_CURRENT || (sync == SYNC_ABSENT && engine->options.undo_all);
}

static void tick_configs(struct engine *engine)
{
    const struct resource_set *policies = &engine->objects[KIND_POLICY];
    if (engine->policies_told != engine->caches[KIND_POLICY].revision) {
        engine->policies_told = engine->caches[KIND_POLICY].revision;
        struct pairs keys = {0};
        for (size_t i = 0; i < policies->resources.count; i++) {
            policy_keys_add(&engine->step.arena, &keys, resource_set_at(policies, i)->object);
        }
        nodeconfig_set_policy_keys(&engine->nodeconfig, keys);
    }
    nodeconfig_tick(&engine->nodeconfig, &engine->step,
                    sees_all_configs(engine) && !engine->step.doubted[KIND_CONFIG],
                    engine->caches[KIND_NODE].sync == SYNC_LISTING);
}

void tick_run(struct engine *engine)
{
    struct step *step = &engine->step;
    end_handover(engine);
    remediation_tick(&engine->remediation, step);
    if (may_write(engine)) {
        wake_gates(engine); /* This may find a watch to be behind, and so forbid writing. */
    }
    tick_configs(engine);
    repairs_tick(&engine->remediation, step, may_write(engine) && handover_is_over(engine));
    if (may_write(engine)) {
        write_nodes(engine);
    }
    coverage_tick(&engine->coverage, namespace_sight(engine));
    report_refresh(&engine->remediation, step_is_leading(step));
    if (may_write(engine)) {
        report_write(&engine->remediation, step, engine->options.status_list_limit,
                     handover_is_over(engine));
        nodeconfig_report(&engine->nodeconfig, step, engine->options.status_list_limit,
                          handover_is_over(engine));
        coverage_report(&engine->coverage, step, engine->options.status_list_limit);
    }

    engine->has_news = false;
    engine->ticked_wall_ms = step->now.wall_ms;
    engine->due.wall_ms = remediation_deadline_ms(&engine->remediation);
    engine->due.monotonic_ms = may_write(engine) ? next_write_ms(engine) : TIME_NEVER;
    if (engine->coverage.busy || engine->nodeconfig.busy) {
        engine->due.monotonic_ms = step->now.monotonic_ms;
    }
}
