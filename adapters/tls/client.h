/* The client's side of a TLS handshake: trust, cipher order, and the cause of a failure. */
#pragma once

#include "adapters/codec/file/kubeconfig.h"

/* One request's handshakes. Only the first two fields need setting. */
struct tls_client {
    const struct kubeconfig *config;
    const char *server_name;
    bool saw_certificate; /* In the latest handshake. */
    bool rejected;
    struct error error;
};

/* Sets up this mbedtls_ssl_config for one handshake, which `client` must outlive. The authorities
 * are read anew for each, which is how a renewed one takes effect. */
void tls_client_configure(struct tls_client *client, void *ssl_config);

enum tls_stage {
    TLS_READING_OWN_PAIR,
    TLS_HANDSHAKE,
    TLS_OTHER,
};

/* The cause of a failed request and its remedy, or NULL if TLS has nothing to say about it. `code`
 * is mbedTLS's, or 0. Borrows from `client`. */
const char *tls_client_explain(struct tls_client *client, enum tls_stage stage, int code);

bool tls_system_has_authorities(void);
