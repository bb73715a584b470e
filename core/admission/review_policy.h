/* The verdict on a policy: denies what would be InvalidSpec, and warns of what is seldom meant. */
#pragma once

#include "core/admission/review.h"

reviewer review_policy;
