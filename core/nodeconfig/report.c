#include "core/nodeconfig/report.h"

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

static const char *describe_no_match(const struct config *config, struct arena *arena)
{
    if (!config_suspends_undo(config) || config->managed == 0) {
        return "no node matches spec.match";
    }
    return arena_format(arena,
                        "no node matches spec.match, so what it set on %zu node%s is left in "
                        "place; correct spec.match, or delete the config to undo it",
                        config->managed, string_plural(config->managed));
}

static struct problem problem_of(const struct nodeconfig *nodeconfig, const struct config *config,
                                 struct arena *arena)
{
    const struct config_gauges *gauges = &config->gauges;
    if (config->role == CONFIG_INVALID) {
        return (struct problem){REASON_INVALID_SPEC, arena_string(arena, config->problem)};
    }
    if (config->role == CONFIG_ACTIVE && config->names_undecided > 0) {
        const char *message = arena_format(
            arena, "a name pattern takes too many steps on node %s, which is left alone",
            config_first_marked(config, nodeconfig->nodes, MARK_NAME_UNDECIDED)->node->name);
        return (struct problem){REASON_PATTERN_TOO_COSTLY,
                                and_others(arena, message, config->names_undecided)};
    }
    if (config->guard.tripped) {
        size_t held = config->lacking_no_execute;
        const char *message = arena_format(
            arena, "%s, so it is held back from %zu node%s; narrow spec.match or raise the limit",
            config_guard_describe(config, arena), held, string_plural(held));
        return (struct problem){REASON_GUARD_TRIPPED, message};
    }
    if (gauges->stuck > 0) {
        struct problem blocker = nodeconfig_blocker(
            nodeconfig, config_first_marked(config, nodeconfig->nodes, MARK_STUCK), arena);
        if (blocker.message != NULL) {
            return (struct problem){blocker.reason,
                                    and_others(arena, blocker.message, gauges->stuck)};
        }
    }
    if (config->role == CONFIG_ACTIVE && gauges->pending == 0 && gauges->matched == 0) {
        return (struct problem){REASON_NO_NODES_MATCHED, describe_no_match(config, arena)};
    }
    return (struct problem){0};
}

static struct status_condition readiness(const struct config *config, struct problem problem,
                                         struct arena *arena)
{
    const struct config_gauges *gauges = &config->gauges;
    struct status_condition ready = {.type = STATUS_READY, .status = CONDITION_FALSE};
    if (problem.message != NULL) {
        ready.reason = reason_name(problem.reason);
        ready.message = problem.message;
    } else if (config->role == CONFIG_LEAVING) {
        ready.reason = "Removing";
        ready.message = arena_format(arena, "%zu node%s to go", config->managed,
                                     string_plural(config->managed));
    } else if (gauges->pending > 0) {
        bool guarded = cached_object_has_finalizer(config->cached, CONFIG_FINALIZER);
        ready.reason = "Applying";
        ready.message = arena_format(arena, "%zu node%s to go%s", gauges->pending,
                                     string_plural(gauges->pending),
                                     guarded ? "" : ", once the finalizer has been added");
    } else {
        ready.status = CONDITION_TRUE;
        ready.reason = "Applied";
        ready.message =
            arena_format(arena, "applied in full to %zu of %zu matching node%s", gauges->applied,
                         gauges->matched, string_plural(gauges->matched));
    }
    return ready;
}

/* A config with no node and nothing left on any may just be waiting for its pool to scale up. */
static bool is_stalled(const struct config *config, struct problem problem)
{
    return problem.message != NULL &&
           (problem.reason != REASON_NO_NODES_MATCHED || config->managed > 0);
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

static struct status_condition conflict(const struct nodeconfig *nodeconfig,
                                        const struct config *config, struct arena *arena)
{
    if (config->gauges.outranked == 0) {
        return (struct status_condition){CONFLICT, CONDITION_FALSE, "NoConflict",
                                         .message = "no other config overrides this one"};
    }
    /* Ranks are out of date between a config's change and the next tick. */
    const char *losses =
        nodeconfig->stale
            ? "another config wins a key"
            : describe_losses(nodeconfig, config,
                              config_first_marked(config, nodeconfig->nodes, MARK_OUTRANKED),
                              arena);
    return (struct status_condition){CONFLICT, CONDITION_TRUE, "Outranked",
                                     .message =
                                         and_others(arena, losses, config->gauges.outranked)};
}

struct status nodeconfig_status(const struct nodeconfig *nodeconfig, const struct config *config,
                                size_t list_limit, int64_t now_ms, struct arena *arena)
{
    struct status status = {.lists_truncated = config->gauges.matched > list_limit};
    struct string_list names = {0};
    for (size_t i = 0; i < nodeconfig->nodes->entries.count && names.count < list_limit; i++) {
        const struct cached_node *cached = node_store_at(nodeconfig->nodes, i);
        if ((config_marks(config, cached) & MARK_MATCHED) != 0) {
            *ARENA_APPEND(arena, &names) = cached->node->name;
        }
    }
    status_add_count(arena, &status, "matchedCount", (int64_t)config->gauges.matched);
    status_add_count(arena, &status, "appliedCount", (int64_t)config->gauges.applied);
    status_add_list(arena, &status, "matchedNodes", names);

    const struct object *object = config->cached->object;
    struct problem problem = problem_of(nodeconfig, config, arena);
    struct status_condition ready = readiness(config, problem, arena);
    struct status_condition lost = conflict(nodeconfig, config, arena);
    ready.generation = lost.generation = object->generation;
    ready.transition_ms = lost.transition_ms = now_ms;
    status_add_ready(arena, &status, ready, is_stalled(config, problem), &object->status);
    status_add_condition(arena, &status, lost, &object->status);
    return status;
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

static void warn(const struct nodeconfig *nodeconfig, const struct config *config,
                 struct engine_context *ctx, const struct status *status)
{
    const struct cached_object *cached = config->cached;
    if (cached_object_condition_is_news(cached, status_condition(status, STATUS_READY))) {
        cached_object_warn(cached, ctx, problem_of(nodeconfig, config, &ctx->arena));
    }
    const struct status_condition *lost = status_condition(status, CONFLICT);
    if (lost->status == CONDITION_TRUE && cached_object_condition_is_news(cached, lost)) {
        cached_object_warn(cached, ctx, (struct problem){REASON_CONFLICT, lost->message});
    }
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
            struct status status =
                nodeconfig_status(nodeconfig, config, list_limit, ctx->now.wall_ms, &ctx->arena);
            warn(nodeconfig, config, ctx, &status);
            cached_object_report(cached, ctx, &status);
        }
        if (nodeconfig->sees_all && status_first) {
            update_finalizer(config, ctx, may_release);
        }
    }
}
