/* Picks the agent's adapters by its flags, and runs it. */
#include <semaphore.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/agent/disks.h"
#include "adapters/agent/kmsg_log.h"
#include "adapters/agent/local_probes.h"
#include "adapters/agent/network_probe.h"
#include "adapters/agent/probe_protocol.h"
#include "adapters/agent/reboot.h"
#include "adapters/agent/state_file.h"
#include "adapters/agent/syslog_log.h"
#include "adapters/codec/agent/rules_file.h"
#include "adapters/kube/own_node.h"
#include "adapters/system/allocator.h"
#include "adapters/system/clock.h"
#include "adapters/system/signals.h"
#include "cmd/agent/commands.h"
#include "cmd/agent/flags.h"
#include "cmd/agent/runner.h"
#include "core/model/duration.h"
#include "core/model/syntax.h"

#define PERIOD_MIN_MS (SECOND_MS / 10)
#define LOOPBACK "127.0.0.1"

struct process {
    const struct agent_flags *flags;
    struct arena arena;
    struct system_log log;
    struct rule_set rules;
    struct agent_options options;
    struct agent_state saved;
    struct agent_ports ports;

    struct own_node node;
    struct kmsg_log kmsg;
    struct syslog_log syslog;
    struct filesystem_probe filesystem;
    struct service_probe kubelet;
    struct service_probe runtime;
    struct network_probe network;
};

static void release(struct process *process)
{
    kube_client_free(process->node.client);
    arena_fini(&process->arena);
}

static bool read_checks(struct process *process, struct error *error)
{
    struct string_list names = arena_split(&process->arena, process->flags->checks, ',');
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i] + strspn(names.items[i], " ");
        enum agent_check check = 0;
        while (check < CHECK_COUNT && !string_equal(name, AGENT_CHECK_NAMES[check])) {
            check++;
        }
        if (check == CHECK_COUNT) {
            return error_set(error,
                             "--checks: \"%s\" is none of kernel, filesystem, kubelet, runtime and "
                             "network",
                             name);
        }
        process->options.checks[check] = true;
    }
    return true;
}

static bool read_options(struct process *process, struct error *error)
{
    const struct agent_flags *flags = process->flags;
    struct agent_options *options = &process->options;
    if (flags->node_name == NULL) {
        return error_set(error, "agent needs --node-name");
    }
    if (!syntax_check_subdomain(flags->node_name, error)) {
        return error_wrap(error, "--node-name");
    }
    if (!duration_parse(flags->period, &options->period_ms, error)) {
        return error_wrap(error, "--period");
    }
    if (options->period_ms < PERIOD_MIN_MS || options->period_ms > HOUR_MS) {
        return error_set(error, "--period: must be between 100ms and 1h");
    }
    if (!client_config_read_file(flags->boot_id_file, &process->arena, &options->boot_id, error)) {
        return error_wrap(error, "--boot-id-file");
    }
    if (options->boot_id[0] == '\0' || strlen(options->boot_id) >= sizeof process->saved.boot_id) {
        return error_set(error, "--boot-id-file: %s holds no boot ID", flags->boot_id_file);
    }
    options->rules = &process->rules;
    options->accepts_user_lines = flags->accepts_user_lines;
    options->seed = system_seed();
    return read_checks(process, error);
}

static bool find_disks(struct process *process, struct string_list *disks, struct error *error)
{
    const struct agent_flags *flags = process->flags;
    disks_add_under("/sys", flags->filesystem_folder, &process->arena, disks);
    for (size_t i = 0; i < flags->disks.count; i++) {
        const char *disk = flags->disks.items[i];
        if (access(disk, F_OK) == 0 && disk[0] == '/' && !string_starts_with(disk, "/dev/")) {
            disks_add_under("/sys", disk, &process->arena, disks);
            continue;
        }
        const char *name = disk + (string_starts_with(disk, "/dev/") ? strlen("/dev/") : 0);
        if (name[0] == '\0' || !syntax_check_label_value(name, error)) {
            return error_set(
                error, "--disk: \"%s\" is neither a path that exists nor a name like sdb1", disk);
        }
        *ARENA_APPEND(&process->arena, disks) = name;
    }
    for (size_t i = 0; i < disks->count; i++) {
        LOG(process->ports.log, LOG_INFO, "errors of this disk count", {"disk", disks->items[i]});
    }
    if (disks->count == 0 && process->options.checks[CHECK_KERNEL]) {
        LOG(process->ports.log, LOG_WARNING,
            "found no disk of the node's own: name one with --disk", {0});
    }
    return true;
}

static bool compile_rules(struct process *process, struct error *error)
{
    struct user_rules user = {0};
    struct string_list files = process->flags->rule_files;
    for (size_t i = 0; i < files.count; i++) {
        if (!rules_file_load(files.items[i], &process->arena, &user, error)) {
            return false;
        }
    }
    struct string_list disks = {0};
    return find_disks(process, &disks, error) &&
           rule_set_compile(&process->arena, &user, disks, &process->rules, error);
}

static bool choose_checks(struct process *process, struct error *error)
{
    const struct agent_flags *flags = process->flags;
    struct arena *arena = &process->arena;
    struct agent_ports *ports = &process->ports;
    ports->kernel_log = flags->kernel_log != NULL
                            ? kmsg_log_port(&process->kmsg, flags->kernel_log)
                            : syslog_log_port(&process->syslog, flags->syslog_folder);

    process->filesystem.file = arena_format(arena, "%s/.node-warden", flags->filesystem_folder);
    process->kubelet.name = arena_format(arena, LOOPBACK ":%zu", flags->kubelet_port);
    process->runtime.name = flags->runtime_socket;
    if (string_starts_with(flags->runtime_socket, "unix://")) { /* As the kubelet spells it. */
        process->runtime.name += strlen("unix://");
    }
    ports->probes[CHECK_FILESYSTEM] = filesystem_probe_port(&process->filesystem);
    ports->probes[CHECK_KUBELET] = kubelet_probe_port(&process->kubelet);
    ports->probes[CHECK_RUNTIME] = runtime_probe_port(&process->runtime);
    ports->probes[CHECK_NETWORK] = network_probe_port(
        &process->network, arena_format(arena, "%s/" PROBE_SOCKET_NAME, flags->state_folder),
        ports->node);
    return socket_address_of_ip(LOOPBACK, (uint16_t)flags->kubelet_port, &process->kubelet.address,
                                error) &&
           socket_address_of_path(process->runtime.name, &process->runtime.address, error);
}

static void open_state(struct process *process)
{
    const char *path = arena_format(&process->arena, "%s/state.json", process->flags->state_folder);
    (void)mkdir(process->flags->state_folder, S_IRWXU);
    struct error error;
    if (!state_file_load(path, &process->saved, &error)) {
        LOG(process->ports.log, LOG_WARNING, "starting without the saved state",
            {"error", error.message});
    }
    process->ports.state = state_file_port(path);
}

static bool prepare(struct process *process, struct error *error)
{
    const struct agent_flags *flags = process->flags;
    process->ports.log = system_log_port(&process->log);
    process->ports.node = own_node_port(&process->node);
    if (!log_flags_apply(&flags->log, &process->log, error) || !read_options(process, error) ||
        !compile_rules(process, error) || !choose_checks(process, error)) {
        return false;
    }
    if (flags->reboot_file != NULL) {
        process->ports.reboot = file_reboot_port(flags->reboot_file);
    } else if (flags->reboots) {
        process->ports.reboot = systemd_reboot_port();
    }
    process->node.name = flags->node_name;
    process->node.client =
        kube_client_new(flags->cluster, process->ports.log, (struct metrics_port){0}, error);
    return process->node.client != NULL;
}

static void wake(void *semaphore)
{
    (void)sem_post(semaphore);
}

static enum exit_status run_agent(const void *flags, const char *operand, struct error *error)
{
    (void)operand;
    allocator_prefer_small();
    CLEANUP(release) struct process process = {.flags = flags};
    if (!prepare(&process, error)) {
        return EXIT_ERROR;
    }
    open_state(&process);
    sem_t stop;
    (void)sem_init(&stop, 0, 0);
    system_catch_stop(wake, &stop);

    /* From here on threads use `process`, so this function must not return. */
    if (!agent_runner_start(&process.options, &process.saved, &process.ports, error)) {
        LOG(process.ports.log, LOG_ERROR, "cannot start", {"error", error->message});
        _exit(EXIT_ERROR);
    }
    while (!system_stop_requested()) {
        (void)sem_wait(&stop);
    }
    LOG(process.ports.log, LOG_INFO, "stopping", {0});
    _exit(EXIT_OK);
}

const struct command AGENT_COMMAND = {
    .name = "agent",
    .summary = "Report this node's faults as conditions",
    .description = "Reads the kernel log, and probes the disk, the kubelet, the container runtime "
                   "and the pod network. Each of its conditions on the Node is True while that "
                   "part is broken. It runs as a DaemonSet, from the component `agent`.",
    .examples = {{"Watch only the kernel log, with rules of your own",
                  "agent --node-name n1 --checks kernel --rules rules.yaml"}},
    .groups = {{AGENT_FLAGS, 0},
               {CLUSTER_FLAGS, offsetof(struct agent_flags, cluster)},
               {LOG_FLAGS, offsetof(struct agent_flags, log)}},
    .options_bytes = sizeof(struct agent_flags),
    .run = run_agent,
};
