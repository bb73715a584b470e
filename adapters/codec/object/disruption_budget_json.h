/* PodDisruptionBudgets as JSON. Faults are reported as "path.to.field: cause". */
#pragma once

#include "adapters/codec/schema/schema.h"
#include "core/model/disruption_budget.h"

/* Without a namespace it is in "default". */
MUST_USE bool disruption_budget_from_json(const json_t *json, struct arena *arena,
                                          struct disruption_budget *budget, struct error *error);

json_t *disruption_budget_to_json(const struct disruption_budget *budget);
