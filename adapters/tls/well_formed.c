#include "adapters/tls/well_formed.h"

#include <string.h>

#include <mbedtls/oid.h>

#include "adapters/tls/der.h"
#include "adapters/tls/subject_names.h"

#define OID_DSA "\x2a\x86\x48\xce\x38\x04\x01"

enum {
    SEQUENCE = MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE,
    FIELD_0 = MBEDTLS_ASN1_CONTEXT_SPECIFIC,
    FIELD_1 = MBEDTLS_ASN1_CONTEXT_SPECIFIC | 1,
    NESTED_0 = FIELD_0 | MBEDTLS_ASN1_CONSTRUCTED,
    NESTED_1 = FIELD_1 | MBEDTLS_ASN1_CONSTRUCTED,
    URI = MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_UNIFORM_RESOURCE_IDENTIFIER,
    UNCOMPRESSED_POINT = 4,
    ED25519_KEY_BYTES = 32,
};

static bool is_next(mbedtls_x509_buf rest, int tag)
{
    return rest.len > 0 && rest.p[0] == tag;
}

static bool take(mbedtls_x509_buf *rest, int tag, mbedtls_x509_buf *element)
{
    return is_next(*rest, tag) && der_take(rest, element);
}

/* True too if the field is absent. */
static bool take_optional(mbedtls_x509_buf *rest, int tag, bool (*is_valid)(mbedtls_x509_buf))
{
    mbedtls_x509_buf field;
    return !is_next(*rest, tag) || (der_take(rest, &field) && is_valid(field));
}

static bool all_are(mbedtls_x509_buf list, bool (*is_valid)(mbedtls_x509_buf))
{
    for (mbedtls_x509_buf item; list.len > 0;) {
        if (!der_take(&list, &item) || !is_valid(item)) {
            return false;
        }
    }
    return true;
}

static bool is_oid(mbedtls_x509_buf element)
{
    return element.tag == MBEDTLS_ASN1_OID && der_is_valid(element);
}

static bool is_int64(mbedtls_x509_buf element)
{
    element.tag = MBEDTLS_ASN1_INTEGER;
    return element.len <= sizeof(int64_t) && der_is_valid(element);
}

static bool is_basic_constraints(mbedtls_x509_buf fields)
{
    return take_optional(&fields, MBEDTLS_ASN1_BOOLEAN, der_is_valid) &&
           take_optional(&fields, MBEDTLS_ASN1_INTEGER, is_int64);
}

static bool is_authority_key_id(mbedtls_x509_buf fields)
{
    return take_optional(&fields, FIELD_0, der_is_valid);
}

static bool is_policy_constraints(mbedtls_x509_buf fields)
{
    return take_optional(&fields, FIELD_0, is_int64) && take_optional(&fields, FIELD_1, is_int64);
}

static bool is_policy_mapping(mbedtls_x509_buf pair)
{
    mbedtls_x509_buf policy;
    return pair.tag == SEQUENCE && take(&pair, MBEDTLS_ASN1_OID, &policy) &&
           take(&pair, MBEDTLS_ASN1_OID, &policy);
}

static bool take_policy(mbedtls_x509_buf *rest, mbedtls_x509_buf *oid)
{
    mbedtls_x509_buf policy;
    return take(rest, SEQUENCE, &policy) && take(&policy, MBEDTLS_ASN1_OID, oid);
}

static bool are_distinct_policies(mbedtls_x509_buf list)
{
    for (mbedtls_x509_buf oid; list.len > 0;) {
        if (!take_policy(&list, &oid) || !der_is_oid(oid, UINT64_MAX)) {
            return false;
        }
        for (mbedtls_x509_buf later = list, other; take_policy(&later, &other);) {
            if (der_equal(oid, other)) {
                return false;
            }
        }
    }
    return true;
}

static bool is_distribution_point_name(mbedtls_x509_buf choice)
{
    mbedtls_x509_buf names;
    bool valid = take(&choice, NESTED_0, &names);
    while (valid && is_next(names, URI)) {
        valid = take_optional(&names, URI, der_is_valid);
    }
    return valid;
}

static bool is_distribution_point(mbedtls_x509_buf point)
{
    return point.tag == SEQUENCE && take_optional(&point, NESTED_0, is_distribution_point_name);
}

static bool is_access_description(mbedtls_x509_buf fields)
{
    mbedtls_x509_buf method;
    return fields.tag == SEQUENCE && der_take(&fields, &method) && is_oid(method) &&
           take_optional(&fields, URI, der_is_valid);
}

static bool is_subtree(mbedtls_x509_buf subtree)
{
    mbedtls_x509_buf base;
    return subtree.tag == SEQUENCE && der_take(&subtree, &base) &&
           subject_names_is_constraint(base);
}

static bool is_name_constraints(mbedtls_x509_buf fields)
{
    mbedtls_x509_buf permitted = {0};
    mbedtls_x509_buf excluded = {0};
    (void)take(&fields, NESTED_0, &permitted);
    (void)take(&fields, NESTED_1, &excluded);
    return fields.len == 0 && permitted.len + excluded.len > 0 && all_are(permitted, is_subtree) &&
           all_are(excluded, is_subtree);
}

/* The extensions that Go reads. `is_valid` is for the value, or for each item of a list. */
static const struct extension_rule {
    enum der_extension_number number;
    int tag;
    bool (*is_valid)(mbedtls_x509_buf);
    const char *fault;
    bool is_list;
    bool never_critical;
} RULES[] = {
    {DER_KEY_USAGE, MBEDTLS_ASN1_BIT_STRING, der_is_valid, .fault = "keyUsage"},
    {DER_BASIC_CONSTRAINTS, SEQUENCE, is_basic_constraints, .fault = "basicConstraints"},
    {DER_EXTENDED_KEY_USAGE, SEQUENCE, is_oid, "extendedKeyUsage", .is_list = true},
    {DER_SUBJECT_ALTERNATIVE_NAME, SEQUENCE, subject_names_is_name,
     "subjectAltName, such as a name that is not ASCII or an invalid URI", .is_list = true},
    {DER_NAME_CONSTRAINTS, SEQUENCE, is_name_constraints, .fault = "nameConstraints"},
    {DER_CERTIFICATE_POLICIES, SEQUENCE, are_distinct_policies,
     .fault = "certificatePolicies, such as a repeated policy"},
    {DER_POLICY_MAPPINGS, SEQUENCE, is_policy_mapping, "policyMappings", .is_list = true},
    {DER_POLICY_CONSTRAINTS, SEQUENCE, is_policy_constraints, .fault = "policyConstraints"},
    {DER_INHIBIT_ANY_POLICY, MBEDTLS_ASN1_INTEGER, is_int64, .fault = "inhibitAnyPolicy"},
    {DER_CRL_DISTRIBUTION_POINTS, SEQUENCE, is_distribution_point, "crlDistributionPoints",
     .is_list = true},
    {DER_SUBJECT_KEY_ID, MBEDTLS_ASN1_OCTET_STRING, der_is_valid, "subjectKeyIdentifier",
     .never_critical = true},
    {DER_AUTHORITY_KEY_ID, SEQUENCE, is_authority_key_id, "authorityKeyIdentifier",
     .never_critical = true},
    {DER_AUTHORITY_INFO_ACCESS, SEQUENCE, is_access_description, "authorityInfoAccess",
     .is_list = true, .never_critical = true},
};

static bool check_value(const struct der_extension *extension, struct error *fault)
{
    for (const struct extension_rule *rule = RULES; rule < RULES + COUNT_OF(RULES); rule++) {
        if (rule->number != extension->number) {
            continue;
        }
        if (extension->critical && rule->never_critical) {
            return error_set(fault, "has a critical %s, which is not allowed", rule->fault);
        }
        mbedtls_x509_buf value = extension->value;
        if (value.tag != rule->tag ||
            (rule->number == DER_NAME_CONSTRAINTS && extension->has_trailing_bytes) ||
            !(rule->is_list ? all_are(value, rule->is_valid) : rule->is_valid(value))) {
            return error_set(fault, "has a malformed %s", rule->fault);
        }
    }
    return true;
}

static bool check_extensions(mbedtls_x509_buf rest, struct error *fault)
{
    for (struct der_extension extension, other; der_take_extension(&rest, &extension);) {
        for (mbedtls_x509_buf later = rest; der_take_extension(&later, &other);) {
            if (der_equal(extension.oid, other.oid)) {
                return error_set(fault, "has the extension %s twice", der_oid(extension.oid).text);
            }
        }
        if (!check_value(&extension, fault)) {
            return false;
        }
    }
    return true;
}

static bool is_name(const mbedtls_x509_name *name)
{
    for (; name != NULL && name->oid.p != NULL; name = name->next) {
        if (!der_is_text(name->val)) {
            return false;
        }
    }
    return true;
}

static bool check_key(const mbedtls_x509_crt *certificate, struct error *fault)
{
    mbedtls_x509_buf rest = certificate->pk_raw;
    mbedtls_x509_buf fields;
    mbedtls_x509_buf algorithm;
    mbedtls_x509_buf oid;
    mbedtls_x509_buf key;
    if (!der_take(&rest, &fields) || !der_take(&fields, &algorithm) ||
        !der_take(&algorithm, &oid) || !take(&fields, MBEDTLS_ASN1_BIT_STRING, &key) ||
        key.len < 2) {
        return error_set(fault, "has a malformed key");
    }
    key.p++; /* Past the count of unused bits. */
    key.len--;
    if (MBEDTLS_OID_CMP(MBEDTLS_OID_ED25519, &oid) == 0 &&
        (algorithm.len > 0 || key.len != ED25519_KEY_BYTES)) {
        return error_set(fault, "has a malformed Ed25519 key");
    }
    /* Go would check its numbers. Refusing is the safe way to leave that out. */
    if (MBEDTLS_OID_CMP(OID_DSA, &oid) == 0) {
        return error_set(fault, "has a DSA key, which is not supported");
    }
    mbedtls_pk_type_t type = mbedtls_pk_get_type(&certificate->pk);
    if (type == MBEDTLS_PK_ECKEY && algorithm.len > 0 && key.p[0] != UNCOMPRESSED_POINT) {
        return error_set(fault, "has a compressed elliptic-curve key");
    }
    mbedtls_x509_buf number;
    if (type == MBEDTLS_PK_RSA &&
        (!is_next(algorithm, MBEDTLS_ASN1_NULL) || !der_is_canonical(key) ||
         !der_take(&key, &fields) || !der_take(&fields, &number) || !der_take(&fields, &number) ||
         number.len > sizeof(int32_t))) {
        return error_set(fault, "has an RSA key that is malformed or has too large an exponent");
    }
    return true;
}

bool well_formed_check(const mbedtls_x509_crt *certificate, struct error *fault)
{
    mbedtls_x509_buf serial = certificate->serial;
    if (serial.len > 0 && serial.p[0] > INT8_MAX) {
        return error_set(fault, "has a negative serial number");
    }
    if (!is_name(&certificate->subject) || !is_name(&certificate->issuer)) {
        return error_set(fault, "has a subject or an issuer with a wrong string type, or with "
                                "characters that its string type does not allow");
    }
    if (serial.tag != MBEDTLS_ASN1_INTEGER || !der_is_canonical(certificate->raw)) {
        return error_set(fault, "is not strict DER, or has an OID with a number of over 31 bits");
    }
    return check_key(certificate, fault) && check_extensions(der_extensions(certificate), fault);
}
