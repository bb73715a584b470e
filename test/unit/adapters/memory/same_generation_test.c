/* A spec can change while its uid and generation stay: etcd is restored and the object edited
 * again, or a new CRD gives it other defaults. */
#include <criterion/criterion.h>

#include "adapters/codec/object/object_json.h"
#include "cmd/simulation.h"
#include "test/support/cluster_driver.h"

static struct simulation simulation;

static void begin(void)
{
    simulation_init(&simulation, DAY_MS);
    simulation_start(&simulation, &(struct engine_options){.node_writes_max = 1});
}

static void end(void)
{
    simulation_fini(&simulation);
}

TestSuite(same_generation, .init = begin, .fini = end);

static void pass_time(void)
{
    simulation_run_until(&simulation, simulation.clock.now.wall_ms + 10 * SECOND_MS);
}

/* Stores the object "x" at generation 1, and takes the spec's reference. */
static void put_spec(enum kind kind, json_t *spec)
{
    json_auto_t *json = json_pack("{s{ss}so}", "metadata", "name", "x", "spec", spec);
    struct object *object = NULL;
    struct error error;
    cr_assert(object_from_json(kind, json, SCHEMA_LENIENT, &object, &error), "%s", error.message);
    cr_assert_null(object->problem, "%s", object->problem);
    const struct object *old = memory_cluster_object(simulation.cluster, kind, "x");
    object->finalizers = old != NULL ? old->finalizers : object->finalizers;
    memory_cluster_put_object(simulation.cluster, object);
    object_release(object);
    pass_time();
}

static void put_node(enum condition_status sick)
{
    struct pair label = {"pool", "a"};
    struct node_condition condition = {.type = "Sick", .transition_ms = 0, .status = sick};
    memory_cluster_put_node(simulation.cluster,
                            &(struct node){"n", "", "", "", .labels.pairs = {&label, 1},
                                           .conditions = {&condition, 1}});
    pass_time();
}

static const struct node *stored_node(void)
{
    return memory_cluster_node(simulation.cluster, "n");
}

static int64_t stored_count(enum kind kind, const char *name)
{
    return status_count(&memory_cluster_object(simulation.cluster, kind, "x")->status, name);
}

static void put_policy(const char *condition, const char *topology_key)
{
    put_spec(KIND_POLICY,
             json_pack("{s{ss}s{ss}s{ss}s{s{ssss}}}", "condition", "type", condition, "debounce",
                       "enter", "0s", "guard", "topologyKey", topology_key, "remediations", "taint",
                       "key", "example.com/sick", "effect", "NoSchedule"));
}

Test(same_generation, a_guard_is_counted_again_by_its_new_key)
{
    put_node(CONDITION_FALSE);
    put_policy("Sick", "zone");
    put_policy("Sick", "pool");
    put_node(CONDITION_TRUE);
    cr_assert_eq(stored_node()->taints.count, 1);
}

Test(same_generation, a_policy_follows_its_new_condition)
{
    put_node(CONDITION_TRUE);
    put_policy("Other", "pool");
    cr_assert_eq(stored_node()->taints.count, 0);
    put_policy("Sick", "pool");
    cr_assert_eq(stored_node()->taints.count, 1);
}

Test(same_generation, a_budget_allows_its_new_number)
{
    put_node(CONDITION_TRUE);
    put_spec(KIND_BUDGET, json_pack("{s[{ss}]}", "budgets", "nodes", "0"));
    put_policy("Sick", "pool");
    cr_assert_eq(stored_node()->taints.count, 0);
    put_spec(KIND_BUDGET, json_pack("{s[{ss}]}", "budgets", "nodes", "1"));
    cr_assert_eq(stored_node()->taints.count, 1);
}

static void put_config(const char *pattern)
{
    put_spec(KIND_CONFIG, json_pack("{s{s[s]}s{s{ss}}}", "match", "nodeNamePatterns", pattern,
                                    "merge", "labels", "tier", "gold"));
}

Test(same_generation, a_node_config_follows_its_new_pattern)
{
    put_node(CONDITION_FALSE);
    put_config("other");
    cr_assert_null(labels_get(stored_node()->labels, "tier"));
    put_config("n");
    cr_assert_not_null(labels_get(stored_node()->labels, "tier"));
}

Test(same_generation, a_placement_policy_follows_its_new_pattern)
{
    put_spec(KIND_NAMESPACE, json_object());
    put_spec(KIND_PLACEMENT, json_pack("{s{s[s]}}", "match", "namespaceNamePatterns", "other"));
    cr_assert_eq(stored_count(KIND_PLACEMENT, "matchedCount"), 0);
    put_spec(KIND_PLACEMENT, json_pack("{s{s[s]}}", "match", "namespaceNamePatterns", "x"));
    cr_assert_eq(stored_count(KIND_PLACEMENT, "matchedCount"), 1);
}
