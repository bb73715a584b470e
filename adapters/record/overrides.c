#include "adapters/record/overrides.h"

#include <inttypes.h>

#include "adapters/codec/file/manifest.h"
#include "core/base/memory.h"

struct override {
    struct object *object;
    bool exists;
};

void overrides_fini(struct overrides *overrides)
{
    for (size_t i = 0; i < overrides->all.count; i++) {
        struct override *override = overrides->all.items[i];
        object_release(override->object);
        free(override);
    }
    vector_fini(&overrides->all);
}

static struct override *find(const struct overrides *overrides, enum kind kind, const char *name)
{
    for (size_t i = 0; i < overrides->all.count; i++) {
        struct override *override = overrides->all.items[i];
        if (override->object->kind == kind && string_equal(override->object->name, name)) {
            return override;
        }
    }
    return NULL;
}

/* As if just applied, whatever else a file from `kubectl get` says. */
static void create(struct overrides *overrides, struct override *override, struct object *model)
{
    struct object *object = object_revise(model);
    object->uid = arena_format(&object->arena, "stand-in-%" PRIu64, ++overrides->last_uid);
    object->deleting = false;
    object->finalizers = (struct string_list){0};
    object->status = (struct status){0};
    object_release(override->object);
    *override = (struct override){object, true};
}

static void add(struct overrides *overrides, struct object *object)
{
    struct override *override = find(overrides, object->kind, object->name);
    if (override == NULL) {
        override = memory_new(sizeof *override);
        vector_append(&overrides->all, override);
    }
    create(overrides, override, object);
}

static bool accept_manifest(void *overrides, const struct manifest *manifest, struct error *error)
{
    (void)error;
    if (manifest->object != NULL && !kind_names(manifest->object->kind)->read_only) {
        add(overrides, manifest->object);
    }
    return true;
}

bool overrides_load(struct overrides *overrides, struct string_list files, struct error *error)
{
    for (size_t i = 0; i < files.count; i++) {
        if (!manifest_read(files.items[i], (struct manifest_sink){overrides, accept_manifest},
                           error)) {
            return false;
        }
    }
    return overrides->all.count > 0 || error_set(error, "-f holds no policy or budget to try");
}

const struct object *overrides_displacing(const struct overrides *overrides,
                                          const struct object *recorded)
{
    const struct override *same_name = find(overrides, recorded->kind, recorded->name);
    if (same_name != NULL) {
        return same_name->object;
    }
    for (size_t i = 0; i < overrides->all.count; i++) {
        const struct object *object = ((const struct override *)overrides->all.items[i])->object;
        if (object_displaces(object, recorded)) {
            return object;
        }
    }
    return NULL;
}

static void upsert(const struct override *override, struct input_sink sink)
{
    struct object *object = override->object;
    sink.accept(sink.context, &(struct input){INPUT_UPSERT_OBJECT, object->kind, .object = object});
}

static void list(const struct overrides *overrides, enum kind kind, struct input_sink sink)
{
    for (size_t i = 0; i < overrides->all.count; i++) {
        const struct override *override = overrides->all.items[i];
        if (override->object->kind == kind && override->exists) {
            upsert(override, sink);
        }
    }
}

/* The object of this name exists, or has been deleted. False if it has no override. */
static bool follow(struct overrides *overrides, enum kind kind, const char *name, bool exists,
                   struct input_sink sink)
{
    struct override *override = find(overrides, kind, name);
    if (override == NULL || override->exists == exists) {
        return override != NULL;
    }
    if (exists) {
        create(overrides, override, override->object);
        upsert(override, sink);
    } else {
        override->exists = false;
        sink.accept(sink.context, &(struct input){INPUT_DELETE, kind, .name = name});
    }
    return true;
}

static void on_live_input(void *context, const struct input *input)
{
    struct overrides *overrides = context;
    struct input_sink sink = overrides->sink;
    struct input passed = *input;
    if (input->type == INPUT_KIND_ABSENT) { /* An override may be of a kind that has no CRD. */
        sink.accept(sink.context, &(struct input){.type = INPUT_SYNC_BEGIN, .kind = input->kind});
        passed.type = INPUT_SYNC_END;
    }
    if (passed.type == INPUT_SYNC_END) {
        list(overrides, input->kind, sink);
    } else if (input->type == INPUT_UPSERT_OBJECT) {
        const struct object *object = input->object;
        follow(overrides, object->kind, object->name, !object->deleting, sink);
        if (overrides_displacing(overrides, object) != NULL) {
            return;
        }
    } else if (input->type == INPUT_DELETE &&
               follow(overrides, input->kind, input->name, false, sink)) {
        return;
    }
    sink.accept(sink.context, &passed);
}

static void sync_kind(void *self, enum kind kind, bool may_lag)
{
    const struct overrides *overrides = self;
    overrides->live.sync(overrides->live.self, kind, may_lag);
}

static void wait_for_input(void *self, int64_t deadline_ms, struct input_sink sink)
{
    struct overrides *overrides = self;
    overrides->sink = sink;
    overrides->live.wait(overrides->live.self, deadline_ms,
                         (struct input_sink){overrides, on_live_input});
}

struct cluster_port overrides_port(struct overrides *overrides, struct cluster_port live)
{
    overrides->live = live;
    return (struct cluster_port){.self = overrides, .sync = sync_kind, .wait = wait_for_input};
}
