/* Undoing the operator's work when it is no longer there to do so. */
#pragma once

#include "cmd/connection.h"

struct cleanup {
    struct connection connection;
    bool acts; /* Otherwise it only says what it would do. */
    bool abandons;
    int64_t timeout_ms;
    size_t steps; /* Reported so far. */
};

/* Reports one thing that was removed, or would be, such as "the finalizer of ...". */
void cleanup_report(struct cleanup *cleanup, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails if an operator is renewing the Lease, since it would redo what we undo. */
MUST_USE bool cleanup_check_leases(struct cleanup *cleanup, struct error *error);

/* Removes the webhook configurations that were left behind, which refuse what they cannot ask
 * about. */
MUST_USE bool cleanup_webhooks(struct cleanup *cleanup, struct error *error);

/* Has the engine undo what each object did, and then remove its finalizer. */
MUST_USE bool cleanup_objects(struct cleanup *cleanup, struct error *error);
