/* Feeds the metrics from the loop. A heartbeat costs one increment; gauges are read in a sweep. */
#pragma once

#include "cmd/loop.h"
#include "ports/metrics.h"

struct instrument;

/* Observes the loop, so it is made before the first turn and freed after the last. */
struct instrument *instrument_new(struct loop *loop, struct metrics_port metrics,
                                  size_t node_writes_max);

/* NULL is fine. */
void instrument_free(struct instrument *instrument);

/* Between turns: brings the gauges up to date, and drops the series of objects that are gone. */
void instrument_refresh(struct instrument *instrument, struct instant now);
