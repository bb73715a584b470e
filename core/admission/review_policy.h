#pragma once

#include "core/admission/review.h"

/* Denies what would be InvalidSpec, and warns of what is valid but seldom meant. */
void review_policy(struct proposal proposal, const struct snapshot *snapshot, struct arena *arena,
                   struct verdict *verdict);
