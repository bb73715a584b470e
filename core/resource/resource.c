#include "core/resource/resource.h"

#define STATUS_WRITE_INTERVAL_MS SECOND_MS

/* Working out a status walks the nodes, so even one that proves unchanged is paced. */
#define STATUS_CHECK_INTERVAL_MS 100

struct reference resource_reference(const struct resource *resource)
{
    const struct object *object = resource->object;
    return (struct reference){object->kind, object->name, object->uid};
}

bool resource_has_finalizer(const struct resource *resource, const char *finalizer)
{
    return text_list_contains(resource->object->finalizers, finalizer);
}

void resource_update(struct resource *resource, struct object *object)
{
    if (!text_equal(resource->object->version, object->version)) {
        write_gate_on_new_version(&resource->gate);
        resource->status_stale = true; /* Someone else may have written it. */
    }
    object_retain(object);
    object_release(resource->object);
    resource->object = object;
}

static struct request request_for(const struct resource *resource, enum request_type type)
{
    const struct object *object = resource->object;
    return (struct request){.type = type, .target = {object->kind, object->name, object->version}};
}

void resource_set_finalizer(struct resource *resource, struct step *step, const char *finalizer,
                            bool present)
{
    if (resource->gate.state != GATE_OPEN ||
        resource_has_finalizer(resource, finalizer) == present) {
        return;
    }
    struct request request = request_for(resource, REQUEST_SET_FINALIZERS);
    struct text_list stored = resource->object->finalizers;
    struct text_list wanted = {0};
    for (size_t i = 0; i < stored.count; i++) {
        if (!text_equal(stored.items[i], finalizer)) {
            *ARENA_APPEND(&step->arena, &wanted) = stored.items[i];
        }
    }
    if (present) {
        *ARENA_APPEND(&step->arena, &wanted) = finalizer;
    }
    request.finalizers = wanted;
    write_gate_send(&resource->gate, step, request);
}

bool resource_status_is_due(const struct resource *resource, const struct step *step)
{
    return resource->status_stale && resource->gate.state == GATE_OPEN &&
           step->now.monotonic_ms >= resource->status_after_ms;
}

void resource_report(struct resource *resource, struct step *step, const struct status *status)
{
    bool changed = !status_equal(status, &resource->object->status);
    resource->status_stale = false;
    resource->status_after_ms =
        step->now.monotonic_ms + (changed ? STATUS_WRITE_INTERVAL_MS : STATUS_CHECK_INTERVAL_MS);
    if (changed) {
        struct request request = request_for(resource, REQUEST_WRITE_STATUS);
        request.status = *status;
        write_gate_send(&resource->gate, step, request);
    }
}

void resource_on_reply(struct resource *resource, struct step *step, const struct reply *reply)
{
    if (reply->id != resource->gate.request_id) {
        return;
    }
    write_gate_on_reply(&resource->gate, step, reply, resource->object->version);
    if (reply->outcome == OUTCOME_DONE) {
        return;
    }
    resource->status_stale = true;
    STEP_LOG(step, reply_failure_level(reply),
             reply->type == REQUEST_WRITE_STATUS ? "status write failed" : "finalizer write failed",
             {"kind", kind_names(resource->object->kind)->kind}, {"name", resource->object->name},
             {"cause", reply->message});
}

int64_t resource_deadline_ms(const struct resource *resource)
{
    if (resource->gate.state != GATE_OPEN) {
        return write_gate_deadline_ms(&resource->gate);
    }
    return resource->status_stale ? resource->status_after_ms : TIME_NEVER;
}

void resource_warn(const struct resource *resource, struct step *step, const char *reason,
                   const char *message)
{
    step_event(step, (struct event){.regarding = resource_reference(resource),
                                    .warning = true,
                                    .reason = reason,
                                    .action = "Evaluate",
                                    .note = message});
    STEP_LOG(step, LOG_WARNING, "object needs attention",
             {"kind", kind_names(resource->object->kind)->kind}, {"name", resource->object->name},
             {"reason", reason}, {"detail", message});
}

bool resource_condition_is_news(const struct resource *resource,
                                const struct status_condition *condition)
{
    const struct status_condition *stored =
        status_condition(&resource->object->status, condition->type);
    return resource->gate.failures == 0 &&
           (stored == NULL || !text_equal(stored->reason, condition->reason));
}
