/* Pods and PodDisruptionBudgets from JSON. Faults are reported as "path.to.field: cause". */
#pragma once

#include "core/preview/disruption.h"

struct json_t;

/* What was written by hand has no namespace or status: it reads as in "default", and as ready. */
MUST_USE bool pod_from_json(const struct json_t *json, struct arena *arena, struct pod *pod,
                            struct error *error);

MUST_USE bool disruption_budget_from_json(const struct json_t *json, struct arena *arena,
                                          struct disruption_budget *budget, struct error *error);

/* Each item of one page of a list. `next_page` gets the `continue` token, "" after the last. */
struct list_page_sink {
    void *context;
    bool (*accept)(void *context, const struct json_t *item, struct error *error);
};

MUST_USE bool list_page_read(const char *bytes, size_t length, struct list_page_sink sink,
                             struct arena *arena, const char **next_page, struct error *error);
