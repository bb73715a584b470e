#include <criterion/criterion.h>

#include "test/contract/probe.h"

TestSuite(objects, .init = probe_open, .fini = probe_close);

#define POLICY(more)                             \
    "{\"condition\": {\"type\": \"Sick\"}," more \
    "\"remediations\": {\"taint\": {\"key\": \"k\", \"effect\": \"NoSchedule\"}}}"

static const char *both[] = {"example.com/other", POLICY_FINALIZER};

/* The first `count` of both. */
static struct request finalizing(size_t count)
{
    return (struct request){.type = REQUEST_SET_FINALIZERS, .finalizers = {both, count}};
}

static struct request reporting(struct text_list matched)
{
    struct request request = {.type = REQUEST_WRITE_STATUS};
    status_add_count(&probe.arena, &request.status, "matchedCount", (int64_t)matched.count);
    status_add_list(&probe.arena, &request.status, "matchedNodes", matched);
    request.status.lists_truncated = matched.count > 1;
    if (matched.count > 0) {
        struct status_condition condition = {"Remediating", TRUTH_FALSE, "Pending",
                                             "soon",        1,           1767225600000};
        status_add_condition(&probe.arena, &request.status, condition, &(struct status){0});
    }
    return request;
}

Test(objects, only_a_change_of_spec_or_a_deletion_moves_the_generation)
{
    probe_create(KIND_POLICY, POLICY(""));
    cr_assert(probe.object->generation == 1);
    const char *uid = arena_text(&probe.arena, probe.object->uid);
    probe_write(finalizing(1));
    probe_write(reporting((struct text_list){both, 1}));
    cr_assert(probe.object->generation == 1);

    probe_apply(POLICY("\"paused\": true,"));
    probe_await_change();
    cr_assert(probe.object->generation == 2 && probe.object->spec.policy->paused);
    cr_assert_str_eq(probe.object->uid, uid);
    cr_assert(probe.object->finalizers.count == 1);
    cr_assert(status_count(&probe.object->status, "matchedCount") == 1);

    probe_delete();
    probe_await_change();
    cr_assert(probe.object->generation == 3 && probe.object->deleting);
}

Test(objects, a_status_replaces_the_whole_of_the_last_one)
{
    probe_create(KIND_POLICY, POLICY(""));
    for (size_t count = COUNT_OF(both) + 1; count-- > 0;) {
        struct request request = reporting((struct text_list){both, count});
        probe_write(request);
        cr_assert(status_equal(&probe.object->status, &request.status), "with %zu names", count);
    }
}

Test(objects, writes_that_change_nothing_keep_the_version)
{
    probe_create(KIND_POLICY, POLICY(""));
    probe_write(finalizing(1));
    probe_write(reporting((struct text_list){both, 1}));
    cr_assert_str_eq(probe_ask(finalizing(1)).version, probe.version);
    cr_assert_str_eq(probe_ask(reporting((struct text_list){both, 1})).version, probe.version);
    probe_write(finalizing(0));
}

Test(objects, writes_planned_from_an_old_version_conflict)
{
    probe_create(KIND_POLICY, POLICY(""));
    struct request stale[] = {finalizing(2), reporting((struct text_list){both, 1})};
    stale[0].target.version = stale[1].target.version = probe.version;
    probe_write(finalizing(1));
    EXPECT_OUTCOME(probe_ask(stale[0]), OUTCOME_CONFLICT);
    EXPECT_OUTCOME(probe_ask(stale[1]), OUTCOME_CONFLICT);
}

Test(objects, a_deleted_object_stays_until_its_last_finalizer_goes)
{
    probe_create(KIND_POLICY, POLICY(""));
    probe_write(finalizing(2));
    probe_delete();
    probe_await_change();
    probe_delete(); /* Again, which changes nothing. */
    probe_write(reporting((struct text_list){both, 1}));
    probe_write(finalizing(1));
    EXPECT_OUTCOME(probe_ask(finalizing(2)), OUTCOME_REJECTED);

    EXPECT_OUTCOME(probe_ask(finalizing(0)), OUTCOME_DONE);
    probe_await_change();
    cr_assert(probe.object == NULL);
}

Test(objects, writes_neither_revive_a_deleted_object_nor_land_on_its_successor)
{
    probe_create(KIND_POLICY, POLICY(""));
    const char *uid = arena_text(&probe.arena, probe.object->uid);
    struct request late[] = {finalizing(1), reporting((struct text_list){both, 1})};
    late[0].target.version = late[1].target.version = probe.version;
    probe_delete();
    probe_await_change();
    cr_assert(probe.object == NULL);
    EXPECT_OUTCOME(probe_ask(late[0]), OUTCOME_GONE);
    EXPECT_OUTCOME(probe_ask(late[1]), OUTCOME_GONE);

    probe_create(KIND_POLICY, POLICY(""));
    cr_assert_str_neq(probe.object->uid, uid);
    EXPECT_OUTCOME(probe_ask(late[0]), OUTCOME_CONFLICT);
    EXPECT_OUTCOME(probe_ask(late[1]), OUTCOME_CONFLICT);
}

Test(objects, a_budget_has_its_default_and_takes_a_status)
{
    probe_create(KIND_BUDGET, "{}");
    cr_assert(probe.object->spec.budget->entries.count == 1);
    cr_assert_str_eq(probe.object->spec.budget->entries.items[0].nodes, BUDGET_DEFAULT_NODES);
    struct request request = {.type = REQUEST_WRITE_STATUS};
    status_add_count(&probe.arena, &request.status, "usedCount", 3);
    probe_write(request);
    cr_assert(status_equal(&probe.object->status, &request.status));
}
