#include "core/cache/status_draft.h"

#include "core/io/report.h"

struct verdict verdict_true(const char *reason, const char *message)
{
    return (struct verdict){CONDITION_TRUE, reason, message, false};
}

struct verdict verdict_false(const char *reason, const char *message)
{
    return (struct verdict){CONDITION_FALSE, reason, message, false};
}

struct verdict verdict_stalled(enum reason reason, const char *message)
{
    return (struct verdict){CONDITION_FALSE, reason_name(reason), message, true};
}

struct status_draft status_draft_of(const struct cached_object *cached, struct engine_context *ctx,
                                    size_t list_limit)
{
    return (struct status_draft){cached, list_limit, ctx->now.wall_ms, .arena = &ctx->arena};
}

void status_draft_count(struct status_draft *draft, const char *field, size_t value)
{
    status_add_count(draft->arena, &draft->status, field, (int64_t)value);
}

void status_draft_condition(struct status_draft *draft, const char *type, struct verdict verdict)
{
    const struct object *object = draft->cached->object;
    struct status_condition condition = {
        type, verdict.status, verdict.reason, verdict.message, object->generation, draft->now_ms};
    if (verdict.message != NULL) {
        status_add_condition(draft->arena, &draft->status, condition, &object->status);
    }
}

void status_draft_ready(struct status_draft *draft, struct verdict verdict)
{
    status_add_count(draft->arena, &draft->status, "observedGeneration",
                     draft->cached->object->generation);
    status_draft_condition(draft, STATUS_READY, verdict);
    if (verdict.stalled) {
        status_draft_condition(draft, STATUS_STALLED,
                               verdict_true(verdict.reason, verdict.message));
    }
}

void status_draft_warn(const struct status_draft *draft, struct engine_context *ctx)
{
    const struct status_condition *ready = status_condition(&draft->status, STATUS_READY);
    enum reason reason =
        ready->status == CONDITION_FALSE ? reason_find(ready->reason) : REASON_COUNT;
    if (reason != REASON_COUNT && cached_object_condition_is_news(draft->cached, ready)) {
        report_problem(ctx, cached_object_reference(draft->cached), reason, ready->message);
    }
}
