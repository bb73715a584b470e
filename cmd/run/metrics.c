#include "cmd/run/metrics.h"

#include "core/view.h"

static const struct metric BUILD_INFO = {"node_warden_build_info",
                                         "Always 1. The label is the program's version.",
                                         METRIC_GAUGE, .labels = {"version"}};

static const struct metric LEADER = {"node_warden_leader",
                                     "1 if this replica may write, 0 if it stands by.",
                                     METRIC_GAUGE, .labels = {0}};

static const struct metric WATCH_UP = {
    "node_warden_watch_up", "1 if the cache of this kind is complete and its watch is up.",
    METRIC_GAUGE, .labels = {"kind"}};

static const struct metric WATCH_EVENTS = {"node_warden_watch_events_total",
                                           "Objects and deletions received from lists and watches.",
                                           METRIC_COUNTER, .labels = {"kind"}};

static const struct metric OBJECTS = {"node_warden_objects", "Objects in the cache.", METRIC_GAUGE,
                                      .labels = {"kind"}};

static void stepped(void *context, const struct input *input, struct instant now,
                    struct effects effects)
{
    struct run_metrics *run_metrics = context;
    if (input->type == INPUT_UPSERT_NODE) {
        run_metrics->unrecorded_events[KIND_NODE]++;
    } else if (input->type == INPUT_UPSERT_OBJECT || input->type == INPUT_DELETE) {
        run_metrics->unrecorded_events[input->kind]++;
    }
    if (effects.count > 0 || input->type == INPUT_REPLY) {
        write_metrics_step(&run_metrics->writes, input, now, effects);
        object_metrics_step(&run_metrics->objects, now, effects);
    }
}

void run_metrics_init(struct run_metrics *run_metrics, struct loop *loop,
                      struct metrics_port metrics)
{
    *run_metrics = (struct run_metrics){loop, metrics, .objects.port = metrics};
    write_metrics_init(&run_metrics->writes, metrics);
    METRIC_RECORD(metrics, &BUILD_INFO, 1, NODE_WARDEN_VERSION);
    loop_observe(loop, (struct loop_observer){run_metrics, stepped});
}

void run_metrics_fini(struct run_metrics *run_metrics)
{
    object_metrics_fini(&run_metrics->objects);
    write_metrics_fini(&run_metrics->writes);
}

void run_metrics_refresh(struct run_metrics *run_metrics, struct instant now)
{
    const struct engine *engine = loop_engine(run_metrics->loop);
    struct metrics_port metrics = run_metrics->metrics;
    METRIC_RECORD(metrics, &LEADER, loop_is_leader(run_metrics->loop), NULL);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (kind_names(kind)->lazy && !view_kind_is_watched(engine, kind)) {
            continue; /* A watch that is not needed is not down. */
        }
        const char *name = kind_names(kind)->kind;
        METRIC_RECORD(metrics, &WATCH_UP, view_kind_is_synced(engine, kind), name);
        METRIC_RECORD(metrics, &OBJECTS, (double)view_count(engine, kind), name);
        METRIC_RECORD(metrics, &WATCH_EVENTS, (double)run_metrics->unrecorded_events[kind], name);
        run_metrics->unrecorded_events[kind] = 0;
    }
    object_metrics_refresh(&run_metrics->objects, engine, now);
    write_metrics_refresh(&run_metrics->writes, engine);
}
