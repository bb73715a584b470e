/* The engine keeps its counts up to date a change at a time. The hooks choose from a snapshot,
 * through the cache. After any history the two must agree. */
#include <criterion/criterion.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/object_json.h"
#include "adapters/http/placement_cache.h"
#include "cmd/simulation.h"
#include "core/base/random.h"
#include "core/view.h"
#include "test/support/cluster_driver.h"

static const char *const NAMESPACES[] = {"dev", "prod-a", "prod-b", "system", "test"};
static const char *const POLICIES[] = {"p", "q", "r", "s"};
static const char *const PATTERNS[] = {".*", "prod-.*", "dev|test", "("};

static struct random generator;

#define PICK(array) (array)[random_below(&generator, COUNT_OF(array))]

static void apply(struct memory_cluster *cluster, enum kind kind, json_t *json)
{
    struct object *object = NULL;
    struct error error;
    cr_assert(object_from_json(kind, json, SCHEMA_STRICT, &object, &error), "%s", error.message);
    memory_cluster_apply_object(cluster, object);
    object_release(object);
    json_decref(json);
}

static json_t *any_labels(void)
{
    return random_below(&generator, 2) == 0 ? json_object() : json_pack("{ss}", "tier", "gold");
}

static void change_something(struct memory_cluster *cluster)
{
    uint64_t roll = random_below(&generator, 10);
    if (roll < 4) {
        const char *name = PICK(NAMESPACES);
        apply(cluster, KIND_NAMESPACE,
              json_pack("{s{ssso}}", "metadata", "name", name, "labels", any_labels()));
    } else if (roll < 8) {
        json_t *match = json_pack("{s[s]}", "namespaceNamePatterns", PICK(PATTERNS));
        json_put(match, "namespaceSelector", json_pack("{so}", "matchLabels", any_labels()));
        json_t *spec =
            json_pack("{sosi}", "match", match, "priority", (int)random_below(&generator, 2));
        json_put_string(spec, "mode", roll == 4 ? "Warn" : "Enforce");
        apply(cluster, KIND_PLACEMENT,
              json_pack("{s{ss}so}", "metadata", "name", PICK(POLICIES), "spec", spec));
    } else if (roll == 8) {
        memory_cluster_remove(cluster, KIND_NAMESPACE, PICK(NAMESPACES));
    } else {
        memory_cluster_remove(cluster, KIND_PLACEMENT, PICK(POLICIES));
    }
}

/* Returns in how many namespaces the policy is applied. */
static int64_t check_policy(const struct object *stored, const struct placement *policy,
                            const struct snapshot *snapshot, struct placement_cache *cache)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct string_list matched = {0};
    int64_t applied = 0;
    for (size_t i = 0; i < snapshot->objects[KIND_NAMESPACE].count; i++) {
        const struct namespace_facts *namespace =
            snapshot->objects[KIND_NAMESPACE].items[i]->spec.namespace;
        if (placement_matches(policy, namespace) == NAME_MATCH_YES) {
            *ARENA_APPEND(&arena, &matched) = namespace->name;
        }
        applied += placement_cache_choose(cache, &arena, snapshot, namespace->name).winner.policy ==
                   policy;
    }
    cr_assert(string_list_equal(status_list(&stored->status, "matchedNamespaces"), matched));
    cr_assert_eq(status_count(&stored->status, "matchedCount"), (int64_t)matched.count);
    cr_assert_eq(status_count(&stored->status, "appliedCount"), applied);
    cr_assert_eq(status_condition(&stored->status, "Ready")->status,
                 policy->problem == NULL ? CONDITION_TRUE : CONDITION_FALSE);
    return applied;
}

Test(placement_controller, the_stored_status_agrees_with_the_hooks_after_any_history)
{
    struct simulation simulation;
    simulation_init(&simulation, DAY_MS);
    simulation_start(&simulation,
                     &(struct engine_options){.status_list_limit = 10, .node_writes_max = 1});
    struct placement_cache cache;
    placement_cache_init(&cache);
    int64_t applied = 0;
    for (int64_t round = 1; round <= 2000; round++) {
        change_something(simulation.cluster);
        simulation_run_until(&simulation, DAY_MS + round * 3 * SECOND_MS);
        struct snapshot *snapshot = view_snapshot(loop_engine(simulation.loop));
        for (size_t i = 0; i < snapshot->objects[KIND_PLACEMENT].count; i++) {
            applied += check_policy(memory_cluster_object_at(simulation.cluster, KIND_PLACEMENT, i),
                                    snapshot->objects[KIND_PLACEMENT].items[i]->spec.placement,
                                    snapshot, &cache);
        }
        snapshot_free(snapshot);
    }
    cr_assert_gt(applied, 1000);
    placement_cache_fini(&cache);
    simulation_fini(&simulation);
}

static void apply_namespace(struct memory_cluster *cluster, const char *name)
{
    apply(cluster, KIND_NAMESPACE, json_pack("{s{ss}}", "metadata", "name", name));
}

static void apply_pattern(struct memory_cluster *cluster, const char *pattern)
{
    apply(cluster, KIND_PLACEMENT,
          json_pack("{s{ss}s{s{s[s]}}}", "metadata", "name", "p", "spec", "match",
                    "namespaceNamePatterns", pattern));
}

/* A pattern can take a third of a millisecond for each name, and taints must not wait for that. */
Test(placement_controller, an_edit_is_matched_over_many_turns_and_reported_only_when_whole)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct simulation simulation;
    simulation_init(&simulation, DAY_MS);
    struct memory_cluster *cluster = simulation.cluster;
    for (int i = 0; i < 3000; i++) {
        apply_namespace(cluster, arena_format(&arena, "n%04d", i));
    }
    apply_pattern(cluster, "none");
    simulation_start(&simulation, &(struct engine_options){.node_writes_max = 1});
    simulation_settle(&simulation);

    apply_pattern(cluster, ".*");
    loop_turn(simulation.loop, simulation.clock.now.monotonic_ms);
    size_t matched = view_placement_gauges(loop_engine(simulation.loop), 0).matched;
    cr_expect(matched > 0 && matched < 1000, "%zu in one turn", matched);
    const struct object *stored = memory_cluster_object_at(cluster, KIND_PLACEMENT, 0);
    cr_expect_eq(status_count(&stored->status, "matchedCount"), 0);

    memory_cluster_remove(cluster, KIND_NAMESPACE, "n0000");
    memory_cluster_remove(cluster, KIND_NAMESPACE, "n0001");
    memory_cluster_remove(cluster, KIND_NAMESPACE, "n2999");
    apply_namespace(cluster, "first");
    simulation_settle(&simulation);
    stored = memory_cluster_object_at(cluster, KIND_PLACEMENT, 0);
    cr_expect_eq(status_count(&stored->status, "matchedCount"), 2998);
    cr_expect_eq(status_count(&stored->status, "appliedCount"), 2998);
    simulation_fini(&simulation);
}
