#include "adapters/tls/key_pair.h"

#include <string.h>
#include <time.h>

#include "adapters/tls/crypto.h"

void key_pair_fini(struct key_pair *pair)
{
    mbedtls_x509_crt_free(&pair->chain);
    mbedtls_pk_free(&pair->key);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text += strlen(part)) {
        count++;
    }
    return count;
}

static bool parse_chain(mbedtls_x509_crt *chain, const char *pem, struct error *error)
{
    size_t begun = occurrences(pem, "-----BEGIN CERTIFICATE-----");
    if (begun == 0) {
        return error_set(error, "certificate: there is no PEM certificate");
    }
    /* mbedTLS would stop at the last whole certificate, and say nothing. */
    if (occurrences(pem, "-----END CERTIFICATE-----") != begun) {
        return error_set(error, "certificate: is cut short");
    }
    int unreadable = mbedtls_x509_crt_parse(chain, (const unsigned char *)pem, strlen(pem) + 1);
    if (unreadable > 0) {
        return error_set(error, "certificate: %d of %zu cannot be read", unreadable, begun);
    }
    return crypto_check(unreadable, "certificate", error);
}

bool key_pair_parse(struct key_pair *pair, const char *chain_pem, const char *key_pem,
                    struct error *error)
{
    if (!parse_chain(&pair->chain, chain_pem, error) ||
        !crypto_check(mbedtls_pk_parse_key(&pair->key, (const unsigned char *)key_pem,
                                           strlen(key_pem) + 1, NULL, 0, crypto_random, NULL),
                      "key", error)) {
        return false;
    }
    if (mbedtls_pk_check_pair(&pair->chain.pk, &pair->key, crypto_random, NULL) != 0) {
        return error_set(error, "key: does not belong to the certificate");
    }
    return true;
}

static int64_t wall_ms(const mbedtls_x509_time *time)
{
    struct tm calendar = {
        .tm_year = time->year - 1900,
        .tm_mon = time->mon - 1,
        .tm_mday = time->day,
        .tm_hour = time->hour,
        .tm_min = time->min,
        .tm_sec = time->sec,
    };
    return timegm(&calendar) * SECOND_MS;
}

struct validity certificate_validity(const mbedtls_x509_crt *certificate)
{
    return (struct validity){wall_ms(&certificate->valid_from), wall_ms(&certificate->valid_to)};
}
