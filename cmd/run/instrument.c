#include "cmd/run/instrument.h"

#include "cmd/run/instrument_objects.h"
#include "cmd/run/instrument_writes.h"
#include "core/base/memory.h"
#include "core/view.h"

static const struct metric BUILD_INFO = {
    .name = "node_warden_build_info",
    .help = "Always 1. The label is the program's version.",
    .type = METRIC_GAUGE,
    .labels = {"version"},
};

static const struct metric LEADER = {
    .name = "node_warden_leader",
    .help = "1 if this replica may write, 0 if it stands by.",
    .type = METRIC_GAUGE,
};

static const struct metric WATCH_UP = {
    .name = "node_warden_watch_up",
    .help = "1 if the cache of this kind is complete and its watch is up.",
    .type = METRIC_GAUGE,
    .labels = {"kind"},
};

static const struct metric WATCH_EVENTS = {
    .name = "node_warden_watch_events_total",
    .help = "Objects and deletions received from lists and watches.",
    .type = METRIC_COUNTER,
    .labels = {"kind"},
};

static const struct metric OBJECTS = {
    .name = "node_warden_objects",
    .help = "Objects in the cache.",
    .type = METRIC_GAUGE,
    .labels = {"kind"},
};

struct instrument {
    struct loop *loop;
    struct metrics_port metrics;
    size_t unrecorded_events[KIND_COUNT];
    struct object_meter objects;
    struct write_meter writes;
};

static void stepped(void *context, const struct input *input, struct instant now,
                    struct effects effects)
{
    struct instrument *instrument = context;
    if (input->type == INPUT_UPSERT_NODE) {
        instrument->unrecorded_events[KIND_NODE]++;
    } else if (input->type == INPUT_UPSERT_OBJECT || input->type == INPUT_DELETE) {
        instrument->unrecorded_events[input->kind]++;
    }
    if (effects.count == 0 && input->type != INPUT_REPLY) {
        return;
    }
    write_meter_step(&instrument->writes, input, now, effects);
    for (size_t i = 0; i < effects.count; i++) {
        if (effects.items[i].type == EFFECT_CHANGED) {
            object_meter_change(&instrument->objects, &effects.items[i].change, now);
        } else if (effects.items[i].type == EFFECT_EVENT) {
            object_meter_event(&instrument->objects, &effects.items[i].event);
        }
    }
}

struct instrument *instrument_new(struct loop *loop, struct metrics_port metrics,
                                  size_t node_writes_max)
{
    struct instrument *instrument = memory_new(sizeof *instrument);
    instrument->loop = loop;
    instrument->metrics = metrics;
    instrument->objects.metrics = metrics;
    write_meter_init(&instrument->writes, metrics, node_writes_max);
    METRIC_RECORD(metrics, &BUILD_INFO, 1, NODE_WARDEN_VERSION);
    loop_observe(loop, (struct loop_observer){instrument, stepped});
    return instrument;
}

void instrument_free(struct instrument *instrument)
{
    if (instrument != NULL) {
        object_meter_fini(&instrument->objects);
        write_meter_fini(&instrument->writes);
        free(instrument);
    }
}

void instrument_refresh(struct instrument *instrument, struct instant now)
{
    const struct engine *engine = loop_engine(instrument->loop);
    struct metrics_port metrics = instrument->metrics;
    METRIC_RECORD(metrics, &LEADER, loop_is_leader(instrument->loop), NULL);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (kind == KIND_NAMESPACE && !view_kind_is_watched(engine, kind)) {
            continue; /* A watch that is not needed is not down. */
        }
        const char *name = kind_names(kind)->kind;
        METRIC_RECORD(metrics, &WATCH_UP, view_kind_is_synced(engine, kind), name);
        METRIC_RECORD(metrics, &OBJECTS, (double)view_count(engine, kind), name);
        METRIC_RECORD(metrics, &WATCH_EVENTS, (double)instrument->unrecorded_events[kind], name);
        instrument->unrecorded_events[kind] = 0;
    }
    object_meter_refresh(&instrument->objects, engine, now);
    write_meter_refresh(&instrument->writes, engine);
}
