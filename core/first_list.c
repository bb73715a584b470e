#include "core/first_list.h"

/* Trouble with a kind that is not required must not stop tainting. Behind a proxy that buffers, a
 * sound kind takes just over 3 s. */
#define OTHER_LISTS_WAIT_MS (5 * SECOND_MS)

bool first_list_begin(struct engine *engine, const struct input *input)
{
    bool is_first = !engine->caches[KIND_NODE].asked;
    bool first_leader = is_first && input->type == INPUT_LEAD && input->first_leader;
    engine->first_list_due_ms =
        first_leader ? engine->ctx.now.monotonic_ms + OTHER_LISTS_WAIT_MS : TIME_NEVER;
    return first_leader || (is_first && !context_is_leading(&engine->ctx));
}

bool first_list_is_in_doubt(const struct engine *engine)
{
    return engine->first_list_due_ms != TIME_NEVER;
}

void first_list_on_absence(struct engine *engine)
{
    engine->ctx.needs_relist[KIND_NODE] |= first_list_is_in_doubt(engine);
}

static bool has_seen_finalizer(const struct engine *engine)
{
    for (size_t i = 0; i < engine->writable.count; i++) {
        const struct cached_object *cached = engine->writable.items[i];
        if (cached->object->finalizers.count > 0) {
            return true;
        }
    }
    return false;
}

static bool has_listed_custom_kinds(const struct engine *engine)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (kind_is_custom(kind) && !engine->caches[kind].filled) {
            return false;
        }
    }
    return true;
}

void first_list_check(struct engine *engine)
{
    if (!first_list_is_in_doubt(engine)) {
        return;
    }
    if (has_seen_finalizer(engine)) {
        engine->ctx.needs_relist[KIND_NODE] = true;
    } else if (has_listed_custom_kinds(engine)) {
        engine->first_list_due_ms = TIME_NEVER;
    } else {
        engine->ctx.needs_relist[KIND_NODE] |=
            engine->ctx.now.monotonic_ms >= engine->first_list_due_ms;
    }
}
