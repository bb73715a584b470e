#include "core/model/node_repair.h"

#include <criterion/criterion.h>

#include "core/base/random.h"

static struct node_repair blank(struct arena *arena)
{
    return node_repair_copy(
        arena, &(struct node_repair){"r", "", "n", "", "", "", "", "", .end_ms = TIME_UNSET});
}

static void add(struct arena *arena, struct node_repair *repair, int64_t time_ms,
                const char *reason)
{
    node_repair_add_step(arena, repair, (struct node_repair_step){time_ms, reason, ""});
}

Test(node_repair, merging_the_same_news_again_changes_nothing)
{
    static const char *const REASONS[] = {"DrainStarted", "DrainBlocked", "DrainCompleted"};
    struct random random = {1};
    for (int round = 0; round < 200; round++) {
        CLEANUP(arena_fini) struct arena arena = {0};
        struct node_repair parts[2] = {blank(&arena), blank(&arena)};
        int64_t time_ms = 0;
        for (size_t i = 0; i < 12; i++) {
            time_ms += (int64_t)random_below(&random, 3);
            add(&arena, &parts[i / 6], time_ms, REASONS[random_below(&random, COUNT_OF(REASONS))]);
            node_repair_add_pod(&arena, &parts[i / 6], arena_format(&arena, "a/%zu", i % 8));
        }
        struct node_repair once = node_repair_merge(&arena, &parts[0], &parts[1]);
        struct node_repair twice = node_repair_merge(&arena, &once, &parts[1]);
        cr_assert_eq(twice.steps.count, once.steps.count, "round %d", round);
        cr_assert_eq(twice.evicted_pods.count, 8);
    }
}

Test(node_repair, too_many_steps_keep_the_first_and_the_last)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct node_repair repair = blank(&arena);
    for (int64_t i = 0; i < 1000; i++) {
        add(&arena, &repair, i, i % 2 == 0 ? "RepairRequested" : "RepairWithdrawn");
    }
    cr_assert_eq(repair.steps.count, NODE_REPAIR_STEPS_MAX);
    cr_assert_eq(repair.steps.items[0].time_ms, 0);
    cr_assert_eq(node_repair_latest_ms(&repair), 999);
    cr_assert(repair.lists_truncated);
}

/* A taint that is taken off by hand and put back has one step, and the later start. */
Test(node_repair, its_latest_time_is_never_before_its_start)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct node_repair repair = blank(&arena);
    add(&arena, &repair, 10, "TaintApplied");
    repair.start_ms = 20;
    cr_assert_eq(node_repair_latest_ms(&repair), 20);
}

Test(node_repair, a_failure_shows_at_once_and_a_success_at_the_end)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct node_repair stored = blank(&arena);
    struct node_repair news = blank(&arena);
    add(&arena, &news, 1, "RepairFailed");
    stored = node_repair_merge(&arena, &stored, &news);
    cr_assert_eq(stored.outcome, NODE_REPAIR_FAILED);

    news = blank(&arena);
    add(&arena, &news, 2, "RepairSucceeded");
    stored = node_repair_merge(&arena, &stored, &news);
    cr_assert_eq(stored.outcome, NODE_REPAIR_IN_PROGRESS);

    news = blank(&arena);
    news.end_ms = 3;
    news.outcome = NODE_REPAIR_RECOVERED;
    cr_assert_eq(node_repair_merge(&arena, &stored, &news).outcome, NODE_REPAIR_SUCCEEDED);
}
