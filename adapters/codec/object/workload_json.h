/* Pods and PodDisruptionBudgets from JSON. Faults are reported as "path.to.field: cause". */
#pragma once

#include "core/preview/disruption.h"

struct json_t;

/* What was written by hand has no namespace or status: it reads as in "default", and as ready. */
MUST_USE bool pod_from_json(const struct json_t *json, struct arena *arena, struct pod *pod,
                            struct error *error);

MUST_USE bool disruption_budget_from_json(const struct json_t *json, struct arena *arena,
                                          struct disruption_budget *budget, struct error *error);
