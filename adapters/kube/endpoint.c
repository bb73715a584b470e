#include "adapters/kube/endpoint.h"

#include <string.h>

static const char *get_part(CURLU *url, CURLUPart part, struct arena *arena)
{
    char *text = NULL;
    (void)curl_url_get(url, part, &text, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
    const char *copy = arena_string(arena, text != NULL ? text : "");
    curl_free(text);
    return copy;
}

static bool plan(CURLU *url, const struct kubeconfig *config, struct arena *arena,
                 struct endpoint *endpoint, struct error *error)
{
    CURLUcode code = curl_url_set(url, CURLUPART_URL, config->server, 0);
    if (code != CURLUE_OK) {
        return error_set(error, "server \"%s\": %s", config->server, curl_url_strerror(code));
    }
    const char *host = get_part(url, CURLUPART_HOST, arena);
    const char *port = get_part(url, CURLUPART_PORT, arena);
    const char *authority = strstr(config->server, "://") + strlen("://");
    const char *prefix = authority + strcspn(authority, "/");
    *endpoint = (struct endpoint){
        .authority = arena_string_sized(arena, authority, (size_t)(prefix - authority)),
        .server_name = config->tls_server_name != NULL ? config->tls_server_name : host,
        .base_url = config->server,
    };
    if (!proxy_choose(config, host, port, arena, &endpoint->proxy, error)) {
        return false;
    }

    const char *name = config->tls_server_name;
    if (name == NULL || !string_starts_with(config->server, "https://")) {
        return true;
    }
    name = strchr(name, ':') != NULL ? arena_format(arena, "[%s]", name) : name;
    if (curl_url_set(url, CURLUPART_HOST, name, 0) != CURLUE_OK) {
        return error_set(error, "tls-server-name \"%s\" is not a host name",
                         config->tls_server_name);
    }
    endpoint->base_url = arena_format(arena, "https://%s:%s%s", name, port, prefix);
    endpoint->connect_to = arena_format(arena, "::%s:%s", host, port);
    return true;
}

bool endpoint_plan(const struct kubeconfig *config, struct arena *arena, struct endpoint *endpoint,
                   struct error *error)
{
    CURLU *url = curl_url();
    assert(url != NULL);
    bool planned = plan(url, config, arena, endpoint, error);
    curl_url_cleanup(url);
    return planned;
}

/* For an https:// proxy too, which Go trusts as it does the server. */
static CURLcode on_tls_setup(CURL *handle, void *ssl_config, void *context)
{
    (void)handle;
    tls_client_configure(context, ssl_config);
    return CURLE_OK;
}

void endpoint_configure(const struct endpoint *endpoint, struct tls_client *tls, CURL *handle)
{
    curl_easy_setopt(handle, CURLOPT_PROXY, endpoint->proxy.url);
    curl_easy_setopt(handle, CURLOPT_PROXYPORT, endpoint->proxy.default_port);
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
    curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_FUNCTION, on_tls_setup);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_DATA, tls);
    /* A resumed session would skip verification. */
    curl_easy_setopt(handle, CURLOPT_SSL_SESSIONID_CACHE, 0L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "node-warden");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* A timeout must not await the resolver. */
}
