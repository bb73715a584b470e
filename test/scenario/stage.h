/* What a scenario plays on: a rehearsal, and a transcript of what the operator does to it. */
#pragma once

#include "cmd/rehearsal.h"
#include "core/base/buffer.h"
#include "core/base/map.h"
#include "test/support/depot.h"

struct stage {
    struct rehearsal rehearsal;
    struct depot depot;
    struct engine_options options;
    struct buffer transcript;
    bool verbose; /* Also show Normal Events, and the note of each Event. */

    bool operator_acts; /* The changes that are being made are its own. */
    struct input_sink watcher;
    struct map last_seen[KIND_COUNT];
    struct map last_records; /* By node uid. */
    struct arena arena;
};

/* With the operator running, at 2026-01-01T00:00:00Z. It must not move afterwards. */
void stage_init(struct stage *stage);
void stage_fini(struct stage *stage);

int64_t stage_now_ms(const struct stage *stage);
/* Lets this much time pass, and the operator work if it is running. */
void stage_run(struct stage *stage, int64_t duration_ms);
/* Lets it finish all that it would do at this moment on the wall clock, such as writing status. */
void stage_settle(struct stage *stage);

/* Adds a line of output. */
void stage_say(struct stage *stage, const char *format, ...) PRINTF_LIKE(2, 3);
