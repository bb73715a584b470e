#include "core/notify/notifier.h"

#include <criterion/criterion.h>

static struct notifier notifier;
static struct digest digest;

static void tear_down(void)
{
    notifier_fini(&notifier);
}

TestSuite(notifier, .fini = tear_down);

static void report(int64_t now_ms, int node, enum reason reason)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *name = arena_format(&arena, "n%d", node);
    const struct reason_info *info = reason_info(reason);
    struct effect effect = {
        EFFECT_REPAIR,
        .repair = {{KIND_NODE, name, name}, {KIND_POLICY, "p", "p"}, "", info->result, info, ""}};
    notifier_observe(&notifier, (struct instant){now_ms, now_ms}, (struct effects){&effect, 1});
}

static bool post_if_due(int64_t now_ms, struct post_result result)
{
    if (now_ms < notifier_due_ms(&notifier)) {
        return false;
    }
    notifier_take(&notifier, now_ms, &digest);
    notifier_on_result(&notifier, now_ms, &digest, result);
    return true;
}

static const struct post_result DELIVERED = {.outcome = POST_DELIVERED};

Test(notifier, a_storm_is_one_digest_that_lists_its_one_failure)
{
    for (int node = 0; node < 5000; node++) {
        report(node, node, node == 4000 ? REASON_REPAIR_FAILED : REASON_DRAIN_STARTED);
        cr_assert_not(post_if_due(node, DELIVERED));
    }
    cr_assert(post_if_due(5000 + NOTIFY_QUIET_MS, DELIVERED));
    cr_assert(digest.total == 5000 && digest.counts[NOTICE_FAILED] == 1);
    cr_assert_str_eq(digest.notices[DIGEST_NOTICES_MAX - 1].node, "n4000");
    cr_assert_eq(notifier_due_ms(&notifier), TIME_NEVER);
}

Test(notifier, news_without_end_is_told_once_a_minute_and_none_is_lost)
{
    int posts = 0;
    size_t told = 0;
    for (int second = 0; second < 3600; second++) {
        report(second * SECOND_MS, second, REASON_DRAIN_STARTED);
        if (post_if_due(second * SECOND_MS, DELIVERED)) {
            posts++;
            told += digest.total;
        }
    }
    cr_assert(posts >= 60 && posts <= 60 + NOTIFY_BURST, "%d posts", posts);
    cr_assert_eq(told + notifier.unsent.total, 3600);
}

Test(notifier, what_fails_goes_with_the_next_post_when_the_receiver_allows)
{
    report(0, 1, REASON_DRAIN_STARTED);
    cr_assert(post_if_due(NOTIFY_QUIET_MS, (struct post_result){POST_FAILED, MINUTE_MS}));
    report(10 * SECOND_MS, 2, REASON_REPAIR_SUCCEEDED);
    cr_assert_not(post_if_due(MINUTE_MS, DELIVERED));
    cr_assert(post_if_due(MINUTE_MS + NOTIFY_QUIET_MS, DELIVERED));
    cr_assert(digest.total == 2 && digest.notices[1].type == NOTICE_SUCCEEDED);
}

Test(notifier, a_blocked_repair_is_told_once_an_hour)
{
    for (int minute = 0; minute <= 60; minute++) {
        report(minute * MINUTE_MS, 1, REASON_DRAIN_BLOCKED);
    }
    cr_assert_eq(notifier.unsent.counts[NOTICE_BLOCKED], 2);
}

Test(notifier, the_end_of_a_drain_is_told_for_a_maintenance_as_for_a_policy)
{
    const enum kind kinds[] = {KIND_POLICY, KIND_MAINTENANCE};
    const struct reference node = {KIND_NODE, "n1", "n1"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct reference owner = {kinds[i], "p", "p"};
        struct effect effects[] = {
            {EFFECT_REPAIR,
             .repair = {node, owner, "", RESULT_STARTED, reason_info(REASON_DRAIN_STARTED), ""}},
            {EFFECT_CHANGED, .change = {node, owner, CHANGE_REMOVE, CHANGE_TAINT, .why = ""}},
        };
        notifier_observe(&notifier, (struct instant){0}, (struct effects){effects, 2});
        cr_expect_eq(notifier.unsent.counts[NOTICE_ENDED], i + 1);
    }
}
