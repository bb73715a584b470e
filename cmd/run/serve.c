#include "cmd/run/serve.h"

#include "adapters/system/clock.h"
#include "cmd/run/metrics.h"
#include "cmd/run/publisher.h"
#include "cmd/serve/servers.h"
#include "core/base/memory.h"

#define GAUGE_INTERVAL_MS SECOND_MS

struct serve {
    struct servers servers;
    struct loop *loop;

    struct run_metrics run_metrics; /* Zeroed while metrics are off. */
    int64_t gauges_due_ms;
    struct publisher publisher;
    int64_t publish_due_ms;
};

struct serve *serve_new(const struct serve_flags *flags, bool dry_run, struct log_port log,
                        struct error *error)
{
    struct serve_flags settled = *flags;
    if (!serve_flags_settle(&settled, dry_run, log, error)) {
        return NULL;
    }
    struct serve *serve = memory_new(sizeof *serve);
    servers_init(&serve->servers, settled, log);
    serve->publish_due_ms = TIME_NEVER;
    return serve;
}

void serve_free(struct serve *serve)
{
    if (serve != NULL) {
        run_metrics_fini(&serve->run_metrics);
        servers_fini(&serve->servers);
        free(serve);
    }
}

struct metrics_port serve_metrics_port(const struct serve *serve)
{
    return serve->servers.metrics;
}

bool serve_start(struct serve *serve, struct kube_client *client, struct loop *loop,
                 struct error *error)
{
    serve->loop = loop;
    if (serve->servers.registry != NULL) {
        run_metrics_init(&serve->run_metrics, loop, serve->servers.metrics);
    }
    bool started = servers_start(&serve->servers, client, error);
    serve->publisher.snapshots = serve->servers.snapshots;
    return started;
}

void serve_turn(struct serve *serve)
{
    loop_turn(serve->loop, serve->publish_due_ms);

    struct engine *engine = loop_engine(serve->loop);
    struct health *health = &serve->servers.health;
    struct instant now = system_now();
    if (serve->servers.webhook_server != NULL) {
        serve->publish_due_ms = publisher_update(&serve->publisher, engine, now.monotonic_ms);
    }
    /* A ready replica is sent pods, which it cannot place without their policies and namespaces. */
    bool first_sync = !atomic_load(&health->has_synced) && engine_is_synced(engine) &&
                      engine_has_tried_all_kinds(engine);
    if (serve->servers.registry != NULL &&
        (first_sync || now.monotonic_ms >= serve->gauges_due_ms)) {
        serve->gauges_due_ms = now.monotonic_ms + GAUGE_INTERVAL_MS;
        run_metrics_refresh(&serve->run_metrics, now);
        servers_measure_certificates(&serve->servers);
    }
    if (first_sync) {
        atomic_store(&health->has_synced, true);
    }
    health_note_turn(health);
}

void serve_withdraw(struct serve *serve)
{
    atomic_store(&serve->servers.health.stopping, true);
}

void serve_stop(struct serve *serve)
{
    if (serve != NULL) {
        servers_stop(&serve->servers);
    }
}
