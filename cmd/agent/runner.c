#include "cmd/agent/runner.h"

#include "adapters/system/clock.h"
#include "adapters/system/condvar.h"
#include "adapters/system/ticker.h"
#include "core/base/memory.h"
#include "core/base/random.h"

#define RETRY_FIRST_MS SECOND_MS
#define RETRY_MAX_MS (20 * SECOND_MS)

struct probe_job {
    struct runner *runner;
    enum agent_check check;
};

struct runner {
    struct agent_ports ports;
    int64_t period_ms;
    struct condvar condvar; /* Guards the agent. Notifying it asks for a tick. */
    struct agent *agent;
    struct probe_job probe_jobs[CHECK_COUNT];

    pthread_mutex_t saving; /* So that an older state is never saved over a newer one. */

    /* Each of the rest belongs to one thread. */
    bool is_log_read;
    bool has_read_node;
    unsigned read_failures;
    unsigned watch_failures;
    struct agent_conditions logged;
};

static void leave_and_tick(struct runner *runner)
{
    condvar_notify(&runner->condvar);
    condvar_unlock(&runner->condvar);
}

static int64_t back_off(const struct runner *runner, const char *message, const struct error *error,
                        unsigned *failures)
{
    LOG(runner->ports.log, LOG_WARNING, message, {"error", error->message});
    return random_backoff_ms(&(struct random){system_seed()}, ++*failures, RETRY_FIRST_MS,
                             RETRY_MAX_MS);
}

/* A failure stops nothing: a node that cannot write is one that needs reporting, or rebooting. */
static void save_state(struct runner *runner)
{
    pthread_mutex_lock(&runner->saving);
    condvar_lock(&runner->condvar);
    struct agent_state state = agent_state(runner->agent);
    condvar_unlock(&runner->condvar);
    struct error error;
    if (!runner->ports.state.save(runner->ports.state.self, &state, &error)) {
        LOG(runner->ports.log, LOG_WARNING, "cannot save the state", {"error", error.message});
    }
    pthread_mutex_unlock(&runner->saving);
}

static void accept_line(void *context, const struct kernel_line *line)
{
    struct runner *runner = context;
    condvar_lock(&runner->condvar);
    bool has_set_fault = agent_on_kernel_line(runner->agent, line, system_now());
    if (has_set_fault) {
        condvar_notify(&runner->condvar);
    }
    condvar_unlock(&runner->condvar);
    if (has_set_fault) {
        save_state(runner);
    }
}

static void note_loss(void *context)
{
    struct runner *runner = context;
    condvar_lock(&runner->condvar);
    agent_on_kernel_loss(runner->agent, system_now());
    leave_and_tick(runner);
}

static int64_t follow_kernel_log(void *context)
{
    struct runner *runner = context;
    struct kernel_log_port log = runner->ports.kernel_log;
    int64_t log_time_ms = TIME_UNSET;
    struct error error;
    bool was_read = runner->is_log_read;
    struct kernel_line_sink sink = {runner, accept_line, note_loss};
    runner->is_log_read = log.read(log.self, sink, &log_time_ms, &error);
    if (was_read && runner->is_log_read) {
        return 0;
    }
    condvar_lock(&runner->condvar);
    if (runner->is_log_read) {
        agent_on_kernel_end(runner->agent, log_time_ms, system_now());
    } else {
        agent_on_kernel_failure(runner->agent, error.message);
    }
    leave_and_tick(runner);
    return runner->is_log_read ? 0 : SECOND_MS;
}

static int64_t run_probe(void *context)
{
    const struct probe_job *job = context;
    struct runner *runner = job->runner;
    struct probe_port probe = runner->ports.probes[job->check];
    struct instant start = system_now();
    condvar_lock(&runner->condvar);
    agent_on_probe_start(runner->agent, job->check, start);
    leave_and_tick(runner);

    struct probe_result result = probe.run(probe.self, runner->period_ms);

    condvar_lock(&runner->condvar);
    agent_on_probe_result(runner->agent, job->check, &result);
    leave_and_tick(runner);
    return max_i64(0, start.monotonic_ms + runner->period_ms - system_now().monotonic_ms);
}

static int64_t read_node(struct runner *runner)
{
    struct own_node_port node = runner->ports.node;
    CLEANUP(buffer_fini) struct buffer request = {0};
    struct agent_conditions conditions;
    struct error error;
    if (!node.get(node.self, &conditions, &request, &error)) {
        return back_off(runner, "cannot read the node", &error, &runner->read_failures);
    }
    condvar_lock(&runner->condvar);
    agent_on_node(runner->agent, &conditions);
    condvar_unlock(&runner->condvar);
    runner->has_read_node = true;
    return 0;
}

static void log_changes(struct runner *runner, const struct agent_conditions *conditions)
{
    for (enum fault_type type = 0; type < FAULT_TYPE_COUNT; type++) {
        const struct finding *finding = &conditions->findings[type];
        if (!string_equal(finding->reason, runner->logged.findings[type].reason)) {
            LOG(runner->ports.log, finding->status == CONDITION_FALSE ? LOG_INFO : LOG_WARNING,
                "condition changed", {"type", FAULT_TYPE_NAMES[type]},
                {"status", condition_status_name(finding->status)}, {"reason", finding->reason},
                {"evidence", finding->message});
        }
    }
    runner->logged = *conditions;
}

static int64_t report(void *context)
{
    struct runner *runner = context;
    if (!runner->has_read_node) {
        return read_node(runner);
    }
    struct agent_conditions conditions;
    condvar_lock(&runner->condvar);
    for (struct instant now; now = system_now(), !agent_tick(runner->agent, now, &conditions);) {
        int64_t wait_ms = min_i64(agent_deadline_ms(runner->agent) - now.monotonic_ms, HOUR_MS);
        (void)condvar_wait(&runner->condvar, &wait_ms);
    }
    condvar_unlock(&runner->condvar);

    log_changes(runner, &conditions);
    struct error error;
    bool is_written = runner->ports.node.write(runner->ports.node.self, &conditions, &error);
    if (!is_written) {
        LOG(runner->ports.log, LOG_WARNING, "cannot write the conditions",
            {"error", error.message});
    }
    condvar_lock(&runner->condvar);
    agent_on_written(runner->agent, is_written, system_now());
    condvar_unlock(&runner->condvar);
    return 0;
}

/* Fails if a reboot was due and did not start. */
static bool consider_reboot(struct runner *runner, const char *request, struct error *error)
{
    condvar_lock(&runner->condvar);
    bool is_due = agent_on_reboot_request(runner->agent, request);
    condvar_unlock(&runner->condvar);
    if (!is_due) {
        return true;
    }
    save_state(runner);
    LOG(runner->ports.log, LOG_WARNING, "rebooting", {"request", request});
    if (runner->ports.reboot.reboot(runner->ports.reboot.self, error)) {
        return true;
    }
    condvar_lock(&runner->condvar);
    agent_on_reboot_failure(runner->agent);
    condvar_unlock(&runner->condvar);
    save_state(runner);
    return false;
}

/* The watch only says when to look. It may lag, and show a request that has been withdrawn. */
static int64_t follow_reboot_requests(void *context)
{
    struct runner *runner = context;
    struct own_node_port node = runner->ports.node;
    CLEANUP(buffer_fini) struct buffer request = {0};
    struct agent_conditions conditions;
    struct error error;
    if (node.get(node.self, &conditions, &request, &error)) {
        if (!consider_reboot(runner, buffer_string(&request), &error)) {
            return back_off(runner, "cannot reboot", &error, &runner->watch_failures);
        }
        if (node.await_reboot_request(node.self, buffer_string(&request), &error)) {
            runner->watch_failures = 0;
            return SECOND_MS / 4;
        }
    }
    return back_off(runner, "cannot watch the node", &error, &runner->watch_failures);
}

bool agent_runner_start(const struct agent_options *options, const struct agent_state *saved,
                        const struct agent_ports *ports, struct error *error)
{
    struct runner *runner = memory_new(sizeof *runner);
    runner->ports = *ports;
    runner->period_ms = options->period_ms;
    runner->agent = agent_new(options, saved);
    condvar_init(&runner->condvar);
    pthread_mutex_init(&runner->saving, NULL);

    for (enum agent_check check = CHECK_FILESYSTEM; check < CHECK_COUNT; check++) {
        runner->probe_jobs[check] = (struct probe_job){runner, check};
        if (options->checks[check] &&
            ticker_new(run_probe, &runner->probe_jobs[check], error) == NULL) {
            return false;
        }
    }
    return (!options->checks[CHECK_KERNEL] ||
            ticker_new(follow_kernel_log, runner, error) != NULL) &&
           (ports->reboot.reboot == NULL ||
            ticker_new(follow_reboot_requests, runner, error) != NULL) &&
           ticker_new(report, runner, error) != NULL;
}
