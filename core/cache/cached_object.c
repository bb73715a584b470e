#include "core/cache/cached_object.h"

#define STATUS_WRITE_INTERVAL_MS SECOND_MS

/* Working out a status walks the nodes, so even one that proves unchanged is paced. */
#define STATUS_CHECK_INTERVAL_MS 100

struct reference cached_object_reference(const struct cached_object *cached)
{
    return object_reference(cached->object);
}

bool cached_object_has_finalizer(const struct cached_object *cached, const char *finalizer)
{
    return string_list_contains(cached->object->finalizers, finalizer);
}

void cached_object_update(struct cached_object *cached, struct object *object)
{
    if (!string_equal(cached->object->resource_version, object->resource_version)) {
        pending_write_on_new_version(&cached->pending);
        cached->status_stale = true; /* Someone else may have written it. */
    }
    object_retain(object);
    object_release(cached->object);
    cached->object = object;
}

static struct request request_for(const struct cached_object *cached, enum request_type type)
{
    const struct object *object = cached->object;
    return (struct request){.type = type,
                            .target = {object->kind, object->name, object->resource_version}};
}

void cached_object_set_finalizer(struct cached_object *cached, struct engine_context *ctx,
                                 const char *finalizer, bool present)
{
    if (cached->pending.state != PENDING_NONE ||
        cached_object_has_finalizer(cached, finalizer) == present) {
        return;
    }
    struct request request = request_for(cached, REQUEST_SET_FINALIZERS);
    struct string_list stored = cached->object->finalizers;
    struct string_list wanted = {0};
    for (size_t i = 0; i < stored.count; i++) {
        if (!string_equal(stored.items[i], finalizer)) {
            *ARENA_APPEND(&ctx->arena, &wanted) = stored.items[i];
        }
    }
    if (present) {
        *ARENA_APPEND(&ctx->arena, &wanted) = finalizer;
    }
    request.finalizers = wanted;
    pending_write_send(&cached->pending, ctx, request);
}

bool cached_object_status_is_due(const struct cached_object *cached,
                                 const struct engine_context *ctx)
{
    return cached->status_stale && cached->pending.state == PENDING_NONE &&
           ctx->now.monotonic_ms >= cached->status_after_ms;
}

void cached_object_report(struct cached_object *cached, struct engine_context *ctx,
                          const struct status *status)
{
    bool changed = !status_equal(status, &cached->object->status);
    cached->status_stale = false;
    cached->status_after_ms =
        ctx->now.monotonic_ms + (changed ? STATUS_WRITE_INTERVAL_MS : STATUS_CHECK_INTERVAL_MS);
    if (changed) {
        struct request request = request_for(cached, REQUEST_WRITE_STATUS);
        request.status = *status;
        pending_write_send(&cached->pending, ctx, request);
    }
}

void cached_object_on_reply(struct cached_object *cached, struct engine_context *ctx,
                            const struct reply *reply)
{
    if (reply->id != cached->pending.request_id) {
        return;
    }
    pending_write_on_reply(&cached->pending, ctx, reply, cached->object->resource_version);
    if (reply->outcome == OUTCOME_DONE) {
        return;
    }
    cached->status_stale = true;
    CONTEXT_LOG(ctx, reply_failure_level(reply),
                reply->type == REQUEST_WRITE_STATUS ? "status write failed"
                                                    : "finalizer write failed",
                {"kind", kind_names(cached->object->kind)->kind}, {"name", cached->object->name},
                {"cause", reply->message});
}

int64_t cached_object_deadline_ms(const struct cached_object *cached)
{
    if (cached->pending.state != PENDING_NONE) {
        return pending_write_deadline_ms(&cached->pending);
    }
    return cached->status_stale ? cached->status_after_ms : TIME_NEVER;
}

bool cached_object_condition_is_news(const struct cached_object *cached,
                                     const struct status_condition *condition)
{
    return cached->pending.failures == 0 &&
           !status_gives_reason(&cached->object->status, condition->type, condition->reason);
}
