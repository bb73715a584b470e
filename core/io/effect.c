#include "core/io/effect.h"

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
        [CHANGE_TAINT] = "taint",
        [CHANGE_LABEL] = "label",
        [CHANGE_ANNOTATION] = "annotation",
        [CHANGE_CORDON] = "cordon",
    };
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

bool change_is_visible(const struct change *change, const struct node *node)
{
    bool removed = change->action == CHANGE_REMOVE;
    if (change->type == CHANGE_CORDON) {
        return node->unschedulable != removed;
    }
    if (change->type != CHANGE_TAINT) {
        return string_equal(node_value(node, change->type, change->key),
                            removed ? NULL : change->value);
    }
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        if (!string_equal(taint->key, change->key) ||
            !string_equal(taint->effect, change->effect)) {
            continue;
        }
        if (string_equal(taint->value, change->value)) {
            return !removed;
        }
        if (change->by.kind == KIND_CONFIG) {
            return false; /* To a NodeConfig another value is an update, and no removal. */
        }
    }
    return removed;
}

bool change_is_same(const struct change *a, const struct change *b)
{
    return a->action == b->action && a->type == b->type && string_equal(a->key, b->key) &&
           string_equal(a->value, b->value) && string_equal(a->effect, b->effect);
}

struct reference reference_copy(struct arena *arena, struct reference reference)
{
    return (struct reference){reference.kind, arena_string(arena, reference.name),
                              arena_string(arena, reference.uid)};
}

struct change change_copy(struct arena *arena, const struct change *change)
{
    struct change copy = *change;
    copy.node = reference_copy(arena, change->node);
    copy.by = reference_copy(arena, change->by);
    ARENA_COPY_STRINGS(arena, &copy.key, &copy.value, &copy.effect, &copy.why);
    return copy;
}
