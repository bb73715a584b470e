/* A certificate chain and its key, parsed. Only for adapters/tls. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "core/admission/rotation.h"
#include "core/base/error.h"

/* A zeroed pair is empty and ready. */
struct key_pair {
    mbedtls_x509_crt chain;
    mbedtls_pk_context key;
};

void key_pair_fini(struct key_pair *pair);

/* Refuses a chain that is cut short, and a key that is not the first certificate's. After a fault
 * in the key alone, the chain is there. */
MUST_USE bool key_pair_parse(struct key_pair *pair, const char *chain_pem, const char *key_pem,
                             struct error *error);

struct validity certificate_validity(const mbedtls_x509_crt *certificate);
