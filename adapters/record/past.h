/* A recording as a cluster to read from, in virtual time: what happened, less what the recorded
 * operator wrote, and with stand-ins for some objects. Put a mirror in front of it for writes. */
#pragma once

#include "adapters/memory/clock.h"
#include "adapters/record/eraser.h"
#include "adapters/record/reader.h"
#include "adapters/record/stand_ins.h"

/* Sees each line as its time comes. */
struct past_observer {
    void *context;
    void (*reached)(void *context, const struct recorded *recorded);
};

/* It must not move. */
struct past {
    struct memory_clock clock;
    bool is_over; /* The recording has ended or failed, and nothing more was due by then. */
    bool failed;
    struct error error;

    struct reader *reader;
    struct stand_ins *stand_ins;
    struct past_observer observer;
    const struct recorded *next; /* NULL after a failure. */
    struct eraser eraser;
    bool asked[KIND_COUNT];
    bool mentioned[KIND_COUNT];
};

/* The reader and the stand-ins must outlive it. */
void past_init(struct past *past, struct reader *reader, struct stand_ins *stand_ins,
               struct past_observer observer);
void past_fini(struct past *past);

/* It has no `send`, and its `wait` moves the clock. */
struct cluster_port past_port(struct past *past);
