#include <criterion/criterion.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/codec/record/record_json.h"
#include "adapters/memory/discard.h"
#include "core/model/annotations.h"
#include "test/unit/adapters/record/fixture.h"

TestSuite(recorder, .init = recording_fixture_open, .fini = recording_fixture_close);

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text++) {
        count++;
    }
    return count;
}

static void fail_until_tainted(void)
{
    recording_fixture_set_health("n1", true);
    recording_fixture_run_for(11 * SECOND_MS);
    cr_assert_eq(memory_cluster_node(fixture.simulation.cluster, "n1")->taints.count, 1);
}

Test(recorder, keeps_only_what_the_engine_reads_and_only_for_its_owner)
{
    struct pair annotations[] = {{"example.com/token", "hunter2"}, {ANNOTATION_VETO, "true"}};
    struct node node = {"n1", "", "", "", .annotations = {annotations, 2}};
    memory_cluster_put_node(fixture.simulation.cluster, &node);
    recording_fixture_start(SIZE_MAX);
    annotations[0].value = "hunter3";
    memory_cluster_put_node(fixture.simulation.cluster, &node);
    memory_cluster_touch_node(fixture.simulation.cluster, "n1");
    recording_fixture_run_for(0);

    const char *text = recording_fixture_read(fixture.path);
    cr_assert_eq(occurrences(text, "hunter"), 0);
    cr_assert_eq(occurrences(text, ANNOTATION_VETO), 1);
    cr_assert_eq(occurrences(text, "\"heartbeat\""), 2);
    struct stat file;
    cr_assert(stat(fixture.path, &file) == 0 && (file.st_mode & 0777U) == 0600U);
}

Test(recorder, a_heartbeat_keeps_its_times)
{
    struct node_condition conditions[] = {{"A", .heartbeat_s = 1798204506},
                                          {"B", .heartbeat_s = 0}};
    struct record record = {
        .type = RECORD_HEARTBEAT,
        .node = {.name = "n1", .resource_version = "2", .conditions = {conditions, 2}}};
    CLEANUP(buffer_fini) struct buffer line = {0};
    record_encode(&line, &record);
    struct error error;
    cr_assert(
        record_decode((struct span){line.bytes, line.length}, &fixture.arena, &record, &error),
        "%s", error.message);
    cr_assert_eq(record.node.conditions.count, 2);
    cr_assert_eq(record.node.conditions.items[0].heartbeat_s, 1798204506);
    cr_assert_eq(record.node.conditions.items[1].heartbeat_s, 0);
}

Test(recorder, a_restart_keeps_every_earlier_recording)
{
    recording_fixture_write(fixture.path, "the incident\n");
    recording_fixture_start(SIZE_MAX);
    recording_fixture_stop();
    recording_fixture_start(SIZE_MAX);
    cr_assert_str_eq(recording_fixture_read(arena_format(&fixture.arena, "%s.1", fixture.path)),
                     "the incident\n");
    cr_assert_eq(
        recording_fixture_replay(arena_format(&fixture.arena, "%s.2", fixture.path), NULL).status,
        EXIT_OK);
}

Test(recorder, does_not_write_through_a_link_to_a_file)
{
    const char *target = arena_format(&fixture.arena, "%s/precious", fixture.folder);
    recording_fixture_write(target, "precious");
    cr_assert_eq(symlink(target, fixture.path), 0);
    struct error error;
    struct recorder_options options = {fixture.path, SIZE_MAX, "test", {0}};
    cr_assert_null(recorder_new(&options, NULL, discard_log_port(), &error));
    cr_assert_not_null(strstr(error.message, "File exists"));
    cr_assert_str_eq(recording_fixture_read(target), "precious");
}

Test(recorder, stays_inside_any_cap_and_each_file_replays)
{
    const char *previous = arena_format(&fixture.arena, "%s.previous", fixture.path);
    size_t rotated = 0;
    size_t stopped = 0;
    recording_fixture_set_health("n1", false);
    for (size_t cap = RECORDER_BYTES_MIN; cap < 40000; cap += 997) {
        (void)unlink(fixture.path), (void)unlink(previous);
        buffer_truncate(&fixture.log, 0);
        recording_fixture_start(cap);
        for (int round = 0; round < 6; round++) {
            fail_until_tainted();
            recording_fixture_set_health("n1", false);
            recording_fixture_run_for(11 * SECOND_MS);
        }
        recording_fixture_stop();

        bool has_previous = access(previous, F_OK) == 0;
        for (int i = 0; i <= has_previous; i++) {
            const char *path = i == 0 ? fixture.path : previous;
            cr_assert_leq(strlen(recording_fixture_read(path)), cap / 2);
            struct replay_output replay = recording_fixture_replay(path, NULL);
            cr_assert_eq(replay.status, EXIT_OK, "%s", replay.text);
            replay = recording_fixture_replay(path, recording_fixture_policy_file("1s", "1s"));
            cr_assert_eq(replay.status, EXIT_OK, "%s", replay.text);
        }
        if (fixture.log.length > 0) {
            cr_assert_str_eq(fixture.log.bytes,
                             "recording stopped (it has reached its size limit)\n");
            stopped++;
        } else {
            cr_assert_not_null(strstr(recording_fixture_read(fixture.path), "\"stopped\""));
            rotated += has_previous;
        }
    }
    cr_assert(stopped > 0 && rotated > 10, "%zu stopped, %zu rotated", stopped, rotated);
}

Test(recorder, a_write_that_fails_ends_the_recording_and_not_the_operator)
{
    struct rlimit before;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, before.rlim_max}), 0);
    recording_fixture_start(SIZE_MAX);
    fail_until_tainted();
    recording_fixture_stop();
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &before), 0);

    cr_assert_str_eq(fixture.log.bytes, "recording stopped (File too large)\n");
    const char *text = recording_fixture_read(fixture.path);
    cr_assert_eq(text[strlen(text) - 1], '\n');
    cr_assert_eq(recording_fixture_replay(fixture.path, NULL).status, EXIT_OK);
}

Test(recorder, a_patch_reads_back_with_its_removals)
{
    const char *line = "{\"effect\":\"patch-node\",\"id\":1,\"kind\":\"Node\",\"name\":\"n\","
                       "\"version\":\"2\",\"taints\":[],\"labels\":{\"a\":\"\",\"b\":null}}\n";
    struct record record;
    struct error error;
    cr_assert(record_decode((struct span){line, strlen(line)}, &fixture.arena, &record, &error));
    const struct node_patch *patch = &record.effect.request.patch;
    cr_assert(patch->sets_taints && patch->labels.items[1].value == NULL);
    CLEANUP(buffer_fini) struct buffer again = {0};
    record_encode(&again, &record);
    cr_assert_str_eq(again.bytes, line);
}
