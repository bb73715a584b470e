/* What depends on all policies at once: who owns each taint key, and how they rank. */
#pragma once

#include "core/remediation/tracker.h"

/* Sets each tracker's role, key owner and rank. With `undo_all`, every policy counts as deleted. */
void roles_assign(const struct vector *trackers, bool undo_all);
