#include "adapters/record/stand_ins.h"

#include <inttypes.h>

#include "core/base/memory.h"

struct stand_in {
    struct object *object;
    bool exists;
};

void stand_ins_fini(struct stand_ins *stand_ins)
{
    for (size_t i = 0; i < stand_ins->all.count; i++) {
        struct stand_in *stand_in = stand_ins->all.items[i];
        object_release(stand_in->object);
        free(stand_in);
    }
    vector_fini(&stand_ins->all);
}

static struct stand_in *find(const struct stand_ins *stand_ins, enum kind kind, const char *name)
{
    for (size_t i = 0; i < stand_ins->all.count; i++) {
        struct stand_in *stand_in = stand_ins->all.items[i];
        if (stand_in->object->kind == kind && text_equal(stand_in->object->name, name)) {
            return stand_in;
        }
    }
    return NULL;
}

/* As if just applied, whatever else a file from `kubectl get` says. */
static void create(struct stand_ins *stand_ins, struct stand_in *stand_in, struct object *model)
{
    struct object *object = object_revise(model);
    object->uid = arena_format(&object->arena, "stand-in-%" PRIu64, ++stand_ins->last_uid);
    object->deleting = false;
    object->finalizers = (struct text_list){0};
    object->status = (struct status){0};
    object_release(stand_in->object);
    *stand_in = (struct stand_in){object, true};
}

void stand_ins_add(struct stand_ins *stand_ins, struct object *object)
{
    struct stand_in *stand_in = find(stand_ins, object->kind, object->name);
    if (stand_in == NULL) {
        stand_in = memory_new(sizeof *stand_in);
        vector_append(&stand_ins->all, stand_in);
    }
    create(stand_ins, stand_in, object);
}

const struct object *stand_ins_displacing(const struct stand_ins *stand_ins,
                                          const struct object *recorded)
{
    const struct stand_in *namesake = find(stand_ins, recorded->kind, recorded->name);
    if (namesake != NULL) {
        return namesake->object;
    }
    for (size_t i = 0; recorded->kind == KIND_POLICY && i < stand_ins->all.count; i++) {
        const struct object *object = ((const struct stand_in *)stand_ins->all.items[i])->object;
        if (object->kind == KIND_POLICY &&
            text_equal(object->spec.policy->taint.key, recorded->spec.policy->taint.key)) {
            return object;
        }
    }
    return NULL;
}

static void upsert(const struct stand_in *stand_in, struct input_sink sink)
{
    struct object *object = stand_in->object;
    sink.accept(sink.context, &(struct input){INPUT_UPSERT_OBJECT, object->kind, .object = object});
}

void stand_ins_list(const struct stand_ins *stand_ins, enum kind kind, struct input_sink sink)
{
    for (size_t i = 0; i < stand_ins->all.count; i++) {
        const struct stand_in *stand_in = stand_ins->all.items[i];
        if (stand_in->object->kind == kind && stand_in->exists) {
            upsert(stand_in, sink);
        }
    }
}

bool stand_ins_follow(struct stand_ins *stand_ins, enum kind kind, const char *name, bool exists,
                      struct input_sink sink)
{
    struct stand_in *stand_in = find(stand_ins, kind, name);
    if (stand_in == NULL || stand_in->exists == exists) {
        return stand_in != NULL;
    }
    if (exists) {
        create(stand_ins, stand_in, stand_in->object);
        upsert(stand_in, sink);
    } else {
        stand_in->exists = false;
        sink.accept(sink.context, &(struct input){INPUT_DELETE, kind, .name = name});
    }
    return true;
}
