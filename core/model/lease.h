/* A coordination.k8s.io Lease. It owns nothing. */
#pragma once

#include "core/base/compiler.h"

struct lease {
    const char *namespace;
    const char *name;
    const char *resource_version; /* "" before it exists. */
    const char *holder;           /* "" if released. */
    int64_t duration_s;
    int64_t acquired_ms; /* Both may be TIME_UNSET. */
    int64_t renewed_ms;
    int64_t transitions;
    /* Others' labels, annotations and so on, as JSON to write back unread. Or NULL. */
    const char *metadata;
};

struct leases {
    struct lease *items;
    size_t count;
};

/* As in an election, a holder is dead once its Lease has stood still for its duration on our own
 * clock. The times in a Lease come from another clock, and prove nothing. This is how long to
 * watch them: 0 if none is held. */
int64_t leases_expiry_wait_ms(struct leases leases);

/* A Lease that is held and has been written since `earlier`, so its holder is alive; or NULL. */
const struct lease *leases_find_renewed(struct leases earlier, struct leases later);
