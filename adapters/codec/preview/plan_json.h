/* What `plan` and `explain` print with -o json. docs/preview.md lists the keys. */
#pragma once

#include "core/base/buffer.h"
#include "core/preview/plan.h"

void plan_print_json(struct buffer *out, const struct plan *plan);

void explanations_print_json(struct buffer *out, const char *node, int64_t now_ms,
                             struct explanations explanations);
