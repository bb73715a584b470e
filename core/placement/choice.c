#include "core/placement/choice.h"

void placement_choice_consider(struct arena *arena, struct placement_choice *choice,
                               const struct placement *policy, const struct namespace_facts *space)
{
    const struct placement *rival = choice->winner.policy;
    if (policy->mode == PLACEMENT_ENFORCE && rival != NULL && !placement_outranks(policy, rival)) {
        return;
    }
    enum name_match answer = placement_matches(policy, space);
    if (answer == NAME_MATCH_NO) {
        return;
    }
    struct placement_match match = {policy, answer == NAME_MATCH_GAVE_UP};
    if (policy->mode == PLACEMENT_WARN) {
        *ARENA_APPEND(arena, &choice->advisers) = match;
    } else {
        choice->winner = match;
    }
}
