#include "adapters/record/verifier.h"
#include "cmd/replay/replay.h"
#include "cmd/replay/timeline.h"
#include "core/model/timestamp.h"

static enum exit_status show_difference(struct timeline *timeline,
                                        const struct difference *difference)
{
    line_print(timeline->output, "%s", "");
    line_print(timeline->output, "First difference, at line %zu (%s), for %s:", difference->line,
               timestamp_format(difference->wall_ms, 3).text, difference->subject);
    line_print(timeline->output, "  recorded: %s", difference->sides[SIDE_RECORDED]);
    line_print(timeline->output, "  replayed: %s", difference->sides[SIDE_REPLAYED]);
    if (difference->why != NULL) {
        line_print(timeline->output, "  because:  %s", difference->why);
    }
    return EXIT_DIFFERENCE;
}

static void play_line(struct verifier *verifier, const struct recorded *recorded,
                      struct timeline *timeline)
{
    const struct record *record = &recorded->record;
    verifier_approach(verifier, recorded);
    if (verifier_difference(verifier) != NULL) {
        return;
    }
    timeline_show_cluster(timeline, recorded);
    timeline_show_process(timeline, record);
    verifier_play(verifier, recorded);
    if (record->type == RECORD_EFFECT && verifier_difference(verifier) == NULL) {
        timeline_show_status(timeline, record->now.wall_ms, &record->effect);
    }
}

/* For a file that continues another. A fresh engine would lack what the recorded one remembered,
 * and differ for that alone. */
static void show_line(const struct recorded *recorded, struct timeline *timeline)
{
    const struct record *record = &recorded->record;
    timeline_show_cluster(timeline, recorded);
    timeline_show_process(timeline, record);
    if (record->type == RECORD_EFFECT) {
        timeline_show_recorded(timeline, record);
        timeline_show_status(timeline, record->now.wall_ms, &record->effect);
    }
}

static enum exit_status play(struct reader *reader, struct verifier *verifier,
                             struct timeline *timeline, struct error *error)
{
    bool compares = !reader_is_continued(reader);
    for (const struct recorded *recorded; (recorded = reader_next(reader, error)) != NULL;) {
        if (compares) {
            play_line(verifier, recorded, timeline);
        } else {
            show_line(recorded, timeline);
        }
        if (verifier_difference(verifier) != NULL) {
            return show_difference(timeline, verifier_difference(verifier));
        }
        if (recorded->record.type == RECORD_END) {
            timeline_show_end(timeline, recorded->record.end);
            line_print(
                timeline->output,
                compares
                    ? "No difference: %zu change%s to nodes, as recorded."
                    : "%zu change%s to nodes. The file begins in the middle of a run, so it is "
                      "shown as recorded, and nothing is compared.",
                timeline->changes, string_plural(timeline->changes));
            return EXIT_OK;
        }
    }
    return EXIT_ERROR;
}

enum exit_status replay_verify(const char *path, struct timeline_filter filter, FILE *output,
                               struct error *error)
{
    struct reader *reader = reader_new(path, error);
    if (reader == NULL) {
        return EXIT_ERROR;
    }
    CLEANUP(timeline_fini) struct timeline timeline = {.output = output, .filter = filter};
    struct verifier *verifier = verifier_new(
        reader_options(reader), (struct verifier_observer){&timeline, timeline_show_step});
    timeline.engine = verifier_engine(verifier);
    enum exit_status status = play(reader, verifier, &timeline, error);
    verifier_free(verifier);
    reader_free(reader);
    return status;
}
