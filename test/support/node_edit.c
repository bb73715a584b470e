#include "test/support/node_edit.h"

#include "core/base/instant.h"

struct node node_named(const char *name)
{
    return (struct node){.name = name,
                         .uid = "",
                         .resource_version = "",
                         .provider_id = "",
                         .created_ms = TIME_UNSET};
}

void node_drop_condition(struct arena *arena, struct node *node, const char *type)
{
    struct node_conditions kept = {0};
    for (size_t i = 0; i < node->conditions.count; i++) {
        if (!string_equal(node->conditions.items[i].type, type)) {
            *ARENA_APPEND(arena, &kept) = node->conditions.items[i];
        }
    }
    node->conditions = kept;
}

void node_set_condition(struct arena *arena, struct node *node, struct node_condition condition)
{
    node_drop_condition(arena, node, condition.type);
    *ARENA_APPEND(arena, &node->conditions) = condition;
}

void node_report(struct arena *arena, struct node *node, const char *type, bool holds,
                 int64_t wall_ms)
{
    enum condition_status status = holds ? CONDITION_TRUE : CONDITION_FALSE;
    node_set_condition(
        arena, node,
        (struct node_condition){.type = type, .transition_ms = wall_ms, .status = status});
}

/* A NULL effect stands for any. */
static void drop_taints(struct arena *arena, struct node *node, const char *key, const char *effect)
{
    struct taints kept = {0};
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        if (!string_equal(taint->key, key) ||
            (effect != NULL && !string_equal(taint->effect, effect))) {
            *ARENA_APPEND(arena, &kept) = *taint;
        }
    }
    node->taints = kept;
}

void node_set_taint(struct arena *arena, struct node *node, struct taint taint)
{
    drop_taints(arena, node, taint.key, taint.effect);
    *ARENA_APPEND(arena, &node->taints) = taint;
}

void node_drop_taints(struct arena *arena, struct node *node, const char *key)
{
    drop_taints(arena, node, key, NULL);
}

void node_set_pair(struct arena *arena, struct string_map *pairs, const char *key,
                   const char *value)
{
    *pairs = string_map_patched(arena, *pairs, (struct string_map){&(struct pair){key, value}, 1});
}

const char *node_describe_taints(struct arena *arena, struct taints taints)
{
    const char *text = "";
    for (size_t i = 0; i < taints.count; i++) {
        text = arena_format(arena, "%s %s", text, taint_describe(arena, &taints.items[i]));
    }
    return taints.count > 0 ? text + 1 : "none";
}

const char *node_describe_pairs(struct arena *arena, struct string_map pairs)
{
    const char *text = "";
    for (size_t i = 0; i < pairs.count; i++) {
        text = arena_format(arena, "%s %s=%s", text, pairs.items[i].key, pairs.items[i].value);
    }
    return pairs.count > 0 ? text + 1 : "none";
}
