#include <criterion/criterion.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/codec/record/record_json.h"
#include "adapters/memory/discard.h"
#include "core/model/annotations.h"
#include "test/unit/record/studio.h"

TestSuite(recorder, .init = studio_open, .fini = studio_close);

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text++) {
        count++;
    }
    return count;
}

static void sicken_until_tainted(void)
{
    studio_set_health("n1", true);
    studio_run_for(11 * SECOND_MS);
    cr_assert_eq(memory_cluster_node(studio.rehearsal.cluster, "n1")->taints.count, 1);
}

Test(recorder, keeps_only_what_the_engine_reads_and_only_for_its_owner)
{
    struct pair annotations[] = {{"example.com/token", "hunter2"}, {ANNOTATION_VETO, "true"}};
    struct node node = {"n1", "", "", "", .annotations = {annotations, 2}};
    memory_cluster_put_node(studio.rehearsal.cluster, &node);
    studio_start(SIZE_MAX);
    annotations[0].value = "hunter3";
    memory_cluster_put_node(studio.rehearsal.cluster, &node);
    memory_cluster_touch_node(studio.rehearsal.cluster, "n1");
    studio_run_for(0);

    const char *text = studio_read(studio.path);
    cr_assert_eq(occurrences(text, "hunter"), 0);
    cr_assert_eq(occurrences(text, ANNOTATION_VETO), 1);
    cr_assert_eq(occurrences(text, "\"heartbeat\""), 2);
    struct stat file;
    cr_assert(stat(studio.path, &file) == 0 && (file.st_mode & 0777U) == 0600U);
}

Test(recorder, a_restart_keeps_every_earlier_recording)
{
    studio_write(studio.path, "the incident\n");
    studio_start(SIZE_MAX);
    studio_stop();
    studio_start(SIZE_MAX);
    cr_assert_str_eq(studio_read(arena_format(&studio.arena, "%s.1", studio.path)),
                     "the incident\n");
    cr_assert_eq(studio_replay(arena_format(&studio.arena, "%s.2", studio.path), NULL).status,
                 EXIT_OK);
}

Test(recorder, does_not_write_through_a_link_to_a_file)
{
    const char *target = arena_format(&studio.arena, "%s/precious", studio.folder);
    studio_write(target, "precious");
    cr_assert_eq(symlink(target, studio.path), 0);
    struct error error;
    struct recorder_options options = {studio.path, SIZE_MAX, "test", {0}};
    cr_assert_null(recorder_new(&options, NULL, discard_log_port(), &error));
    cr_assert_not_null(strstr(error.message, "File exists"));
    cr_assert_str_eq(studio_read(target), "precious");
}

Test(recorder, ends_with_a_marker_inside_any_cap)
{
    studio_set_health("n1", false);
    for (size_t cap = RECORDER_BYTES_MIN; cap < 6000; cap += 331) {
        (void)unlink(studio.path);
        buffer_truncate(&studio.log, 0);
        studio_start(cap);
        sicken_until_tainted();
        studio_set_health("n1", false);
        studio_run_for(11 * SECOND_MS);
        studio_stop();

        cr_assert_leq(strlen(studio_read(studio.path)), cap);
        cr_assert_str_eq(studio.log.bytes, "recording stopped (it has reached its size limit)\n");
        struct outcome_of_replay replay = studio_replay(studio.path, NULL);
        cr_assert(replay.status == EXIT_OK && strstr(replay.text, "size limit"), "%s", replay.text);
    }
}

Test(recorder, a_write_that_fails_ends_the_recording_and_not_the_operator)
{
    struct rlimit before;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, before.rlim_max}), 0);
    studio_start(SIZE_MAX);
    sicken_until_tainted();
    studio_stop();
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &before), 0);

    cr_assert_str_eq(studio.log.bytes, "recording stopped (File too large)\n");
    const char *text = studio_read(studio.path);
    cr_assert_eq(text[strlen(text) - 1], '\n');
    cr_assert_eq(studio_replay(studio.path, NULL).status, EXIT_OK);
}

Test(recorder, a_patch_reads_back_with_its_removals)
{
    const char *line = "{\"effect\":\"patch-node\",\"id\":1,\"kind\":\"Node\",\"name\":\"n\","
                       "\"version\":\"2\",\"taints\":[],\"labels\":{\"a\":\"\",\"b\":null}}\n";
    struct record record;
    struct error error;
    cr_assert(record_decode((struct span){line, strlen(line)}, &studio.arena, &record, &error));
    const struct node_patch *patch = &record.effect.request.patch;
    cr_assert(patch->sets_taints && patch->labels.items[1].value == NULL);
    CLEANUP(buffer_fini) struct buffer again = {0};
    record_encode(&again, &record);
    cr_assert_str_eq(again.bytes, line);
}
