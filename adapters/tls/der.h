/* Walks the parts of a certificate that mbedTLS leaves encoded. Only for adapters/tls. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "core/base/compiler.h"

/* Takes the first element off `rest`. False at the end, and on a malformed one, which stays.
 * As in Go, a tag must be one byte, and a length in its shortest form. */
MUST_USE bool der_take(mbedtls_x509_buf *rest, mbedtls_x509_buf *element);

bool der_equal(mbedtls_x509_buf a, mbedtls_x509_buf b);

/* Whether a boolean, an integer, a bit string, an OID or a time is as Go requires. True for any
 * other type but 0. */
bool der_is_valid(mbedtls_x509_buf element);

/* Whether it is of a string type that Go allows in a name, and keeps to that type's characters. */
bool der_is_text(mbedtls_x509_buf element);

bool der_is_oid(mbedtls_x509_buf element, uint64_t number_max);

/* Whether every element at any depth is valid, and no integer is negative. mbedTLS must have
 * parsed `encoded`, since the nesting is not checked. */
bool der_is_canonical(mbedtls_x509_buf encoded);

struct der_oid {
    char text[120];
};

struct der_oid der_oid(mbedtls_x509_buf oid);

/* The N of the OID 2.5.29.N, for those that have one. */
enum der_extension_number {
    DER_AUTHORITY_INFO_ACCESS = -1,
    DER_OTHER_EXTENSION = 0,
    DER_SUBJECT_KEY_ID = 14,
    DER_KEY_USAGE = 15,
    DER_SUBJECT_ALTERNATIVE_NAME = 17,
    DER_BASIC_CONSTRAINTS = 19,
    DER_NAME_CONSTRAINTS = 30,
    DER_CRL_DISTRIBUTION_POINTS = 31,
    DER_CERTIFICATE_POLICIES = 32,
    DER_POLICY_MAPPINGS = 33,
    DER_AUTHORITY_KEY_ID = 35,
    DER_POLICY_CONSTRAINTS = 36,
    DER_EXTENDED_KEY_USAGE = 37,
    DER_INHIBIT_ANY_POLICY = 54,
};

struct der_extension {
    mbedtls_x509_buf oid;
    enum der_extension_number number;
    bool critical;
    mbedtls_x509_buf value;  /* The element inside its octet string. Empty if there is none. */
    bool has_trailing_bytes; /* After `value`. */
};

/* A parsed certificate's extensions, to be taken one by one. */
mbedtls_x509_buf der_extensions(const mbedtls_x509_crt *certificate);
MUST_USE bool der_take_extension(mbedtls_x509_buf *rest, struct der_extension *extension);
