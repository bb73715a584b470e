#include "core/controllers.h"

#include "core/base/memory.h"
#include "core/budget/status.h"
#include "core/nodeconfig/report.h"
#include "core/placement/controller.h"
#include "core/remediation/maintenance_status.h"
#include "core/remediation/policy_check.h"
#include "core/remediation/policy_status.h"
#include "core/remediation/repair_policy.h"
#include "core/remediation/report.h"

bool controllers_see_all(const struct engine *engine, enum kind kind)
{
    enum sync_state sync = engine->caches[kind].sync;
    return (sync == SYNC_CURRENT || (sync == SYNC_ABSENT && engine->options.undo_all)) &&
           !engine->ctx.needs_relist[kind];
}

/* For when an object reads something that the cached nodes were stripped of. */
static void relist_nodes(struct engine *engine)
{
    engine->ctx.needs_relist[KIND_NODE] |= engine->caches[KIND_NODE].sync != SYNC_STALE;
}

/* Policies, maintenances and budgets share one controller. */

static void init_remediation(struct engine *engine)
{
    engine->remediation.nodes = &engine->nodes;
    engine->remediation.budgets = &engine->objects[KIND_BUDGET];
    engine->remediation.budget_tracker.policies = &engine->objects[KIND_POLICY];
    engine->remediation.undo_all = engine->options.undo_all;
    repairs_init(&engine->remediation, engine->options.abandon);
}

static void fini_remediation(struct engine *engine)
{
    remediation_fini(&engine->remediation);
}

static void on_policy(struct engine *engine, struct cached_object *cached,
                      const struct object *before)
{
    if (remediation_on_policy(&engine->remediation, &engine->ctx, cached, before)) {
        relist_nodes(engine);
    }
    if (before == NULL || !string_map_equal(before->labels, cached->object->labels)) {
        remediation_on_budgets(&engine->remediation); /* They select policies by label. */
    }
}

static void forget_policy(struct engine *engine, struct cached_object *cached)
{
    remediation_forget_policy(&engine->remediation, &engine->ctx, cached);
    remediation_on_budgets(&engine->remediation);
}

static void report_policies_and_budgets(struct engine *engine)
{
    report_write(&engine->remediation, &engine->ctx, engine->options.status_list_limit,
                 !engine->handing_over);
}

static void status_of_policy(const struct engine *engine, struct status_draft *draft)
{
    policy_status(&engine->remediation, draft);
}

static void status_of_maintenance(const struct engine *engine, struct status_draft *draft)
{
    maintenance_status(&engine->remediation, draft);
}

static void on_budget(struct engine *engine, struct cached_object *cached,
                      const struct object *before)
{
    if (object_spec_is_new(cached->object, before)) {
        remediation_on_budgets(&engine->remediation);
    }
}

static void forget_budget(struct engine *engine, struct cached_object *cached)
{
    (void)cached;
    remediation_on_budgets(&engine->remediation);
}

static void status_of_budget(const struct engine *engine, struct status_draft *draft)
{
    budget_status(&engine->remediation.budget_tracker, &engine->remediation.queue, draft);
}

/* NodeConfigs. */

static void init_configs(struct engine *engine)
{
    engine->nodeconfig.nodes = &engine->nodes;
    engine->nodeconfig.undo_all = engine->options.undo_all;
    engine->nodeconfig.rules.by_name = &engine->objects[KIND_CONFIG];
    engine->nodeconfig.rules.incomplete = engine->options.incomplete[KIND_CONFIG];
}

static void fini_configs(struct engine *engine)
{
    nodeconfig_fini(&engine->nodeconfig);
}

static void on_config(struct engine *engine, struct cached_object *cached,
                      const struct object *before)
{
    if (nodeconfig_on_config(&engine->nodeconfig, cached, before)) {
        relist_nodes(engine);
    }
}

static void forget_config(struct engine *engine, struct cached_object *cached)
{
    nodeconfig_forget_config(&engine->nodeconfig, cached);
}

static bool tick_configs(struct engine *engine)
{
    const struct object_cache *policies = &engine->objects[KIND_POLICY];
    if (engine->policy_keys_revision != engine->caches[KIND_POLICY].revision) {
        engine->policy_keys_revision = engine->caches[KIND_POLICY].revision;
        struct string_map keys = {0};
        for (size_t i = 0; i < policies->entries.count; i++) {
            policy_keys_add(&engine->ctx.arena, &keys, object_cache_at(policies, i)->object);
        }
        nodeconfig_set_policy_keys(&engine->nodeconfig, keys);
    }
    return nodeconfig_tick(&engine->nodeconfig, &engine->ctx,
                           controllers_see_all(engine, KIND_CONFIG),
                           engine->caches[KIND_NODE].sync == SYNC_LISTING);
}

static void report_configs(struct engine *engine)
{
    nodeconfig_report(&engine->nodeconfig, &engine->ctx, engine->options.status_list_limit,
                      !engine->handing_over);
}

static void status_of_config(const struct engine *engine, struct status_draft *draft)
{
    nodeconfig_status(&engine->nodeconfig, draft);
}

/* Placement policies and namespaces share one controller. */

static struct placement_controller *placement_of(const struct engine *engine)
{
    return engine->states[KIND_PLACEMENT];
}

static void init_placements(struct engine *engine)
{
    placement_of(engine)->policies = &engine->objects[KIND_PLACEMENT];
    placement_of(engine)->namespaces = &engine->objects[KIND_NAMESPACE];
    placement_of(engine)->silent = engine->options.undo_all;
}

static void on_placement(struct engine *engine, struct cached_object *cached,
                         const struct object *before)
{
    placement_controller_on_object(placement_of(engine), cached, before);
}

static void forget_placement(struct engine *engine, struct cached_object *cached)
{
    placement_controller_forget(placement_of(engine), cached);
}

static bool tick_placements(struct engine *engine)
{
    const struct cache_state *namespaces = &engine->caches[KIND_NAMESPACE];
    enum namespace_sight unknown = namespaces->lost ? NAMESPACES_REFUSED : NAMESPACES_AWAITED;
    return placement_controller_tick(placement_of(engine),
                                     namespaces->filled ? NAMESPACES_KNOWN : unknown);
}

static void report_placements(struct engine *engine)
{
    placement_controller_report(placement_of(engine), &engine->ctx,
                                engine->options.status_list_limit);
}

static void status_of_placement(const struct engine *engine, struct status_draft *draft)
{
    placement_controller_status(placement_of(engine), draft);
}

static const struct controller_ops OPS[KIND_COUNT] = {
    [KIND_POLICY] = {.init = init_remediation,
                     .fini = fini_remediation,
                     .on_object = on_policy,
                     .forget = forget_policy,
                     .report = report_policies_and_budgets,
                     .status = status_of_policy,
                     .review = review_policy},
    [KIND_BUDGET] = {.on_object = on_budget,
                     .forget = forget_budget,
                     .status = status_of_budget,
                     .review = review_budget},
    [KIND_CONFIG] = {.init = init_configs,
                     .fini = fini_configs,
                     .on_object = on_config,
                     .forget = forget_config,
                     .tick = tick_configs,
                     .report = report_configs,
                     .status = status_of_config,
                     .review = review_config},
    [KIND_PLACEMENT] = {.state_bytes = sizeof(struct placement_controller),
                        .init = init_placements,
                        .on_object = on_placement,
                        .forget = forget_placement,
                        .tick = tick_placements,
                        .report = report_placements,
                        .status = status_of_placement,
                        .review = review_placement},
    [KIND_NAMESPACE] = {.on_object = on_placement, .forget = forget_placement},
    [KIND_MAINTENANCE] = {.on_object = on_policy,
                          .forget = forget_policy,
                          .status = status_of_maintenance,
                          .review = review_maintenance},
};

const struct controller_ops *controller_of(enum kind kind)
{
    assert(kind < KIND_COUNT);
    return &OPS[kind];
}

void controllers_init(struct engine *engine)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        engine->states[kind] = OPS[kind].state_bytes > 0 ? memory_new(OPS[kind].state_bytes) : NULL;
        if (OPS[kind].init != NULL) {
            OPS[kind].init(engine);
        }
    }
}

void controllers_fini(struct engine *engine)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (OPS[kind].fini != NULL) {
            OPS[kind].fini(engine);
        }
        free(engine->states[kind]);
    }
}

void controllers_on_node(struct engine *engine, struct cached_node *cached,
                         const struct node *before, bool after_gap)
{
    remediation_on_node(&engine->remediation, &engine->ctx, cached, before, after_gap);
    nodeconfig_on_node(&engine->nodeconfig, cached);
}

void controllers_forget_node(struct engine *engine, struct cached_node *cached)
{
    remediation_forget_node(&engine->remediation, cached);
    nodeconfig_forget_node(&engine->nodeconfig, cached);
}
