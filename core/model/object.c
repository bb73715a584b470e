#include "core/model/object.h"

#include <string.h>

#include "core/base/instant.h"
#include "core/base/memory.h"

struct object *object_new(enum kind kind)
{
    struct object *object = memory_new(sizeof *object);
    object->kind = kind;
    object->name = object->uid = object->resource_version = "";
    object->created_ms = TIME_UNSET;
    object->references = 1;
    return object;
}

struct object *object_retain(struct object *object)
{
    object->references++;
    return object;
}

struct object *object_revise(struct object *original)
{
    struct object *copy = object_new(original->kind);
    *copy = *original;
    copy->arena = (struct arena){0};
    copy->references = 1;
    copy->spec_owner = object_retain(original->spec_owner ? original->spec_owner : original);
    ARENA_COPY_STRINGS(&copy->arena, &copy->name, &copy->uid, &copy->resource_version,
                       &copy->problem);
    copy->finalizers = arena_string_list(&copy->arena, original->finalizers);
    copy->labels = string_map_copy(&copy->arena, original->labels);
    copy->status = status_copy(&copy->arena, &original->status);
    return copy;
}

void object_release(struct object *object)
{
    while (object != NULL && --object->references == 0) {
        struct object *spec_owner = object->spec_owner;
        arena_fini(&object->arena);
        free(object);
        object = spec_owner;
    }
}

bool object_spec_is_new(const struct object *object, const struct object *before)
{
    return before == NULL || before->generation != object->generation ||
           before->spec_hash != object->spec_hash;
}

static int64_t created_or_never_ms(const struct object *object)
{
    return object->created_ms != TIME_UNSET ? object->created_ms : TIME_NEVER;
}

bool object_is_older_than(const struct object *object, const struct object *other)
{
    if (created_or_never_ms(object) != created_or_never_ms(other)) {
        return created_or_never_ms(object) < created_or_never_ms(other);
    }
    return strcmp(object->name, other->name) < 0;
}

bool object_displaces(const struct object *applied, const struct object *existing)
{
    return applied->kind == KIND_POLICY && existing->kind == KIND_POLICY &&
           string_equal(applied->spec.policy->taint.key, existing->spec.policy->taint.key);
}
