#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

#include "core/base/random.h"
#include "test/unit/adapters/record/fixture.h"

TestSuite(replay, .init = recording_fixture_open, .fini = recording_fixture_close);

static void set_taint(const char *name, const char *key)
{
    struct node node = *memory_cluster_node(fixture.simulation.cluster, name);
    struct taint taint = {key, "", TAINT_NO_SCHEDULE, TIME_UNSET};
    node.taints = (struct taints){&taint, 1};
    memory_cluster_put_node(fixture.simulation.cluster, &node);
}

/* The lines of the timeline that change a node, as "00:10 n1 add". */
static const char *changes_in(struct replay_output replay)
{
    cr_assert_eq(replay.status, EXIT_OK, "%s", replay.text);
    const char *changes = "";
    for (const char *line = replay.text; *line != '\0'; line = strchr(line, '\n') + 1) {
        char time[8];
        char node[8];
        char action[8];
        if (sscanf(line, "2026-01-01T00:%5s%*s Node/%7s %7s", time, node, action) == 3 &&
            (string_equal(action, "add") || string_equal(action, "remove"))) {
            changes = arena_format(&fixture.arena, "%s%s %s %s\n", changes, time, node, action);
        }
    }
    return changes;
}

static void record_a_storm(uint64_t seed)
{
    static const char *const NAMES[] = {"n1", "n2", "n3", "n4", "n5"};
    struct random random = {seed};
    (void)unlink(fixture.path);
    recording_fixture_start(SIZE_MAX);
    for (int events = 0; events < 25; events++) {
        const char *name = NAMES[random_below(&random, COUNT_OF(NAMES))];
        uint64_t what = random_below(&random, 10);
        if (what < 6 || memory_cluster_node(fixture.simulation.cluster, name) == NULL) {
            recording_fixture_set_health(name, what % 2 == 0);
        } else if (what < 9) {
            memory_cluster_touch_node(fixture.simulation.cluster, name);
        } else {
            memory_cluster_remove(fixture.simulation.cluster, KIND_NODE, name);
        }
        recording_fixture_run_for((int64_t)random_below(&random, 8) * SECOND_MS);
    }
    recording_fixture_run_for(MINUTE_MS);
    recording_fixture_stop();
}

Test(replay, finds_no_difference_and_the_same_policy_would_have_done_the_same)
{
    const char *same_policy = recording_fixture_policy_file("10s", "10s");
    size_t changed = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        record_a_storm(seed);
        const char *recorded = changes_in(recording_fixture_replay(fixture.path, NULL));
        cr_assert_str_eq(changes_in(recording_fixture_replay(fixture.path, same_policy)), recorded);
        changed += recorded[0] != '\0';
    }
    cr_assert_gt(changed, 8);
}

Test(replay, holds_up_to_wherever_a_kill_cut_it)
{
    record_a_storm(1);
    const char *whole = recording_fixture_read(fixture.path);
    for (const char *end = strchr(whole, '\n'); end[1] != '\0'; end = strchr(end + 1, '\n')) {
        size_t torn = (size_t)(end - whole) % 7;
        recording_fixture_write(fixture.path, arena_string_sized(&fixture.arena, whole,
                                                                 (size_t)(end - whole) + 1 + torn));
        struct replay_output replay = recording_fixture_replay(fixture.path, NULL);
        cr_assert(replay.status == EXIT_OK && strstr(replay.text, "without a marker") != NULL, "%s",
                  replay.text);
    }
}

Test(replay, a_process_that_stalled_is_no_difference)
{
    recording_fixture_set_health("n1", true);
    recording_fixture_start(SIZE_MAX);
    memory_clock_advance_to(&fixture.simulation.clock, MINUTE_MS);
    recording_fixture_run_for(SECOND_MS);
    recording_fixture_stop();
    cr_assert_str_eq(changes_in(recording_fixture_replay(fixture.path, NULL)), "01:00 n1 add\n");
}

Test(replay, another_policy_sees_what_people_did_but_not_what_the_operator_did)
{
    recording_fixture_set_health("n1", true);
    recording_fixture_set_health("n2", false);
    recording_fixture_start(SIZE_MAX);
    recording_fixture_run_for(12 * SECOND_MS);
    set_taint("n2", RECORDING_FIXTURE_KEY); /* By hand, on a node that has long been well. */
    recording_fixture_run_for(20 * SECOND_MS);
    recording_fixture_set_health("n1", false);
    recording_fixture_run_for(MINUTE_MS);
    recording_fixture_stop();

    cr_assert_str_eq(changes_in(recording_fixture_replay(fixture.path, NULL)),
                     "00:10 n1 add\n00:12 n2 remove\n00:42 n1 remove\n");
    cr_assert_str_eq(changes_in(recording_fixture_replay(
                         fixture.path, recording_fixture_policy_file("20s", "50s"))),
                     "00:20 n1 add\n00:50 n2 remove\n01:22 n1 remove\n");
    cr_assert_str_eq(changes_in(recording_fixture_replay(
                         fixture.path, recording_fixture_policy_file("1h", "1s"))),
                     "00:12 n2 remove\n");
}

/* Most of these edits keep the JSON valid, so they get past the parser and reach the engine. */
static const char *damage(const char *whole, struct random *random)
{
    size_t length = strlen(whole);
    const char *from = whole + random_below(random, length);
    const char *other = whole + random_below(random, length);
    const char *next_line = strchr(from, '\n') + 1;
    switch (random_below(random, 3)) {
    case 0: /* Skips or repeats lines. */
        return arena_format(&fixture.arena, "%.*s%s", (int)(next_line - whole), whole,
                            strchr(other, '\n') + 1);
    case 1:
        from += strcspn(from, "0123456789");
        return arena_format(&fixture.arena, "%.*s%d%s", (int)(from - whole), whole,
                            (int)random_below(random, 2000) - 100, from);
    default:
        return arena_format(&fixture.arena, "%.*s%c%s", (int)(from - whole), whole, *other,
                            from + 1);
    }
}

Test(replay, damage_is_an_error_with_a_line_or_a_difference_and_never_a_crash)
{
    record_a_storm(2);
    const char *whole = recording_fixture_read(fixture.path);
    const char *policy_file = recording_fixture_policy_file("1s", "1s");
    struct random random = {1};
    size_t seen[EXIT_ERROR + 1] = {0};
    for (int round = 0; round < 300; round++) {
        recording_fixture_write(fixture.path, damage(whole, &random));
        struct replay_output replay =
            recording_fixture_replay(fixture.path, round % 3 ? NULL : policy_file);
        cr_assert(replay.status == EXIT_OK || strstr(replay.text, " line ") != NULL, "%s",
                  replay.text);
        seen[replay.status]++;
    }
    cr_assert(seen[EXIT_DIFFERENCE] > 0 && seen[EXIT_ERROR] > 0);
}
