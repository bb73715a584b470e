#include "core/preview/eviction.h"

#include <criterion/criterion.h>

#include "core/base/random.h"

#define LIST(array)            \
    {                          \
        array, COUNT_OF(array) \
    }

static struct arena arena;

static void free_arena(void)
{
    arena_fini(&arena);
}

TestSuite(eviction, .fini = free_arena);

static struct change tainting(const char *node, const char *key, const char *effect)
{
    return (struct change){.node.name = node, .key = key, .value = "", .effect = effect};
}

static struct partial_object running(const char *name, const char *node)
{
    return (struct partial_object){.namespace = "shop",
                                   .name = name,
                                   .deletion_ms = TIME_UNSET,
                                   .node_name = node,
                                   .ready = true};
}

static struct pods pods_of(const struct partial_object *items, size_t count)
{
    struct pods pods = {0};
    for (size_t i = 0; i < count; i++) {
        *ARENA_APPEND(&arena, &pods) = &items[i];
    }
    return pods;
}

static struct toleration tolerating(const char *key, bool has_seconds, int64_t seconds)
{
    return (struct toleration){key, TOLERATION_EXISTS, "", "", has_seconds, seconds};
}

/* Under the taints "a" and "b"; -1 if the pod stays. */
static int64_t evicted_after(struct toleration first, struct toleration second)
{
    struct change changes[] = {tainting("n", "a", TAINT_NO_EXECUTE),
                               tainting("n", "b", TAINT_NO_EXECUTE)};
    struct toleration tolerations[] = {first, second};
    struct partial_object pod = running("p", "n");
    pod.tolerations = (struct tolerations)LIST(tolerations);
    struct evictions evictions =
        evictions_predict((struct changes)LIST(changes), pods_of(&pod, 1), &arena);
    cr_assert_leq(evictions.count, 1);
    return evictions.count > 0 ? evictions.items[0].after_s : -1;
}

Test(eviction, the_first_toleration_that_fits_and_the_soonest_taint_decide)
{
    cr_expect_eq(evicted_after(tolerating("a", false, 0), tolerating("b", false, 0)), -1);
    cr_expect_eq(evicted_after(tolerating("a", false, 0), tolerating("c", false, 0)), 0);
    cr_expect_eq(evicted_after(tolerating("a", true, 300), tolerating("b", true, 60)), 60);
    cr_expect_eq(evicted_after(tolerating("a", true, 300), tolerating("", false, 0)), 300);
    cr_expect_eq(evicted_after(tolerating("", false, 0), tolerating("a", true, 300)), -1);
    cr_expect_eq(evicted_after(tolerating("", true, -1), tolerating("", false, 0)), 0);
}

Test(eviction, only_a_new_no_execute_taint_evicts_and_only_what_still_runs)
{
    struct change changes[] = {tainting("n1", "k", TAINT_NO_EXECUTE),
                               tainting("n2", "k", TAINT_NO_SCHEDULE),
                               tainting("n3", "k", TAINT_NO_EXECUTE)};
    changes[2].action = CHANGE_REMOVE;
    struct partial_object pods[] = {running("done", "n1"), running("going", "n1"),
                                    running("z", "n1"),    running("a", "n1"),
                                    running("p2", "n2"),   running("p3", "n3")};
    pods[0].phase = "Succeeded";
    pods[1].deletion_ms = 1;
    struct evictions evictions =
        evictions_predict((struct changes)LIST(changes), pods_of(pods, COUNT_OF(pods)), &arena);
    cr_assert_eq(evictions.count, 2);
    cr_expect_str_eq(evictions.items[0].pod->name, "a");
    cr_expect_str_eq(evictions.items[1].pod->name, "z");
}

static struct disruption_budget budget_of(const char *min_available, const char *max_unavailable)
{
    return (struct disruption_budget){.namespace = "shop",
                                      .name = "b",
                                      .has_selector = true,
                                      .min_available = min_available,
                                      .max_unavailable = max_unavailable};
}

/* Three of four pods are healthy, and one of each sort is evicted. */
static bool breaks(struct disruption_budget budget)
{
    struct change change = tainting("n1", "k", TAINT_NO_EXECUTE);
    struct partial_object pods[] = {running("a", "n1"), running("b", "n1"), running("c", "n2"),
                                    running("d", "n2")};
    pods[0].ready = false;
    struct evictions evictions =
        evictions_predict((struct changes){&change, 1}, pods_of(pods, COUNT_OF(pods)), &arena);
    return pdb_violations_predict(evictions, (struct disruption_budgets){&budget, 1},
                                  pods_of(pods, COUNT_OF(pods)), &arena)
               .count > 0;
}

Test(eviction, a_budget_breaks_when_too_few_healthy_pods_are_left)
{
    cr_expect_not(breaks(budget_of("2", "")));
    cr_expect(breaks(budget_of("3", "")));
    cr_expect_not(breaks(budget_of("50%", "")));
    cr_expect(breaks(budget_of("51%", "")));
    cr_expect(breaks(budget_of("", "1")));
    cr_expect(breaks(budget_of("", "25%")));
    cr_expect_not(breaks(budget_of("", "26%")));
    cr_expect_not(breaks(budget_of("", "")));
}

Test(eviction, a_budget_covers_only_what_it_selects_in_its_namespace)
{
    struct disruption_budget budget = budget_of("3", "");
    budget.namespace = "other";
    cr_expect_not(breaks(budget));
    budget = budget_of("3", "");
    budget.has_selector = false;
    cr_expect_not(breaks(budget));
}

Test(eviction, a_current_status_counts_the_pods_that_were_not_read)
{
    struct disruption_budget budget = budget_of("3", "");
    budget.counts = (struct disruption_counts){.expected = 9, .healthy = 9};
    budget.generation = budget.observed_generation = 1;
    cr_expect_not(breaks(budget));
    budget.generation = 2;
    cr_expect(breaks(budget));
}

static const char *pick(struct random *random, const char *first, const char *second)
{
    return random_below(random, 2) == 0 ? first : second;
}

static struct string_map some_labels(struct random *random)
{
    struct string_map labels = {0};
    for (uint64_t i = random_below(random, 3); i > 0; i--) {
        const char *key = pick(random, "app", "tier");
        string_map_put(&arena, &labels, key, pick(random, "x", ""));
    }
    return labels;
}

static struct disruption_budget some_budget(struct random *random)
{
    static const char *const OPERATORS[] = {"In", "NotIn", "Exists", "DoesNotExist"};
    struct disruption_budget budget = budget_of("1", "");
    budget.namespace = pick(random, "shop", "bank");
    budget.has_selector = random_below(random, 10) > 0;
    budget.selector.labels = some_labels(random);
    for (uint64_t i = random_below(random, 3); i > 0; i--) {
        struct requirement *requirement = ARENA_APPEND(&arena, &budget.selector.expressions);
        requirement->key = pick(random, "app", "tier");
        requirement->operator= OPERATORS[random_below(random, COUNT_OF(OPERATORS))];
        for (uint64_t j = random_below(random, 3); j > 0; j--) {
            *ARENA_APPEND(&arena, &requirement->values) = pick(random, "x", "");
        }
    }
    return budget;
}

Test(eviction, the_index_counts_what_trying_every_pod_on_every_budget_does)
{
    struct random random = {1};
    struct partial_object pods[60];
    struct disruption_budget budgets[400];
    for (size_t i = 0; i < COUNT_OF(pods); i++) {
        pods[i] = running("p", "n");
        pods[i].namespace = pick(&random, "shop", "bank");
        pods[i].labels = some_labels(&random);
    }
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        budgets[i] = some_budget(&random);
    }
    const struct disruption_counts *counts = disruption_count_pods(
        (struct disruption_budgets)LIST(budgets), pods_of(pods, COUNT_OF(pods)), &arena);
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        int64_t expected = 0;
        for (size_t j = 0; j < COUNT_OF(pods); j++) {
            expected += budgets[i].has_selector &&
                        string_equal(budgets[i].namespace, pods[j].namespace) &&
                        selector_matches(&budgets[i].selector, labels_of(pods[j].labels));
        }
        cr_expect_eq(counts[i].expected, expected, "budget %zu", i);
    }
}
