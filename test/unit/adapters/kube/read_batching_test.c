#include "adapters/kube/read_batching.h"

#include <criterion/criterion.h>

/* Returns the longest pause that is allowed meanwhile. */
static int64_t note_inputs(struct read_batching *read_batching, int64_t from_ms, int64_t to_ms,
                           int64_t gap_ms)
{
    int64_t longest_ms = 0;
    for (int64_t now_ms = from_ms; now_ms < to_ms; now_ms += gap_ms) {
        read_batching_note(read_batching, 1, false, now_ms);
        longest_ms = max_i64(longest_ms, read_batching_resume_ms(read_batching, true) - now_ms);
    }
    return longest_ms;
}

Test(read_batching, a_hundred_inputs_a_second_or_a_short_burst_are_read_at_once)
{
    cr_assert_eq(note_inputs(&(struct read_batching){0}, 0, MINUTE_MS, 10), 0);
    cr_assert_eq(note_inputs(&(struct read_batching){0}, 0, 15, 1), 0);
}

Test(read_batching, a_flood_pauses_for_20_ms_and_is_soon_forgotten)
{
    struct read_batching read_batching = {0};
    cr_assert_eq(note_inputs(&read_batching, 0, MINUTE_MS, 5), 20);
    cr_assert_eq(note_inputs(&read_batching, MINUTE_MS + 200, 2 * MINUTE_MS, 50), 0);
}

Test(read_batching, a_pause_that_brings_nothing_is_the_last)
{
    struct read_batching read_batching = {0};
    read_batching_note(&read_batching, 5000, false, 0);
    read_batching_note(&read_batching, 0, false, 20);
    cr_assert_eq(read_batching_resume_ms(&read_batching, true), 20);
}

Test(read_batching, a_reply_waits_3_ms_for_a_list_of_nodes_and_never_for_a_flood)
{
    struct read_batching read_batching = {0};
    read_batching_note(&read_batching, 5000, false, 100);
    cr_assert_leq(read_batching_resume_ms(&read_batching, false), 100);
    read_batching_note(&read_batching, 1, true, 101);
    cr_assert_eq(read_batching_resume_ms(&read_batching, false), 104);
}
