#include "core/nodeconfig/report.h"

#include "core/io/report.h"
#include "core/nodeconfig/guard.h"
#include "core/nodeconfig/setting.h"

#define CONFLICT "Conflict"

enum {
    CONFLICTS_NAMED_MAX = 5
};

struct problem nodeconfig_blocker(const struct nodeconfig *nodeconfig,
                                  const struct cached_node *cached, struct arena *arena)
{
    const char *node = cached->node->name;
    struct managed_keys keys;
    struct error error;
    if (!managed_keys_read(cached->node, arena, &keys, &error)) {
        return (struct problem){
            REASON_RECORD_UNREADABLE,
            arena_format(arena,
                         "node %s is left alone, since %s; remove the annotation "
                         "to start afresh from what the node has now",
                         node, error.message)};
    }
    const struct backoff *backoff = rollout_backoff(&nodeconfig->rollout, cached);
    if (backoff == NULL) {
        return (struct problem){0};
    }
    if (backoff->cause == BACKOFF_REJECTED) {
        return (struct problem){
            REASON_REJECTED,
            arena_format(arena, "the API server does not take the patch of node %s: %s", node,
                         backoff->detail)};
    }
    if (backoff->cause == BACKOFF_TOGGLED) {
        return (struct problem){REASON_CONTESTED,
                                arena_format(arena,
                                             "something keeps toggling a label of node %s that a "
                                             "config selects on, so it is followed ever less often",
                                             node)};
    }
    return (struct problem){
        REASON_CONTESTED,
        arena_format(arena, "something keeps undoing %s on node %s, so it is set ever less often",
                     backoff->detail != NULL ? backoff->detail : "the ownership record", node)};
}

static const char *and_others(struct arena *arena, const char *sentence, size_t nodes)
{
    return nodes == 1 ? sentence : arena_format(arena, "%s (%zu nodes in all)", sentence, nodes);
}

static struct verdict without_match(const struct config *config, struct arena *arena)
{
    struct verdict verdict =
        verdict_false(reason_name(REASON_NO_NODES_MATCHED), "no node matches spec.match");
    /* With nothing left on any node, it may just be waiting for its pool to scale up. */
    verdict.stalled = config->managed > 0;
    if (verdict.stalled && config_suspends_undo(config)) {
        verdict.message =
            arena_format(arena,
                         "no node matches spec.match, so what it set on %zu node%s is left in "
                         "place; correct spec.match, or delete the config to undo it",
                         config->managed, string_plural(config->managed));
    }
    return verdict;
}

static struct verdict progress_of(const struct config *config, struct arena *arena)
{
    const struct config_gauges *gauges = &config->gauges;
    if (config->role == CONFIG_LEAVING) {
        return verdict_false("Removing", arena_format(arena, "%zu node%s to go", config->managed,
                                                      string_plural(config->managed)));
    }
    if (gauges->pending > 0) {
        bool guarded = cached_object_has_finalizer(config->cached, CONFIG_FINALIZER);
        return verdict_false("Applying",
                             arena_format(arena, "%zu node%s to go%s", gauges->pending,
                                          string_plural(gauges->pending),
                                          guarded ? "" : ", once the finalizer has been added"));
    }
    if (gauges->matched == 0) {
        return without_match(config, arena);
    }
    return verdict_true(
        "Applied", arena_format(arena, "applied in full to %zu of %zu matching node%s",
                                gauges->applied, gauges->matched, string_plural(gauges->matched)));
}

static struct verdict readiness(const struct nodeconfig *nodeconfig, const struct config *config,
                                struct arena *arena)
{
    const struct config_gauges *gauges = &config->gauges;
    if (config->role == CONFIG_INVALID) {
        return verdict_stalled(REASON_INVALID_SPEC, arena_string(arena, config->problem));
    }
    if (config->role == CONFIG_ACTIVE && config->names_undecided > 0) {
        const char *message = arena_format(
            arena, "a name pattern takes too many steps on node %s, which is left alone",
            config_first_marked(config, nodeconfig->nodes, MARK_NAME_UNDECIDED)->node->name);
        return verdict_stalled(REASON_PATTERN_TOO_COSTLY,
                               and_others(arena, message, config->names_undecided));
    }
    if (config->guard.tripped) {
        size_t held = config->lacking_no_execute;
        const char *message = arena_format(
            arena, "%s, so it is held back from %zu node%s; narrow spec.match or raise the limit",
            config_guard_describe(config, arena), held, string_plural(held));
        return verdict_stalled(REASON_GUARD_TRIPPED, message);
    }
    if (gauges->stuck > 0) {
        struct problem blocker = nodeconfig_blocker(
            nodeconfig, config_first_marked(config, nodeconfig->nodes, MARK_STUCK), arena);
        if (blocker.message != NULL) {
            return verdict_stalled(blocker.reason,
                                   and_others(arena, blocker.message, gauges->stuck));
        }
    }
    return progress_of(config, arena);
}

static const char *describe_losses(const struct nodeconfig *nodeconfig, const struct config *config,
                                   const struct cached_node *cached, struct arena *arena)
{
    struct resolution resolution = resolve(&nodeconfig->rules, cached, arena);
    struct settings settings = config_spec(config)->settings;
    const char *text = arena_format(arena, "on node %s", cached->node->name);
    size_t losses = 0;
    for (size_t i = 0; i < settings.count; i++) {
        const struct key_decision *decision = resolution_find(&resolution, &settings.items[i]);
        if (decision != NULL && decision->config != NULL && decision->config->rank < config->rank &&
            !setting_agrees(&decision->wanted, &settings.items[i]) &&
            ++losses <= CONFLICTS_NAMED_MAX) {
            text = arena_format(arena, "%s, NodeConfig \"%s\" wins %s", text,
                                decision->entry.config, setting_name(&settings.items[i], arena));
        }
    }
    return losses > CONFLICTS_NAMED_MAX ? arena_format(arena, "%s, and %zu more keys are lost",
                                                       text, losses - CONFLICTS_NAMED_MAX)
                                        : text;
}

static struct verdict conflict(const struct nodeconfig *nodeconfig, const struct config *config,
                               struct arena *arena)
{
    if (config->gauges.outranked == 0) {
        return verdict_false("NoConflict", "no other config overrides this one");
    }
    /* Ranks are out of date between a config's change and the next tick. */
    const char *losses =
        nodeconfig->stale
            ? "another config wins a key"
            : describe_losses(nodeconfig, config,
                              config_first_marked(config, nodeconfig->nodes, MARK_OUTRANKED),
                              arena);
    return verdict_true("Outranked", and_others(arena, losses, config->gauges.outranked));
}

void nodeconfig_status(const struct nodeconfig *nodeconfig, struct status_draft *draft)
{
    const struct config *config = draft->cached->state;
    struct string_list names = {0};
    for (size_t i = 0; i < nodeconfig->nodes->entries.count && names.count < draft->list_limit;
         i++) {
        const struct cached_node *cached = node_store_at(nodeconfig->nodes, i);
        if ((config_marks(config, cached) & MARK_MATCHED) != 0) {
            *ARENA_APPEND(draft->arena, &names) = cached->node->name;
        }
    }
    draft->status.lists_truncated = config->gauges.matched > draft->list_limit;
    status_draft_count(draft, "matchedCount", config->gauges.matched);
    status_draft_count(draft, "appliedCount", config->gauges.applied);
    status_add_list(draft->arena, &draft->status, "matchedNodes", names);
    status_draft_ready(draft, readiness(nodeconfig, config, draft->arena));
    status_draft_condition(draft, CONFLICT, conflict(nodeconfig, config, draft->arena));
}

void nodeconfig_add_waits(const struct nodeconfig *nodeconfig, struct arena *arena,
                          struct waits *waits)
{
    for (size_t i = 0; i < nodeconfig->rules.ranked.count; i++) {
        const struct config *config = nodeconfig->rules.ranked.items[i];
        for (size_t j = 0; config->guard.tripped && j < nodeconfig->nodes->entries.count; j++) {
            const struct cached_node *cached = node_store_at(nodeconfig->nodes, j);
            if ((config_marks(config, cached) & MARK_GUARDED) != 0) {
                *ARENA_APPEND(arena, waits) =
                    (struct wait){.node = cached->node->name,
                                  .by = cached_object_reference(config->cached),
                                  .reason = reason_name(REASON_GUARD_TRIPPED),
                                  .detail = "its NoExecute taint is held back",
                                  .until_ms = TIME_NEVER};
            }
        }
    }
}

static void write_status(const struct nodeconfig *nodeconfig, struct cached_object *cached,
                         struct engine_context *ctx, size_t list_limit)
{
    struct status_draft draft = status_draft_of(cached, ctx, list_limit);
    nodeconfig_status(nodeconfig, &draft);
    status_draft_warn(&draft, ctx);
    const struct status_condition *lost = status_condition(&draft.status, CONFLICT);
    if (lost->status == CONDITION_TRUE && cached_object_condition_is_news(cached, lost)) {
        report_problem(ctx, cached_object_reference(cached), REASON_CONFLICT, lost->message);
    }
    cached_object_report(cached, ctx, &draft.status);
}

static void update_finalizer(const struct config *config, struct engine_context *ctx,
                             bool may_release)
{
    if (config->role == CONFIG_ACTIVE) {
        cached_object_set_finalizer(config->cached, ctx, CONFIG_FINALIZER, true);
    } else if (config->role == CONFIG_LEAVING && config->managed == 0 && may_release) {
        cached_object_set_finalizer(config->cached, ctx, CONFIG_FINALIZER, false);
    }
}

void nodeconfig_report(const struct nodeconfig *nodeconfig, struct engine_context *ctx,
                       size_t list_limit, bool may_release)
{
    for (size_t i = 0; !nodeconfig->stale && i < nodeconfig->rules.ranked.count; i++) {
        const struct config *config = nodeconfig->rules.ranked.items[i];
        struct cached_object *cached = config->cached;
        /* Seeing all configs again makes every status stale. */
        cached->status_stale &= nodeconfig->sees_all && !nodeconfig->undo_all;
        /* After a failure the status goes first, or a missing right to patch would never show. */
        bool status_first =
            cached->pending.failures > 0 && cached_object_status_is_due(cached, ctx);
        if (nodeconfig->sees_all && !status_first) {
            update_finalizer(config, ctx, may_release);
        }
        if (cached_object_status_is_due(cached, ctx)) {
            write_status(nodeconfig, cached, ctx, list_limit);
        }
        if (nodeconfig->sees_all && status_first) {
            update_finalizer(config, ctx, may_release);
        }
    }
}
