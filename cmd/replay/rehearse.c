/* A dry run of the past: the real loop reads the recording, and writes to a copy in memory. */
#include "adapters/codec/file/manifest.h"
#include "adapters/memory/discard.h"
#include "adapters/memory/mirror.h"
#include "adapters/record/past.h"
#include "cmd/loop.h"
#include "cmd/replay/replay.h"
#include "cmd/replay/timeline.h"
#include "core/model/timestamp.h"
#include "core/view.h"

struct trial {
    struct stand_ins stand_ins;
    struct timeline timeline;
    size_t recorded_changes;
};

static void trial_fini(struct trial *trial)
{
    stand_ins_fini(&trial->stand_ins);
    timeline_fini(&trial->timeline);
}

static bool accept_manifest(void *stand_ins, const struct manifest *manifest, struct error *error)
{
    (void)error;
    if (manifest->object != NULL && !kind_names(manifest->object->kind)->read_only) {
        stand_ins_add(stand_ins, manifest->object);
    }
    return true;
}

static bool load(struct stand_ins *stand_ins, struct text_list files, struct error *error)
{
    for (size_t i = 0; i < files.count; i++) {
        if (!manifest_read(files.items[i], (struct manifest_sink){stand_ins, accept_manifest},
                           error)) {
            return false;
        }
    }
    return stand_ins->all.count > 0 || error_set(error, "-f holds no policy or budget to try");
}

static void on_recorded(void *context, const struct recorded *recorded)
{
    struct trial *trial = context;
    const struct record *record = &recorded->record;
    if (record->type == RECORD_EFFECT && record->effect.type == EFFECT_CHANGED) {
        trial->recorded_changes++;
    }
    const struct object *object =
        record->input.type == INPUT_UPSERT_OBJECT ? record->input.object : NULL;
    const struct object *stand_in =
        object != NULL ? stand_ins_displacing(&trial->stand_ins, object) : NULL;
    if (stand_in == NULL || object->deleting) {
        timeline_show_cluster(&trial->timeline, recorded);
    } else if (recorded->change.object_before == NULL) {
        timeline_line(
            &trial->timeline, record->now.wall_ms, object->kind, object->name,
            arena_format(&trial->timeline.arena, "replaced by %s from -f", stand_in->name));
    }
}

static void on_step(void *timeline, const struct input *input, struct instant now,
                    struct effects effects)
{
    timeline_show_step(timeline, input, now, effects);
    for (size_t i = 0; i < effects.count; i++) {
        timeline_show_status(timeline, now.wall_ms, &effects.items[i]);
    }
}

static void conclude(struct trial *trial, const struct engine *engine, enum recording_end end)
{
    struct timeline *timeline = &trial->timeline;
    timeline_show_end(timeline, end);
    CLEANUP(arena_fini) struct arena arena = {0};
    struct waits waits = view_waits(engine, &arena);
    for (size_t i = 0; i < waits.count; i++) {
        const struct wait *wait = &waits.items[i];
        bool timed = wait->until_ms != TIME_NEVER;
        timeline_say(timeline, "Still waiting at the end: Node/%s, by %s/%s: %s%s%s", wait->node,
                     kind_names(wait->by.kind)->kind, wait->by.name, wait->reason,
                     timed ? " until " : "", timed ? timestamp_format(wait->until_ms, 0).text : "");
    }
    timeline_say(timeline, "It would have made %zu change%s to nodes, where the recording has %zu.",
                 timeline->changes, text_plural(timeline->changes), trial->recorded_changes);
}

static bool rehearse(struct trial *trial, struct reader *reader, struct error *error)
{
    CLEANUP(past_fini) struct past past;
    past_init(&past, reader, &trial->stand_ins, (struct past_observer){trial, on_recorded});
    struct mirror *mirror = mirror_new(past_port(&past));
    struct loop_ports ports = {mirror_port(mirror), memory_clock_port(&past.clock),
                               discard_events_port(), discard_log_port()};
    struct loop *loop = loop_new(reader_options(reader), NULL, ports);
    loop_observe(loop, (struct loop_observer){&trial->timeline, on_step});
    while (!past.is_over) {
        loop_turn(loop, TIME_NEVER);
    }
    if (past.failed) {
        *error = past.error;
    } else {
        conclude(trial, loop_engine(loop), past.next->record.end);
    }
    loop_free(loop);
    mirror_free(mirror);
    return !past.failed;
}

enum exit_status replay_rehearse(const char *path, struct text_list files, FILE *output,
                                 struct error *error)
{
    CLEANUP(trial_fini) struct trial trial = {.timeline = {.output = output}};
    struct reader *reader = load(&trial.stand_ins, files, error) ? reader_new(path, error) : NULL;
    bool done = reader != NULL && rehearse(&trial, reader, error);
    reader_free(reader);
    return done ? EXIT_OK : EXIT_ERROR;
}
