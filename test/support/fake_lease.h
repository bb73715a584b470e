/* The election's Lease for an in-memory cluster. test/contract holds it to the real server's rules.
 */
#pragma once

#include "adapters/memory/cluster.h"

/* Zeroed, there is no Lease. It must not move while it serves. */
struct fake_lease {
    struct lease lease; /* Its name is NULL until it is written. */
    uint64_t version;
    struct arena arena;
};

void fake_lease_serve(struct fake_lease *fake, struct memory_cluster *cluster);
void fake_lease_fini(struct fake_lease *fake);
