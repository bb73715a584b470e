/* Keeps an identity equal to a pair of PEM files, however they are replaced. */
#pragma once

#include "adapters/tls/identity.h"
#include "ports/events.h"

struct certificate_paths {
    const char *folder;
    const char *chain_name; /* Such as "tls.crt". */
    const char *key_name;
};

struct certificate_files;

/* Loads the pair, or fails, and then looks at it every second on a thread of its own. A pair that
 * is missing or half written leaves the last good one in service. The arguments must outlive it.
 * NULL on failure. */
MUST_USE struct certificate_files *certificate_files_new(struct certificate_paths paths,
                                                         struct tls_identity *identity,
                                                         struct log_port log, struct error *error);

/* NULL is fine. */
void certificate_files_free(struct certificate_files *files);
