/* A certificate chain and its key, parsed. Only for adapters/tls. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "core/admission/rotation.h"
#include "core/base/error.h"

/* A zeroed credential is empty and ready. */
struct credential {
    mbedtls_x509_crt chain;
    mbedtls_pk_context key;
};

void credential_fini(struct credential *credential);

/* Refuses a chain that is cut short, and a key that is not the first certificate's. After a fault
 * in the key alone, the chain is there. */
MUST_USE bool credential_parse(struct credential *credential, const char *chain_pem,
                               const char *key_pem, struct error *error);

struct validity certificate_validity(const mbedtls_x509_crt *certificate);
