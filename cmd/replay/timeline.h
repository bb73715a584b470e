/* Prints what happened, a line for each thing, from nothing but the recording's own times. */
#pragma once

#include "adapters/record/reader.h"
#include "cmd/cli/printer.h"
#include "cmd/replay/filter.h"
#include "core/base/map.h"
#include "core/history/preview.h"

/* Ready once `output` and `engine` are set. */
struct timeline {
    FILE *output;
    const struct engine *engine;
    struct timeline_filter filter;
    size_t changes; /* So far, printed or not. */
    size_t lines;   /* Printed so far. */

    int64_t lead_until_ms;
    struct map statuses; /* By subject: a hash of the status that was last printed. */
    struct history_preview history;
    struct arena arena;
};

void timeline_fini(struct timeline *timeline);

void timeline_line(struct timeline *timeline, int64_t wall_ms, enum kind kind, const char *name,
                   const char *text);

/* Changes of conditions, objects and watches. */
void timeline_show_cluster(struct timeline *timeline, const struct recorded *recorded);

/* The recorded process's leadership and shutdown. */
void timeline_show_process(struct timeline *timeline, const struct record *record);

/* Changes to nodes, NodeRepairs and warnings. For an observer whose context is a timeline. */
void timeline_show_step(void *context, const struct input *input, struct instant now,
                        struct effects effects);

/* The same from a recorded effect, for a file that no engine can replay from its start. */
void timeline_show_recorded(struct timeline *timeline, const struct record *record);

/* If the effect writes a status that reads differently from the last. */
void timeline_show_status(struct timeline *timeline, int64_t wall_ms, const struct effect *effect);

/* How the recording ends, if not with a clean stop. */
void timeline_show_end(struct timeline *timeline, enum recording_end end);
