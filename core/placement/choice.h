/* Which policies have a say in one namespace. It depends on no pod, so it can be remembered. */
#pragma once

#include "core/placement/spec.h"

struct placement_match {
    const struct placement *policy;
    bool in_doubt; /* Its pattern gave up. Passing it over could let a pod out of its pool. */
};

/* A zeroed choice has considered no policy. */
struct placement_choice {
    struct placement_match winner; /* Its policy is NULL if no Enforce policy matches. */
    struct {
        struct placement_match *items;
        size_t count;
    } advisers; /* The Warn policies that match. */
};

/* Call it once for each policy. The winner does not depend on the order. */
void placement_choice_consider(struct arena *arena, struct placement_choice *choice,
                               const struct placement *policy, const struct namespace_facts *space);
