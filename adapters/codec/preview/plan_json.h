/* The output of `plan` and `explain` with -o json. docs/formats.md lists the keys. */
#pragma once

#include <stdio.h>

#include "core/preview/plan.h"

struct json_t;

struct json_t *plan_to_json(const struct plan *plan);
void plan_print_json(FILE *out, const struct plan *plan);

/* The plan supplies the time and the drains. */
void explanations_print_json(FILE *out, const char *node, const struct plan *plan,
                             struct explanations explanations);
