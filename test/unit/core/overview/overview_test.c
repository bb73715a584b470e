#include "core/overview/overview.h"

#include <criterion/criterion.h>

#include "test/unit/core/engine_fixture.h"

static const char *first_problem(struct engine_fixture *fixture)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    engine_fixture_tick(fixture, 0);
    struct overview overview = overview_of(fixture->engine, (struct leader){.state = LEADER_LIVE},
                                           fixture->now.wall_ms, &arena);
    return overview.problems.count > 0 ? overview.problems.items[0].reason : "none";
}

Test(overview, a_cluster_whose_policies_are_all_paused_needs_attention)
{
    struct engine_fixture fixture;
    engine_fixture_begin(&fixture, 0);
    engine_fixture_node(&fixture, "n1", false, NULL);
    engine_fixture_budget(&fixture, "1");
    cr_expect_str_eq(first_problem(&fixture), "none");

    engine_fixture_policy(&fixture, "p", 100, false);
    fixture.paused = true;
    engine_fixture_policy(&fixture, "q", 100, false);
    cr_expect_str_eq(first_problem(&fixture), "none");

    engine_fixture_policy(&fixture, "p", 100, false);
    cr_expect_str_eq(first_problem(&fixture), "AllPaused");
    engine_fixture_end(&fixture);
}

Test(overview, it_has_more_repairs_than_a_stored_status_can_list)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct engine_fixture fixture;
    engine_fixture_begin(&fixture, 0);
    fixture.drains = true;
    engine_fixture_policy(&fixture, "p", 100, false);
    for (int i = 0; i <= STATUS_REPAIRS_MAX; i++) {
        engine_fixture_node(&fixture, arena_format(&arena, "n%03d", i), true, "p");
    }
    engine_fixture_tick(&fixture, MINUTE_MS);
    struct overview overview = overview_of(fixture.engine, (struct leader){.state = LEADER_LIVE},
                                           fixture.now.wall_ms, &arena);
    cr_assert_eq(overview.nodes.count, STATUS_REPAIRS_MAX + 1);
    cr_expect_str_eq(overview.nodes.items[STATUS_REPAIRS_MAX].state, overview.nodes.items[0].state);
    engine_fixture_end(&fixture);
}
