/* Certificates in DER, one after another: a server's, its intermediates, and last an authority. */
#include "adapters/tls/der.h"
#include "adapters/tls/key_pair.h"
#include "adapters/tls/verify.h"
#include "test/fuzz/target.h"

#define HOST "api.cluster.test"

void fuzz_certificates(struct sample sample)
{
    CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt presented = {0};
    CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt authority = {0};
    mbedtls_x509_buf rest = {.len = sample.bytes.length, .p = (unsigned char *)sample.bytes.bytes};
    for (mbedtls_x509_buf start = rest, element; der_take(&rest, &element); start = rest) {
        (void)mbedtls_x509_crt_parse_der(rest.len > 0 ? &presented : &authority, start.p,
                                         start.len - rest.len);
    }
    struct error error = {0};
    struct validity validity = certificate_validity(&presented);
    if (!verify_presented(&presented, &error) ||
        !verify_server(&presented, &authority, HOST, validity.from_ms, &error)) {
        assert(error.message[0] != '\0');
        require_utf8(error.message);
        return;
    }
    assert(!verify_server(&presented, &(mbedtls_x509_crt){0}, HOST, validity.from_ms, &error));
    assert(!verify_server(&presented, &authority, HOST, validity.until_ms + 1, &error));
}
