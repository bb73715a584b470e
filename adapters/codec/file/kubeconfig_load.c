#include "adapters/codec/file/kubeconfig_load.h"

#include <string.h>

#include "adapters/codec/bytes/base64.h"
#include "adapters/codec/file/document.h"
#include "adapters/codec/file/exec_credential.h"
#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/schema.h"
#include "core/model/string_map.h"

/* The settings, and the fields from which the rest of them follow. */
struct loader {
    struct kubeconfig config;
    const char *context;
    const char *cluster;
    const char *user;
    struct string_map variables;
    const char *interactive_mode;

    struct string_list paths;
    json_t *trees;    /* One for each path. */
    const char *path; /* Of the file that defines the entry being read. */
    struct arena *arena;
    struct error *error;
};

static void read_optional(struct schema_reader *reader, const struct field *field,
                          const json_t *json, void *value)
{
    const char **text = value;
    FIELD_STRING.read(reader, field, json, value);
    *text = (*text)[0] != '\0' ? *text : NULL;
}

/* A string that is NULL if it is absent or empty. */
static const struct field_type FIELD_OPTIONAL = {.read = read_optional};

#define AT(member) .offset = offsetof(struct loader, member)

static const struct field TOP[] = {{"current-context", &FIELD_OPTIONAL, AT(context)}, {0}};

static const struct field CONTEXT[] = {
    {"cluster", &FIELD_OPTIONAL, AT(cluster)},
    {"user", &FIELD_OPTIONAL, AT(user)},
    {"namespace", &FIELD_OPTIONAL, AT(config.namespace)},
    {0},
};

static const struct field CLUSTER[] = {
    {"server", &FIELD_OPTIONAL, AT(config.server)},
    {"tls-server-name", &FIELD_OPTIONAL, AT(config.tls_server_name)},
    {"proxy-url", &FIELD_OPTIONAL, AT(config.proxy_url)},
    {"insecure-skip-tls-verify", &FIELD_BOOLEAN, AT(config.insecure)},
    {"certificate-authority", &FIELD_OPTIONAL, AT(config.authority.path)},
    {"certificate-authority-data", &FIELD_OPTIONAL, AT(config.authority.text)},
    {0},
};

static const struct field USER[] = {
    {"token", &FIELD_OPTIONAL, AT(config.token)},
    {"tokenFile", &FIELD_OPTIONAL, AT(config.token_path)},
    {"client-certificate", &FIELD_OPTIONAL, AT(config.certificate.path)},
    {"client-certificate-data", &FIELD_OPTIONAL, AT(config.certificate.text)},
    {"client-key", &FIELD_OPTIONAL, AT(config.key.path)},
    {"client-key-data", &FIELD_OPTIONAL, AT(config.key.text)},
    {0},
};

static const struct field VARIABLE[] = {
    {"name", &FIELD_STRING, offsetof(struct pair, key), .required = true, .min = 1},
    {"value", &FIELD_STRING, .offset = offsetof(struct pair, value)},
    {0},
};

static const struct field EXEC[] = {
    {"command", &FIELD_STRING, AT(config.exec.command), .required = true, .min = 1},
    {"args", &FIELD_STRINGS, AT(config.exec.arguments)},
    {"env", &FIELD_LIST, AT(variables), .fields = VARIABLE, .item_bytes = sizeof(struct pair)},
    {"apiVersion", &FIELD_STRING, AT(config.exec.api_version)},
    {"installHint", &FIELD_OPTIONAL, AT(config.exec.install_hint)},
    {"interactiveMode", &FIELD_STRING, AT(interactive_mode)},
    {"provideClusterInfo", &FIELD_BOOLEAN, AT(config.exec.wants_cluster)},
    {0},
};

static bool read_fields(struct loader *loader, const struct field *fields, const json_t *json)
{
    return schema_read(fields, json, "", SCHEMA_LENIENT, loader->arena, loader, loader->error);
}

static bool is_unset(const json_t *value)
{
    return value == NULL || json_is_null(value) || string_equal(json_string_value(value), "") ||
           (json_is_array(value) && json_array_size(value) == 0) ||
           (json_is_object(value) && json_object_size(value) == 0);
}

static const char *resolve(const struct loader *loader, const char *path)
{
    const char *slash = strrchr(loader->path, '/');
    if (path == NULL || path[0] == '/' || slash == NULL) {
        return path;
    }
    return arena_format(loader->arena, "%.*s/%s", (int)(slash - loader->path), loader->path, path);
}

/* The path was read from the field `key`, and the text, as base64, from `key`-data. */
static bool complete_pem(const struct loader *loader, const char *key, struct pem_source *pem)
{
    pem->path = resolve(loader, pem->path);
    if (pem->text == NULL) {
        return true;
    }
    if (pem->path != NULL) {
        return error_set(loader->error, "%s and %s-data are both set", key, key);
    }
    pem->text = base64_decode(loader->arena, pem->text);
    return pem->text != NULL || error_set(loader->error, "%s-data is not base64", key);
}

static bool is_given(struct pem_source pem)
{
    return pem.path != NULL || pem.text != NULL;
}

static bool complete_server(struct kubeconfig *config, struct arena *arena, struct error *error)
{
    const char *server = config->server;
    if (server == NULL) {
        return error_set(error, "server is missing");
    }
    if (strstr(server, "://") == NULL) {
        bool secure = config->insecure || is_given(config->authority);
        server = arena_format(arena, "%s://%s", secure ? "https" : "http", server);
    }
    if (!string_starts_with(server, "https://") && !string_starts_with(server, "http://")) {
        return error_set(error, "server must begin with https:// or http://");
    }
    if (strpbrk(server, "@?#") != NULL) {
        return error_set(error, "server must hold no user name, query or fragment");
    }
    /* As from "https://$HOST" with no HOST. libcurl would take the path's first word for it. */
    const char *host = strstr(server, "://") + strlen("://");
    if (strcspn(host, "/:") == 0) {
        return error_set(error, "server names no host");
    }
    size_t length = strlen(server);
    config->server = arena_string_sized(arena, server, length - (server[length - 1] == '/'));
    return true;
}

static const char *read_exec_extension(const json_t *cluster, struct arena *arena)
{
    const json_t *extensions = json_object_get(cluster, "extensions");
    for (size_t i = 0; i < json_array_size(extensions); i++) {
        const json_t *item = json_array_get(extensions, i);
        const json_t *extension = json_object_get(item, "extension");
        if (string_equal(json_string_at(item, "name"), "client.authentication.k8s.io/exec") &&
            json_is_object(extension)) {
            return json_to_text(arena, extension);
        }
    }
    return NULL;
}

static bool read_cluster(struct loader *loader, const json_t *json)
{
    struct kubeconfig *config = &loader->config;
    if (!read_fields(loader, CLUSTER, json) ||
        !complete_pem(loader, "certificate-authority", &config->authority) ||
        !complete_server(config, loader->arena, loader->error)) {
        return false;
    }
    const char *proxy = config->proxy_url;
    if (proxy != NULL && !string_starts_with(proxy, "http://") &&
        !string_starts_with(proxy, "https://") && !string_starts_with(proxy, "socks5://")) {
        return error_set(loader->error, "proxy-url must begin with http://, https:// or socks5://");
    }
    config->exec.cluster_extension = read_exec_extension(json, loader->arena);
    return !config->insecure || !is_given(config->authority) ||
           error_set(loader->error,
                     "insecure-skip-tls-verify and a certificate-authority are both set");
}

static bool read_exec(struct loader *loader, const json_t *json)
{
    struct kubeconfig_exec *exec = &loader->config.exec;
    if (!read_fields(loader, EXEC, json)) {
        return false;
    }
    if (!string_equal(exec->api_version, EXEC_CREDENTIAL_V1) &&
        !string_equal(exec->api_version, EXEC_CREDENTIAL_V1BETA1)) {
        return error_set(loader->error,
                         "apiVersion must be " EXEC_CREDENTIAL_V1 " or " EXEC_CREDENTIAL_V1BETA1);
    }
    if (string_equal(loader->interactive_mode, "Always")) {
        return error_set(loader->error, "interactiveMode Always is not supported");
    }
    for (size_t i = 0; i < loader->variables.count; i++) {
        const struct pair *variable = &loader->variables.items[i];
        *ARENA_APPEND(loader->arena, &exec->environment) =
            arena_format(loader->arena, "%s=%s", variable->key, variable->value);
    }
    if (strchr(exec->command, '/') != NULL) {
        exec->command = resolve(loader, exec->command);
    }
    return true;
}

static bool read_user(struct loader *loader, const json_t *json)
{
    /* Ignoring one of these would mean acting as someone else. */
    static const char *const UNSUPPORTED[] = {"auth-provider", "username",  "password",     "as",
                                              "as-uid",        "as-groups", "as-user-extra"};
    for (size_t i = 0; i < COUNT_OF(UNSUPPORTED); i++) {
        if (!is_unset(json_object_get(json, UNSUPPORTED[i]))) {
            return error_set(loader->error,
                             "%s is not supported; use a token, a client certificate or exec",
                             UNSUPPORTED[i]);
        }
    }
    struct kubeconfig *config = &loader->config;
    if (!read_fields(loader, USER, json) ||
        !complete_pem(loader, "client-certificate", &config->certificate) ||
        !complete_pem(loader, "client-key", &config->key)) {
        return false;
    }
    config->token_path = resolve(loader, config->token_path);
    if (is_given(config->certificate) != is_given(config->key)) {
        return error_set(loader->error, "client-certificate and client-key must be set together");
    }
    /* As in kubectl, credentials at hand win over a plugin. */
    const json_t *exec = json_object_get(json, "exec");
    return is_unset(exec) || config->token != NULL || config->token_path != NULL ||
           is_given(config->certificate) || read_exec(loader, exec) ||
           error_wrap(loader->error, "exec");
}

static bool read_context(struct loader *loader, const json_t *json)
{
    return read_fields(loader, CONTEXT, json) &&
           (loader->cluster != NULL || error_set(loader->error, "cluster is missing"));
}

static bool check_shape(const json_t *tree, struct error *error)
{
    static const char *const LISTS[] = {"clusters", "contexts", "users"};
    const char *kind = json_string_at(tree, "kind");
    if (!json_is_object(tree) || (kind[0] != '\0' && !string_equal(kind, "Config"))) {
        return error_set(error, "not a kubeconfig, which is a map with kind: Config");
    }
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        const json_t *list = json_object_get(tree, LISTS[i]);
        if (list != NULL && !json_is_null(list) && !json_is_array(list)) {
            return error_set(error, "%s must be a list", LISTS[i]);
        }
    }
    return true;
}

static bool load_file(struct loader *loader, const char *path)
{
    json_t *tree = NULL;
    if (!document_load(path, &tree, loader->error)) {
        return false;
    }
    json_push(loader->trees, tree);
    return (check_shape(tree, loader->error) &&
            (loader->context != NULL || read_fields(loader, TOP, tree))) ||
           error_wrap(loader->error, "%s", path);
}

static bool wrap_with_paths(const struct loader *loader)
{
    return error_wrap(loader->error, "%s%s", loader->paths.items[0],
                      loader->paths.count > 1 ? " and the rest of $KUBECONFIG" : "");
}

/* Reads the first entry of this name. `role` is "cluster", "context" or "user". */
static bool read_entry(struct loader *loader, const char *role, const char *name,
                       bool (*read)(struct loader *loader, const json_t *json))
{
    const char *list_key = arena_format(loader->arena, "%ss", role);
    for (size_t file = 0; file < loader->paths.count; file++) {
        const json_t *list = json_object_get(json_array_get(loader->trees, file), list_key);
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *item = json_array_get(list, i);
            if (string_equal(json_string_at(item, "name"), name)) {
                loader->path = loader->paths.items[file];
                return read(loader, json_object_get(item, role)) ||
                       error_wrap(loader->error, "%s: %s \"%s\"", loader->path, role, name);
            }
        }
    }
    error_set(loader->error, "there is no %s \"%s\"", role, name);
    return wrap_with_paths(loader);
}

bool kubeconfig_load(struct string_list paths, const char *context, struct arena *arena,
                     struct kubeconfig *config, struct error *error)
{
    assert(paths.count > 0);
    json_auto_t *trees = json_array();
    struct loader loader = {
        .context = context, .paths = paths, .trees = trees, .arena = arena, .error = error};
    for (size_t i = 0; i < paths.count; i++) {
        if (!load_file(&loader, paths.items[i])) {
            return false;
        }
    }
    if (loader.context == NULL) {
        error_set(error, "current-context is not set; choose one with --context");
        return wrap_with_paths(&loader);
    }
    /* Credentials never travel in the clear. */
    bool read = read_entry(&loader, "context", loader.context, read_context) &&
                read_entry(&loader, "cluster", loader.cluster, read_cluster) &&
                (loader.user == NULL || string_starts_with(loader.config.server, "http://") ||
                 read_entry(&loader, "user", loader.user, read_user));
    *config = loader.config;
    return read;
}
