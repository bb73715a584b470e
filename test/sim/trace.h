/* The trace of one run, for whoever has to understand a failure. All of it is off unless asked. */
#pragma once

#include "test/sim/network.h"
#include "test/sim/process.h"

/* A watcher of the cluster; its context is the world. */
void trace_change(void *world, const struct input *input);
void trace_input(const struct process *process, const struct input *input);
void trace_inflight_request(struct world *world, const struct inflight_request *sent,
                            const char *verb);
struct log_port trace_log_port(struct process *process);
