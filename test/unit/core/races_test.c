/* Each test is one race between the engine, the watch and a write. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "core/model/annotations.h"
#include "test/unit/core/engine_fixture.h"

static struct engine_fixture fixture;

static void begin(void)
{
    engine_fixture_begin(&fixture, 0);
    engine_fixture_policy(&fixture, "p", 100, false);
}

static void end(void)
{
    engine_fixture_end(&fixture);
}

TestSuite(race, .init = begin, .fini = end);

/* Nodes a and b are sick under a budget of one. Returns the id of the patch that taints a. */
static uint64_t taint_first_of_two(void)
{
    engine_fixture_budget(&fixture, "1");
    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_node(&fixture, "b", true, NULL);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 1);
    cr_assert_str_eq(fixture.patches[0].node, "a");
    return fixture.patches[0].id;
}

Test(race, the_guard_sees_a_whole_burst)
{
    engine_fixture_policy(&fixture, "p", 50, false);
    engine_fixture_node(&fixture, "d", false, NULL);
    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_node(&fixture, "b", true, NULL);
    engine_fixture_node(&fixture, "c", true, NULL);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 0);
    engine_fixture_node(&fixture, "c", false, NULL);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 2);
}

Test(race, a_heartbeat_asks_for_no_tick)
{
    engine_fixture_node(&fixture, "a", false, NULL);
    engine_fixture_tick(&fixture, 0);
    engine_fixture_node(&fixture, "a", false, NULL);
    cr_assert_gt(engine_deadline_ms(fixture.engine, fixture.now), fixture.now.monotonic_ms);
}

Test(race, a_conflict_is_planned_again_from_the_rivals_version)
{
    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_tick(&fixture, 0);
    engine_fixture_reply(&fixture, fixture.patches[0].id, OUTCOME_CONFLICT);
    cr_assert_eq(engine_fixture_tick(&fixture, SECOND_MS), 0);
    engine_fixture_node(&fixture, "a", true, "rival");
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 1);
    cr_assert_str_eq(fixture.patches[0].taints, "rival p ");
    cr_assert_eq(strtoul(fixture.patches[0].resource_version, NULL, 10), fixture.versions);
}

Test(race, a_conflict_does_not_free_the_budget)
{
    engine_fixture_reply(&fixture, taint_first_of_two(), OUTCOME_CONFLICT);
    cr_assert_eq(engine_fixture_tick(&fixture, SECOND_MS), 0);
}

Test(race, a_timed_out_add_holds_the_budget_until_the_version_moves)
{
    engine_fixture_reply(&fixture, taint_first_of_two(), OUTCOME_UNKNOWN);
    cr_assert_eq(engine_fixture_tick(&fixture, SECOND_MS), 1);
    cr_assert_str_eq(fixture.patches[0].node, "a");
    engine_fixture_reply(&fixture, fixture.patches[0].id, OUTCOME_REJECTED);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 0);
    engine_fixture_node(&fixture, "a", false, NULL);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 1);
    cr_assert_str_eq(fixture.patches[0].node, "b");
}

Test(race, a_node_that_cannot_be_patched_does_not_block_the_line)
{
    engine_fixture_reply(&fixture, taint_first_of_two(), OUTCOME_REJECTED);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 1);
    cr_assert_str_eq(fixture.patches[0].node, "b");
}

Test(race, a_refused_add_frees_the_budget_although_another_patch_may_still_land)
{
    engine_fixture_budget(&fixture, "0");
    struct node node = {
        "a",
        "a",
        "settling",
        "",
        .annotations = {&(struct pair){ANNOTATION_SETTLE, "v1"}, 1},
        .conditions = {&(struct node_condition){"Sick", .status = CONDITION_TRUE}, 1}};
    engine_fixture_feed(&fixture, (struct input){.type = INPUT_UPSERT_NODE, .node = &node});
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 1);
    cr_assert_str_eq(fixture.patches[0].taints, "-");
    engine_fixture_reply(&fixture, fixture.patches[0].id, OUTCOME_UNKNOWN);

    engine_fixture_budget(&fixture, "1");
    cr_assert_eq(engine_fixture_tick(&fixture, SECOND_MS), 1);
    cr_assert_str_eq(fixture.patches[0].taints, "p ");
    engine_fixture_reply(&fixture, fixture.patches[0].id, OUTCOME_DEFERRED);

    engine_fixture_node(&fixture, "b", true, "p"); /* Takes the only slot. */
    cr_assert_eq(engine_fixture_tick(&fixture, SECOND_MS), 1);
    cr_assert_str_eq(fixture.patches[0].node, "a");
    cr_assert_str_eq(fixture.patches[0].taints, "-");
}

Test(race, the_finalizer_outlasts_an_add_that_might_still_land)
{
    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_tick(&fixture, 0);
    engine_fixture_reply(&fixture, fixture.patches[0].id, OUTCOME_UNKNOWN);
    engine_fixture_policy(&fixture, "p", 100, true);
    cr_assert_eq(engine_fixture_tick(&fixture, SECOND_MS), 1);
    cr_assert(fixture.patches[0].settles);
    cr_assert_str_eq(fixture.patches[0].taints, "-");
    cr_assert_eq(fixture.finalizer_writes, 0);

    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_policy(&fixture, "p", 100, true);
    engine_fixture_tick(&fixture, 0);
    cr_assert_eq(fixture.finalizer_writes, 1);
}

Test(race, a_change_whose_reply_was_lost_is_announced_once_seen)
{
    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_tick(&fixture, 0);
    engine_fixture_reply(&fixture, fixture.patches[0].id, OUTCOME_UNKNOWN);
    cr_assert_eq(fixture.events, 0);
    engine_fixture_node(&fixture, "a", true, "p");
    cr_assert_eq(fixture.events, 2);
}

Test(race, a_reply_that_the_watch_overtook_is_still_announced)
{
    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_tick(&fixture, 0);
    engine_fixture_node(&fixture, "a", true, "p");
    engine_fixture_reply(&fixture, fixture.patches[0].id, OUTCOME_DONE);
    cr_assert_eq(fixture.events, 2);
    cr_assert_eq(engine_fixture_tick(&fixture, MINUTE_MS), 0);
    cr_assert_eq(fixture.syncs, 0);
}

Test(race, a_watch_that_never_shows_our_write_is_replaced)
{
    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_tick(&fixture, 0);
    engine_fixture_reply(&fixture, fixture.patches[0].id, OUTCOME_DONE);
    engine_fixture_node(&fixture, "b", true, NULL);
    cr_assert_eq(engine_fixture_tick(&fixture, MINUTE_MS), 0);
    cr_assert_eq(fixture.syncs, 1);
}

Test(race, nothing_is_written_while_any_watch_is_down)
{
    engine_fixture_node(&fixture, "a", false, "p");
    engine_fixture_feed(&fixture,
                        (struct input){INPUT_WATCH_LOST, KIND_BUDGET, .message = "reset"});
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 0);
    engine_fixture_sync(&fixture, KIND_BUDGET);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 1);
}

Test(race, a_new_leader_distrusts_a_list_that_began_before_it_led)
{
    engine_fixture_feed(&fixture, (struct input){.type = INPUT_LEAD, .lead_until_ms = 0});
    engine_fixture_feed(&fixture, (struct input){.type = INPUT_SYNC_BEGIN, .kind = KIND_NODE});
    engine_fixture_feed(&fixture, (struct input){.type = INPUT_LEAD, .lead_until_ms = TIME_NEVER});
    engine_fixture_feed(&fixture, (struct input){.type = INPUT_SYNC_END, .kind = KIND_NODE});
    cr_assert_not(view_kind_is_synced(fixture.engine, KIND_NODE));
}

Test(race, a_leader_past_its_lease_writes_nothing)
{
    engine_fixture_feed(&fixture,
                        (struct input){.type = INPUT_LEAD, .lead_until_ms = 10 * SECOND_MS});
    engine_fixture_node(&fixture, "a", true, NULL);
    cr_assert_eq(engine_fixture_tick(&fixture, 10 * SECOND_MS), 0);
}

Test(race, no_budget_is_spent_while_a_predecessors_write_might_land)
{
    engine_fixture_end(&fixture);
    engine_fixture_begin(&fixture, 5 * SECOND_MS);
    engine_fixture_policy(&fixture, "p", 100, false);
    engine_fixture_budget(&fixture, "1");
    engine_fixture_node(&fixture, "a", true, NULL);
    cr_assert_eq(engine_fixture_tick(&fixture, 5 * SECOND_MS - 1), 0);
    cr_assert_eq(engine_deadline_ms(fixture.engine, fixture.now), 5 * SECOND_MS);

    /* The write did land, at the last moment, and the watch has not shown it yet. */
    size_t syncs = fixture.syncs;
    cr_assert_eq(engine_fixture_tick(&fixture, 1), 0);
    cr_assert_eq(fixture.syncs, syncs + 1);
    engine_fixture_feed(&fixture, (struct input){.type = INPUT_SYNC_BEGIN, .kind = KIND_NODE});
    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_node(&fixture, "b", true, "p");
    engine_fixture_feed(&fixture, (struct input){.type = INPUT_SYNC_END, .kind = KIND_NODE});
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 0);
    engine_fixture_feed(&fixture,
                        (struct input){.type = INPUT_DELETE, .kind = KIND_NODE, .name = "b"});
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 1);
}

Test(race, writes_in_flight_are_bounded)
{
    for (char name[] = "a"; name[0] <= 'z'; name[0]++) {
        engine_fixture_node(&fixture, name, true, NULL);
    }
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 8);
    engine_fixture_reply(&fixture, fixture.patches[0].id, OUTCOME_DONE);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 1);
}

/* One `kubectl apply` brings the budgets' CRD, a budget and a policy, in that order. */
Test(race, a_new_policy_waits_until_a_missing_budget_crd_has_been_looked_for_again)
{
    struct input absent = {.type = INPUT_KIND_ABSENT, .kind = KIND_BUDGET};
    engine_fixture_policy(&fixture, "p", 0, false);
    engine_fixture_feed(&fixture, absent);
    engine_fixture_node(&fixture, "a", true, NULL);
    engine_fixture_node(&fixture, "b", true, NULL);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 0);

    engine_fixture_policy(&fixture, "q", 100, false);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 0);
    engine_fixture_feed(&fixture, absent);
    cr_assert_eq(engine_fixture_tick(&fixture, 0), 2);
}

Test(race, a_resumed_watch_does_not_stand_in_for_the_list_of_a_new_leader)
{
    struct input lost = {.type = INPUT_WATCH_LOST, .kind = KIND_NODE, .message = "reset"};
    struct input resumed = {.type = INPUT_WATCH_RESUMED, .kind = KIND_NODE};
    engine_fixture_feed(&fixture, lost);
    cr_assert_not(engine_is_synced(fixture.engine));
    engine_fixture_feed(&fixture, resumed);
    cr_assert(engine_is_synced(fixture.engine));

    engine_fixture_feed(&fixture, lost);
    engine_fixture_feed(&fixture, (struct input){.type = INPUT_LEAD, .lead_until_ms = INT64_MIN});
    engine_fixture_feed(&fixture, (struct input){.type = INPUT_LEAD, .lead_until_ms = TIME_NEVER});
    engine_fixture_sync(&fixture, KIND_POLICY);
    engine_fixture_sync(&fixture, KIND_BUDGET);
    engine_fixture_feed(&fixture, lost);
    engine_fixture_feed(&fixture, resumed);
    cr_assert_not(engine_is_synced(fixture.engine));
    engine_fixture_sync(&fixture, KIND_NODE);
    cr_assert(engine_is_synced(fixture.engine));
}
