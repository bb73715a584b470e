#include "adapters/codec/file/exec_credential.h"

#include <string.h>

#include "adapters/codec/bytes/base64.h"
#include "adapters/codec/json/tree.h"
#include "core/model/timestamp.h"

static json_t *encode_cluster(const struct kubeconfig *config, const char *authority)
{
    json_t *cluster = json_object();
    json_put_string(cluster, "server", config->server);
    json_put_optional(cluster, "tls-server-name", config->tls_server_name);
    json_put_optional(cluster, "proxy-url", config->proxy_url);
    if (config->insecure) {
        json_put(cluster, "insecure-skip-tls-verify", json_true());
    }
    if (authority != NULL) {
        CLEANUP(arena_fini) struct arena arena = {0};
        json_put_string(cluster, "certificate-authority-data", base64_encode(&arena, authority));
    }
    if (config->exec.cluster_extension != NULL) {
        json_put(cluster, "config", json_loads(config->exec.cluster_extension, 0, NULL));
    }
    return cluster;
}

void exec_credential_encode(const struct kubeconfig *config, const char *authority,
                            struct buffer *json)
{
    json_t *spec = json_object();
    json_put(spec, "interactive", json_false());
    if (config->exec.wants_cluster) {
        json_put(spec, "cluster", encode_cluster(config, authority));
    }
    json_auto_t *tree = json_pack("{ss ss so}", "apiVersion", config->exec.api_version, "kind",
                                  "ExecCredential", "spec", spec);
    json_print(json, tree);
}

static const char *copy_if_given(struct arena *arena, const json_t *object, const char *key)
{
    const char *text = json_string_at(object, key);
    return text[0] != '\0' ? arena_string(arena, text) : NULL;
}

bool exec_credential_decode(const struct buffer *output, const char *api_version,
                            struct arena *arena, struct exec_credential *credential,
                            struct error *error)
{
    json_auto_t *tree = NULL;
    if (!json_parse(buffer_string(output), output->length, &tree, error)) {
        return error_wrap(error, "its output is not JSON");
    }
    if (!string_equal(json_string_at(tree, "kind"), "ExecCredential") ||
        !string_equal(json_string_at(tree, "apiVersion"), api_version)) {
        return error_set(error, "its output is not an ExecCredential of %s", api_version);
    }
    const json_t *status = json_object_get(tree, "status");
    *credential = (struct exec_credential){
        .token = copy_if_given(arena, status, "token"),
        .certificate = copy_if_given(arena, status, "clientCertificateData"),
        .key = copy_if_given(arena, status, "clientKeyData"),
        .expires_ms = TIME_UNSET,
    };
    if ((credential->certificate == NULL) != (credential->key == NULL)) {
        return error_set(error, "it gave only one of clientCertificateData and clientKeyData");
    }
    if (credential->token == NULL && credential->certificate == NULL) {
        return error_set(error, "it gave neither a token nor a client certificate");
    }
    const char *expiry = json_string_at(status, "expirationTimestamp");
    if (expiry[0] != '\0' && !timestamp_parse(expiry, &credential->expires_ms, error)) {
        /* The parser's own error quotes the text, and any of a plugin's output may be secret. */
        return error_set(error, "its expirationTimestamp is not an RFC 3339 time");
    }
    if (credential->expires_ms == TIME_UNSET) {
        credential->expires_ms = TIME_NEVER;
    }
    return true;
}
