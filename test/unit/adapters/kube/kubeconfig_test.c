#include <criterion/criterion.h>

#include "adapters/codec/bytes/base64.h"
#include "adapters/kube/client_config.h"
#include "adapters/kube/endpoint.h"
#include "test/unit/adapters/kube/scratch.h"

#define CERTIFICATE "-----BEGIN CERTIFICATE-----\n"
#define INSECURE "server: 'https://127.0.0.1:1', insecure-skip-tls-verify: true"
#define EXEC_V1 "apiVersion: client.authentication.k8s.io/v1"

TestSuite(kubeconfig, .init = scratch_enter, .fini = scratch_leave);

static struct kubeconfig config;
static struct error error;

static bool load(const char *path, const char *context)
{
    return client_config_load((struct kube_source){path, context}, "pod", &scratch_arena, &config,
                              &error);
}

static const char *server_of(const char *path, const char *context)
{
    cr_assert(load(path, context), "%s", error.message);
    return config.server;
}

static void write_named(const char *path, const char *name)
{
    scratch_write(path,
                  "current-context: %s\n"
                  "contexts: [{name: %s, context: {cluster: %s}}]\n"
                  "clusters: [{name: %s, cluster: {server: 'http://%s.invalid'}}]\n",
                  name, name, name, name, name);
}

static void enter_pod(const char *host)
{
    setenv("KUBERNETES_SERVICE_HOST", host, 1);
    setenv("KUBERNETES_SERVICE_PORT", "443", 1);
    scratch_write("pod/ca.crt", CERTIFICATE);
    scratch_write("pod/token", "t");
    scratch_write("pod/namespace", "home\n");
}

Test(kubeconfig, the_flag_then_the_variable_then_the_pod_then_the_home_folder)
{
    cr_assert_not(load(NULL, NULL));
    ASSERT_MENTIONS(error.message, "no cluster is configured");
    write_named(".kube/config", "home");
    cr_assert_str_eq(server_of(NULL, NULL), "http://home.invalid");
    enter_pod("127.0.0.9");
    cr_assert_str_eq(server_of(NULL, NULL), "https://127.0.0.9:443");
    cr_assert_str_eq(server_of(NULL, "home"), "http://home.invalid");
    write_named("variable", "variable");
    setenv("KUBECONFIG", "variable", 1);
    cr_assert_str_eq(server_of(NULL, NULL), "http://variable.invalid");
    write_named("flag", "flag");
    cr_assert_str_eq(server_of("flag", NULL), "http://flag.invalid");
}

Test(kubeconfig, a_source_that_is_named_but_missing_does_not_lead_to_another_cluster)
{
    write_named(".kube/config", "home");
    cr_assert_not(load("missing", NULL));
    setenv("KUBECONFIG", "missing:gone", 1);
    cr_assert_not(load(NULL, NULL));
    ASSERT_MENTIONS(error.message, "missing:gone");
}

Test(kubeconfig, in_a_pod_with_ipv6)
{
    enter_pod("::1");
    cr_assert_str_eq(server_of(NULL, NULL), "https://[::1]:443");
    cr_assert_str_eq(config.token_path, "pod/token");
    cr_assert_str_eq(config.authority.path, "pod/ca.crt");
    cr_assert_str_eq(config.namespace, "home");
}

Test(kubeconfig, the_first_file_wins_whole_entries_and_paths_follow_their_file)
{
    scratch_write("empty", "%s", "");
    scratch_write("a/config",
                  "users: [{name: u, user: {tokenFile: token}}]\n"
                  "contexts: [{name: c, context: {cluster: k, user: u, namespace: ns}}]\n");
    scratch_write("b/config",
                  "current-context: c\n"
                  "users: [{name: u, user: {token: shadowed}}, {name: other, user: {as: admin}}]\n"
                  "contexts: [{name: c, context: {cluster: shadowed}}]\n"
                  "clusters: [{name: k, cluster: {server: 'https://b.invalid/k8s/', "
                  "certificate-authority: ca}}]\n");
    scratch_write("b/ca", CERTIFICATE);
    write_named("last", "last");
    setenv("KUBECONFIG", ":missing:empty:a/config::b/config:last:", 1);

    cr_assert_str_eq(server_of(NULL, NULL), "https://b.invalid/k8s");
    cr_assert_str_eq(config.authority.path, "b/ca");
    cr_assert_str_eq(config.token_path, "a/token");
    cr_assert_str_eq(config.namespace, "ns");
    cr_assert_null(config.token);
    cr_assert_str_eq(server_of(NULL, "last"), "http://last.invalid");
    cr_assert_not(load(NULL, "nowhere"));
    ASSERT_MENTIONS(error.message, "there is no context \"nowhere\"");
}

Test(kubeconfig, embedded_data_is_decoded)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    scratch_write_kubeconfig(
        arena_format(&scratch, "server: 'a.invalid:6443', certificate-authority-data: %s",
                     base64_encode(&scratch, CERTIFICATE)),
        "token: t, username: '', as-groups: [], exec: null");
    cr_assert_str_eq(server_of("config", NULL), "https://a.invalid:6443");
    cr_assert_str_eq(config.authority.text, CERTIFICATE);
    cr_assert_str_eq(config.token, "t");
}

Test(kubeconfig, no_credentials_go_over_plain_http)
{
    scratch_write_kubeconfig("server: 'http://127.0.0.1:1'", "token: secret");
    server_of("config", NULL);
    cr_assert_null(config.token);
}

Test(kubeconfig, a_token_wins_over_a_plugin)
{
    scratch_write_kubeconfig(INSECURE, "token: t, exec: {command: x, " EXEC_V1 "}");
    server_of("config", NULL);
    cr_assert_null(config.exec.command);
}

Test(kubeconfig, what_is_wrong_or_unsupported_is_named_and_no_secret_is_quoted)
{
    const char *const cases[][3] = {
        {INSECURE, "auth-provider: {name: oidc, config: {id-token: secret}}",
         "user \"u\": auth-provider is not supported"},
        {INSECURE, "username: a, password: secret", "username is not supported"},
        {INSECURE, "token: secret, as: admin", "as is not supported"},
        {INSECURE, "as-groups: [g]", "as-groups is not supported"},
        {INSECURE, "token: [secret]", "token: must be a string"},
        {INSECURE, "client-key-data: 'secret!'", "client-key-data is not base64"},
        {INSECURE, "client-certificate: pem", "must be set together"},
        {INSECURE, "client-certificate: pem, client-key: pem", "pem holds no PRIVATE KEY"},
        {INSECURE, "client-certificate: gone, client-key: pem",
         "client-certificate: gone: No such file"},
        {INSECURE, "exec: {" EXEC_V1 "}", "exec: command: is required"},
        {INSECURE, "exec: {command: x}", "exec: apiVersion must be"},
        {INSECURE, "exec: {command: x, args: [1], " EXEC_V1 "}", "args[0]: must be a string"},
        {INSECURE, "exec: {command: x, env: [{value: secret}], " EXEC_V1 "}",
         "env[0].name: is required"},
        {INSECURE, "exec: {command: x, interactiveMode: Always, " EXEC_V1 "}",
         "interactiveMode Always"},
        {"", "", "cluster \"k\": server is missing"},
        {"server: 'http://'", "token: secret", "server names no host"},
        {"server: 'https:///'", "token: secret", "server names no host"},
        {"server: 'https://:6443'", "token: secret", "server names no host"},
        {"server: 'ftp://a.invalid'", "", "must begin with https://"},
        {"server: 'https://me:secret@a.invalid'", "", "no user name"},
        {INSECURE ", proxy-url: 'socks4://me:secret@a.invalid'", "", "proxy-url must begin"},
        {INSECURE ", certificate-authority: pem", "", "are both set"},
        {"server: x, certificate-authority: pem, certificate-authority-data: AAAA", "",
         "are both set"},
        {"server: x, certificate-authority-data: c2VjcmV0", "", "holds no CERTIFICATE"},
        {"server: x, insecure-skip-tls-verify: 'true'", "", "must be a boolean"},
        {"server: [", "", "config:"},
    };
    scratch_write("pem", CERTIFICATE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write_kubeconfig(cases[i][0], cases[i][1]);
        cr_assert_not(load("config", NULL), "%s", cases[i][2]);
        ASSERT_MENTIONS(error.message, cases[i][2]);
        cr_assert_null(strstr(error.message, "secret"), "%s", error.message);
    }
}

static struct endpoint endpoint_of(struct kubeconfig given)
{
    struct endpoint endpoint;
    cr_assert(endpoint_plan(&given, &scratch_arena, &endpoint, &error), "%s", error.message);
    return endpoint;
}

Test(kubeconfig, tls_server_name_changes_the_name_but_not_the_destination)
{
    struct endpoint endpoint = endpoint_of(
        (struct kubeconfig){.server = "https://[::1]/k8s", .tls_server_name = "api.invalid"});
    cr_assert_str_eq(endpoint.base_url, "https://api.invalid:443/k8s");
    cr_assert_str_eq(endpoint.connect_to, "::[::1]:443");
    cr_assert_str_eq(endpoint.authority, "[::1]");
    cr_assert_not(endpoint_plan(&(struct kubeconfig){.server = "https://a:port"}, &scratch_arena,
                                &endpoint, &error));
}
