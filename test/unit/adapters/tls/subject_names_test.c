/* Names and constraints that no tool would issue. test_like_kubectl.py has the ordinary ones. */
#include <criterion/criterion.h>

#include "adapters/tls/subject_names.h"
#include "core/base/memory.h"
#include "core/base/random.h"

#define DNS_TAG 0x82
#define BYTES(text) ((mbedtls_x509_buf){0, sizeof(text) - 1, (unsigned char[]){text}})

/* Permits DNS:a.test, IP:127.0.0.0/8, URI:.test and email:o@test, and excludes DNS:x.a.test. */
#define CONSTRAINTS                                                                      \
    "\240\051\060\010\202\006a.test\060\012\207\010\177\0\0\0\377\0\0\0\060\007\206\005" \
    ".test\060\010\201\006o@test\241\014\060\012\202\010x.a.test"

static struct error error;

static mbedtls_x509_crt named(int tag, mbedtls_x509_buf name)
{
    name.tag = tag;
    return (mbedtls_x509_crt){.subject_alt_names = {.buf = name}};
}

static bool allowed(mbedtls_x509_crt certificate, mbedtls_x509_buf constraints)
{
    return subject_names_check_constraints(&certificate, constraints, true, &error);
}

Test(subject_names, a_nul_does_not_end_a_name)
{
    mbedtls_x509_crt forged = named(DNS_TAG, BYTES("a.test\0.other"));
    cr_expect_not(subject_names_check_host(&forged, "a.test", &error));
    cr_expect_not(allowed(forged, BYTES(CONSTRAINTS)));

    mbedtls_x509_crt sound = named(DNS_TAG, BYTES("a.test"));
    cr_expect(subject_names_check_host(&sound, "a.test", &error), "%s", error.message);
    cr_expect(allowed(sound, BYTES(CONSTRAINTS)), "%s", error.message);
}

Test(subject_names, a_wildcard_cannot_reach_an_excluded_name)
{
    cr_expect_not(allowed(named(DNS_TAG, BYTES("*.a.test")), BYTES(CONSTRAINTS)));
    cr_expect(allowed(named(DNS_TAG, BYTES("*.y.a.test")), BYTES(CONSTRAINTS)));
}

/* On the heap and of its exact size, so that the sanitizer sees any read past it. */
static mbedtls_x509_buf damage(mbedtls_x509_buf sound, struct random *random)
{
    size_t length = random_below(random, 2) ? sound.len : 1 + random_below(random, sound.len);
    unsigned char *bytes = memcpy(memory_new(length), sound.p, length);
    bytes[random_below(random, length)] = (unsigned char)random_next(random);
    return (mbedtls_x509_buf){.len = length, .p = bytes};
}

Test(subject_names, damaged_bytes_are_read_within_their_bounds)
{
    const mbedtls_x509_crt names[] = {
        named(DNS_TAG, BYTES("b.a.test")), named(0x87, BYTES("\177\0\0\1")),
        named(0x86, BYTES("s://u@id.test:1/p")), named(0x81, BYTES("o@test"))};
    struct random random = {1};
    size_t outcomes[2] = {0};
    for (size_t round = 0; round < 20000; round++) {
        mbedtls_x509_buf sound = names[round % COUNT_OF(names)].subject_alt_names.buf;
        mbedtls_x509_buf name = damage(sound, &random);
        mbedtls_x509_buf constraints = damage(BYTES(CONSTRAINTS), &random);
        outcomes[allowed(named(sound.tag, name), constraints)]++;
        free(name.p);
        free(constraints.p);
    }
    cr_expect(outcomes[false] > 0 && outcomes[true] > 0);
}
