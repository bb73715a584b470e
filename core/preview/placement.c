#include "core/preview/placement.h"

void placement_previews_decide(struct placement_previews previews, const struct snapshot *snapshot,
                               const char *default_namespace, struct arena *arena)
{
    for (size_t i = 0; i < previews.count; i++) {
        struct placement_preview *preview = &previews.items[i];
        if (preview->namespace_name[0] == '\0') {
            preview->namespace_name = default_namespace;
        }
        struct placement_choice choice = placement_choose(arena, snapshot, preview->namespace_name);
        preview->decision = placement_admit(arena, &choice, &preview->request);
        if (choice.is_guess) {
            *ARENA_APPEND(arena, &preview->decision.warnings) = arena_format(
                arena, "namespace %s is not known, so it is taken to have no labels or annotations",
                preview->namespace_name);
        }
    }
}

size_t placement_previews_denied(struct placement_previews previews)
{
    size_t count = 0;
    for (size_t i = 0; i < previews.count; i++) {
        count += previews.items[i].decision.denial != NULL;
    }
    return count;
}

size_t placement_previews_changed(struct placement_previews previews)
{
    size_t count = 0;
    for (size_t i = 0; i < previews.count; i++) {
        const struct placement_decision *decision = &previews.items[i].decision;
        count += decision->denial == NULL && decision->changes.count > 0;
    }
    return count;
}
