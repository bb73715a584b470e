#include "core/node/intent.h"

#include "core/step/step.h"

void intent_fini(struct intent *intent)
{
    arena_fini(&intent->arena);
    *intent = (struct intent){0};
}

bool intent_is_empty(const struct intent *intent)
{
    const struct node_patch *patch = &intent->patch;
    return !patch->sets_taints && patch->labels.count == 0 && patch->annotations.count == 0;
}

static void append_taints(struct taints *list, struct taints more)
{
    for (size_t i = 0; i < more.count; i++) {
        list->items[list->count++] = more.items[i];
    }
}

/* Rebuilds the patch's list with `added` in the place of `dropped_key`, or else at the end. */
static void edit_taints(struct intent *intent, const struct node *node, const char *dropped_key,
                        struct taints added)
{
    struct taints before = intent->patch.sets_taints ? intent->patch.taints : node->taints;
    struct taints after = {ARENA_NEW(&intent->arena, struct taint, before.count + added.count), 0};
    for (size_t i = 0; i < before.count; i++) {
        if (text_equal(before.items[i].key, dropped_key)) {
            append_taints(&after, added);
            added.count = 0;
        } else {
            after.items[after.count++] = before.items[i];
        }
    }
    append_taints(&after, added);
    intent->patch.taints = taints_copy(&intent->arena, after);
    intent->patch.sets_taints = true;
}

void intent_add_taint(struct intent *intent, const struct node *node, const struct taint *taint)
{
    struct taint ours = *taint;
    ours.added_ms = TIME_UNSET;
    edit_taints(intent, node, NULL, (struct taints){&ours, 1});
}

void intent_remove_taints(struct intent *intent, const struct node *node, const char *key)
{
    edit_taints(intent, node, key, (struct taints){0});
}

void intent_replace_taints(struct intent *intent, const struct node *node, const char *key,
                           struct taints taints)
{
    edit_taints(intent, node, key, taints);
}

void intent_label(struct intent *intent, const char *key, const char *value)
{
    struct arena *arena = &intent->arena;
    pairs_put(arena, &intent->patch.labels, arena_text(arena, key), arena_text(arena, value));
}

void intent_annotate(struct intent *intent, const char *key, const char *value)
{
    struct arena *arena = &intent->arena;
    pairs_put(arena, &intent->patch.annotations, arena_text(arena, key), arena_text(arena, value));
}

void intent_describe(struct intent *intent, const struct node *node, struct change change)
{
    change.node = (struct reference){KIND_NODE, node->name, node->uid};
    *ARENA_APPEND(&intent->arena, &intent->changes) = change_copy(&intent->arena, &change);
}
