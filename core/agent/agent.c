#include "core/agent/agent.h"

#include <stdio.h>
#include <string.h>

#include "core/agent/kernel_check.h"
#include "core/base/memory.h"
#include "core/base/random.h"

#define REBOOT_REQUEST_PREFIX "v1;boot="
#define WRITE_GAP_MS (SECOND_MS / 4)
#define RETRY_FIRST_MS (SECOND_MS / 2)
#define RETRY_MAX_MS (20 * SECOND_MS)

static const enum fault_type PROBE_TYPES[CHECK_COUNT] = {
    [CHECK_FILESYSTEM] = FAULT_FILESYSTEM,
    [CHECK_KUBELET] = FAULT_KUBELET,
    [CHECK_RUNTIME] = FAULT_RUNTIME,
    [CHECK_NETWORK] = FAULT_POD_NETWORK,
};

struct agent {
    struct agent_options options;
    struct arena arena;
    struct random random;
    struct kernel_check kernel;
    struct probe_check probes[CHECK_COUNT]; /* From CHECK_FILESYSTEM on. */
    bool has_rebooted;

    struct agent_conditions node;       /* As last read, with all that was sent since. */
    bool is_reported[FAULT_TYPE_COUNT]; /* By this process. */
    unsigned write_failures;
    int64_t earliest_write_ms; /* These three are monotonic. */
    int64_t next_write_ms;
    int64_t deadline_ms;
};

struct agent *agent_new(const struct agent_options *options, const struct agent_state *saved)
{
    assert(options->boot_id[0] != '\0');
    struct agent *agent = memory_new(sizeof *agent);
    agent->options = *options;
    agent->random.state = options->seed;
    agent->next_write_ms = TIME_NEVER;
    kernel_check_init(&agent->kernel, options->rules, &agent->arena);
    for (enum agent_check check = CHECK_FILESYSTEM; check < CHECK_COUNT; check++) {
        probe_check_init(&agent->probes[check], check);
    }
    if (string_equal(saved->boot_id, options->boot_id)) {
        agent->has_rebooted = saved->has_rebooted;
        memcpy(agent->kernel.lasting, saved->lasting, sizeof saved->lasting);
    }
    return agent;
}

void agent_free(struct agent *agent)
{
    arena_fini(&agent->arena);
    free(agent);
}

bool agent_on_kernel_line(struct agent *agent, const struct kernel_line *line, struct instant now)
{
    return (line->from_kernel || agent->options.accepts_user_lines) &&
           kernel_check_on_line(&agent->kernel, line, now);
}

void agent_on_kernel_end(struct agent *agent, int64_t log_time_ms, struct instant now)
{
    kernel_check_on_end(&agent->kernel, log_time_ms, now);
}

void agent_on_kernel_failure(struct agent *agent, const char *cause)
{
    kernel_check_on_failure(&agent->kernel, cause);
}

void agent_on_kernel_loss(struct agent *agent, struct instant now)
{
    kernel_check_on_loss(&agent->kernel, now);
}

void agent_on_probe_start(struct agent *agent, enum agent_check check, struct instant now)
{
    /* The other probes have timeouts, and may wait for the API server, which is not the node's
     * fault. Nothing can interrupt a write to a dead disk. */
    if (check == CHECK_FILESYSTEM) {
        probe_check_on_start(&agent->probes[check], agent->options.period_ms, now);
    }
}

void agent_on_probe_result(struct agent *agent, enum agent_check check,
                           const struct probe_result *result)
{
    probe_check_on_result(&agent->probes[check], result);
}

void agent_on_node(struct agent *agent, const struct agent_conditions *conditions)
{
    agent->node = *conditions;
    for (enum agent_check check = CHECK_FILESYSTEM; check < CHECK_COUNT; check++) {
        if (conditions->findings[PROBE_TYPES[check]].status != CONDITION_UNKNOWN) {
            probe_check_on_earlier_answer(&agent->probes[check]);
        }
    }
}

/* Of two checks behind one condition, the greater weight decides. Health needs both. */
static int weight(const struct finding *finding)
{
    if (!finding_exists(finding)) {
        return 2;
    }
    return finding->status == CONDITION_TRUE ? 3 : finding->status == CONDITION_UNKNOWN;
}

/* NULL without a verdict. */
static const struct finding *current_finding(const struct agent *agent, enum fault_type type)
{
    const struct finding *finding = NULL;
    if (agent->options.checks[CHECK_KERNEL] && (int)type < KERNEL_FAULT_TYPE_COUNT) {
        finding = kernel_check_finding(&agent->kernel, type);
    }
    for (enum agent_check check = CHECK_FILESYSTEM; check < CHECK_COUNT; check++) {
        const struct finding *probed = &agent->probes[check].finding;
        if (agent->options.checks[check] && PROBE_TYPES[check] == type &&
            (finding == NULL || weight(probed) > weight(finding))) {
            finding = probed;
        }
    }
    return finding != NULL && finding_exists(finding) ? finding : NULL;
}

static bool has_unwritten_change(const struct agent *agent)
{
    for (enum fault_type type = 0; type < FAULT_TYPE_COUNT; type++) {
        const struct finding *finding = current_finding(agent, type);
        const struct finding *written = &agent->node.findings[type];
        if (finding != NULL && (!agent->is_reported[type] || finding->status != written->status ||
                                !string_equal(finding->reason, written->reason))) {
            return true;
        }
    }
    return false;
}

static struct agent_conditions report(struct agent *agent, struct instant now)
{
    struct agent_conditions conditions = {.heartbeat_ms = now.wall_ms};
    for (enum fault_type type = 0; type < FAULT_TYPE_COUNT; type++) {
        const struct finding *finding = current_finding(agent, type);
        if (finding == NULL) {
            continue;
        }
        struct finding *written = &agent->node.findings[type];
        if (!finding_exists(written) || written->status != finding->status) {
            agent->node.transition_ms[type] = now.wall_ms;
        }
        agent->is_reported[type] = true;
        conditions.findings[type] = *written = *finding;
        conditions.transition_ms[type] = agent->node.transition_ms[type];
    }
    return conditions;
}

bool agent_tick(struct agent *agent, struct instant now, struct agent_conditions *conditions)
{
    agent->deadline_ms = min_i64(kernel_check_expire(&agent->kernel, now),
                                 probe_check_expire(&agent->probes[CHECK_FILESYSTEM], now));
    int64_t write_ms =
        has_unwritten_change(agent) ? agent->earliest_write_ms : agent->next_write_ms;
    if (now.monotonic_ms < write_ms) {
        agent->deadline_ms = min_i64(agent->deadline_ms, write_ms);
        return false;
    }
    *conditions = report(agent, now);
    return true;
}

void agent_on_written(struct agent *agent, bool succeeded, struct instant now)
{
    if (succeeded) {
        /* Agents that started together drift apart. */
        int64_t early_ms = (int64_t)random_below(&agent->random, AGENT_HEARTBEAT_MS / 10);
        agent->write_failures = 0;
        agent->earliest_write_ms = now.monotonic_ms + WRITE_GAP_MS;
        agent->next_write_ms = now.monotonic_ms + AGENT_HEARTBEAT_MS - early_ms;
    } else {
        agent->earliest_write_ms = agent->next_write_ms =
            now.monotonic_ms + random_backoff_ms(&agent->random, ++agent->write_failures,
                                                 RETRY_FIRST_MS, RETRY_MAX_MS);
    }
}

int64_t agent_deadline_ms(const struct agent *agent)
{
    return agent->deadline_ms;
}

bool agent_on_reboot_request(struct agent *agent, const char *annotation)
{
    if (agent->has_rebooted || !string_starts_with(annotation, REBOOT_REQUEST_PREFIX) ||
        !string_equal(annotation + strlen(REBOOT_REQUEST_PREFIX), agent->options.boot_id)) {
        return false;
    }
    agent->has_rebooted = true;
    return true;
}

void agent_on_reboot_failure(struct agent *agent)
{
    agent->has_rebooted = false;
}

struct agent_state agent_state(const struct agent *agent)
{
    struct agent_state state = {.has_rebooted = agent->has_rebooted};
    (void)snprintf(state.boot_id, sizeof state.boot_id, "%s", agent->options.boot_id);
    memcpy(state.lasting, agent->kernel.lasting, sizeof state.lasting);
    return state;
}
