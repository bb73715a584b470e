#include "adapters/tls/client.h"

#include <string.h>
#include <strings.h>

#include <mbedtls/ssl.h>

#include "adapters/system/clock.h"
#include "adapters/tls/authorities.h"
#include "adapters/tls/crypto.h"
#include "adapters/tls/verify.h"

/* mbedTLS's own order begins with ChaCha20, and a Go server then chooses that. */
static const int AES_FIRST[] = {
    MBEDTLS_TLS1_3_AES_128_GCM_SHA256,
    MBEDTLS_TLS1_3_AES_256_GCM_SHA384,
    MBEDTLS_TLS1_3_CHACHA20_POLY1305_SHA256,
    MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
    MBEDTLS_TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
    MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
    MBEDTLS_TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
    MBEDTLS_TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,
    MBEDTLS_TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
    0,
};

/* Where deploy/toolchain/aesni_gcm.inc runs. In software, AES is slower than ChaCha20 and leaks its
 * key through the cache. */
static bool aes_is_fast(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul");
#else
    return false;
#endif
}

/* curl takes a final dot off the host, and Go matches the name as the kubeconfig has it. `host`
 * may also be a proxy's. */
static const char *restore_final_dot(const char *host, const char *server_name)
{
    size_t length = strlen(host);
    return strncasecmp(server_name, host, length) == 0 && strcmp(server_name + length, ".") == 0
               ? server_name
               : host;
}

static bool verify(const struct kubeconfig *config, mbedtls_x509_crt *presented, const char *host,
                   struct error *error)
{
    if (!verify_presented(presented, error)) {
        return false;
    }
    if (config->insecure) {
        return true;
    }
    int64_t now_ms = system_now().wall_ms;
    CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt authorities = {0};
    struct pem_source given = config->authority;
    bool skipped = false;
    if (given.path == NULL && given.text == NULL) {
        /* The folders mostly repeat the file, so they are read only if it is not enough. */
        authorities_add_system_file(&authorities);
        if (verify_server(presented, &authorities, host, now_ms, error)) {
            return true;
        }
        authorities_add_system_folders(&authorities);
    } else if (given.path != NULL
                   ? !authorities_add_file(&authorities, given.path, &skipped, error)
                   : !authorities_add_pem(&authorities, given.text, &skipped, error)) {
        return error_wrap(error, "certificate-authority");
    }
    struct error cause;
    return verify_server(presented, &authorities, host, now_ms, &cause) ||
           error_set(error, "%s%s", cause.message,
                     skipped ? ". Part of certificate-authority is malformed, or has a key on a "
                               "curve such as P-224; use RSA or ECDSA (P-256, P-384 or P-521)"
                             : "");
}

static int on_certificates(void *context, mbedtls_x509_crt *presented, const char *host)
{
    struct tls_client *client = context;
    client->saw_certificate = true;
    host = restore_final_dot(host, client->server_name);
    client->rejected = !verify(client->config, presented, host, &client->error);
    return client->rejected;
}

void tls_client_configure(struct tls_client *client, void *ssl_config)
{
    mbedtls_ssl_config *config = ssl_config;
    config->f_verify_chain = on_certificates;
    config->p_verify_chain = client;
    client->saw_certificate = false;
    if (aes_is_fast()) {
        mbedtls_ssl_conf_ciphersuites(config, AES_FIRST);
    }
}

const char *tls_client_explain(struct tls_client *client, enum tls_stage stage, int code)
{
    if (client->rejected) {
        return client->error.message;
    }
    bool alerted = code == MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE;
    bool hung_up = stage == TLS_HANDSHAKE && (code == 0 || code == MBEDTLS_ERR_SSL_CONN_EOF);
    if (client->saw_certificate && (alerted || hung_up)) {
        return "the server broke off TLS after it showed its certificate. If it wants a client "
               "certificate, check client-certificate and client-key";
    }
    if (alerted) {
        return "the server refused the TLS handshake. It must know the server name, and offer TLS "
               "1.2 or 1.3 with ECDHE, AES-GCM or ChaCha20, and an RSA or ECDSA certificate: "
               "Ed25519 is not supported";
    }
    if (hung_up) {
        return "the connection was closed during the TLS handshake";
    }
    if (stage == TLS_HANDSHAKE && code == MBEDTLS_ERR_SSL_INVALID_RECORD) {
        return "the answer is not TLS; check the server's port, and whether it is http://";
    }
    if (code == MBEDTLS_ERR_SSL_BAD_PROTOCOL_VERSION) {
        return "the server offers neither TLS 1.2 nor TLS 1.3; enable one of them";
    }
    const char *what = stage == TLS_READING_OWN_PAIR ? "client-certificate or client-key" : "TLS";
    return crypto_check(code, what, &client->error) ? NULL : client->error.message;
}

bool tls_system_has_authorities(void)
{
    CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt authorities = {0};
    authorities_add_system_file(&authorities);
    if (authorities.raw.len == 0) {
        authorities_add_system_folders(&authorities);
    }
    return authorities.raw.len > 0;
}
