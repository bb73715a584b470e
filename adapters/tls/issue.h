/* Makes ECDSA P-256 keys and their certificates. */
#pragma once

#include "core/admission/rotation.h"
#include "core/base/arena.h"
#include "core/base/error.h"

struct pem_pair {
    const char *chain; /* The key's own certificate comes first. */
    const char *key;
};

struct certificate_order {
    const char *dns_name; /* A server's. NULL makes a CA. */
    struct validity validity;
    const struct pem_pair *signer; /* NULL: it signs itself. */
};

MUST_USE bool certificate_issue(const struct certificate_order *order, struct arena *arena,
                                struct pem_pair *issued, struct error *error);
