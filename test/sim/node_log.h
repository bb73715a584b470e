/* Every change to the nodes, from which a list is served as a cache that lags would serve it. */
#pragma once

#include "adapters/memory/clock.h"
#include "adapters/memory/queued_input.h"

struct node_log_entry {
    struct queued_input *change;
    int64_t at_ms;
};

struct node_log {
    struct memory_cluster *cluster;
    const struct memory_clock *clock;
    struct input_sink watcher;
    struct arena arena;
    struct {
        struct node_log_entry *items;
        size_t count;
    } entries;
};

/* The cluster must have no node yet, and the log must not move afterwards. */
void node_log_init(struct node_log *log, struct memory_cluster *cluster,
                   const struct memory_clock *clock);
void node_log_fini(struct node_log *log);

/* The nodes as they were `lag_ms` ago, the end of that sync, and then every change since. */
void node_log_list(const struct node_log *log, int64_t lag_ms, struct input_sink sink);
