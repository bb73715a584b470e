#include "core/resource/resource_set.h"

#include "core/base/memory.h"

static const char *resource_name(const void *resource)
{
    return ((const struct resource *)resource)->object->name;
}

void resource_set_fini(struct resource_set *set)
{
    while (set->resources.count > 0) {
        resource_set_remove(set, resource_set_at(set, set->resources.count - 1));
    }
    vector_fini(&set->resources);
}

struct resource *resource_set_find(const struct resource_set *set, const char *name)
{
    size_t index = vector_rank(&set->resources, name, resource_name);
    bool found =
        index < set->resources.count && text_equal(resource_set_at(set, index)->object->name, name);
    return found ? resource_set_at(set, index) : NULL;
}

struct resource *resource_set_add(struct resource_set *set, struct object *object)
{
    struct resource *resource = memory_new(sizeof *resource);
    resource->object = object_retain(object);
    resource->status_stale = true;
    vector_insert(&set->resources, vector_rank(&set->resources, object->name, resource_name),
                  resource);
    return resource;
}

void resource_set_remove(struct resource_set *set, struct resource *resource)
{
    vector_remove_at(&set->resources,
                     vector_rank(&set->resources, resource->object->name, resource_name));
    object_release(resource->object);
    free(resource);
}

void resource_set_on_reply(struct resource_set *set, struct step *step, const struct reply *reply)
{
    for (size_t i = 0; i < set->resources.count; i++) {
        resource_on_reply(resource_set_at(set, i), step, reply);
    }
}

void resource_set_wake(struct resource_set *set, struct step *step)
{
    for (size_t i = 0; i < set->resources.count; i++) {
        struct resource *resource = resource_set_at(set, i);
        write_gate_tick(&resource->gate, step, resource->object->kind);
    }
}

int64_t resource_set_deadline_ms(const struct resource_set *set)
{
    int64_t deadline_ms = TIME_NEVER;
    for (size_t i = 0; i < set->resources.count; i++) {
        deadline_ms = time_earlier(deadline_ms, resource_deadline_ms(resource_set_at(set, i)));
    }
    return deadline_ms;
}

bool resource_set_is_in_doubt(const struct resource_set *set)
{
    for (size_t i = 0; i < set->resources.count; i++) {
        if (write_gate_is_in_doubt(&resource_set_at(set, i)->gate)) {
            return true;
        }
    }
    return false;
}
