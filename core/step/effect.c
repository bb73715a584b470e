#include "core/step/effect.h"

const char *change_action_name(enum change_action action)
{
    static const char *const NAMES[] = {
        [CHANGE_ADD] = "add", [CHANGE_UPDATE] = "update", [CHANGE_REMOVE] = "remove"};
    assert(action < COUNT_OF(NAMES));
    return NAMES[action];
}

const char *change_type_name(enum change_type type)
{
    static const char *const NAMES[] = {
        [CHANGE_TAINT] = "taint", [CHANGE_LABEL] = "label", [CHANGE_ANNOTATION] = "annotation"};
    assert(type < COUNT_OF(NAMES));
    return NAMES[type];
}

const char *change_describe(struct arena *arena, const struct change *change)
{
    if (change->type == CHANGE_TAINT) {
        struct taint taint = {change->key, change->value, change->effect, TIME_UNSET};
        return taint_describe(arena, &taint);
    }
    return arena_format(arena, "%s=%s", change->key, change->value);
}
