/* Reads the lists that show what is left of an installation. Results are the arena's. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/model/lease.h"

/* A validating or mutating webhook configuration whose webhooks all call one Service. */
struct webhook_registration {
    const char *name;
    const char *uid;
    const char *service_namespace;
    const char *service_name;
};

struct webhook_registrations {
    struct webhook_registration *items;
    size_t count;
};

/* Appends the Leases of a list, or the one Lease. */
MUST_USE bool installation_decode_leases(const struct buffer *body, struct arena *arena,
                                         struct leases *leases, struct error *error);

/* Leaves out a configuration that calls a URL, or several Services: that is not one we ship. */
MUST_USE bool installation_decode_webhooks(const struct buffer *body, struct arena *arena,
                                           struct webhook_registrations *registrations,
                                           struct error *error);

MUST_USE bool installation_decode_count(const struct buffer *body, size_t *count,
                                        struct error *error);
