/* Each test is one race between the engine, the watch and a write. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "test/unit/core/story.h"

static struct story story;

static void begin(void)
{
    story_begin(&story, 0);
    story_policy(&story, "p", 100, false);
}

static void end(void)
{
    story_end(&story);
}

TestSuite(race, .init = begin, .fini = end);

/* Nodes a and b are sick under a budget of one. Returns the id of the patch that taints a. */
static uint64_t taint_first_of_two(void)
{
    story_budget(&story, "1");
    story_node(&story, "a", true, NULL);
    story_node(&story, "b", true, NULL);
    cr_assert_eq(story_tick(&story, 0), 1);
    cr_assert_str_eq(story.patches[0].node, "a");
    return story.patches[0].id;
}

Test(race, the_guard_sees_a_whole_burst)
{
    story_policy(&story, "p", 50, false);
    story_node(&story, "d", false, NULL);
    story_node(&story, "a", true, NULL);
    story_node(&story, "b", true, NULL);
    story_node(&story, "c", true, NULL);
    cr_assert_eq(story_tick(&story, 0), 0);
    story_node(&story, "c", false, NULL);
    cr_assert_eq(story_tick(&story, 0), 2);
}

Test(race, a_heartbeat_asks_for_no_tick)
{
    story_node(&story, "a", false, NULL);
    story_tick(&story, 0);
    story_node(&story, "a", false, NULL);
    cr_assert_gt(engine_deadline_ms(story.engine, story.now), story.now.monotonic_ms);
}

Test(race, a_conflict_is_planned_again_from_the_rivals_version)
{
    story_node(&story, "a", true, NULL);
    story_tick(&story, 0);
    story_reply(&story, story.patches[0].id, OUTCOME_CONFLICT);
    cr_assert_eq(story_tick(&story, SECOND_MS), 0);
    story_node(&story, "a", true, "rival");
    cr_assert_eq(story_tick(&story, 0), 1);
    cr_assert_str_eq(story.patches[0].taints, "rival p ");
    cr_assert_eq(strtoul(story.patches[0].version, NULL, 10), story.versions);
}

Test(race, a_conflict_does_not_free_the_budget)
{
    story_reply(&story, taint_first_of_two(), OUTCOME_CONFLICT);
    cr_assert_eq(story_tick(&story, SECOND_MS), 0);
}

Test(race, a_timed_out_add_holds_the_budget_until_the_version_moves)
{
    story_reply(&story, taint_first_of_two(), OUTCOME_UNKNOWN);
    cr_assert_eq(story_tick(&story, SECOND_MS), 1);
    cr_assert_str_eq(story.patches[0].node, "a");
    story_reply(&story, story.patches[0].id, OUTCOME_REJECTED);
    cr_assert_eq(story_tick(&story, 0), 0);
    story_node(&story, "a", false, NULL);
    cr_assert_eq(story_tick(&story, 0), 1);
    cr_assert_str_eq(story.patches[0].node, "b");
}

Test(race, a_node_that_cannot_be_patched_does_not_block_the_line)
{
    story_reply(&story, taint_first_of_two(), OUTCOME_REJECTED);
    cr_assert_eq(story_tick(&story, 0), 1);
    cr_assert_str_eq(story.patches[0].node, "b");
}

Test(race, the_finalizer_outlasts_an_add_that_might_still_land)
{
    story_node(&story, "a", true, NULL);
    story_tick(&story, 0);
    story_reply(&story, story.patches[0].id, OUTCOME_UNKNOWN);
    story_policy(&story, "p", 100, true);
    cr_assert_eq(story_tick(&story, SECOND_MS), 1);
    cr_assert(story.patches[0].settles);
    cr_assert_str_eq(story.patches[0].taints, "-");
    cr_assert_eq(story.finalizer_writes, 0);

    story_node(&story, "a", true, NULL);
    story_policy(&story, "p", 100, true);
    story_tick(&story, 0);
    cr_assert_eq(story.finalizer_writes, 1);
}

Test(race, a_change_whose_reply_was_lost_is_announced_once_seen)
{
    story_node(&story, "a", true, NULL);
    story_tick(&story, 0);
    story_reply(&story, story.patches[0].id, OUTCOME_UNKNOWN);
    cr_assert_eq(story.events, 0);
    story_node(&story, "a", true, "p");
    cr_assert_eq(story.events, 2);
}

Test(race, a_reply_that_the_watch_overtook_is_still_announced)
{
    story_node(&story, "a", true, NULL);
    story_tick(&story, 0);
    story_node(&story, "a", true, "p");
    story_reply(&story, story.patches[0].id, OUTCOME_DONE);
    cr_assert_eq(story.events, 2);
    cr_assert_eq(story_tick(&story, MINUTE_MS), 0);
    cr_assert_eq(story.syncs, 0);
}

Test(race, a_watch_that_never_shows_our_write_is_replaced)
{
    story_node(&story, "a", true, NULL);
    story_tick(&story, 0);
    story_reply(&story, story.patches[0].id, OUTCOME_DONE);
    story_node(&story, "b", true, NULL);
    cr_assert_eq(story_tick(&story, MINUTE_MS), 0);
    cr_assert_eq(story.syncs, 1);
}

Test(race, nothing_is_written_while_any_watch_is_down)
{
    story_node(&story, "a", false, "p");
    story_feed(&story, (struct input){INPUT_WATCH_LOST, KIND_BUDGET, .message = "reset"});
    cr_assert_eq(story_tick(&story, 0), 0);
    story_sync(&story, KIND_BUDGET);
    cr_assert_eq(story_tick(&story, 0), 1);
}

Test(race, a_new_leader_distrusts_a_list_that_began_before_it_led)
{
    story_feed(&story, (struct input){.type = INPUT_LEAD, .lead_until_ms = 0});
    story_feed(&story, (struct input){.type = INPUT_SYNC_BEGIN, .kind = KIND_NODE});
    story_feed(&story, (struct input){.type = INPUT_LEAD, .lead_until_ms = TIME_NEVER});
    story_feed(&story, (struct input){.type = INPUT_SYNC_END, .kind = KIND_NODE});
    cr_assert_not(view_kind_is_synced(story.engine, KIND_NODE));
}

Test(race, a_leader_past_its_lease_writes_nothing)
{
    story_feed(&story, (struct input){.type = INPUT_LEAD, .lead_until_ms = 10 * SECOND_MS});
    story_node(&story, "a", true, NULL);
    cr_assert_eq(story_tick(&story, 10 * SECOND_MS), 0);
}

Test(race, no_budget_is_spent_while_a_predecessors_write_might_land)
{
    story_end(&story);
    story_begin(&story, 5 * SECOND_MS);
    story_policy(&story, "p", 100, false);
    story_budget(&story, "1");
    story_node(&story, "a", true, NULL);
    cr_assert_eq(story_tick(&story, 5 * SECOND_MS - 1), 0);
    cr_assert_eq(engine_deadline_ms(story.engine, story.now), 5 * SECOND_MS);

    /* It did land, at the last moment, and the watch has not shown it yet. */
    size_t syncs = story.syncs;
    cr_assert_eq(story_tick(&story, 1), 0);
    cr_assert_eq(story.syncs, syncs + 1);
    story_feed(&story, (struct input){.type = INPUT_SYNC_BEGIN, .kind = KIND_NODE});
    story_node(&story, "a", true, NULL);
    story_node(&story, "b", true, "p");
    story_feed(&story, (struct input){.type = INPUT_SYNC_END, .kind = KIND_NODE});
    cr_assert_eq(story_tick(&story, 0), 0);
    story_feed(&story, (struct input){.type = INPUT_DELETE, .kind = KIND_NODE, .name = "b"});
    cr_assert_eq(story_tick(&story, 0), 1);
}

Test(race, writes_in_flight_are_bounded)
{
    for (char name[] = "a"; name[0] <= 'z'; name[0]++) {
        story_node(&story, name, true, NULL);
    }
    cr_assert_eq(story_tick(&story, 0), 8);
    story_reply(&story, story.patches[0].id, OUTCOME_DONE);
    cr_assert_eq(story_tick(&story, 0), 1);
}

/* The queue's work from one node's release to the next one's taint, with all `count` sick. */
static uint64_t work_to_free_a_slot(unsigned count)
{
    story_end(&story);
    begin();
    story_budget(&story, "1");
    story_node(&story, "first", true, "p");
    for (unsigned i = 0; i < count; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "n%05u", i);
        story_node(&story, name, true, NULL);
    }
    cr_assert_eq(story_tick(&story, 0), 0);
    uint64_t before = view_queue_work(story.engine);
    story_node(&story, "first", false, NULL);
    cr_assert_eq(story_tick(&story, 0), 1);
    cr_assert_str_eq(story.patches[0].node, "n00000");
    return view_queue_work(story.engine) - before;
}

Test(race, freeing_a_slot_costs_a_logarithm)
{
    uint64_t small = work_to_free_a_slot(500);
    uint64_t large = work_to_free_a_slot(50000);
    cr_assert_gt(small, 0);
    /* log(50,000) / log(500) is 1.74. */
    cr_assert_leq(large, 2 * small, "%lu comparisons at 500 nodes, %lu at 50,000", small, large);
}

/* One `kubectl apply` brings the budgets' CRD, a budget and a policy, in that order. */
Test(race, a_new_policy_waits_until_a_missing_budget_crd_has_been_looked_for_again)
{
    struct input absent = {.type = INPUT_KIND_ABSENT, .kind = KIND_BUDGET};
    story_policy(&story, "p", 0, false);
    story_feed(&story, absent);
    story_node(&story, "a", true, NULL);
    story_node(&story, "b", true, NULL);
    cr_assert_eq(story_tick(&story, 0), 0);

    story_policy(&story, "q", 100, false);
    cr_assert_eq(story_tick(&story, 0), 0);
    story_feed(&story, absent);
    cr_assert_eq(story_tick(&story, 0), 2);
}
