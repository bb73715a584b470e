/* The verdicts are Go's. test_like_kubectl.py has a case of each kind beside kubectl. */
#include <criterion/criterion.h>

#include "adapters/tls/der.h"
#include "adapters/tls/issue.h"
#include "adapters/tls/key_pair.h"
#include "adapters/tls/name_syntax.h"
#include "adapters/tls/well_formed.h"
#include "core/base/random.h"

Test(well_formed, uris)
{
    const char *valid[] = {"",
                           "a/b:c",
                           "urn:%",
                           "s:///p",
                           "s://u:p@q@a.b:1/%20?%#%41",
                           "s://a:",
                           "s://[::1]:1",
                           "s://[fe80::1%25x]"};
    const char *invalid[] = {":a",       "1:a",        "/%4",           "urn:a#%",     "s://a..b",
                             "s://a.",   "s://a b",    "s://a:p",       "s://%41",     "s://^@a",
                             "s://[::1", "s://[::1]a", "s://[1.2.3.4]", "s://[::1%25]"};
    for (size_t i = 0; i < COUNT_OF(valid); i++) {
        cr_expect(name_is_uri(valid[i]), "%s", valid[i]);
    }
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        cr_expect_not(name_is_uri(invalid[i]), "%s", invalid[i]);
    }
}

Test(well_formed, mailboxes)
{
    cr_expect(name_is_mailbox("a.b+c@d.e"));
    cr_expect(name_is_mailbox("\"a \\\"@\"@b"));
    const char *invalid[] = {"a", "@b", "a..b@c", "a b@c", "a@b.", "\"a@b", "\"a\\"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        cr_expect_not(name_is_mailbox(invalid[i]), "%s", invalid[i]);
    }
}

static bool is_text(int tag, unsigned char first, unsigned char second)
{
    return der_is_text((mbedtls_x509_buf){tag, 2, (unsigned char[]){first, second}});
}

Test(well_formed, each_string_type_has_its_own_characters)
{
    cr_expect(is_text(MBEDTLS_ASN1_UTF8_STRING, 0xC3, 0xA9));
    cr_expect(is_text(MBEDTLS_ASN1_T61_STRING, 0xA9, 0));
    cr_expect(is_text(MBEDTLS_ASN1_BMP_STRING, 0, 'a'));
    cr_expect(is_text(MBEDTLS_ASN1_PRINTABLE_STRING, '*', '&'));
    cr_expect_not(is_text(MBEDTLS_ASN1_UTF8_STRING, 'a', 0xC3));
    cr_expect_not(is_text(MBEDTLS_ASN1_IA5_STRING, 0xC3, 0xA9));
    cr_expect_not(is_text(MBEDTLS_ASN1_BMP_STRING, 0xD8, 0));
    cr_expect_not(is_text(MBEDTLS_ASN1_PRINTABLE_STRING, 'a', 0));
    cr_expect_not(is_text(MBEDTLS_ASN1_UNIVERSAL_STRING, 0, 'a'));
}

Test(well_formed, our_own_certificate_passes_and_damaged_ones_are_read_within_their_bounds)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    CLEANUP(key_pair_fini) struct key_pair sound = {0};
    struct certificate_order order = {.validity = {.until_ms = SECOND_MS}};
    struct pem_pair pem;
    struct error error;
    cr_assert(certificate_issue(&order, &arena, &pem, &error) &&
                  key_pair_parse(&sound, pem.chain, pem.key, &error) &&
                  well_formed_check(&sound.chain, &error),
              "%s", error.message);

    mbedtls_x509_buf der = sound.chain.raw;
    struct random random = {1};
    size_t outcomes[2] = {0};
    for (size_t round = 0; round < 5000; round++) {
        unsigned char *byte = &der.p[random_below(&random, der.len)];
        unsigned char original = *byte;
        *byte = (unsigned char)random_next(&random);
        CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt damaged = {0};
        if (mbedtls_x509_crt_parse_der(&damaged, der.p, der.len) == 0) {
            outcomes[well_formed_check(&damaged, &error)]++;
        }
        *byte = original;
    }
    cr_expect(outcomes[false] > 0 && outcomes[true] > 0);
}
