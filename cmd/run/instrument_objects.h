/* The series that are labelled with the name of a policy or a budget. */
#pragma once

#include "core/base/vector.h"
#include "core/engine.h"
#include "ports/metrics.h"

/* Zeroed but for the port, it is ready. */
struct object_meter {
    struct metrics_port metrics;
    struct vector names[KIND_COUNT]; /* Of the objects that have series, sorted. */
};

void object_meter_fini(struct object_meter *meter);

void object_meter_change(struct object_meter *meter, const struct change *change,
                         struct instant now);

void object_meter_event(struct object_meter *meter, const struct event *event);

void object_meter_refresh(struct object_meter *meter, const struct engine *engine,
                          struct instant now);
