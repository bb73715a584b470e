/* A plan for people: a part for each object, one for what becomes of pods, and a summary. */
#pragma once

#include "core/preview/plan.h"

void plan_print_text(const struct plan *plan, bool live);
