#include "core/cache/patch_builder.h"

#include <string.h>

void patch_builder_fini(struct patch_builder *builder)
{
    arena_fini(&builder->arena);
    *builder = (struct patch_builder){0};
}

bool patch_builder_is_empty(const struct patch_builder *builder)
{
    const struct node_patch *patch = &builder->patch;
    return !patch->sets_taints && !patch->sets_unschedulable && patch->labels.count == 0 &&
           patch->annotations.count == 0;
}

static void insert(struct patch_builder *builder, struct taints *taints, size_t index,
                   struct taint taint)
{
    struct taint copy = taints_copy(&builder->arena, (struct taints){&taint, 1}).items[0];
    (void)ARENA_APPEND(&builder->arena, taints);
    memmove(&taints->items[index + 1], &taints->items[index],
            (taints->count - 1 - index) * sizeof copy);
    taints->items[index] = copy;
}

/* The patch's own list, which begins as a copy of the node's. */
static struct taints *taints_of(struct patch_builder *builder, const struct node *node)
{
    struct taints *taints = &builder->patch.taints;
    if (!builder->patch.sets_taints) {
        builder->patch.sets_taints = true;
        for (size_t i = 0; i < node->taints.count; i++) {
            insert(builder, taints, i, node->taints.items[i]);
        }
    }
    return taints;
}

static void remove_at(struct taints *taints, size_t index)
{
    taints->count--;
    memmove(&taints->items[index], &taints->items[index + 1],
            (taints->count - index) * sizeof *taints->items);
}

void patch_builder_change_taint(struct patch_builder *builder, const struct node *node,
                                const struct taint *taint, struct change change)
{
    struct taints *taints = taints_of(builder, node);
    const struct taint *found = taints_find_same(*taints, taint);
    if (change.action == CHANGE_ADD) {
        insert(builder, taints, taints->count,
               (struct taint){taint->key, taint->value, taint->effect, TIME_UNSET});
    } else if (found != NULL) {
        remove_at(taints, (size_t)(found - taints->items));
    }
    change.type = CHANGE_TAINT;
    change.key = taint->key;
    change.value = taint->value;
    change.effect = taint->effect;
    patch_builder_describe(builder, node, change);
}

void patch_builder_replace_taints(struct patch_builder *builder, const struct node *node,
                                  const char *key, struct taints replacements)
{
    struct taints *taints = taints_of(builder, node);
    size_t place = SIZE_MAX;
    for (size_t i = taints->count; i-- > 0;) {
        if (string_equal(taints->items[i].key, key)) {
            remove_at(taints, i);
            place = i;
        }
    }
    place = place != SIZE_MAX ? place : taints->count;
    for (size_t i = 0; i < replacements.count; i++) {
        insert(builder, taints, place + i, replacements.items[i]);
    }
}

struct taints patch_builder_taints(const struct patch_builder *builder, const struct node *node)
{
    return builder->patch.sets_taints ? builder->patch.taints : node->taints;
}

void patch_builder_label(struct patch_builder *builder, const char *key, const char *value)
{
    struct arena *arena = &builder->arena;
    string_map_put(arena, &builder->patch.labels, arena_string(arena, key),
                   arena_string(arena, value));
}

void patch_builder_annotate(struct patch_builder *builder, const char *key, const char *value)
{
    struct arena *arena = &builder->arena;
    string_map_put(arena, &builder->patch.annotations, arena_string(arena, key),
                   arena_string(arena, value));
}

void patch_builder_reconcile_annotation(struct patch_builder *builder, const struct node *node,
                                        const char *key, const char *value)
{
    if (!string_equal(value, string_map_get(node->annotations, key))) {
        patch_builder_annotate(builder, key, value);
    }
}

void patch_builder_cordon(struct patch_builder *builder, bool unschedulable)
{
    builder->patch.sets_unschedulable = true;
    builder->patch.unschedulable = unschedulable;
}

void patch_builder_describe(struct patch_builder *builder, const struct node *node,
                            struct change change)
{
    change.node = (struct reference){KIND_NODE, node->name, node->uid};
    *ARENA_APPEND(&builder->arena, &builder->changes) = change_copy(&builder->arena, &change);
}
