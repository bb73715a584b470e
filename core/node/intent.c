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

/* Rebuilds the patch's list without `dropped_key` and with `added`. Either may be NULL. */
static void edit_taints(struct intent *intent, const struct node *node, const char *dropped_key,
                        const struct taint *added)
{
    struct taints before = intent->patch.sets_taints ? intent->patch.taints : node->taints;
    struct taints after = {ARENA_NEW(&intent->arena, struct taint, before.count + 1), 0};
    for (size_t i = 0; i < before.count; i++) {
        if (!text_equal(before.items[i].key, dropped_key)) {
            after.items[after.count++] = before.items[i];
        }
    }
    if (added != NULL) {
        after.items[after.count++] = *added;
    }
    intent->patch.taints = taints_copy(&intent->arena, after);
    intent->patch.sets_taints = true;
}

void intent_add_taint(struct intent *intent, const struct node *node, const struct taint *taint)
{
    struct taint ours = *taint;
    ours.added_ms = TIME_UNSET;
    edit_taints(intent, node, NULL, &ours);
}

void intent_remove_taints(struct intent *intent, const struct node *node, const char *key)
{
    edit_taints(intent, node, key, NULL);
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
