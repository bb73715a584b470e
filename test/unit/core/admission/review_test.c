#include <criterion/criterion.h>
#include <string.h>

#include "core/base/vector.h"
#include "core/controllers.h"
#include "test/support/review_fixtures.h"

static struct arena arena;
static struct snapshot snapshot;
static struct vector made;

static void begin(void)
{
    snapshot = (struct snapshot){.synced = {[KIND_NODE] = true, [KIND_POLICY] = true}};
}

static void end(void)
{
    for (size_t i = 0; i < made.count; i++) {
        object_release(made.items[i]);
    }
    vector_fini(&made);
    arena_fini(&arena);
}

TestSuite(review, .init = begin, .fini = end);

static struct object *make(enum kind kind, const char *json)
{
    vector_append(&made, fixture_object(kind, json));
    return made.items[made.count - 1];
}

static struct object *policy(const char *name, const char *key, const char *effect,
                             const char *more_spec)
{
    return make(KIND_POLICY, fixture_policy_json(&arena, name, key, effect, more_spec));
}

static struct object *store(const char *name, const char *key, int64_t created_ms)
{
    struct object *object = policy(name, key, "NoSchedule", "");
    object->created_ms = created_ms;
    *ARENA_APPEND(&arena, &snapshot.objects[KIND_POLICY]) = object;
    return object;
}

static void add_node(const char *name, enum condition_status sick, const char *taint_key)
{
    struct node *node = ARENA_NEW(&arena, struct node, 1);
    node->name = name;
    *ARENA_APPEND(&arena, &node->conditions) =
        (struct node_condition){.type = "Sick", .transition_ms = 0, .status = sick};
    if (taint_key != NULL) {
        *ARENA_APPEND(&arena, &node->taints) = (struct taint){taint_key, "", "NoSchedule", 0};
    }
    *ARENA_APPEND(&arena, &snapshot.nodes) = node;
}

static struct admission_response judge(const struct object *object, enum change_scope scope)
{
    return review_object(controller_of(object->kind)->review,
                         (struct admission_object){object, scope}, &snapshot, &arena);
}

static void expect_denial(struct admission_response verdict, const char *phrase, bool retriable)
{
    cr_assert_not_null(verdict.denial, "allowed, not denied with \"%s\"", phrase);
    cr_expect_not_null(strstr(verdict.denial, phrase), "%s", verdict.denial);
    cr_expect_eq(verdict.retriable, retriable, "%s", verdict.denial);
}

/* `phrase` is in the one warning, or NULL if there is to be none. */
static void expect_allowed(struct admission_response verdict, const char *phrase)
{
    cr_assert_null(verdict.denial, "%s", verdict.denial);
    cr_assert_eq(verdict.warnings.count, phrase != NULL ? 1 : 0);
    if (phrase != NULL) {
        cr_expect_not_null(strstr(verdict.warnings.items[0], phrase), "%s",
                           verdict.warnings.items[0]);
    }
}

Test(review, paths_are_those_that_kubebuilder_derives)
{
    cr_expect_str_eq(review_path(KIND_POLICY, &arena), POLICY_HOOK_PATH);
    cr_expect_str_eq(review_path(KIND_BUDGET, &arena),
                     "/validate-warden-scality-com-v1alpha1-noderemediationbudget");
    cr_expect(controller_of(KIND_NODE)->review == NULL);
}

Test(review, a_key_in_use_is_denied_in_the_name_of_its_owner)
{
    store("junior", "k", 2000);
    store("senior", "k", 1000);
    struct object *newcomer = policy("a", "k", "NoSchedule", "");
    newcomer->created_ms = 1000; /* The same second, and a smaller name. */
    expect_denial(judge(newcomer, SCOPE_CREATE), "\"senior\"", false);
    expect_allowed(judge(policy("a", "free", "NoSchedule", ""), SCOPE_CREATE), NULL);
}

Test(review, of_two_that_share_a_key_only_the_owner_can_change_its_spec)
{
    struct object *junior = store("junior", "k", 2000);
    struct object *senior = store("senior", "k", 1000);
    expect_allowed(judge(senior, SCOPE_SPEC), NULL);
    expect_denial(judge(junior, SCOPE_SPEC), "\"senior\"", false);
    expect_allowed(judge(junior, SCOPE_EXEMPT), NULL);
}

Test(review, a_key_whose_owner_is_going_is_worth_another_try)
{
    store("old", "k", 1000)->deleting = true;
    expect_denial(judge(policy("new", "k", "NoSchedule", ""), SCOPE_CREATE), "being deleted", true);
}

Test(review, the_first_denial_stands)
{
    struct review review = {.arena = &arena};
    review_deny(&review, "no");
    review_deny(&review, "never");
    cr_expect_str_eq(review.response.denial, "no");
}

Test(review, a_policy_does_not_clash_with_itself)
{
    store("p", "k", 1000);
    expect_allowed(judge(policy("p", "k", "NoSchedule", ""), SCOPE_CREATE), NULL);
}

Test(review, an_unsynced_list_of_policies_is_not_an_empty_one)
{
    snapshot.synced[KIND_POLICY] = false;
    struct object *object = policy("p", "k", "NoSchedule", "");
    expect_denial(judge(object, SCOPE_CREATE), "not current", true);
    expect_allowed(judge(object, SCOPE_SPEC), NULL); /* The key cannot change. */
}

Test(review, half_a_list_of_nodes_gives_no_false_warning)
{
    snapshot.synced[KIND_NODE] = false;
    add_node("n1", CONDITION_TRUE, NULL);
    expect_allowed(judge(policy("p", "k", "NoSchedule", ""), SCOPE_CREATE), "not checked");
}

Test(review, an_invalid_policy_can_only_be_paused_or_left_as_it_is)
{
    struct object *invalid[] = {
        policy("p", "node-role.kubernetes.io/x", "NoSchedule", ""),
        policy("p", "k", "NoSchedule", "\"debounce\":{\"enter\":\"soon\"},"),
    };
    const char *causes[] = {"reserved", "debounce.enter"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        expect_denial(judge(invalid[i], SCOPE_CREATE), causes[i], false);
        expect_denial(judge(invalid[i], SCOPE_SPEC), causes[i], false);
        expect_allowed(judge(invalid[i], SCOPE_EXEMPT), NULL);
    }
}

Test(review, matching_every_node_warns_only_when_the_policy_is_new)
{
    struct object *object = policy("p", "k", "NoSchedule", "");
    expect_allowed(judge(object, SCOPE_CREATE), NULL);
    add_node("n1", CONDITION_TRUE, NULL);
    expect_allowed(judge(object, SCOPE_CREATE), "every selected node");
    expect_allowed(judge(object, SCOPE_SPEC), NULL);
    add_node("n2", CONDITION_UNKNOWN, NULL);
    expect_allowed(judge(object, SCOPE_CREATE), NULL);
}

Test(review, a_warning_names_no_field_that_the_policy_lacks)
{
    add_node("n1", CONDITION_TRUE, NULL);
    struct object *object = make(
        KIND_POLICY, "{\"metadata\":{\"name\":\"p\"},\"spec\":{"
                     "\"triggers\":[{\"conditions\":[{\"type\":\"Sick\"}]}],"
                     "\"remediations\":{\"taint\":{\"key\":\"k\",\"effect\":\"NoSchedule\"}}}}");
    expect_allowed(judge(object, SCOPE_CREATE), "every selected node (1); check its triggers");
}

Test(review, a_key_that_nodes_carry_warns_even_if_they_are_not_selected)
{
    add_node("n2", CONDITION_FALSE, "k");
    add_node("n1", CONDITION_FALSE, "k");
    add_node("n0", CONDITION_FALSE, "other");
    struct object *object =
        policy("p", "k", "NoSchedule", "\"nodeSelector\":{\"matchLabels\":{\"a\":\"b\"}},");
    expect_allowed(judge(object, SCOPE_CREATE), "2 nodes, such as n1");
}

Test(review, no_execute_warns_that_it_ignores_disruption_budgets)
{
    const char *off = "\"guard\":{\"maxAffectedPercent\":100},";
    const char *on = "\"guard\":{\"maxAffectedPercent\":99},";
    expect_allowed(judge(policy("p", "k", "NoExecute", ""), SCOPE_CREATE), "PodDisruptionBudgets");
    expect_allowed(judge(policy("p", "k", "NoExecute", on), SCOPE_SPEC), "PodDisruptionBudgets");
    struct admission_response unguarded = judge(policy("p", "k", "NoExecute", off), SCOPE_SPEC);
    cr_assert_eq(unguarded.warnings.count, 2);
    cr_expect_not_null(strstr(unguarded.warnings.items[0], "no guard"));
}

Test(review, a_budget_is_judged_on_its_own)
{
    snapshot = (struct snapshot){0};
    const char *good =
        "{\"metadata\":{\"name\":\"b\"},\"spec\":{\"budgets\":[{\"nodes\":\"5%\"}]}}";
    const char *bad = "{\"metadata\":{\"name\":\"b\"},\"spec\":{\"budgets\":[{\"nodes\":1},{"
                      "\"nodes\":\"few\"}]}}";
    expect_allowed(judge(make(KIND_BUDGET, good), SCOPE_CREATE), NULL);
    expect_denial(judge(make(KIND_BUDGET, bad), SCOPE_CREATE), "budgets[1].nodes", false);
    expect_allowed(judge(make(KIND_BUDGET, bad), SCOPE_EXEMPT), NULL);
}

Test(review, only_an_update_of_metadata_or_paused_is_exempt)
{
    const char *fields[] = {"paused", "condition"};
    cr_expect_eq(review_scope(ADMISSION_UPDATE, (struct string_list){fields, 0}), SCOPE_EXEMPT);
    cr_expect_eq(review_scope(ADMISSION_UPDATE, (struct string_list){fields, 1}), SCOPE_EXEMPT);
    cr_expect_eq(review_scope(ADMISSION_UPDATE, (struct string_list){fields, 2}), SCOPE_SPEC);
    cr_expect_eq(review_scope(ADMISSION_UPDATE, (struct string_list){fields + 1, 1}), SCOPE_SPEC);
    cr_expect_eq(review_scope(ADMISSION_CREATE, (struct string_list){fields, 1}), SCOPE_CREATE);
}
