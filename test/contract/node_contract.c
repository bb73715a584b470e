#include <criterion/criterion.h>
#include <string.h>

#include "test/contract/probe.h"

TestSuite(nodes, .init = probe_open, .fini = probe_close);

#define TAINTS(...) \
    ((struct taints){(struct taint[]){__VA_ARGS__}, COUNT_OF(((struct taint[]){__VA_ARGS__}))})

static const struct taint SICK = {"example.com/sick", "", TAINT_NO_SCHEDULE, TIME_UNSET};
static const struct taint STAMPED = {"example.com/old", "v", TAINT_NO_EXECUTE, 1767225600000};

static struct request setting(struct taints taints)
{
    return (struct request){.type = REQUEST_PATCH_NODE,
                            .patch = {.sets_taints = true, .taints = taints}};
}

static struct request labelling(struct pair *label)
{
    return (struct request){.type = REQUEST_PATCH_NODE, .patch = {.labels = {label, 1}}};
}

static struct request annotating(struct pair *annotation)
{
    return (struct request){.type = REQUEST_PATCH_NODE, .patch = {.annotations = {annotation, 1}}};
}

Test(nodes, taints_are_replaced_whole_and_keep_their_order_and_times)
{
    probe_create(KIND_NODE, "{}");
    probe_write(setting(TAINTS(SICK, STAMPED)));
    cr_assert(taints_equal(probe.node->taints, TAINTS(SICK, STAMPED)));
    probe_write(setting(TAINTS(STAMPED)));
    cr_assert(taints_equal(probe.node->taints, TAINTS(STAMPED)));
    probe_write(setting((struct taints){0}));
    cr_assert(probe.node->taints.count == 0);
}

Test(nodes, labels_and_annotations_merge_by_key_and_leave_taints_alone)
{
    probe_create(KIND_NODE, "{}");
    probe_write(setting(TAINTS(SICK)));
    probe_write(labelling(&(struct pair){"a", "1"}));
    probe_write(labelling(&(struct pair){"b", ""}));
    probe_write(annotating(&(struct pair){"a", "<\"caf\xc3\xa9\">\n"}));
    probe_write(labelling(&(struct pair){"a", NULL}));
    cr_assert(pairs_equal(probe.node->labels.pairs, (struct pairs){&(struct pair){"b", ""}, 1}));
    cr_assert_str_eq(pairs_get(probe.node->annotations, "a"), "<\"caf\xc3\xa9\">\n");
    cr_assert(taints_equal(probe.node->taints, TAINTS(SICK)));
}

Test(nodes, a_patch_that_changes_nothing_keeps_the_version_and_is_not_watched)
{
    probe_create(KIND_NODE, "{}");
    probe_write(setting(TAINTS(SICK)));
    cr_assert_str_eq(probe_ask(setting(TAINTS(SICK))).version, probe.version);
    cr_assert_str_eq(probe_ask(labelling(&(struct pair){"absent", NULL})).version, probe.version);
    probe_write(setting(TAINTS(STAMPED)));
}

Test(nodes, a_heartbeat_moves_the_version_and_fails_a_patch_planned_before_it)
{
    probe_create(KIND_NODE, "{}");
    const struct node *before = probe.node;
    probe.subject.heartbeat(probe.subject.self, probe.name);
    probe_await_change();
    cr_assert(node_equal(before, probe.node));

    struct request stale = setting(TAINTS(SICK));
    stale.target.version = before->version;
    EXPECT_OUTCOME(probe_ask(stale), OUTCOME_CONFLICT);
}

Test(nodes, a_repeated_patch_conflicts_although_it_would_change_nothing)
{
    probe_create(KIND_NODE, "{}");
    struct request request = setting(TAINTS(SICK));
    request.target.version = probe.version;
    probe_write(request);
    EXPECT_OUTCOME(probe_ask(request), OUTCOME_CONFLICT);
}

Test(nodes, one_key_may_have_two_effects_but_not_one_effect_twice)
{
    probe_create(KIND_NODE, "{}");
    struct taint other = SICK;
    other.value = "other";
    EXPECT_OUTCOME(probe_ask(setting(TAINTS(SICK, other))), OUTCOME_REJECTED);
    other.effect = TAINT_NO_EXECUTE;
    probe_write(setting(TAINTS(SICK, other)));
}

Test(nodes, a_patch_with_any_bad_part_is_rejected_whole)
{
    probe_create(KIND_NODE, "{}");
    struct taint bad = {"no spaces", "", TAINT_NO_SCHEDULE, TIME_UNSET};
    EXPECT_OUTCOME(probe_ask(setting(TAINTS(SICK, bad))), OUTCOME_REJECTED);

    struct request mixed = setting(TAINTS(SICK));
    mixed.patch.labels = (struct pairs){&(struct pair){"a", "no spaces"}, 1};
    EXPECT_OUTCOME(probe_ask(mixed), OUTCOME_REJECTED);
    EXPECT_OUTCOME(probe_ask(annotating(&(struct pair){"no spaces", ""})), OUTCOME_REJECTED);

    probe_write(labelling(&(struct pair){"a", "fine"}));
    cr_assert(taints_find(probe.node->taints, SICK.key) == NULL);
}

Test(nodes, annotations_may_fill_256_kib_and_no_more)
{
    probe_create(KIND_NODE, "{}");
    size_t limit = (size_t)256 * 1024;
    char *value = memset(ARENA_NEW(&probe.arena, char, limit + 1), 'x', limit);
    EXPECT_OUTCOME(probe_ask(annotating(&(struct pair){"a", value})), OUTCOME_REJECTED);
    probe_write(annotating(&(struct pair){"a", value + 1}));
}

Test(nodes, a_patch_neither_revives_a_deleted_node_nor_lands_on_its_successor)
{
    probe_create(KIND_NODE, "{}");
    const struct node *first = probe.node;
    struct request request = setting(TAINTS(SICK));
    request.target.version = first->version;

    probe_delete();
    probe_await_change();
    cr_assert(probe.node == NULL);
    EXPECT_OUTCOME(probe_ask(request), OUTCOME_GONE);

    probe_create(KIND_NODE, "{}");
    cr_assert(first->uid[0] != '\0' && !text_equal(first->uid, probe.node->uid));
    EXPECT_OUTCOME(probe_ask(request), OUTCOME_CONFLICT);
}

Test(nodes, an_expired_request_is_not_sent)
{
    probe_create(KIND_NODE, "{}");
    struct request request = setting(TAINTS(SICK));
    request.expires_ms = probe.subject.monotonic_ms(probe.subject.self) - 1;
    EXPECT_OUTCOME(probe_ask(request), OUTCOME_DEFERRED);
    probe_write(labelling(&(struct pair){"a", "1"}));
    cr_assert(taints_find(probe.node->taints, SICK.key) == NULL);
}

Test(nodes, a_new_sync_lists_the_present_and_its_watch_replaces_the_old_one)
{
    probe_create(KIND_NODE, "{}");
    probe_write(setting(TAINTS(SICK)));
    const char *version = probe.version;
    probe_sync(KIND_NODE);
    probe_await_change();
    cr_assert_str_eq(probe.version, version);
    probe_write(setting(TAINTS(STAMPED)));
    probe_write(setting(TAINTS(SICK)));
}
