/* The pod hooks alone, on policies from files. */
#include <poll.h>

#include "adapters/codec/file/manifest.h"
#include "adapters/system/clock.h"
#include "adapters/system/signals.h"
#include "cmd/cli/command.h"
#include "cmd/cli/flags_io.h"
#include "cmd/cli/flags_log.h"
#include "cmd/serve/servers.h"
#include "cmd/simulation.h"
#include "core/preview/plan.h"
#include "core/view.h"

enum {
    TURN_MS = 200
};

struct webhook_options {
    struct string_list files;
    struct serve_flags serve;
    struct log_flags log;
};

#define AT(member) .offset = offsetof(struct webhook_options, member)

static const struct flag WEBHOOK_FLAGS[] = {
    {"filename", "f", FLAG_LIST, AT(files), .placeholder = "FILE",
     .help = "PodPlacementPolicies: a file, a folder, or - for standard input. May be repeated."},
    {"webhook-bind-address", AT(serve.webhook_address), .placeholder = "ADDRESS",
     .fallback = ":9443", .help = "Where to serve /mutate-pods and /validate-pods."},
    {"webhook-cert-path", AT(serve.webhook_files.folder), .placeholder = "FOLDER",
     .help = "The folder of the certificate, which is reloaded when it changes. Required."},
    {"webhook-cert-name", AT(serve.webhook_files.chain_name), .placeholder = "FILE",
     .fallback = "tls.crt", .help = "The certificate's file in that folder."},
    {"webhook-cert-key", AT(serve.webhook_files.key_name), .placeholder = "FILE",
     .fallback = "tls.key", .help = "The key's file in that folder."},
    {"health-probe-bind-address", AT(serve.health_address), .placeholder = "ADDRESS",
     .fallback = ":8081", .help = "Where to serve /healthz and /readyz. 0 is off."},
    {"metrics-bind-address", AT(serve.metrics_address), .placeholder = "ADDRESS", .fallback = "0",
     .help = "Where to serve /metrics, over plain HTTP. 0 is off."},
    {"metrics-secure", .type = FLAG_BOOL, AT(serve.metrics_secure)},
    {0},
};

/* Whatever is still zero was never started. */
struct process {
    struct system_log log;
    struct simulation simulation; /* For the engine, which makes the snapshot. */
    struct servers servers;
};

static bool check_options(const struct webhook_options *options, struct error *error)
{
    const struct serve_flags *flags = &options->serve;
    if (options->files.count == 0) {
        return error_set(error, "webhook needs -f FILE");
    }
    if (http_address_is_off(flags->webhook_address)) {
        return error_set(error, "--webhook-bind-address: cannot be off, as nothing else is served");
    }
    return !flags->metrics_secure || http_address_is_off(flags->metrics_address) ||
           error_set(error, "--metrics-secure needs a cluster to vouch for the scraper");
}

static bool accept_manifest(void *cluster, const struct manifest *manifest, struct error *error)
{
    struct object *object = manifest->object;
    if (object == NULL || object->kind != KIND_PLACEMENT) {
        return true;
    }
    if (!placement_check_standalone(object->spec.placement, error)) {
        return error_wrap(error, "PodPlacementPolicy %s", object->name);
    }
    memory_cluster_apply_object(cluster, object);
    return plan_check_count(KIND_PLACEMENT, memory_cluster_count(cluster, KIND_PLACEMENT), error);
}

static bool load(struct simulation *simulation, struct string_list files, struct error *error)
{
    simulation_init(simulation, system_now().wall_ms);
    for (size_t i = 0; i < files.count; i++) {
        if (!manifest_read(files.items[i],
                           (struct manifest_sink){simulation->cluster, accept_manifest}, error)) {
            return false;
        }
    }
    if (memory_cluster_count(simulation->cluster, KIND_PLACEMENT) == 0) {
        return error_set(error, "the files hold no PodPlacementPolicy");
    }
    simulation_start(simulation, &(struct engine_options){.node_writes_max = 1});
    simulation_settle(simulation);
    return true;
}

static bool start_servers(struct process *process, struct serve_flags flags, struct error *error)
{
    if (string_or_empty(flags.webhook_files.folder)[0] == '\0') {
        return error_set(error, "webhook needs --webhook-cert-path");
    }
    struct servers *servers = &process->servers;
    flags.stall_ms = MINUTE_MS;
    servers_init(servers, flags, system_log_port(&process->log));
    if (!servers_start(servers, NULL, error)) {
        return false;
    }
    snapshot_store_publish(servers->snapshots,
                           view_snapshot(loop_engine(process->simulation.loop)));
    snapshot_store_freeze(servers->snapshots);
    servers_measure_certificates(servers);
    atomic_store(&servers->health.has_synced, true);
    return true;
}

static void release(struct process *process)
{
    servers_stop(&process->servers);
    servers_fini(&process->servers);
    simulation_fini(&process->simulation);
}

static enum exit_status run_webhook(const void *parsed, const char *operand, struct error *error)
{
    (void)operand;
    const struct webhook_options *options = parsed;
    CLEANUP(release) struct process process = {0};
    if (!check_options(options, error) || !log_flags_apply(&options->log, &process.log, error) ||
        !load(&process.simulation, options->files, error)) {
        return EXIT_ERROR;
    }
    system_catch_stop(NULL, NULL);
    if (!start_servers(&process, options->serve, error)) {
        return EXIT_ERROR;
    }
    while (!system_stop_requested()) {
        health_note_turn(&process.servers.health);
        servers_measure_certificates(&process.servers);
        (void)poll(NULL, 0, TURN_MS);
    }
    atomic_store(&process.servers.health.stopping, true);
    LOG(system_log_port(&process.log), LOG_INFO, "stopping", {0});
    return EXIT_OK;
}

const struct command WEBHOOK_COMMAND = {
    .name = "webhook",
    .summary = "Serve the pod placement hooks from files",
    .description =
        "Serves /mutate-pods and /validate-pods with the PodPlacementPolicies in the "
        "files, which it reads once. It talks to no cluster, so one copy can serve many, "
        "but its policies can match namespaces only by name.",
    .examples = {{"Place pods by the policies in a folder",
                  "webhook -f policies/ --webhook-cert-path /etc/tls"}},
    .groups = {{WEBHOOK_FLAGS, 0},
               {RECURSIVE_FLAGS, offsetof(struct webhook_options, files)},
               {LOG_FLAGS, offsetof(struct webhook_options, log)}},
    .options_bytes = sizeof(struct webhook_options),
    .run = run_webhook,
};
