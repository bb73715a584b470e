/* The state of one `cleanup`: the connection, the options and the count of changes. */
#pragma once

#include "cmd/cli/printer.h"
#include "cmd/connection.h"

struct cleanup {
    struct connection connection;
    bool acts; /* Otherwise it only says what it would do. */
    bool abandons;
    int64_t timeout_ms;
    size_t steps; /* Reported so far. */
};

/* Reports one change that was made, or would be, such as "remove the finalizer of ...". */
static inline void cleanup_report(struct cleanup *cleanup, const char *change)
{
    line_print(stdout, "%s %s", cleanup->acts ? "Done:" : "To do:", change);
    (void)fflush(stdout);
    cleanup->steps++;
}
