/* Refuses the certificates that mbedTLS parses and Go's crypto/x509 does not. Only for
 * adapters/tls. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "core/base/error.h"

/* `fault` continues a sentence about the certificate. */
MUST_USE bool well_formed_check(const mbedtls_x509_crt *certificate, struct error *fault);
