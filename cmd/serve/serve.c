#include "cmd/serve/serve.h"

#include "adapters/http/health.h"
#include "adapters/kube/cluster.h"
#include "adapters/system/allocator.h"
#include "adapters/system/clock.h"
#include "cmd/run/instrument.h"
#include "cmd/serve/metrics.h"
#include "cmd/serve/publisher.h"
#include "core/base/memory.h"

#define GAUGE_INTERVAL_MS SECOND_MS

static const struct metric CERTIFICATE_EXPIRY = {
    .name = "node_warden_certificate_expiry_timestamp_seconds",
    .help = "When a certificate in use expires, in seconds since 1970.",
    .type = METRIC_GAUGE,
    .labels = {"certificate"},
};

struct serve {
    struct serve_settings settings;
    struct serve_context context;
    struct metrics_registry *registry; /* NULL while metrics are off, as is `instrument`. */
    struct instrument *instrument;
    int64_t gauges_due_ms;

    struct loop *loop;
    struct publisher publisher;
    int64_t publish_due_ms;

    struct health health;
    struct http_route probes[2];
    struct http_server *probe_server;
    struct metrics_server metrics;
    struct webhook_server webhook;
};

struct serve *serve_new(const struct serve_flags *flags, bool dry_run, struct log_port log,
                        struct error *error)
{
    allocator_prefer_small();
    struct serve *serve = memory_new(sizeof *serve);
    if (!serve_flags_settle(flags, dry_run, log, &serve->settings, error)) {
        free(serve);
        return NULL;
    }
    serve->context = (struct serve_context){.settings = &serve->settings, .log = log};
    serve->publish_due_ms = TIME_NEVER;
    if (!http_address_is_off(serve->settings.flags.metrics_address)) {
        serve->registry = metrics_registry_new();
        serve->context.metrics = metrics_registry_port(serve->registry);
        serve->metrics.registry = serve->registry;
        serve->metrics.started_ms = system_now().wall_ms;
    }
    return serve;
}

void serve_free(struct serve *serve)
{
    if (serve != NULL) {
        instrument_free(serve->instrument);
        metrics_registry_free(serve->registry);
        free(serve);
    }
}

struct metrics_port serve_metrics_port(const struct serve *serve)
{
    return serve->context.metrics;
}

static bool start_probes(struct serve *serve, struct error *error)
{
    serve->probes[0] = health_liveness_route(&serve->health);
    serve->probes[1] = health_readiness_route(&serve->health);
    struct http_server_options options = {
        .name = "health",
        .address = serve->settings.flags.health_address,
        .routes = {serve->probes, COUNT_OF(serve->probes)},
        .log = serve->context.log,
    };
    serve->probe_server = http_server_new(&options, error);
    return serve->probe_server != NULL;
}

bool serve_start(struct serve *serve, struct kube_client *client, struct loop *loop,
                 struct error *error)
{
    const struct serve_flags *flags = &serve->settings.flags;
    serve->context.client = client;
    serve->loop = loop;
    if (serve->registry != NULL) {
        serve->instrument = instrument_new(loop, serve->context.metrics, KUBE_NODE_WRITES_MAX);
        if (!metrics_server_start(&serve->metrics, &serve->context, error)) {
            return false;
        }
    }
    if (!http_address_is_off(flags->webhook_address)) {
        if (!webhook_server_start(&serve->webhook, &serve->context, error)) {
            return false;
        }
        serve->publisher.admission = snapshot_shelf_port(serve->webhook.shelf);
    }
    serve->health.clock = system_clock_port();
    serve->health.stall_ms = serve->settings.stall_ms;
    serve->health.identity = serve->webhook.identity;
    health_note_turn(&serve->health);
    return http_address_is_off(flags->health_address) || start_probes(serve, error);
}

static void record_expiry(const struct serve *serve, const char *certificate, int64_t expiry_ms)
{
    if (expiry_ms != TIME_UNSET) {
        METRIC_RECORD(serve->context.metrics, &CERTIFICATE_EXPIRY, (double)expiry_ms / SECOND_MS,
                      certificate);
    }
}

static void refresh_gauges(struct serve *serve, struct instant now)
{
    serve->gauges_due_ms = now.monotonic_ms + GAUGE_INTERVAL_MS;
    instrument_refresh(serve->instrument, now);
    if (serve->metrics.identity != NULL) {
        record_expiry(serve, "metrics", tls_identity_expiry_ms(serve->metrics.identity));
    }
    if (serve->webhook.identity != NULL) {
        record_expiry(serve, "webhook", tls_identity_expiry_ms(serve->webhook.identity));
    }
    if (serve->webhook.secret != NULL) {
        record_expiry(serve, "webhook-ca",
                      certificate_secret_authority_expiry_ms(serve->webhook.secret));
    }
}

void serve_turn(struct serve *serve)
{
    loop_turn(serve->loop, serve->publish_due_ms);

    struct engine *engine = loop_engine(serve->loop);
    struct instant now = system_now();
    if (serve->webhook.server != NULL) {
        serve->publish_due_ms = publisher_update(&serve->publisher, engine, now.monotonic_ms);
    }
    /* A ready replica is sent pods, which it cannot place without their policies and namespaces. */
    bool first_sync = !atomic_load(&serve->health.has_synced) && engine_is_synced(engine) &&
                      engine_has_tried_all_kinds(engine);
    if (serve->instrument != NULL && (first_sync || now.monotonic_ms >= serve->gauges_due_ms)) {
        refresh_gauges(serve, now);
    }
    if (first_sync) {
        atomic_store(&serve->health.has_synced, true);
    }
    health_note_turn(&serve->health);
}

void serve_withdraw(struct serve *serve)
{
    atomic_store(&serve->health.stopping, true);
}

void serve_stop(struct serve *serve)
{
    if (serve == NULL) {
        return;
    }
    http_server_free(serve->probe_server); /* First: it reads the webhook's identity. */
    serve->probe_server = NULL;
    webhook_server_fini(&serve->webhook);
    metrics_server_fini(&serve->metrics);
}
