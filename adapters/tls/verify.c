#include "adapters/tls/verify.h"

#include <stdio.h>
#include <string.h>

#include <mbedtls/oid.h>

#include "adapters/tls/crypto.h"
#include "adapters/tls/der.h"
#include "adapters/tls/key_pair.h"
#include "adapters/tls/subject_names.h"
#include "adapters/tls/well_formed.h"
#include "core/model/timestamp.h"

enum {
    PATH_CERTIFICATES_MAX = 10,
    ISSUERS_TRIED_MAX = 100, /* Each costs a signature check. */
    RSA_BITS_MIN = 1024,
    NAME_BYTES_MAX = 120,
};

/* A depth-first search for a path from the server's certificate up to an authority. */
struct search {
    mbedtls_x509_crt *presented;
    mbedtls_x509_crt *authorities;
    int64_t now_ms;
    mbedtls_x509_crt *path[PATH_CERTIFICATES_MAX];
    size_t length;
    unsigned issuers_tried;
    bool has_error; /* The first dead end is the one that is reported. */
    struct error *error;
};

struct name_text {
    char text[NAME_BYTES_MAX];
};

static struct name_text describe(const mbedtls_x509_name *name)
{
    struct name_text described = {0};
    (void)mbedtls_x509_dn_gets(described.text, sizeof described.text - 1, name);
    return described;
}

/* Returns false. `fault` continues a sentence about the certificate. */
static bool blame(const mbedtls_x509_crt *certificate, const struct error *fault,
                  struct error *error)
{
    return error_set(error, "the certificate \"%s\" %s", describe(&certificate->subject).text,
                     fault->message);
}

static bool reject(struct search *search, const mbedtls_x509_crt *certificate,
                   const struct error *fault)
{
    if (!search->has_error) {
        search->has_error = true;
        blame(certificate, fault, search->error);
    }
    return false;
}

static bool check_format(const mbedtls_x509_crt *certificate, struct error *fault)
{
    struct error cause;
    return well_formed_check(certificate, &cause) ||
           error_set(fault, "%s; issue it again", cause.message);
}

static bool check_key_size(const mbedtls_x509_crt *certificate, struct error *fault)
{
    return !mbedtls_pk_can_do(&certificate->pk, MBEDTLS_PK_RSA) ||
           mbedtls_pk_get_bitlen(&certificate->pk) >= RSA_BITS_MIN ||
           error_set(fault, "has an RSA key of under %d bits", RSA_BITS_MIN);
}

static bool may_be_critical(const mbedtls_x509_crt *certificate, enum der_extension_number number)
{
    switch (number) {
    case DER_SUBJECT_ALTERNATIVE_NAME:
        return subject_names_has_known_form(certificate);
    case DER_KEY_USAGE:
    case DER_BASIC_CONSTRAINTS:
    case DER_NAME_CONSTRAINTS:
    case DER_CRL_DISTRIBUTION_POINTS:
    case DER_CERTIFICATE_POLICIES:
    case DER_POLICY_MAPPINGS:
    case DER_POLICY_CONSTRAINTS:
    case DER_EXTENDED_KEY_USAGE:
    case DER_INHIBIT_ANY_POLICY:
        return true;
    default:
        return false;
    }
}

static bool requires_explicit_policy(mbedtls_x509_buf policy_constraints)
{
    mbedtls_x509_buf first;
    return der_take(&policy_constraints, &first) && first.tag == MBEDTLS_ASN1_CONTEXT_SPECIFIC;
}

static bool check_extension(const struct search *search, const mbedtls_x509_crt *certificate,
                            const struct der_extension *extension, bool trusted,
                            struct error *fault)
{
    enum der_extension_number number = extension->number;
    if (extension->critical && !may_be_critical(certificate, number)) {
        return error_set(fault, "has the unknown critical extension %s",
                         der_oid(extension->oid).text);
    }
    /* Go would check the path's policies. Refusing is the safe way to leave that out. */
    if (number == DER_POLICY_CONSTRAINTS && !trusted &&
        requires_explicit_policy(extension->value)) {
        return error_set(fault, "requires an explicit policy, which is not supported; name this "
                                "certificate as the certificate-authority");
    }
    for (size_t i = 0; number == DER_NAME_CONSTRAINTS && i < search->length; i++) {
        if (!subject_names_check_constraints(search->path[i], extension->value, extension->critical,
                                             fault)) {
            return false;
        }
    }
    return true;
}

/* The checks on every certificate, before it joins a path. */
static bool check_certificate(const struct search *search, const mbedtls_x509_crt *certificate,
                              bool trusted, struct error *fault)
{
    struct validity validity = certificate_validity(certificate);
    if (search->now_ms < validity.from_ms) {
        return error_set(fault, "is not valid until %s; check this machine's clock",
                         timestamp_format(validity.from_ms, 0).text);
    }
    if (search->now_ms > validity.until_ms) {
        return error_set(fault, "expired at %s", timestamp_format(validity.until_ms, 0).text);
    }
    if (mbedtls_x509_crt_check_extended_key_usage(certificate, MBEDTLS_OID_SERVER_AUTH,
                                                  MBEDTLS_OID_SIZE(MBEDTLS_OID_SERVER_AUTH)) != 0) {
        return error_set(fault, "has an extended key usage without serverAuth");
    }
    struct der_extension extension;
    for (mbedtls_x509_buf rest = der_extensions(certificate);
         der_take_extension(&rest, &extension);) {
        if (!check_extension(search, certificate, &extension, trusted, fault)) {
            return false;
        }
    }
    return true;
}

static bool check_signature(const mbedtls_x509_crt *child, mbedtls_x509_crt *issuer,
                            struct error *fault)
{
    mbedtls_md_type_t digest_type = child->MBEDTLS_PRIVATE(sig_md);
    if (digest_type == MBEDTLS_MD_NONE) {
        return error_set(fault, "has a signature that cannot be checked: %s",
                         CRYPTO_UNSUPPORTED_ALGORITHM);
    }
    if (mbedtls_pk_get_type(&issuer->pk) == MBEDTLS_PK_NONE) {
        return error_set(fault,
                         "is signed by \"%s\" with a key of an unsupported type, such as one "
                         "only for RSA-PSS; use a plain RSA key or ECDSA",
                         describe(&issuer->subject).text);
    }
    if (digest_type == MBEDTLS_MD_SHA1) {
        return error_set(fault, "is signed with SHA-1, which is insecure; issue it with SHA-256");
    }
    const mbedtls_md_info_t *algorithm = mbedtls_md_info_from_type(digest_type);
    const mbedtls_x509_buf *signature = &child->MBEDTLS_PRIVATE(sig);
    unsigned char digest[MBEDTLS_MD_MAX_SIZE];
    unsigned char digest_bytes = mbedtls_md_get_size(algorithm);
    const mbedtls_pk_rsassa_pss_options *pss = child->MBEDTLS_PRIVATE(sig_opts);
    if (pss != NULL &&
        (pss->mgf1_hash_id != digest_type || pss->expected_salt_len != digest_bytes)) {
        return error_set(fault, "is signed with RSA-PSS, which needs one digest throughout and a "
                                "salt of that digest's length");
    }
    mbedtls_pk_type_t scheme = child->MBEDTLS_PRIVATE(sig_pk);
    if (mbedtls_md(algorithm, child->tbs.p, child->tbs.len, digest) != 0 ||
        mbedtls_pk_verify_ext(scheme, pss, &issuer->pk, digest_type, digest, digest_bytes,
                              signature->p, signature->len) != 0 ||
        (scheme == MBEDTLS_PK_ECDSA && !der_is_canonical(*signature))) {
        return error_set(fault,
                         "has a signature that \"%s\" did not make; the certificate-authority may "
                         "be another cluster's, or out of date",
                         describe(&issuer->subject).text);
    }
    return true;
}

/* mbedTLS would take a path length that stands alone for CA:TRUE. */
static bool is_authority(const mbedtls_x509_crt *certificate)
{
    struct der_extension extension;
    for (mbedtls_x509_buf rest = der_extensions(certificate), first;
         der_take_extension(&rest, &extension);) {
        if (extension.number == DER_BASIC_CONSTRAINTS && der_take(&extension.value, &first)) {
            return first.tag == MBEDTLS_ASN1_BOOLEAN &&
                   mbedtls_x509_crt_get_ca_istrue(certificate) == 1;
        }
    }
    return false;
}

static bool check_right_to_sign(const struct search *search, const mbedtls_x509_crt *issuer,
                                bool trusted, struct error *fault)
{
    /* mbedTLS requires the first, and refuses the other two unless they are named. */
    unsigned usage = MBEDTLS_X509_KU_KEY_CERT_SIGN | MBEDTLS_X509_KU_ENCIPHER_ONLY |
                     MBEDTLS_X509_KU_DECIPHER_ONLY;
    bool predates_extensions = trusted && issuer->version < 3;
    if ((!is_authority(issuer) && !predates_extensions) ||
        mbedtls_x509_crt_check_key_usage(issuer, usage) != 0) {
        return error_set(fault, "may not sign certificates: it needs CA:TRUE and keyCertSign");
    }
    /* mbedTLS counts the server's certificate too, and 0 is no limit. */
    size_t below_max = (size_t)issuer->MBEDTLS_PRIVATE(max_pathlen);
    if (below_max > 0 && search->length > below_max) {
        return error_set(fault, "has more authorities below it than its path length allows");
    }
    return true;
}

static bool is_on_path(const struct search *search, const mbedtls_x509_crt *certificate)
{
    for (size_t i = 0; i < search->length; i++) {
        if (der_equal(search->path[i]->raw, certificate->raw)) {
            return true;
        }
    }
    return false;
}

/* Whether `issuer` can be the path's next certificate. */
static bool can_follow(struct search *search, mbedtls_x509_crt *issuer, bool trusted)
{
    const mbedtls_x509_crt *child = search->path[search->length - 1];
    if (issuer->raw.len == 0 || !der_equal(issuer->subject_raw, child->issuer_raw) ||
        is_on_path(search, issuer) || ++search->issuers_tried > ISSUERS_TRIED_MAX) {
        return false;
    }
    struct error fault;
    if (!check_signature(child, issuer, &fault)) {
        return reject(search, child, &fault);
    }
    return ((!trusted || check_format(issuer, &fault)) && check_key_size(issuer, &fault) &&
            check_right_to_sign(search, issuer, trusted, &fault) &&
            check_certificate(search, issuer, trusted, &fault)) ||
           reject(search, issuer, &fault);
}

/* NOLINTNEXTLINE(misc-no-recursion): the path's length bounds it. */
static bool complete_path(struct search *search)
{
    for (mbedtls_x509_crt *root = search->authorities; root != NULL; root = root->next) {
        if (can_follow(search, root, true)) {
            return true;
        }
    }
    for (mbedtls_x509_crt *next = search->presented->next;
         next != NULL && search->length < PATH_CERTIFICATES_MAX; next = next->next) {
        if (can_follow(search, next, false)) {
            search->path[search->length++] = next;
            if (complete_path(search)) {
                return true;
            }
            search->length--;
        }
    }
    const mbedtls_x509_crt *last = search->path[search->length - 1];
    struct error fault;
    error_set(&fault, "is signed by an unknown authority, \"%s\"; add it to certificate-authority",
              describe(&last->issuer).text);
    return reject(search, last, &fault);
}

bool verify_presented(const mbedtls_x509_crt *presented, struct error *error)
{
    if (mbedtls_pk_get_type(&presented->pk) == MBEDTLS_PK_NONE) {
        return error_set(error, "the server's certificate: %s", CRYPTO_UNSUPPORTED_ALGORITHM);
    }
    struct error fault;
    for (const mbedtls_x509_crt *each = presented; each != NULL; each = each->next) {
        if (!check_format(each, &fault)) {
            return blame(each, &fault, error);
        }
    }
    return check_key_size(presented, &fault) || blame(presented, &fault, error);
}

bool verify_server(mbedtls_x509_crt *presented, mbedtls_x509_crt *authorities, const char *host,
                   int64_t now_ms, struct error *error)
{
    bool pinned = false;
    for (const mbedtls_x509_crt *root = authorities; root != NULL; root = root->next) {
        pinned = pinned || der_equal(root->raw, presented->raw);
    }
    struct search search = {
        .presented = presented, .authorities = authorities, .now_ms = now_ms, .error = error};
    struct error fault;
    if (!check_certificate(&search, presented, pinned, &fault) ||
        !subject_names_check_host(presented, host, &fault)) {
        return reject(&search, presented, &fault);
    }
    search.path[search.length++] = presented;
    return pinned || complete_path(&search);
}
