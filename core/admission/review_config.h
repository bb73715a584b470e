#pragma once

#include "core/admission/review.h"

void review_config(struct proposal proposal, const struct snapshot *snapshot, struct arena *arena,
                   struct verdict *verdict);

/* Denies a new policy whose taint key a NodeConfig sets. */
void review_policy_against_configs(struct proposal proposal, const struct snapshot *snapshot,
                                   struct arena *arena, struct verdict *verdict);
