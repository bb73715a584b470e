/* The status of any of our kinds as JSON: numbers are counts, and arrays of strings are lists. */
#pragma once

#include <jansson.h>

#include "core/model/status.h"

/* Skips whatever has another shape, since the next write replaces it. NULL reads as empty. */
struct status status_from_json(const json_t *json, struct arena *arena);

/* An empty list is written as []. */
json_t *status_to_json(const struct status *status);
