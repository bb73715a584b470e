/* The text about pods that `plan` and `explain` share: evictions, drains and placement. */
#pragma once

#include "cmd/cli/printer.h"
#include "core/preview/plan.h"

/* Lists at most `limit` pods under each heading, and leaves out the parts that do not apply. */
void plan_print_pods(struct printer *printer, const struct plan *plan, bool live, size_t limit);
