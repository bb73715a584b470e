#include "adapters/tls/subject_names.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "adapters/tls/der.h"
#include "adapters/tls/name_syntax.h"
#include "core/base/arena.h"
#include "core/base/buffer.h"

/* Tags, from RFC 5280's GeneralName and NameConstraints. */
enum {
    EMAIL = MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_RFC822_NAME,
    DNS = MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_DNS_NAME,
    URI = MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_UNIFORM_RESOURCE_IDENTIFIER,
    IP = MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_IP_ADDRESS,
    EXCLUDED = MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_ASN1_CONSTRUCTED | 1,
};

static bool is_known_form(int tag)
{
    return tag == EMAIL || tag == DNS || tag == URI || tag == IP;
}

/* NULL if it is malformed. A NUL inside would otherwise pass one name off as another. */
static const char *name_text(mbedtls_x509_buf name, struct arena *arena)
{
    if (name.tag == IP) {
        char text[INET6_ADDRSTRLEN];
        int family = name.len == sizeof(struct in_addr)    ? AF_INET
                     : name.len == sizeof(struct in6_addr) ? AF_INET6
                                                           : AF_UNSPEC;
        return arena_string(arena, inet_ntop(family, name.p, text, sizeof text));
    }
    for (size_t i = 0; i < name.len; i++) {
        if (name.p[i] < ' ' || name.p[i] > '~') {
            return NULL;
        }
    }
    return arena_string_sized(arena, (const char *)name.p, name.len);
}

static bool is_address_length(size_t length)
{
    return length == sizeof(struct in_addr) || length == sizeof(struct in6_addr);
}

bool subject_names_is_name(mbedtls_x509_buf name)
{
    if (name.tag == URI) {
        CLEANUP(arena_fini) struct arena arena = {0};
        const char *text = name_text(name, &arena);
        return text != NULL && name_is_uri(text);
    }
    if (name.tag == DNS || name.tag == EMAIL) {
        name.tag = MBEDTLS_ASN1_IA5_STRING;
        return der_is_text(name);
    }
    return name.tag != IP || is_address_length(name.len);
}

/* An address followed by a mask, whose set bits all come first. */
static bool is_network(mbedtls_x509_buf network)
{
    bool ended = false;
    for (size_t bit = network.len * 8 / 2; bit < network.len * 8; bit++) {
        bool set = (network.p[bit / 8] & (0x80U >> bit % 8)) != 0;
        if (set && ended) {
            return false;
        }
        ended = !set;
    }
    return network.len % 2 == 0 && is_address_length(network.len / 2);
}

bool subject_names_is_constraint(mbedtls_x509_buf base)
{
    if (base.tag == IP || !is_known_form(base.tag)) {
        return base.tag != IP || is_network(base);
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *text = name_text(base, &arena);
    struct in6_addr address;
    if (text == NULL ||
        (base.tag == URI && mbedtls_x509_crt_parse_cn_inet_pton(text, &address) > 0)) {
        return false;
    }
    return base.tag == EMAIL && strchr(text, '@') != NULL
               ? name_is_mailbox(text)
               : name_is_domain(text[0] == '.' && text[1] != '\0' ? text + 1 : text);
}

bool subject_names_has_known_form(const mbedtls_x509_crt *certificate)
{
    const mbedtls_x509_sequence *name = &certificate->subject_alt_names;
    while (name != NULL && !is_known_form(name->buf.tag)) {
        name = name->next;
    }
    return name != NULL;
}

/* A wildcard stands for the whole first label. */
static bool dns_name_covers(const char *pattern, const char *host)
{
    const char *parent = strchr(host, '.');
    return string_starts_with(pattern, "*.")
               ? parent != NULL && strcasecmp(pattern + 1, parent) == 0
               : strcasecmp(pattern, host) == 0;
}

/* Wildcards and the host's final dot have a meaning only between two host names. */
static bool dns_name_matches(const char *pattern, const char *host, struct arena *arena)
{
    size_t length = strlen(host);
    const char *undotted = arena_string_sized(
        arena, host, length > 0 && host[length - 1] == '.' ? length - 1 : length);
    return strcasecmp(pattern, host) == 0 ||
           (name_is_host(undotted) && dns_name_covers(pattern, undotted));
}

bool subject_names_check_host(const mbedtls_x509_crt *certificate, const char *host,
                              struct error *error)
{
    struct in6_addr bytes;
    mbedtls_x509_buf address = {.len = mbedtls_x509_crt_parse_cn_inet_pton(host, &bytes),
                                .p = bytes.s6_addr};
    CLEANUP(arena_fini) struct arena arena = {0};
    CLEANUP(buffer_fini) struct buffer others = {0};
    for (const mbedtls_x509_sequence *name = &certificate->subject_alt_names; name != NULL;
         name = name->next) {
        int tag = name->buf.tag;
        const char *text = tag == IP || tag == DNS ? name_text(name->buf, &arena) : NULL;
        if (text == NULL) {
            continue;
        }
        if (address.len > 0 ? tag == IP && der_equal(name->buf, address)
                            : tag == DNS && dns_name_matches(text, host, &arena)) {
            return true;
        }
        buffer_format(&others, "%s %s:%s", others.length > 0 ? "," : "", tag == IP ? "IP" : "DNS",
                      text);
    }
    if (others.length == 0) {
        return error_set(error,
                         "is not for %s: it has no subject alternative name for a host, and the "
                         "common name does not count; issue it again with one",
                         host);
    }
    return error_set(error, "is not for %s; use one of its names in server or tls-server-name:%s",
                     host, others.bytes);
}

/* "a.b" holds itself and its subdomains, ".a.b" only its subdomains, and "" everything. */
static bool domain_holds(const char *domain, const char *name)
{
    size_t domain_length = strlen(domain);
    size_t name_length = strlen(name);
    if (domain_length == 0 || domain_length > name_length) {
        return domain_length == 0;
    }
    const char *tail = name + name_length - domain_length;
    return strcasecmp(tail, domain) == 0 &&
           (domain[0] == '.' ? tail > name : tail == name || tail[-1] == '.');
}

/* A network is an address followed by a mask. */
static bool network_holds(mbedtls_x509_buf network, mbedtls_x509_buf address)
{
    bool holds = network.len == 2 * address.len;
    for (size_t i = 0; holds && i < address.len; i++) {
        holds = ((network.p[i] ^ address.p[i]) & network.p[address.len + i]) == 0;
    }
    return holds;
}

/* The domain that constraints apply to, or NULL if a URI or an email address has none. */
static const char *domain_of(int tag, const char *text, struct arena *arena)
{
    if (tag == EMAIL) {
        const char *at = strrchr(text, '@');
        return at != NULL ? at + 1 : NULL;
    }
    if (tag != URI) {
        return text;
    }
    const char *authority = text + strcspn(text, ":/?#");
    if (!string_starts_with(authority, "://")) {
        return NULL;
    }
    authority += strlen("://");
    authority = arena_string_sized(arena, authority, strcspn(authority, "/?#"));
    const char *at = strrchr(authority, '@');
    const char *host = at != NULL ? at + 1 : authority;
    bool one_port_at_most = strchr(host, ':') == strrchr(host, ':');
    host = arena_string_sized(arena, host, strcspn(host, ":["));
    return one_port_at_most && name_is_domain(host) && host[strspn(host, "0123456789.")] != '\0'
               ? host
               : NULL;
}

/* Whether the constraint `base` takes in a name of its own form. Where that cannot be told, the
 * answer is the one that refuses the certificate. */
static bool constraint_holds(mbedtls_x509_buf base, bool excludes, mbedtls_x509_buf name)
{
    if (name.tag == IP) {
        return network_holds(base, name);
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *constraint = name_text(base, &arena);
    const char *text = name_text(name, &arena);
    const char *domain = text != NULL ? domain_of(name.tag, text, &arena) : NULL;
    if (constraint == NULL || domain == NULL) {
        return excludes;
    }
    if (name.tag == EMAIL && strchr(constraint, '@') != NULL) {
        return strncmp(constraint, text, (size_t)(domain - text)) == 0 &&
               strcasecmp(constraint, text) == 0;
    }
    /* A wildcard could stand for the very name that is excluded. */
    return domain_holds(constraint, domain) ||
           (excludes && name.tag == DNS && dns_name_covers(domain, constraint));
}

/* `subtrees` is the list of what is permitted, or of what is excluded. */
static bool subtrees_allow(mbedtls_x509_buf subtrees, mbedtls_x509_buf name)
{
    bool excludes = subtrees.tag == EXCLUDED;
    bool constrained = false;
    mbedtls_x509_buf subtree;
    mbedtls_x509_buf base;
    while (der_take(&subtrees, &subtree) && der_take(&subtree, &base)) {
        if (base.tag == name.tag && constraint_holds(base, excludes, name)) {
            return !excludes;
        }
        constrained = constrained || base.tag == name.tag;
    }
    return excludes || !constrained;
}

static bool subtrees_are_understood(mbedtls_x509_buf subtrees, bool critical)
{
    mbedtls_x509_buf subtree;
    mbedtls_x509_buf base;
    while (der_take(&subtrees, &subtree)) {
        if (!der_take(&subtree, &base) || (critical && !is_known_form(base.tag))) {
            return false;
        }
    }
    return true;
}

/* Under constraints of any form, Go parses these further than it otherwise does. */
static bool can_be_constrained(mbedtls_x509_buf name)
{
    if (name.tag != DNS && name.tag != EMAIL) {
        return true;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *text = name_text(name, &arena);
    return text != NULL && (name.tag == DNS ? name_is_domain(text) : name_is_mailbox(text));
}

bool subject_names_check_constraints(const mbedtls_x509_crt *certificate,
                                     mbedtls_x509_buf constraints, bool critical,
                                     struct error *error)
{
    do {
        mbedtls_x509_buf subtrees;
        if (!der_take(&constraints, &subtrees) || !subtrees_are_understood(subtrees, critical)) {
            return error_set(error, "has name constraints that are critical and not "
                                    "about DNS names, IP addresses, URIs or email addresses");
        }
        for (const mbedtls_x509_sequence *name = &certificate->subject_alt_names; name != NULL;
             name = name->next) {
            if (is_known_form(name->buf.tag) &&
                !(can_be_constrained(name->buf) && subtrees_allow(subtrees, name->buf))) {
                CLEANUP(arena_fini) struct arena arena = {0};
                const char *text = name_text(name->buf, &arena);
                return error_set(error, "has name constraints that forbid it to sign for %s",
                                 text != NULL ? text : "a malformed name");
            }
        }
    } while (constraints.len > 0);
    return true;
}
