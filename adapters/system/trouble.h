/* Logs a failure that keeps recurring once for each cause, and once more when it ends. */
#pragma once

#include "core/base/error.h"
#include "ports/events.h"

/* Zeroed, there is no trouble. */
struct trouble {
    struct error reported;
};

void trouble_report(struct trouble *trouble, struct log_port log, const char *message,
                    const struct error *cause);

/* Says nothing unless there was trouble. */
void trouble_end(struct trouble *trouble, struct log_port log, const char *message);
