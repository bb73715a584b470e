/* The server's address, TLS name and proxy, in curl's terms. */
#pragma once

#include <curl/curl.h>

#include "adapters/kube/proxy.h"
#include "adapters/tls/client.h"

struct endpoint {
    const char *authority;   /* The server's "host:port", as the kubeconfig has it. */
    const char *server_name; /* What its certificate must be for. */
    /* The name in the URL is the one that is verified. So with a tls-server-name the URL holds that
     * name, and `connect_to` leads to the real host. Otherwise `connect_to` is NULL. */
    const char *base_url;
    const char *connect_to;
    struct proxy proxy;
};

MUST_USE bool endpoint_plan(const struct kubeconfig *config, struct arena *arena,
                            struct endpoint *endpoint, struct error *error);

/* Sets the proxy, the trust and whatever else every handle of ours has. `tls` must outlive it. */
void endpoint_configure(const struct endpoint *endpoint, struct tls_client *tls, CURL *handle);
