/* Policies and budgets that go without the operator having let go of them. */
#include <criterion/criterion.h>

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

TestSuite(vanishing, .init = begin, .fini = end);

static void delete_policy(void)
{
    story_tick(&story, 0);
    story_feed(&story, (struct input){INPUT_DELETE, KIND_POLICY, .name = "p"});
}

static void find_no_budget_crd(void)
{
    story_feed(&story, (struct input){.type = INPUT_KIND_ABSENT, .kind = KIND_BUDGET});
}

Test(vanishing, a_policy_that_leaves_taints_behind_is_warned_of)
{
    story_node(&story, "a", true, "p");
    story_node(&story, "b", true, "p");
    story_node(&story, "c", false, "rival");
    delete_policy();
    cr_assert_str_eq(story.warning, "policy=p key=p nodes=2 ");
}

Test(vanishing, so_is_one_that_a_new_list_does_not_show)
{
    story_node(&story, "a", true, "p");
    story_tick(&story, 0);
    story_sync(&story, KIND_POLICY);
    cr_assert_str_eq(story.warning, "policy=p key=p nodes=1 ");
}

Test(vanishing, a_policy_that_leaves_nothing_goes_quietly)
{
    story_node(&story, "a", false, "rival");
    delete_policy();
    cr_assert_str_empty(story.warning);
}

Test(vanishing, a_standby_says_nothing_since_its_nodes_may_lag)
{
    story_node(&story, "a", true, "p");
    story_feed(&story, (struct input){.type = INPUT_LEAD, .lead_until_ms = INT64_MIN});
    delete_policy();
    cr_assert_str_empty(story.warning);
}

Test(vanishing, one_404_does_not_lift_a_budget)
{
    story_budget(&story, "0");
    story_node(&story, "a", true, NULL);
    cr_assert_eq(story_tick(&story, 0), 0);
    find_no_budget_crd();
    cr_assert_eq(story_tick(&story, 0), 0);

    story_feed(&story, (struct input){.type = INPUT_SYNC_BEGIN, .kind = KIND_NODE});
    story_node(&story, "a", true, NULL);
    story_feed(&story, (struct input){.type = INPUT_SYNC_END, .kind = KIND_NODE});
    cr_assert_eq(story_tick(&story, 0), 0);
    find_no_budget_crd();
    cr_assert_eq(story_tick(&story, 0), 1);
}

Test(vanishing, budgets_are_looked_for_again_when_policies_appear)
{
    delete_policy();
    story_feed(&story, (struct input){.type = INPUT_KIND_ABSENT, .kind = KIND_POLICY});
    find_no_budget_crd();
    story_node(&story, "a", true, NULL);
    story_feed(&story, (struct input){.type = INPUT_SYNC_BEGIN, .kind = KIND_POLICY});
    story_policy(&story, "p", 100, false);
    story_feed(&story, (struct input){.type = INPUT_SYNC_END, .kind = KIND_POLICY});
    cr_assert_eq(story_tick(&story, 0), 0);
    cr_assert_eq(story.syncs, 1);
    find_no_budget_crd();
    cr_assert_eq(story_tick(&story, 0), 1);
}

/* Our CRD forbids the edit, but the one that is installed may be another's. */
Test(vanishing, a_policy_whose_key_has_become_reserved_waits_for_its_last_write)
{
    story_node(&story, "a", true, NULL);
    cr_assert_eq(story_tick(&story, 0), 1);
    story.key = "node.kubernetes.io/not-ready";
    story_policy(&story, "p", 100, true);
    story_tick(&story, 0);
    cr_assert_eq(story.finalizer_writes, 0);

    story_node(&story, "a", true, NULL);
    story_policy(&story, "p", 100, true); /* As the status write has left it. */
    story_tick(&story, 0);
    cr_assert_eq(story.finalizer_writes, 1);
}
