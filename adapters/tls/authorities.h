/* Reads the certificates that a client trusts. Each function appends to `authorities`, and passes
 * over certificates that it cannot read, as Go does. Only for adapters/tls. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "core/base/error.h"

/* False if it holds none that can be read. `skipped` is set if it holds some that cannot. */
MUST_USE bool authorities_add_pem(mbedtls_x509_crt *authorities, const char *pem, bool *skipped,
                                  struct error *error);
MUST_USE bool authorities_add_file(mbedtls_x509_crt *authorities, const char *path, bool *skipped,
                                   struct error *error);

/* $SSL_CERT_FILE, or else the distribution's bundle. */
void authorities_add_system_file(mbedtls_x509_crt *authorities);

/* Every file in the folders of $SSL_CERT_DIR, or else in the distribution's. */
void authorities_add_system_folders(mbedtls_x509_crt *authorities);
