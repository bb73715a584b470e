#include "core/io/report.h"

const char *report_log_key(struct reference by)
{
    return kind_names(by.kind != KIND_NODE ? by.kind : KIND_POLICY)->noun; /* Zeroed: it is gone. */
}

void report_event(struct engine_context *ctx, struct reference regarding, enum reason reason,
                  const char *note)
{
    const struct reason_info *info = reason_info(reason);
    struct event event = {
        .regarding = reference_copy(&ctx->arena, regarding),
        .warning = info->warning,
        .reason = info->name,
        .action = info->action,
        .note = arena_string(&ctx->arena, note),
        .time_ms = ctx->now.wall_ms,
    };
    context_emit(ctx, (struct effect){.type = EFFECT_EVENT, .event = event});
}

void report_problem(struct engine_context *ctx, struct reference object, enum reason reason,
                    const char *message)
{
    report_event(ctx, object, reason, message);
    CONTEXT_LOG(ctx, LOG_WARNING, "object needs attention", {"kind", kind_names(object.kind)->kind},
                {"name", object.name}, {"reason", reason_name(reason)}, {"detail", message});
}

static void emit_repair(struct engine_context *ctx, struct repair_progress repair)
{
    repair.node = reference_copy(&ctx->arena, repair.node);
    repair.owner = reference_copy(&ctx->arena, repair.owner);
    repair.note = arena_string(&ctx->arena, repair.note);
    context_emit(ctx, (struct effect){.type = EFFECT_REPAIR, .repair = repair});
}

void report_repair(struct engine_context *ctx, struct reference node, struct reference owner,
                   enum reason reason, const char *note)
{
    const struct reason_info *info = reason_info(reason);
    emit_repair(ctx, (struct repair_progress){node, owner, info->step, info->result, info, note});
    const char *event_note = arena_format(&ctx->arena, "Node %s: %s", node.name, note);
    report_event(ctx, node, reason, event_note);
    if (owner.name != NULL) {
        report_event(ctx, owner, reason, event_note);
    }
    context_log(ctx, (struct log_entry){info->warning ? LOG_WARNING : LOG_INFO,
                                        "repair",
                                        {{"node", node.name},
                                         {report_log_key(owner), string_or_empty(owner.name)},
                                         {"reason", info->name},
                                         {"detail", note}},
                                        .reports_action = !info->warning});
}

void report_repair_due(struct engine_context *ctx, struct reference node, struct reference owner,
                       const char *step)
{
    emit_repair(ctx, (struct repair_progress){node, owner, step, RESULT_DUE, NULL, ""});
    context_log(ctx, (struct log_entry){
                         LOG_INFO,
                         "repair step is due",
                         {{"node", node.name}, {report_log_key(owner), owner.name}, {"step", step}},
                         .reports_action = true});
}

void report_pod_removal(struct engine_context *ctx, struct pod_removal removal)
{
    static const char *const MESSAGES[2][2] = {{"pod evicted", "pod may have been evicted"},
                                               {"pod deleted", "pod may have been deleted"}};
    struct arena *arena = &ctx->arena;
    removal.node = reference_copy(arena, removal.node);
    removal.owner = reference_copy(arena, removal.owner);
    ARENA_COPY_STRINGS(arena, &removal.namespace, &removal.name);
    context_emit(ctx, (struct effect){.type = EFFECT_POD_REMOVED, .pod_removal = removal});
    context_log(ctx, (struct log_entry){
                         LOG_INFO,
                         MESSAGES[removal.deleted][removal.unconfirmed],
                         {{"node", removal.node.name},
                          {report_log_key(removal.owner), string_or_empty(removal.owner.name)},
                          {"pod", arena_format(arena, "%s/%s", removal.namespace, removal.name)}},
                         .reports_action = true});
}
