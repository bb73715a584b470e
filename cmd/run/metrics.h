/* Feeds the metrics from the loop. A heartbeat costs one increment; gauges are read on a timer. */
#pragma once

#include "cmd/loop.h"
#include "cmd/run/object_metrics.h"
#include "cmd/run/write_metrics.h"

struct run_metrics {
    struct loop *loop;
    struct metrics_port metrics;
    size_t unrecorded_events[KIND_COUNT];
    struct object_metrics objects;
    struct write_metrics writes;
};

/* Observes the loop from its first turn, so it must not move. A zeroed one may be finished too. */
void run_metrics_init(struct run_metrics *run_metrics, struct loop *loop,
                      struct metrics_port metrics);
void run_metrics_fini(struct run_metrics *run_metrics);

/* Between turns: brings the gauges up to date, and drops the series of objects that are gone. */
void run_metrics_refresh(struct run_metrics *run_metrics, struct instant now);
