#include "core/preview/eviction.h"

#include <string.h>

#include "core/base/map.h"

#define STAYS INT64_C(-1)

/* The evicting changes to one node. */
struct causes {
    const struct change **items;
    size_t count;
};

bool change_evicts(const struct change *change)
{
    return change->type == CHANGE_TAINT && change->action != CHANGE_REMOVE &&
           string_equal(change->effect, TAINT_NO_EXECUTE);
}

/* Kubernetes takes the first toleration that fits, and not the most generous. */
static int64_t seconds_left(const struct partial_object *pod, const struct change *change)
{
    struct taint taint = {change->key, change->value, change->effect, TIME_UNSET};
    for (size_t i = 0; i < pod->tolerations.count; i++) {
        const struct toleration *toleration = &pod->tolerations.items[i];
        if (toleration_tolerates(toleration, &taint)) {
            return toleration->has_seconds ? max_i64(toleration->seconds, 0) : STAYS;
        }
    }
    return 0;
}

static struct eviction soonest(const struct partial_object *pod, const struct causes *causes)
{
    struct eviction eviction = {.pod = pod};
    for (size_t i = 0; causes != NULL && i < causes->count; i++) {
        int64_t after_s = seconds_left(pod, causes->items[i]);
        if (after_s != STAYS && (eviction.cause == NULL || after_s < eviction.after_s)) {
            eviction.cause = causes->items[i];
            eviction.after_s = after_s;
        }
    }
    return eviction;
}

static int compare_evictions(const void *left, const void *right)
{
    return pod_compare(((const struct eviction *)left)->pod, ((const struct eviction *)right)->pod);
}

struct evictions evictions_predict(struct changes changes, struct pods pods, struct arena *arena)
{
    CLEANUP(map_free_entries) struct map by_node = {0};
    for (size_t i = 0; i < changes.count; i++) {
        const struct change *change = &changes.items[i];
        if (change_evicts(change)) {
            struct causes *causes = map_entry(&by_node, change->node.name, sizeof *causes);
            *ARENA_APPEND(arena, causes) = change;
        }
    }

    struct evictions evictions = {0};
    for (size_t i = 0; i < pods.count; i++) {
        const struct partial_object *pod = pods.items[i];
        struct eviction eviction = soonest(pod, map_get(&by_node, pod->node_name));
        if (eviction.cause != NULL && pod_is_active(pod)) {
            *ARENA_APPEND(arena, &evictions) = eviction;
        }
    }
    LIST_SORT(evictions, compare_evictions);
    return evictions;
}

static int compare_pdb_violations(const void *left, const void *right)
{
    const struct disruption_budget *a = ((const struct pdb_violation *)left)->budget;
    const struct disruption_budget *b = ((const struct pdb_violation *)right)->budget;
    int order = strcmp(a->namespace, b->namespace);
    return order != 0 ? order : strcmp(a->name, b->name);
}

struct pdb_violations pdb_violations_predict(struct evictions evictions,
                                             struct disruption_budgets budgets, struct pods pods,
                                             struct arena *arena)
{
    struct pdb_violations violations = {0};
    struct pods leaving = {0};
    for (size_t i = 0; i < evictions.count; i++) {
        *ARENA_APPEND(arena, &leaving) = evictions.items[i].pod;
    }
    const struct disruption_counts *costs = disruption_count_pods(budgets, leaving, arena);
    const struct disruption_counts *selected = disruption_count_pods(budgets, pods, arena);
    for (size_t i = 0; i < budgets.count; i++) {
        const struct disruption_budget *budget = &budgets.items[i];
        int64_t evicted = costs[i].healthy;
        if (evicted == 0) {
            continue;
        }
        struct disruption_counts counts =
            disruption_is_counted(budget) ? budget->counts : selected[i];
        int64_t healthy = counts.healthy > evicted ? counts.healthy : evicted; /* A status lags. */
        /* The controller expects none of the pods that no workload owns. */
        int64_t required = disruption_required(budget, max_i64(counts.expected, counts.healthy));
        if (healthy - evicted < required) {
            *ARENA_APPEND(arena, &violations) =
                (struct pdb_violation){budget, healthy, evicted, required};
        }
    }
    LIST_SORT(violations, compare_pdb_violations);
    return violations;
}
