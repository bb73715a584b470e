#include "adapters/record/action_diff.h"

#include <criterion/criterion.h>

#include "core/model/annotations.h"

/* What a replay reports if only it sent this patch; NULL if nothing. */
static const char *reported(struct node_patch patch, struct arena *arena)
{
    CLEANUP(action_diff_fini) struct action_diff diff = {0};
    struct effect effect = {
        EFFECT_REQUEST,
        .request = {.type = REQUEST_PATCH_NODE, .target = {KIND_NODE, "n", "1"}, .patch = patch}};
    action_diff_add(&diff, &effect, (struct action_source){.side = SIDE_REPLAYED});
    struct difference difference;
    bool differs = action_diff_differ(&diff, TIME_NEVER, arena, &difference);
    return differs ? difference.sides[SIDE_REPLAYED] : NULL;
}

Test(action_diff, the_tainted_label_is_ignored_but_not_a_cordon_that_comes_with_it)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct node_patch patch = {.labels = {&(struct pair){LABEL_TAINTED, "true"}, 1}};
    cr_assert_null(reported(patch, &arena));
    patch.sets_unschedulable = patch.unschedulable = true;
    cr_assert(string_equal(reported(patch, &arena), "patch cordon"));
}
