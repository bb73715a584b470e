#include "core/overview/control.h"

#include "core/repair/slow_start.h"

bool control_is_paused(const struct object *object)
{
    return kind_names(object->kind)->runs_as_policy && object->spec.policy->paused;
}

bool control_is_stalled(const struct object *object)
{
    return kind_names(object->kind)->planned
               ? status_count(&object->status, STATUS_FAILED_REPAIRS) > 0
               : slow_start_is_stalled(&object->status);
}

struct object *control_resumed(struct object *object, struct arena *arena)
{
    struct object *resumed = object_revise(object);
    struct maintenance *spec = ARENA_NEW(arena, struct maintenance, 1); /* Begins with a policy. */
    if (object->kind == KIND_MAINTENANCE) {
        *spec = *object->spec.maintenance;
    } else {
        spec->policy = *object->spec.policy;
    }
    spec->policy.paused = false;
    resumed->spec.policy = &spec->policy;
    for (size_t i = 0; control_is_stalled(object) && i < resumed->status.counts.count; i++) {
        struct status_count *count = &resumed->status.counts.items[i];
        count->value = string_equal(count->field, STATUS_FAILED_REPAIRS) ? 0 : count->value;
    }
    return resumed;
}

struct maintenance_progress control_progress_of(const struct object *maintenance)
{
    const struct status_condition *ready = status_condition(&maintenance->status, STATUS_READY);
    const struct status_condition *stalled = status_condition(&maintenance->status, STATUS_STALLED);
    if (ready == NULL || ready->generation != maintenance->generation) {
        return (struct maintenance_progress){.reason = "", .message = ""};
    }
    return (struct maintenance_progress){
        ready->reason, ready->message, ready->status == CONDITION_TRUE,
        .stalled = stalled != NULL && stalled->status == CONDITION_TRUE};
}

static bool contains(struct references objects, struct reference object)
{
    size_t i = 0;
    while (i < objects.count && !reference_equal(objects.items[i], object)) {
        i++;
    }
    return i < objects.count;
}

#define KEEP_THOSE_OF(objects, list, member)                 \
    do {                                                     \
        size_t kept = 0;                                     \
        for (size_t i = 0; i < (list).count; i++) {          \
            if (contains(objects, (list).items[i].member)) { \
                (list).items[kept++] = (list).items[i];      \
            }                                                \
        }                                                    \
        (list).count = kept;                                 \
    } while (0)

void control_narrow_plan(struct plan *plan, struct references objects)
{
    KEEP_THOSE_OF(objects, plan->changes, by);
    KEEP_THOSE_OF(objects, plan->waits, by);
    KEEP_THOSE_OF(objects, plan->drains, by);
    KEEP_THOSE_OF(objects, plan->objects, reference);
}
