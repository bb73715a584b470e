#include "cmd/serve/servers.h"

#include "adapters/codec/api/media_type.h"
#include "adapters/http/object_webhook.h"
#include "adapters/kube/request_sync.h"
#include "adapters/metrics/process.h"
#include "adapters/system/allocator.h"
#include "adapters/system/clock.h"
#include "adapters/tls/issue.h"
#include "core/model/syntax.h"

/* Both reviews fit well within Prometheus' scrape timeout of ten seconds. */
#define REVIEW_TIMEOUT_MS (3 * SECOND_MS)

/* Nobody can verify it, and its key dies with the process, so rotating it would gain nothing. */
#define SELF_SIGNED_LIFETIME_MS (3650 * DAY_MS)

enum {
    FIRST_SERVER_ERROR = 500
};

static const struct metric CERTIFICATE_EXPIRY = {
    .name = "node_warden_certificate_expiry_timestamp_seconds",
    .help = "When a certificate in use expires, in seconds since 1970.",
    .type = METRIC_GAUGE,
    .labels = {"certificate"},
};

void servers_init(struct servers *servers, struct serve_flags flags, struct log_port log)
{
    allocator_prefer_small();
    *servers =
        (struct servers){flags, log, .started_ms = system_now().wall_ms,
                         .health = {.clock = system_clock_port(), .stall_ms = flags.stall_ms}};
    if (!http_address_is_off(flags.metrics_address)) {
        servers->registry = metrics_registry_new();
        servers->metrics = metrics_registry_port(servers->registry);
    }
}

void servers_fini(struct servers *servers)
{
    metrics_registry_free(servers->registry);
    arena_fini(&servers->arena);
}

static void handle_scrape(void *context, const struct http_request *request,
                          struct http_response *response)
{
    (void)request;
    const struct servers *servers = context;
    response->content_type = METRICS_CONTENT_TYPE;
    metrics_registry_write(servers->registry, &response->body);
    process_metrics_write(servers->started_ms, &response->body);
}

static enum review_outcome post_review(void *client, const char *path, const char *body,
                                       struct buffer *answer, struct error *error)
{
    struct api_request request = {"POST", MEDIA_JSON, MEDIA_JSON, .timeout_ms = REVIEW_TIMEOUT_MS};
    buffer_append_string(&request.path, path);
    buffer_append_string(&request.body, body);
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    if (!kube_request_sync(client, request, &response, error)) {
        return response.status == 0 || response.status >= FIRST_SERVER_ERROR ? REVIEW_OUTAGE
                                                                             : REVIEW_REFUSED;
    }
    buffer_append(answer, response.body.bytes, response.body.length);
    return REVIEW_ANSWERED;
}

static bool sign_own_certificate(struct tls_identity *identity, struct error *error)
{
    struct rotation_lifetimes lifetimes = {.authority_ms = SELF_SIGNED_LIFETIME_MS};
    struct certificate_order order = {
        .dns_name = "localhost",
        .validity = rotation_authority_validity(lifetimes, system_now().wall_ms),
    };
    CLEANUP(arena_fini) struct arena arena = {0};
    struct pem_pair pair;
    return certificate_issue(&order, &arena, &pair, error) &&
           tls_identity_set(identity, pair.chain, pair.key, error);
}

static bool load_metrics_identity(struct servers *servers, struct tls_identity **served,
                                  struct error *error)
{
    /* A scraper can verify the webhook's certificate, whose CA is in a Secret. */
    struct certificate_paths paths = servers->flags.metrics_files;
    if (paths.folder == NULL && servers->webhook_identity != NULL) {
        *served = servers->webhook_identity;
        return true;
    }
    *served = servers->metrics_identity = tls_identity_new();
    if (paths.folder == NULL) {
        return sign_own_certificate(*served, error);
    }
    servers->metrics_files = certificate_files_new(paths, *served, servers->log, error);
    return servers->metrics_files != NULL || error_wrap(error, "--metrics-cert-path");
}

static bool start_metrics(struct servers *servers, struct kube_client *client, struct error *error)
{
    const struct serve_flags *flags = &servers->flags;
    struct http_server_options options = {"metrics", flags->metrics_address, .keep_alive = true,
                                          .log = servers->log};
    struct http_route *route = ARENA_APPEND(&servers->arena, &options.routes);
    *route = (struct http_route){"GET", "/metrics", servers, handle_scrape};
    if (flags->metrics_secure) {
        servers->metrics_auth = authn_authz_new(*route, (struct review_poster){client, post_review},
                                                system_clock_port(), servers->log);
        *route = authn_authz_route(servers->metrics_auth);
        if (!load_metrics_identity(servers, &options.identity, error)) {
            return false;
        }
    }
    servers->metrics_server = http_server_new(&options, error);
    return servers->metrics_server != NULL;
}

static bool load_webhook_identity(struct servers *servers, struct kube_client *client,
                                  struct error *error)
{
    const struct serve_flags *flags = &servers->flags;
    if (flags->secret == NULL) {
        servers->webhook_files = certificate_files_new(
            flags->webhook_files, servers->webhook_identity, servers->log, error);
        return servers->webhook_files != NULL || error_wrap(error, "--webhook-cert-path");
    }
    struct certificate_secret_options options = {
        .namespace = flags->namespace != NULL ? flags->namespace : kube_client_namespace(client),
        .secret = flags->secret,
        .service = flags->service,
        .configuration = flags->configuration,
        .lifetimes = flags->lifetimes,
        .client = client,
        .identity = servers->webhook_identity,
        .log = servers->log,
    };
    if (options.namespace == NULL) {
        return error_set(error, "outside a pod, --webhook-cert-secret needs --webhook-namespace");
    }
    if (!syntax_check_subdomain(options.namespace, error)) {
        return error_wrap(error, "the webhook's namespace");
    }
    servers->webhook_secret = certificate_secret_new(&options, error);
    return servers->webhook_secret != NULL;
}

static bool start_webhook(struct servers *servers, struct kube_client *client, struct error *error)
{
    servers->snapshots = snapshot_store_new();
    placement_cache_init(&servers->placement_cache);
    struct http_server_options options = {"webhook", servers->flags.webhook_address,
                                          .identity = servers->webhook_identity, .keep_alive = true,
                                          .log = servers->log};
    struct placement_webhooks pods = {servers->snapshots, &servers->placement_cache,
                                      .in_cluster = client != NULL, servers->metrics, servers->log};
    placement_webhooks_route(&pods, &servers->arena, &options.routes);
    if (pods.in_cluster) {
        object_webhooks_route(servers->snapshots, servers->metrics, servers->log, &servers->arena,
                              &options.routes);
    }
    /* Listening comes first, so that a wrong address changes nothing in the cluster. */
    servers->webhook_server = http_server_new(&options, error);
    return servers->webhook_server != NULL && load_webhook_identity(servers, client, error);
}

static bool start_probes(struct servers *servers, struct error *error)
{
    servers->health.identity = servers->webhook_identity;
    health_note_turn(&servers->health);
    struct http_server_options options = {"health", servers->flags.health_address,
                                          .log = servers->log};
    health_route(&servers->health, &servers->arena, &options.routes);
    servers->probe_server = http_server_new(&options, error);
    return servers->probe_server != NULL;
}

bool servers_start(struct servers *servers, struct kube_client *client, struct error *error)
{
    const struct serve_flags *flags = &servers->flags;
    if (!http_address_is_off(flags->webhook_address)) {
        servers->webhook_identity = tls_identity_new(); /* The metrics server may share it. */
    }
    return (servers->registry == NULL || start_metrics(servers, client, error)) &&
           (servers->webhook_identity == NULL || start_webhook(servers, client, error)) &&
           (http_address_is_off(flags->health_address) || start_probes(servers, error));
}

void servers_stop(struct servers *servers)
{
    /* These two first: they use the webhook's identity. */
    http_server_free(servers->probe_server);
    http_server_free(servers->metrics_server);
    authn_authz_free(servers->metrics_auth);
    certificate_files_free(servers->metrics_files);
    tls_identity_free(servers->metrics_identity);

    certificate_secret_free(servers->webhook_secret);
    certificate_files_free(servers->webhook_files);
    http_server_free(servers->webhook_server);
    if (servers->snapshots != NULL) {
        placement_cache_fini(&servers->placement_cache);
    }
    snapshot_store_free(servers->snapshots);
    tls_identity_free(servers->webhook_identity);
}

static void record_expiry(const struct servers *servers, const char *certificate, int64_t expiry_ms)
{
    if (expiry_ms != TIME_UNSET) {
        METRIC_RECORD(servers->metrics, &CERTIFICATE_EXPIRY, (double)expiry_ms / SECOND_MS,
                      certificate);
    }
}

void servers_measure_certificates(const struct servers *servers)
{
    if (servers->metrics_identity != NULL) {
        record_expiry(servers, "metrics", tls_identity_expiry_ms(servers->metrics_identity));
    }
    if (servers->webhook_identity != NULL) {
        record_expiry(servers, "webhook", tls_identity_expiry_ms(servers->webhook_identity));
    }
    if (servers->webhook_secret != NULL) {
        record_expiry(servers, "webhook-ca",
                      certificate_secret_authority_expiry_ms(servers->webhook_secret));
    }
}
