#include "core/history/episodes.h"

#include <criterion/criterion.h>

#include "test/unit/core/engine_fixture.h"

Test(episodes, a_taint_whose_reply_comes_after_its_drain_has_begun_is_listed_first)
{
    const struct reference node = {KIND_NODE, "n1", "n1"};
    const struct reference policy = {KIND_POLICY, "p", "p"};
    struct effect reports[] = {
        {EFFECT_REPAIR,
         .repair = {node, policy, "drain", RESULT_STARTED, reason_info(REASON_DRAIN_STARTED), ""}},
        {EFFECT_CHANGED,
         .change = {node, policy, CHANGE_ADD, CHANGE_TAINT, "k", "", TAINT_NO_SCHEDULE, "sick"}},
    };
    struct engine_fixture fixture;
    engine_fixture_begin(&fixture, 0);
    for (int64_t delay_ms = 0; delay_ms <= 50; delay_ms += 50) {
        CLEANUP(episodes_fini) struct episodes episodes = {.has_adopted = true};
        struct instant now = fixture.now;
        for (size_t i = 0; i < COUNT_OF(reports); i++) {
            episodes_observe(&episodes, fixture.engine, &(struct input){.type = INPUT_REPLY}, now,
                             (struct effects){&reports[i], 1});
            now.wall_ms += delay_ms;
        }
        const struct episode *episode = map_get(&episodes.open, "n1/p");
        cr_assert_eq(episode->news.steps.count, 2);
        cr_expect_str_eq(episode->news.steps.items[0].reason, "TaintApplied");
        cr_expect_str_eq(episode->news.steps.items[1].reason, "DrainStarted");
    }
    engine_fixture_end(&fixture);
}
