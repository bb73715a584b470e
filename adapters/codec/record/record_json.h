/* One line of a recording. docs/formats.md describes the format. */
#pragma once

#include "adapters/codec/bytes/span.h"
#include "core/base/buffer.h"
#include "core/engine.h"

enum {
    RECORDING_VERSION = 1,
    /* An input that comes this long after the engine's deadline is marked as late. */
    RECORDING_LATE_MS = 250,
};

enum record_type {
    RECORD_HEADER,
    RECORD_INPUT,
    RECORD_HEARTBEAT, /* A node's upsert that moved only its version and heartbeat times. */
    RECORD_EFFECT,    /* Of the input before it. */
    RECORD_END,
};

enum recording_end {
    RECORDING_STOPPED,
    RECORDING_FULL,
    RECORDING_UNFINISHED, /* The file has no end marker. Never written. */
};

/* Only the fields of its type count. */
struct record {
    enum record_type type;

    struct engine_options options;
    const char *release;
    bool continued; /* The file begins in the middle of a run, with what the caches held. */

    struct instant now;
    bool late;
    struct input input; /* When decoded, it points to the node or the reply below. */
    struct node node;   /* A heartbeat has only the name, the version and the heartbeat times. */
    struct reply reply; /* Without its type, which the request has. */

    struct effect effect;
    enum recording_end end;
};

/* Log lines are left to the log, and a repair's progress is in its Events. */
bool record_keeps_effect(const struct effect *effect);

/* Appends the line, with its newline. */
void record_encode(struct buffer *out, const struct record *record);

/* The record's strings are the arena's. Release it with record_fini(), also after a failure. */
MUST_USE bool record_decode(struct span line, struct arena *arena, struct record *record,
                            struct error *error);
void record_fini(struct record *record);
