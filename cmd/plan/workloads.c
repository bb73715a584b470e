#include "cmd/plan/workloads.h"

#include "adapters/codec/object/disruption_budget_json.h"
#include "adapters/codec/object/partial_object_json.h"
#include "adapters/kube/list.h"
#include "cmd/cli/printer.h"

/* On older servers each node's list scans every pod, so past this many one list of all is cheaper.
 */
enum {
    NODE_LISTS_MAX = 50
};

void workloads_fini(struct workloads *workloads)
{
    map_fini(&workloads->positions);
    arena_fini(&workloads->arena);
}

/* The index of that name, which becomes `next` if it has none yet. */
static size_t position_of(struct workloads *workloads, const char *kind, const char *namespace,
                          const char *name, size_t next)
{
    const char *key = arena_format(&workloads->arena, "%s/%s/%s", kind, namespace, name);
    size_t *position = map_get(&workloads->positions, key);
    if (position == NULL) {
        position = ARENA_NEW(&workloads->arena, size_t, 1);
        *position = next;
        map_add(&workloads->positions, key, position);
    }
    return *position;
}

static void keep_pod(struct workloads *workloads, const struct partial_object *pod, bool replaces)
{
    struct partial_object *kept = ARENA_NEW(&workloads->arena, struct partial_object, 1);
    *kept = partial_object_copy(&workloads->arena, pod);
    size_t index = position_of(workloads, "Pod", pod->namespace, pod->name, workloads->pods.count);
    if (index == workloads->pods.count) {
        *ARENA_APPEND(&workloads->arena, &workloads->pods) = kept;
    } else if (replaces) {
        workloads->pods.items[index] = kept;
    }
}

static bool add_pod(struct workloads *workloads, const struct json_t *json, struct error *error)
{
    CLEANUP(arena_fini) struct arena scratch = {0}; /* For the annotations that are dropped. */
    struct partial_object pod;
    if (!pod_from_json(json, &scratch, &pod, error)) {
        return false;
    }
    keep_pod(workloads, &pod, true);
    return true;
}

static bool add_budget(struct workloads *workloads, const struct json_t *json, bool replaces,
                       struct error *error)
{
    struct disruption_budget budget;
    if (!disruption_budget_from_json(json, &workloads->arena, &budget, error)) {
        return false;
    }
    size_t index = position_of(workloads, "PodDisruptionBudget", budget.namespace, budget.name,
                               workloads->budgets.count);
    if (index == workloads->budgets.count) {
        *ARENA_APPEND(&workloads->arena, &workloads->budgets) = budget;
    } else if (replaces) {
        workloads->budgets.items[index] = budget;
    }
    return true;
}

bool workloads_accept(struct workloads *workloads, const struct manifest *manifest,
                      struct error *error)
{
    if (string_equal(manifest->kind, "Pod") && string_equal(manifest->api_version, "v1")) {
        return add_pod(workloads, manifest->json, error);
    }
    if (string_equal(manifest->kind, "PodDisruptionBudget") &&
        string_equal(manifest->api_version, "policy/v1")) {
        return add_budget(workloads, manifest->json, true, error);
    }
    return true;
}

/* One list of pods. */
struct pod_reading {
    struct workloads *workloads;
    const char *node;         /* That all of them are on, or NULL. */
    const struct map *wanted; /* The nodes whose pods are kept, or NULL for all. */
};

/* Without its node, a pod that cannot be read might block any drain. */
static bool keep_live_pod(const struct pod_reading *reading, struct partial_object pod,
                          struct error *error)
{
    pod.node_name = reading->node != NULL ? reading->node : pod.node_name;
    if (reading->wanted != NULL && pod.unreadable[0] != '\0') {
        return error_set(error, "pod %s/%s: %s", pod.namespace, pod.name, pod.unreadable);
    }
    if (reading->wanted == NULL || map_get(reading->wanted, pod.node_name) != NULL) {
        keep_pod(reading->workloads, &pod, false);
    }
    return true;
}

static bool accept_live_pod(void *reading, const struct json_t *json, struct error *error)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    return keep_live_pod(reading, listed_pod_from_json(json, &scratch), error);
}

static bool accept_unreadable_pod(void *reading, const struct json_t *identity, const char *cause,
                                  struct error *error)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    return keep_live_pod(reading, partial_object_unreadable(identity, cause, &scratch), error);
}

static bool accept_live_budget(void *workloads, const struct json_t *json, struct error *error)
{
    return add_budget(workloads, json, false, error);
}

static bool list_pods(struct kube_client *client, struct kube_list list, struct pod_reading reading,
                      struct error *error)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    list.path.api_version = "v1";
    list.path.plural = "pods";
    if (reading.node != NULL) {
        list.field_selector = arena_format(&scratch, "spec.nodeName=%s", reading.node);
    }
    struct list_page_sink sink = {&reading, accept_live_pod,
                                  schema_keep(PARTIAL_OBJECT_FIELDS, &scratch),
                                  accept_unreadable_pod};
    return kube_list(client, &list, sink, error);
}

struct affected_nodes {
    struct map set;
    struct string_list names;
};

static void add_node(struct affected_nodes *nodes, const char *name, struct arena *arena)
{
    if (map_get(&nodes->set, name) == NULL) {
        map_add(&nodes->set, name, nodes);
        *ARENA_APPEND(arena, &nodes->names) = name;
    }
}

static bool read_pods_on(struct workloads *workloads, struct kube_client *client,
                         const struct affected_nodes *nodes, struct error *error)
{
    progress_show("Reading pods");
    if (nodes->names.count > NODE_LISTS_MAX &&
        list_pods(client, (struct kube_list){0}, (struct pod_reading){workloads, NULL, &nodes->set},
                  error)) {
        return true;
    }
    for (size_t i = 0; i < nodes->names.count; i++) {
        progress_show("Reading pods: node %zu", i + 1);
        if (!list_pods(client, (struct kube_list){0},
                       (struct pod_reading){workloads, .node = nodes->names.items[i]}, error)) {
            return false;
        }
    }
    return true;
}

static bool read_budgets(struct workloads *workloads, struct kube_client *client,
                         const struct affected_nodes *nodes, struct error *error)
{
    struct arena *arena = &workloads->arena;
    struct pods affected = {0};
    for (size_t i = 0; i < workloads->pods.count; i++) {
        if (map_get(&nodes->set, workloads->pods.items[i]->node_name) != NULL) {
            *ARENA_APPEND(arena, &affected) = workloads->pods.items[i];
        }
    }
    if (affected.count == 0) {
        return true;
    }
    progress_show("Reading PodDisruptionBudgets");
    struct kube_list all = {.path = {"policy/v1", .plural = "poddisruptionbudgets"}};
    if (!kube_list(client, &all, (struct list_page_sink){workloads, .accept = accept_live_budget},
                   error)) {
        return false;
    }
    /* One that is not applied yet has no status, so its pods on other nodes have to be counted. */
    const struct disruption_counts *costs =
        disruption_count_pods(workloads->budgets, affected, arena);
    for (size_t i = 0; i < workloads->budgets.count; i++) {
        const struct disruption_budget *budget = &workloads->budgets.items[i];
        if (disruption_is_counted(budget) || costs[i].expected == 0) {
            continue;
        }
        struct kube_list selected = {.path.namespace = budget->namespace,
                                     .label_selector = selector_describe(arena, &budget->selector)};
        if (!list_pods(client, selected, (struct pod_reading){.workloads = workloads}, error)) {
            return false;
        }
    }
    return true;
}

static bool read_cluster(struct workloads *workloads, struct kube_client *client, struct plan *plan,
                         struct error *error)
{
    struct affected_nodes nodes = {0};
    for (size_t i = 0; i < plan->changes.count; i++) {
        if (change_evicts(&plan->changes.items[i])) {
            add_node(&nodes, plan->changes.items[i].node.name, &workloads->arena);
        }
    }
    for (size_t i = 0; i < plan->drains.count; i++) {
        add_node(&nodes, plan->drains.items[i].node, &workloads->arena);
    }
    plan->knows_pods = read_pods_on(workloads, client, &nodes, error);
    plan->knows_disruption_budgets =
        plan->knows_pods && read_budgets(workloads, client, &nodes, error);
    progress_clear();
    map_fini(&nodes.set);
    return plan->knows_disruption_budgets;
}

bool workloads_assess(struct workloads *workloads, struct kube_client *client, struct plan *plan,
                      struct error *error)
{
    struct arena *arena = &workloads->arena;
    plan->knows_pods = workloads->pods.count > 0;
    plan->knows_disruption_budgets = plan->knows_pods && workloads->budgets.count > 0;
    bool is_whole = client == NULL || read_cluster(workloads, client, plan, error);
    if (plan->knows_pods) {
        plan->evictions = evictions_predict(plan->changes, workloads->pods, arena);
        drain_previews_predict(plan->drains, workloads->pods, workloads->budgets, arena);
    }
    if (plan->knows_disruption_budgets) {
        plan->pdb_violations =
            pdb_violations_predict(plan->evictions, workloads->budgets, workloads->pods, arena);
    }
    return is_whole;
}
