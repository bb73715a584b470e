/* The verdict on a NodeConfig: its own spec, the policies' taint keys and its effect on nodes. */
#pragma once

#include "core/admission/review.h"

reviewer review_config;
