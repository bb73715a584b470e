/* Go's rules for a certificate's subject alternative names. The common name never counts. Only for
 * adapters/tls. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "core/base/error.h"

/* Whether Go can parse this subject alternative name, or this base of a name constraint. */
bool subject_names_is_name(mbedtls_x509_buf name);
bool subject_names_is_constraint(mbedtls_x509_buf base);

/* Whether it has a DNS name, an IP address, a URI or an email address. */
bool subject_names_has_known_form(const mbedtls_x509_crt *certificate);

/* `host` is a DNS name, or an IP address without brackets. */
MUST_USE bool subject_names_check_host(const mbedtls_x509_crt *certificate, const char *host,
                                       struct error *error);

/* `constraints` is the value of an issuer's well-formed name constraints. They cover DNS names, IP
 * addresses, URIs and email addresses. Any other form is an error only if they are critical. */
MUST_USE bool subject_names_check_constraints(const mbedtls_x509_crt *certificate,
                                              mbedtls_x509_buf constraints, bool critical,
                                              struct error *error);
