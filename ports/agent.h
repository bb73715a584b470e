/* The agent's ports to its machine and to the cluster. Any call may block, so each port is used
 * from a thread of its own. */
#pragma once

#include "core/agent/agent.h"
#include "core/agent/peers.h"
#include "core/base/buffer.h"

struct kernel_line_sink {
    void *context;
    void (*accept)(void *context, const struct kernel_line *line);
    void (*note_loss)(void *context); /* Lines may have left the log unread. */
};

struct kernel_log_port {
    void *self;
    /* Delivers lines up to the log's end. The first call begins with the oldest, and later calls
     * wait for new ones. `log_time_ms` becomes the log's clock at that end, or TIME_UNSET. */
    bool (*read)(void *self, struct kernel_line_sink sink, int64_t *log_time_ms,
                 struct error *error);
};

struct probe_port {
    void *self;
    struct probe_result (*run)(void *self, int64_t timeout_ms);
};

struct reboot_port {
    const void *self;
    bool (*reboot)(const void *self, struct error *error);
};

struct agent_state_port {
    const void *self;
    bool (*save)(const void *self, const struct agent_state *state, struct error *error);
};

/* Any thread may call these. */
struct own_node_port {
    void *self;
    /* `reboot_request` becomes the annotation's value, which is empty if there is none. */
    bool (*get)(void *self, struct agent_conditions *conditions, struct buffer *reboot_request,
                struct error *error);
    bool (*write)(void *self, const struct agent_conditions *conditions, struct error *error);
    /* Returns when the annotation may no longer be `known`, or after some minutes. */
    bool (*await_reboot_request)(void *self, const char *known, struct error *error);
    bool (*list_peers)(void *self, struct peers *peers, struct error *error);
};
