/* The agent's state machine. Checks feed it, and it says what to write to the Node, what to
 * remember, and when to reboot. It writes on a change of a status or reason, and for a heartbeat.
 */
#pragma once

#include "core/agent/kernel_line.h"
#include "core/agent/probe_check.h"
#include "core/agent/rules.h"

#define AGENT_HEARTBEAT_MS (5 * MINUTE_MS)

/* The state that outlives a restart of the agent, valid only in the boot that it names. */
struct agent_state {
    char boot_id[64];
    bool has_rebooted;
    struct finding lasting[KERNEL_FAULT_TYPE_COUNT];
};

/* Its pointers must outlive the agent. */
struct agent_options {
    bool checks[CHECK_COUNT];
    const struct rule_set *rules;
    bool accepts_user_lines;
    int64_t period_ms;   /* Of the probes. */
    const char *boot_id; /* Not empty. */
    uint64_t seed;
};

struct agent;

struct agent *agent_new(const struct agent_options *options, const struct agent_state *saved);
void agent_free(struct agent *agent);

/* Says whether there is anything new for a tick. */
bool agent_on_kernel_line(struct agent *agent, const struct kernel_line *line, struct instant now);
void agent_on_kernel_end(struct agent *agent, int64_t log_time_ms, struct instant now);
void agent_on_kernel_failure(struct agent *agent, const char *cause);
void agent_on_kernel_loss(struct agent *agent, struct instant now);

void agent_on_probe_start(struct agent *agent, enum agent_check check, struct instant now);
void agent_on_probe_result(struct agent *agent, enum agent_check check,
                           const struct probe_result *result);

/* The Node's conditions, before the first tick, so that a restart moves no transition time. */
void agent_on_node(struct agent *agent, const struct agent_conditions *conditions);

/* True if `conditions` are to be written now. The outcome must be told before the next tick. */
MUST_USE bool agent_tick(struct agent *agent, struct instant now,
                         struct agent_conditions *conditions);
void agent_on_written(struct agent *agent, bool succeeded, struct instant now);

/* After a tick that had nothing to write: the monotonic time of the next one. */
int64_t agent_deadline_ms(const struct agent *agent);

/* True once in a boot: for the first request that names it. Save the state, and then reboot. */
MUST_USE bool agent_on_reboot_request(struct agent *agent, const char *annotation);

/* The reboot did not start, so a request counts again. Save the state. */
void agent_on_reboot_failure(struct agent *agent);

struct agent_state agent_state(const struct agent *agent);
