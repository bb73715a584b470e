/* The operator: the loop on a real cluster, and the servers that are given its snapshots, its
 * metrics and its health. */
#include "adapters/record/overrides.h"
#include "adapters/record/recorder.h"
#include "adapters/system/clock.h"
#include "adapters/system/scheduler.h"
#include "adapters/system/signals.h"
#include "cmd/cli/command.h"
#include "cmd/cli/flags_cluster.h"
#include "cmd/cli/flags_io.h"
#include "cmd/cli/flags_log.h"
#include "cmd/connection.h"
#include "cmd/run/dry_run.h"
#include "cmd/run/metrics.h"
#include "cmd/run/notifications.h"
#include "cmd/run/publisher.h"
#include "cmd/serve/servers.h"
#include "core/base/limits.h"
#include "core/model/syntax.h"

#define GAUGE_INTERVAL_MS SECOND_MS

struct run_options {
    struct kube_source source;
    const char *management_kubeconfig;

    bool dry_run;
    struct string_list files;
    bool leader_elect;
    const char *election_namespace;
    size_t status_list_limit;
    const char *record;
    size_t record_max_bytes;
    const char *notify_url_file;
    const char *notify_format;

    struct serve_flags serve;
    struct log_flags log;
    bool unused;
};

#define FIELD(name) offsetof(struct run_options, name)

static const struct flag RUN_FLAGS[] = {
    {.name = "dry-run",
     .type = FLAG_BOOL,
     .offset = FIELD(dry_run),
     .help = "Print each change when it would be made, and only read the cluster."},
    {.name = "filename",
     .alias = "f",
     .type = FLAG_LIST,
     .offset = FIELD(files),
     .placeholder = "FILE",
     .help = "With --dry-run: objects to try without applying them, in place of those of the same "
             "name or taint key. May be repeated."},
    {.name = "leader-elect",
     .type = FLAG_BOOL,
     .offset = FIELD(leader_elect),
     .help = "Act only while holding the Lease " ELECTION_LEASE_NAME
             ", so that several replicas can run."},
    {.name = "leader-election-namespace",
     .offset = FIELD(election_namespace),
     .placeholder = "NAME",
     .help = "Where the Lease is. Unless given: the pod's namespace, or the context's."},
    {.name = "status-list-limit",
     .type = FLAG_NUMBER,
     .offset = FIELD(status_list_limit),
     .placeholder = "N",
     .fallback = "500",
     .max = LIMIT_STATUS_LIST,
     .help = "The most node names in one list of a status, up to 5000. Counts stay exact."},
    {.name = "record",
     .offset = FIELD(record),
     .placeholder = "FILE",
     .help = "Write a recording for `replay`. An earlier one there is kept, as FILE.1 and so on."},
    {.name = "record-max-bytes",
     .type = FLAG_NUMBER,
     .offset = FIELD(record_max_bytes),
     .placeholder = "N",
     .fallback = "268435456",
     .max = SIZE_MAX / 2,
     .help = "The most that the recording takes on disk. At half of it, FILE becomes FILE.previous "
             "and a new one begins."},
    {.name = "notify-url-file",
     .offset = FIELD(notify_url_file),
     .placeholder = "FILE",
     .help = "Post news of repairs and guards to the URL that this file holds."},
    {.name = "notify-format",
     .type = FLAG_CHOICE,
     .offset = FIELD(notify_format),
     .placeholder = "slack|json",
     .fallback = "slack",
     .help = "What the receiver of those posts takes."},
    /* Go operators take it. We speak HTTP/1.1 only, which is their default. */
    {.name = "enable-http2", .type = FLAG_BOOL, .offset = FIELD(unused)},
    {0},
};

/* Whatever is still zero was never started. */
struct process {
    const struct run_options *options;
    struct system_log log;
    struct servers servers;
    struct connection connection;
    struct election_options election;
    struct overrides overrides;
    struct dry_run dry_run;
    struct loop *loop;
    struct recorder *recorder;
    struct notifications *notifications;
    struct run_metrics metrics;
    int64_t gauges_due_ms;
};

static bool plan_election(struct process *process, struct error *error)
{
    const char *namespace = process->options->election_namespace;
    if (namespace == NULL || namespace[0] == '\0') {
        namespace = kube_client_namespace(process->connection.client);
    }
    if (namespace == NULL) {
        return error_set(error, "outside a pod, --leader-elect needs --leader-election-namespace");
    }
    process->election = (struct election_options){
        .namespace = namespace, .identity = process->connection.identity, .seed = system_seed()};
    return syntax_check_subdomain(namespace, error) || error_wrap(error, "the Lease's namespace");
}

static bool start_recording(struct process *process, const struct engine_options *engine,
                            struct error *error)
{
    const struct run_options *options = process->options;
    if (options->record_max_bytes < RECORDER_BYTES_MIN) {
        return error_set(error, "--record-max-bytes must be at least %d", RECORDER_BYTES_MIN);
    }
    struct recorder_options recording = {options->record, options->record_max_bytes,
                                         NODE_WARDEN_VERSION, *engine};
    process->recorder =
        recorder_new(&recording, loop_engine(process->loop), process->connection.ports.log, error);
    if (process->recorder != NULL) {
        loop_observe(process->loop, (struct loop_observer){process->recorder, recorder_stepped});
    }
    return process->recorder != NULL;
}

static bool start_notifications(struct process *process, struct error *error)
{
    const struct run_options *options = process->options;
    if (options->notify_url_file == NULL || options->notify_url_file[0] == '\0' ||
        options->dry_run) {
        return true;
    }
    struct notifications_options notifications = {
        options->notify_url_file,
        string_equal(options->notify_format, "json") ? NOTIFICATION_JSON : NOTIFICATION_SLACK,
        process->connection.ports.log, process->servers.metrics};
    process->notifications = notifications_new(notifications, process->loop, error);
    return process->notifications != NULL || error_wrap(error, "--notify-url-file");
}

static bool load_files(struct process *process, struct error *error)
{
    const struct run_options *options = process->options;
    if (options->files.count == 0) {
        return true;
    }
    return options->dry_run
               ? overrides_load(&process->overrides, options->files, error)
               : error_set(error, "-f needs --dry-run; to act on them, apply the objects");
}

static bool start(struct process *process, struct error *error)
{
    const struct run_options *options = process->options;
    struct log_port log = system_log_port(&process->log);
    struct serve_flags serve = options->serve;
    if (!log_flags_apply(&options->log, &process->log, error) || !load_files(process, error) ||
        !serve_flags_settle(&serve, options->dry_run, log, error)) {
        return false;
    }
    struct servers *servers = &process->servers;
    servers_init(servers, serve, log);
    if (!connection_init(&process->connection, options->source, options->management_kubeconfig, log,
                         servers->metrics, error)) {
        return false;
    }
    bool elects = options->leader_elect && !options->dry_run;
    if (elects && !plan_election(process, error)) {
        return false;
    }
    struct engine_options engine = {
        .seed = system_seed(),
        .status_list_limit = options->status_list_limit,
        .node_writes_max = KUBE_NODE_WRITES_MAX,
        .handover_ms = elects || options->dry_run ? 0 : WRITE_TIMEOUT_MAX_MS,
        .abandon = options->dry_run, /* It made nothing that it could find and undo. */
    };
    struct loop_ports ports = process->connection.ports;
    if (options->files.count > 0) {
        ports.cluster = overrides_port(&process->overrides, ports.cluster);
    }
    if (options->dry_run) {
        ports = dry_run_init(&process->dry_run, ports, process->log.json);
    }

    process->loop = loop_new(&engine, elects ? &process->election : NULL, ports);
    if (options->dry_run) {
        dry_run_observe(&process->dry_run, process->loop, process->connection.client);
    } else {
        loop_keep_history(process->loop);
        loop_publish_conditions(process->loop);
    }
    if (!start_notifications(process, error) ||
        (options->record != NULL && !start_recording(process, &engine, error))) {
        return false;
    }

    LOG(log, LOG_INFO, "starting", {"version", NODE_WARDEN_VERSION},
        {"server", kube_client_server(process->connection.client)},
        {"identity", process->connection.identity});
    if (servers->registry != NULL) {
        run_metrics_init(&process->metrics, process->loop, servers->metrics);
    }
    return servers_start(servers, process->connection.client, error);
}

static void report_turn(struct process *process, struct instant now)
{
    const struct engine *engine = loop_engine(process->loop);
    struct servers *servers = &process->servers;
    /* A ready replica is sent pods, which it cannot place without their policies and namespaces. */
    bool first_sync = !atomic_load(&servers->health.has_synced) && engine_is_synced(engine) &&
                      engine_has_tried_all_kinds(engine);
    if (servers->registry != NULL && (first_sync || now.monotonic_ms >= process->gauges_due_ms)) {
        process->gauges_due_ms = now.monotonic_ms + GAUGE_INTERVAL_MS;
        run_metrics_refresh(&process->metrics, now);
        servers_measure_certificates(servers);
    }
    if (first_sync) {
        atomic_store(&servers->health.has_synced, true);
    }
    health_note_turn(&servers->health);
}

static void operate(struct process *process)
{
    scheduler_prefer_latency();
    struct publisher publisher = {.snapshots = process->servers.snapshots};
    int64_t publish_due_ms = TIME_NEVER;
    while (!system_stop_requested()) {
        loop_turn(process->loop, publish_due_ms);
        struct instant now = system_now();
        if (publisher.snapshots != NULL) {
            publish_due_ms =
                publisher_update(&publisher, loop_engine(process->loop), now.monotonic_ms);
        }
        report_turn(process, now);
    }
    atomic_store(&process->servers.health.stopping, true);
    LOG(process->connection.ports.log, LOG_INFO, "stopping", {0});
    connection_wind_down(&process->connection, process->loop);
}

static void release(struct process *process)
{
    servers_stop(&process->servers);
    recorder_free(process->recorder);
    notifications_free(process->notifications);
    loop_free(process->loop);
    dry_run_fini(&process->dry_run);
    overrides_fini(&process->overrides);
    connection_fini(&process->connection);
    run_metrics_fini(&process->metrics);
    servers_fini(&process->servers);
}

static enum exit_status run(const void *options, const char *operand, struct error *error)
{
    (void)operand;
    CLEANUP(release) struct process process = {.options = options};
    if (!start(&process, error)) {
        return EXIT_ERROR;
    }
    operate(&process);
    return EXIT_OK;
}

const struct command RUN_COMMAND = {
    .name = "run",
    .summary = "Run the operator",
    .description = "Runs the operator: watches nodes and policies, and adds and removes taints, "
                   "until SIGTERM or SIGINT. An API server that cannot be reached is tried again "
                   "for ever, and nothing changes meanwhile.",
    .examples =
        {
            {"Run against the current kubeconfig context", "run"},
            {"See what it would do, with read-only rights", "run --dry-run"},
            {"Try a policy that has not been applied", "run --dry-run -f policy.yaml"},
            {"Run as one of several replicas in a cluster", "run --leader-elect"},
        },
    .groups =
        {
            {CLUSTER_FLAGS, FIELD(source)},
            {MANAGEMENT_FLAGS, FIELD(management_kubeconfig)},
            {RUN_FLAGS, 0},
            {RECURSIVE_FLAGS, FIELD(files)},
            {SERVE_FLAGS, FIELD(serve)},
            {LOG_FLAGS, FIELD(log)},
        },
    .options_bytes = sizeof(struct run_options),
    .run = run,
};
