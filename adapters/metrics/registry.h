/* The metrics port: keeps every series in memory, and writes them as Prometheus text. */
#pragma once

#include "core/base/buffer.h"
#include "ports/metrics.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

enum {
    /* For one metric. Series past it are not kept, and a counter says so. */
    METRICS_SERIES_MAX = 4096
};

struct metrics_registry;

struct metrics_registry *metrics_registry_new(void);

/* NULL is fine. */
void metrics_registry_free(struct metrics_registry *registry);

struct metrics_port metrics_registry_port(struct metrics_registry *registry);

/* Appends every series, in order of name and then of labels. Any thread may call. */
void metrics_registry_write(struct metrics_registry *registry, struct buffer *text);
