/* Repairs in their budgets. Each set here comes from budget_steps_for().
 *
 * A repair needs room twice: among the repairs, and among the nodes in use, unless its own taint
 * counts there already. Repairs are not taken out one by one. They are cleared and added again
 * whenever one ends, and whenever a consumer has been reset. */
#pragma once

#include "core/budget/tracker.h"

void budget_repairs_clear(struct budget_tracker *tracker);

/* `untainted` is for a node that no taint accounts for, such as one that its repair has deleted.
 * The repair then counts against new taints too. */
void budget_repairs_add(const struct budget_set *set, const char *node, bool untainted);

/* The first budget that has no room for a repair of the node, or NULL. */
const struct budget_usage *budget_repairs_first_full(const struct budget_set *set,
                                                     const char *node);

/* Which budget holds the repair back, and until when if a schedule says. */
const char *budget_repairs_explain(const struct budget_set *set, const char *node,
                                   struct arena *arena);
