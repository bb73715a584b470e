/* The series that are labelled with the name of one of our objects. */
#pragma once

#include "core/base/vector.h"
#include "core/engine.h"
#include "ports/metrics.h"

/* Zeroed but for the port, it is ready. */
struct object_metrics {
    struct metrics_port port;
    struct vector names[KIND_COUNT]; /* Of the objects that have series, sorted. */
};

void object_metrics_fini(struct object_metrics *metrics);

void object_metrics_step(struct object_metrics *metrics, struct instant now,
                         struct effects effects);
void object_metrics_refresh(struct object_metrics *metrics, const struct engine *engine,
                            struct instant now);
