#include "adapters/kube/gathering.h"

#include <criterion/criterion.h>

/* Returns the longest pause that is allowed meanwhile. */
static int64_t hear(struct gathering *gathering, int64_t from_ms, int64_t to_ms, int64_t gap_ms)
{
    int64_t longest_ms = 0;
    for (int64_t now_ms = from_ms; now_ms < to_ms; now_ms += gap_ms) {
        gathering_note(gathering, 1, now_ms);
        longest_ms = time_later(longest_ms, gathering->until_ms - now_ms);
    }
    return longest_ms;
}

Test(gathering, a_hundred_inputs_a_second_or_a_short_burst_are_read_at_once)
{
    cr_assert_eq(hear(&(struct gathering){0}, 0, MINUTE_MS, 10), 0);
    cr_assert_eq(hear(&(struct gathering){0}, 0, 15, 1), 0);
}

Test(gathering, a_flood_pauses_for_20_ms_and_is_soon_forgotten)
{
    struct gathering gathering = {0};
    cr_assert_eq(hear(&gathering, 0, MINUTE_MS, 5), 20);
    cr_assert_eq(hear(&gathering, MINUTE_MS + 200, 2 * MINUTE_MS, 50), 0);
}

Test(gathering, a_pause_that_brings_nothing_is_the_last)
{
    struct gathering gathering = {0};
    gathering_note(&gathering, 5000, 0);
    gathering_note(&gathering, 0, 20);
    cr_assert_eq(gathering.until_ms, 20);
}
