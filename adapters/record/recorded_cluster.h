/* A recording as a cluster to read from, in virtual time: what happened, less what the recorded
 * operator wrote. Put a dry-run cluster in front of it for writes. */
#pragma once

#include "adapters/memory/clock.h"
#include "adapters/record/reader.h"
#include "adapters/record/write_filter.h"
#include "ports/cluster.h"

/* Sees each line as its time comes. */
struct recorded_cluster_observer {
    void *context;
    void (*reached)(void *context, const struct recorded *recorded);
};

/* Must not move once initialised. */
struct recorded_cluster {
    struct memory_clock clock;
    bool is_over; /* The recording has ended or failed, and nothing more was due by then. */
    bool failed;
    struct error error;

    struct reader *reader;
    struct recorded_cluster_observer observer;
    const struct recorded *next; /* NULL after a failure. */
    struct write_filter filter;
    bool asked[KIND_COUNT];
    bool mentioned[KIND_COUNT];
};

/* The reader must outlive the cluster. */
void recorded_cluster_init(struct recorded_cluster *cluster, struct reader *reader,
                           struct recorded_cluster_observer observer);
void recorded_cluster_fini(struct recorded_cluster *cluster);

/* The port has no `send`, and its `wait` moves the clock. */
struct cluster_port recorded_cluster_port(struct recorded_cluster *cluster);
