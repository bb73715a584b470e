/* The process_* series, as Prometheus' client libraries define them. */
#pragma once

#include "core/base/buffer.h"

/* Measures the process and appends the series. Those that need /proc are left out without it. */
void process_metrics_write(int64_t started_wall_ms, struct buffer *text);
