/* The controller_runtime_* and workqueue_* series, for dashboards made for Go operators.
 *
 * There a reconcile brings one object to its wanted state, and waits in the workqueue for a worker.
 * Here deciding takes microseconds, and what takes time and can fail is the write. So a reconcile
 * is one request of the engine's, from being sent to its reply, and the queue holds the nodes whose
 * write is ready and waits for a free slot. */
#pragma once

#include "core/base/vector.h"
#include "core/engine.h"
#include "ports/metrics.h"

struct write_metrics {
    struct metrics_port port;
    struct vector inflight; /* The requests without a reply, oldest first. */
    size_t sent;            /* Since the last refresh. */
    size_t depth;           /* At the last refresh. */
};

void write_metrics_init(struct write_metrics *metrics, struct metrics_port port);
void write_metrics_fini(struct write_metrics *metrics);

void write_metrics_step(struct write_metrics *metrics, const struct input *input,
                        struct instant now, struct effects effects);

void write_metrics_refresh(struct write_metrics *metrics, const struct engine *engine);
