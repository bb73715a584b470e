/* A dry run of the past: the real loop reads the recording, and writes to a copy in memory. */
#include "adapters/memory/discard.h"
#include "adapters/memory/dry_run_cluster.h"
#include "adapters/record/overrides.h"
#include "adapters/record/recorded_cluster.h"
#include "cmd/loop.h"
#include "cmd/replay/replay.h"
#include "cmd/replay/timeline.h"
#include "core/model/timestamp.h"
#include "core/view.h"

struct what_if {
    struct overrides overrides;
    struct timeline timeline;
    size_t recorded_changes;
};

static void what_if_fini(struct what_if *what_if)
{
    overrides_fini(&what_if->overrides);
    timeline_fini(&what_if->timeline);
}

static void on_recorded(void *context, const struct recorded *recorded)
{
    struct what_if *what_if = context;
    const struct record *record = &recorded->record;
    if (record->type == RECORD_EFFECT && record->effect.type == EFFECT_CHANGED) {
        what_if->recorded_changes++;
    }
    const struct object *object =
        record->input.type == INPUT_UPSERT_OBJECT ? record->input.object : NULL;
    const struct object *override =
        object != NULL ? overrides_displacing(&what_if->overrides, object) : NULL;
    if (override == NULL || object->deleting) {
        timeline_show_cluster(&what_if->timeline, recorded);
    } else if (recorded->change.object_before == NULL) {
        timeline_line(
            &what_if->timeline, record->now.wall_ms, object->kind, object->name,
            arena_format(&what_if->timeline.arena, "replaced by %s from -f", override->name));
    }
}

static void on_handled(void *timeline, const struct input *input, struct instant now,
                       struct effects effects)
{
    timeline_show_step(timeline, input, now, effects);
    for (size_t i = 0; i < effects.count; i++) {
        timeline_show_status(timeline, now.wall_ms, &effects.items[i]);
    }
}

static void conclude(struct what_if *what_if, const struct engine *engine, enum recording_end end)
{
    struct timeline *timeline = &what_if->timeline;
    timeline_show_end(timeline, end);
    CLEANUP(arena_fini) struct arena arena = {0};
    struct waits waits = view_waits(engine, &arena);
    for (size_t i = 0; i < waits.count; i++) {
        const struct wait *wait = &waits.items[i];
        if (!timeline_filter_admits(&timeline->filter, TIME_NEVER, wait->node, "")) {
            continue;
        }
        bool timed = wait->until_ms != TIME_NEVER;
        line_print(timeline->output, "Still waiting at the end: Node/%s, by %s/%s: %s%s%s",
                   wait->node, kind_names(wait->by.kind)->kind, wait->by.name, wait->reason,
                   timed ? " until " : "", timed ? timestamp_format(wait->until_ms, 0).text : "");
    }
    line_print(timeline->output,
               "It would have made %zu change%s to nodes, where the recording has %zu.",
               timeline->changes, string_plural(timeline->changes), what_if->recorded_changes);
}

static bool simulate(struct what_if *what_if, struct reader *reader, struct error *error)
{
    CLEANUP(recorded_cluster_fini) struct recorded_cluster recorded_cluster;
    recorded_cluster_init(&recorded_cluster, reader,
                          (struct recorded_cluster_observer){what_if, on_recorded});
    struct dry_run_cluster *dry_run_cluster = dry_run_cluster_new(
        overrides_port(&what_if->overrides, recorded_cluster_port(&recorded_cluster)));
    struct loop_ports ports = {dry_run_cluster_port(dry_run_cluster),
                               memory_clock_port(&recorded_cluster.clock), discard_events_port(),
                               discard_log_port()};
    struct loop *loop = loop_new(reader_options(reader), NULL, ports);
    what_if->timeline.engine = loop_engine(loop);
    loop_observe(loop, (struct loop_observer){&what_if->timeline, on_handled});
    while (!recorded_cluster.is_over) {
        loop_turn(loop, TIME_NEVER);
    }
    if (recorded_cluster.failed) {
        *error = recorded_cluster.error;
    } else {
        conclude(what_if, loop_engine(loop), recorded_cluster.next->record.end);
    }
    loop_free(loop);
    dry_run_cluster_free(dry_run_cluster);
    return !recorded_cluster.failed;
}

enum exit_status replay_what_if(const char *path, struct string_list files,
                                struct timeline_filter filter, FILE *output, struct error *error)
{
    CLEANUP(what_if_fini)
    struct what_if what_if = {.timeline = {.output = output, .filter = filter}};
    struct reader *reader =
        overrides_load(&what_if.overrides, files, error) ? reader_new(path, error) : NULL;
    bool done = reader != NULL && simulate(&what_if, reader, error);
    reader_free(reader);
    return done ? EXIT_OK : EXIT_ERROR;
}
