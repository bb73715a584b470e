#include "adapters/tls/der.h"

#include <ctype.h>
#include <string.h>

#include <mbedtls/oid.h>

#include "adapters/codec/bytes/utf8.h"

#define OID_AUTHORITY_INFO_ACCESS MBEDTLS_OID_PKIX "\x01\x01"

enum {
    HIGH_BIT = 0x80
};

static bool is_shortest_header(const unsigned char *header, size_t length)
{
    return (header[0] & MBEDTLS_ASN1_TAG_VALUE_MASK) != MBEDTLS_ASN1_TAG_VALUE_MASK &&
           (header[1] < HIGH_BIT || (length >= HIGH_BIT && header[2] != 0));
}

bool der_take(mbedtls_x509_buf *rest, mbedtls_x509_buf *element)
{
    if (rest->len == 0) {
        return false;
    }
    unsigned char *content = rest->p + 1;
    unsigned char *end = rest->p + rest->len;
    size_t length = 0;
    if (mbedtls_asn1_get_len(&content, end, &length) != 0 || !is_shortest_header(rest->p, length)) {
        return false;
    }
    *element = (mbedtls_x509_buf){.tag = rest->p[0], .len = length, .p = content};
    rest->p = content + length;
    rest->len = (size_t)(end - rest->p);
    return true;
}

bool der_equal(mbedtls_x509_buf a, mbedtls_x509_buf b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.p, b.p, a.len) == 0);
}

bool der_is_oid(mbedtls_x509_buf element, uint64_t number_max)
{
    uint64_t number = 0;
    bool continues = false;
    for (size_t i = 0; i < element.len; i++) {
        number = (continues ? number * HIGH_BIT : 0) + element.p[i] % HIGH_BIT;
        if (number > number_max || (!continues && element.p[i] == HIGH_BIT)) {
            return false;
        }
        continues = element.p[i] >= HIGH_BIT;
    }
    return element.len > 0 && !continues;
}

bool der_is_valid(mbedtls_x509_buf element)
{
    const unsigned char *bytes = element.p;
    size_t length = element.len;
    switch (element.tag) {
    case 0: /* mbedTLS takes it for an absent element. */
        return false;
    case MBEDTLS_ASN1_BOOLEAN:
        return length == 1 && (bytes[0] == 0 || bytes[0] == UINT8_MAX);
    case MBEDTLS_ASN1_INTEGER: /* The first byte must be more than the second's sign. */
        return length == 1 || (length > 1 && bytes[0] != (bytes[1] < HIGH_BIT ? 0 : UINT8_MAX));
    case MBEDTLS_ASN1_BIT_STRING: /* The first byte counts the unused bits, which must be 0. */
        return length > 0 && bytes[0] < 8 && bytes[length - 1] % (1U << bytes[0]) == 0;
    case MBEDTLS_ASN1_OID:
        return der_is_oid(element, INT32_MAX);
    case MBEDTLS_ASN1_UTC_TIME:
    case MBEDTLS_ASN1_GENERALIZED_TIME:
        return length > 0 && bytes[length - 1] == 'Z';
    default:
        return true;
    }
}

/* The bytes of the string's first character, or 0 if its type does not allow that. */
static size_t character_bytes(int tag, const unsigned char *text, size_t length)
{
    uint32_t code = text[0];
    switch (tag) {
    case MBEDTLS_ASN1_T61_STRING:
        return 1;
    case MBEDTLS_ASN1_IA5_STRING:
        return code < HIGH_BIT;
    case MBEDTLS_ASN1_PRINTABLE_STRING:
        return isalnum(text[0]) || (code != 0 && strchr(" &'()*+,-./:=?", text[0]) != NULL);
    case MBEDTLS_ASN1_UTF8_STRING:
        return code == 0 ? 1 : utf8_decode((const char *)text, length, &code);
    default: /* A BMPString is UTF-16 without surrogates and noncharacters. */
        code = length > 1 ? code << 8 | text[1] : UINT16_MAX;
        return (code >= 0xD800 && code <= 0xDFFF) || (code >= 0xFDD0 && code <= 0xFDEF) ||
                       code >= 0xFFFE
                   ? 0
                   : 2;
    }
}

bool der_is_text(mbedtls_x509_buf element)
{
    /* These are the other types that mbedTLS allows. */
    size_t step =
        element.tag != MBEDTLS_ASN1_UNIVERSAL_STRING && element.tag != MBEDTLS_ASN1_BIT_STRING;
    for (size_t i = 0; step > 0 && i < element.len; i += step) {
        step = character_bytes(element.tag, element.p + i, element.len - i);
    }
    return step > 0;
}

bool der_is_canonical(mbedtls_x509_buf encoded)
{
    for (mbedtls_x509_buf element; encoded.len > 0;) {
        if (!der_take(&encoded, &element) || !der_is_valid(element) ||
            (element.tag == MBEDTLS_ASN1_INTEGER && element.p[0] >= HIGH_BIT)) {
            return false;
        }
        if ((element.tag & MBEDTLS_ASN1_CONSTRUCTED) != 0) { /* Its own elements are next. */
            encoded.p = element.p;
            encoded.len += element.len;
        }
    }
    return true;
}

struct der_oid der_oid(mbedtls_x509_buf oid)
{
    struct der_oid numeric = {0};
    (void)mbedtls_oid_get_numeric_string(numeric.text, sizeof numeric.text - 1, &oid);
    return numeric;
}

static enum der_extension_number extension_number(const mbedtls_x509_buf *oid)
{
    size_t prefix_bytes = MBEDTLS_OID_SIZE(MBEDTLS_OID_ID_CE);
    if (oid->len == prefix_bytes + 1 && memcmp(oid->p, MBEDTLS_OID_ID_CE, prefix_bytes) == 0) {
        return oid->p[prefix_bytes];
    }
    return MBEDTLS_OID_CMP(OID_AUTHORITY_INFO_ACCESS, oid) == 0 ? DER_AUTHORITY_INFO_ACCESS
                                                                : DER_OTHER_EXTENSION;
}

mbedtls_x509_buf der_extensions(const mbedtls_x509_crt *certificate)
{
    mbedtls_x509_buf field = certificate->v3_ext;
    mbedtls_x509_buf list;
    return der_take(&field, &list) ? list : (mbedtls_x509_buf){0};
}

bool der_take_extension(mbedtls_x509_buf *rest, struct der_extension *extension)
{
    mbedtls_x509_buf fields;
    mbedtls_x509_buf field;
    *extension = (struct der_extension){0};
    if (!der_take(rest, &fields) || !der_take(&fields, &extension->oid)) {
        return false;
    }
    extension->number = extension_number(&extension->oid);
    while (der_take(&fields, &field)) {
        if (field.tag == MBEDTLS_ASN1_BOOLEAN) {
            extension->critical = field.len > 0 && field.p[0] != 0;
        } else if (der_take(&field, &extension->value)) {
            extension->has_trailing_bytes = field.len > 0;
        }
    }
    return true;
}
