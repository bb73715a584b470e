/* Verifies a server's certificate by the rules of Go's crypto/x509, and so of kubectl. mbedTLS's
 * own rules differ both ways: it takes a common name for a host's, ignores name constraints, and
 * tries only the path that the server lists in order. Only for adapters/tls. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "core/base/error.h"

/* What Go requires of a server's certificates even under insecure-skip-tls-verify. */
MUST_USE bool verify_presented(const mbedtls_x509_crt *presented, struct error *error);

/* `presented` has passed verify_presented(), and begins with the server's own certificate. Any of
 * the rest, in any order, may link it to one of `authorities`. It may also be one of them itself.
 */
MUST_USE bool verify_server(mbedtls_x509_crt *presented, mbedtls_x509_crt *authorities,
                            const char *host, int64_t now_ms, struct error *error);
