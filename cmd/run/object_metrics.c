#include "cmd/run/object_metrics.h"

#include "adapters/http/placement_webhooks.h"
#include "core/view.h"
#include "core/view_repairs.h"

/* The constant, the kind whose names the first label holds, and the `struct metric`. */
#define METRIC_LIST(X)                                                                          \
    X(POLICY_NODES, KIND_POLICY, "node_warden_policy_nodes",                                    \
      "Nodes in each state, as the policy's status counts them. A node can be in several.",     \
      METRIC_GAUGE, .labels = {"policy", "state"})                                              \
    X(POLICY_VALID, KIND_POLICY, "node_warden_policy_valid",                                    \
      "0 if the policy is InvalidSpec, and so changes no taints.", METRIC_GAUGE,                \
      .labels = {"policy"})                                                                     \
    X(GUARD_TRIPPED, KIND_POLICY, "node_warden_guard_tripped",                                  \
      "1 if the policy's guard holds new taints back, in any topology group.", METRIC_GAUGE,    \
      .labels = {"policy"})                                                                     \
    X(SIGNAL_PRESENT, KIND_POLICY, "node_warden_signal_present",                                \
      "0 if the policy selects nodes and none of them reports its condition.", METRIC_GAUGE,    \
      .labels = {"policy"})                                                                     \
    X(OLDEST_REMEDIATION, KIND_POLICY, "node_warden_oldest_remediation_age_seconds",            \
      "How long the policy's oldest taint has been on its node; 0 without one.", METRIC_GAUGE,  \
      .labels = {"policy"})                                                                     \
    X(TAINT_OPERATIONS, KIND_POLICY, "node_warden_taint_operations_total",                      \
      "Taints that this replica has added and removed.", METRIC_COUNTER,                        \
      .labels = {"policy", "action"})                                                           \
    X(REPAIRS, KIND_POLICY, "node_warden_repairs_total",                                        \
      "Steps past the taint that this replica has started, completed or been stopped in.",      \
      METRIC_COUNTER, .labels = {"policy", "step", "result"})                                   \
    X(CORDON_OPERATIONS, KIND_POLICY, "node_warden_cordon_operations_total",                    \
      "Nodes that this replica has cordoned (add) and uncordoned (remove).", METRIC_COUNTER,    \
      .labels = {"policy", "action"})                                                           \
    X(PODS_REMOVED, KIND_POLICY, "node_warden_pods_removed_total",                              \
      "Pods that this replica's drains have evicted or deleted.", METRIC_COUNTER,               \
      .labels = {"policy", "action"})                                                           \
    X(REPAIR_NODES, KIND_POLICY, "node_warden_repair_nodes",                                    \
      "Nodes under repair, by the step that they are in.", METRIC_GAUGE,                        \
      .labels = {"policy", "step"})                                                             \
    X(REPAIRS_BLOCKED, KIND_POLICY, "node_warden_repairs_blocked",                              \
      "Nodes whose repair waits for something that a person must see to.", METRIC_GAUGE,        \
      .labels = {"policy", "step"})                                                             \
    X(POLICY_STALLED, KIND_POLICY, "node_warden_policy_stalled",                                \
      "1 if so many repairs in a row have failed that no machine step starts.", METRIC_GAUGE,   \
      .labels = {"policy"})                                                                     \
    X(BUDGET_VALID, KIND_BUDGET, "node_warden_budget_valid", "0 if the budget is InvalidSpec.", \
      METRIC_GAUGE, .labels = {"budget"})                                                       \
    X(BUDGET_NODES, KIND_BUDGET, "node_warden_budget_nodes",                                    \
      "Nodes that the budget selects, allows, has in use and keeps waiting.", METRIC_GAUGE,     \
      .labels = {"budget", "state"})                                                            \
    X(BUDGET_EXHAUSTED, KIND_BUDGET, "node_warden_budget_exhausted",                            \
      "1 if nodes are waiting for room in the budget.", METRIC_GAUGE, .labels = {"budget"})     \
    X(CONFIG_NODES, KIND_CONFIG, "node_warden_config_nodes",                                    \
      "Nodes in each state with regard to the NodeConfig. A node can be in several.",           \
      METRIC_GAUGE, .labels = {"config", "state"})                                              \
    X(CONFIG_VALID, KIND_CONFIG, "node_warden_config_valid",                                    \
      "0 if the NodeConfig is InvalidSpec, and so changes nothing.", METRIC_GAUGE,              \
      .labels = {"config"})                                                                     \
    X(CONFIG_CHANGES, KIND_CONFIG, "node_warden_config_changes_total",                          \
      "Labels, annotations and taints that this replica has changed for the NodeConfig.",       \
      METRIC_COUNTER, .labels = {"config", "action"})                                           \
    X(PLACEMENT_NAMESPACES, KIND_PLACEMENT, "node_warden_placement_namespaces",                 \
      "Namespaces that the placement policy matches, and those in which it is applied.",        \
      METRIC_GAUGE, .labels = {"policy", "state"})                                              \
    X(PLACEMENT_VALID, KIND_PLACEMENT, "node_warden_placement_policy_valid",                    \
      "0 while the placement policy is InvalidSpec, and otherwise 1.", METRIC_GAUGE,            \
      .labels = {"policy"})

#define DECLARE(constant, kind, ...) static const struct metric constant = {__VA_ARGS__};
METRIC_LIST(DECLARE)

/* The series to drop when their object is gone. */
#define ROW(constant, kind, ...) {kind, &constant},
static const struct {
    enum kind kind;
    const struct metric *metric;
} NAMED_METRICS[] = {METRIC_LIST(ROW){KIND_PLACEMENT, &PLACEMENT_DECISIONS}};

static const double DELAY_BOUNDS_S[] = {0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300};

static const struct metric REACTION_DELAY = {
    "node_warden_reaction_delay_seconds",
    "Time from the end of a debounce to the API server accepting the change of taint.",
    METRIC_HISTOGRAM, .labels = {"action"}, METRIC_BOUNDS(DELAY_BOUNDS_S)};

static void record_repairs(struct metrics_port port, const struct engine *engine, size_t index)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const struct object *policy = view_object(engine, KIND_POLICY, index);
    const char *name = policy->name;
    struct repair_gauges gauges = view_repair_gauges(engine, index, &arena);
    for (size_t i = 0; i < gauges.count; i++) {
        const struct repair_gauge *gauge = &gauges.items[i];
        METRIC_RECORD(port, &REPAIR_NODES, (double)gauge->nodes, name, gauge->step);
        METRIC_RECORD(port, &REPAIRS_BLOCKED, (double)gauge->blocked, name, gauge->step);
    }
    METRIC_RECORD(port, &POLICY_STALLED, gauges.stalled, name);
    if (!repair_steps_any(&policy->spec.policy->steps)) {
        return;
    }
    static const enum reason VERDICTS[] = {REASON_REPAIR_SUCCEEDED, REASON_REPAIR_FAILED};
    for (size_t i = 0; i < COUNT_OF(VERDICTS); i++) {
        const struct reason_info *info = reason_info(VERDICTS[i]);
        METRIC_RECORD(port, &REPAIRS, 0, name, info->step, repair_result_name(info->result));
    }
    METRIC_RECORD(port, &PODS_REMOVED, 0, name, "evict");
    METRIC_RECORD(port, &CORDON_OPERATIONS, 0, name, change_action_name(CHANGE_ADD));
    METRIC_RECORD(port, &CORDON_OPERATIONS, 0, name, change_action_name(CHANGE_REMOVE));
}

static void record_policy(struct metrics_port port, const struct engine *engine, size_t index,
                          struct instant now)
{
    const char *name = view_object(engine, KIND_POLICY, index)->name;
    struct policy_gauges gauges = view_policy_gauges(engine, index);
    for (enum node_set node_set = 0; node_set < NODE_SET_COUNT; node_set++) {
        METRIC_RECORD(port, &POLICY_NODES, (double)gauges.nodes[node_set], name,
                      node_set_name(node_set));
    }
    int64_t age_ms = now.wall_ms - min_i64(gauges.oldest_remediation_ms, now.wall_ms);
    METRIC_RECORD(port, &OLDEST_REMEDIATION, (double)age_ms / SECOND_MS, name);
    METRIC_RECORD(port, &POLICY_VALID, gauges.valid, name);
    METRIC_RECORD(port, &GUARD_TRIPPED, gauges.guard_tripped, name);
    METRIC_RECORD(port, &SIGNAL_PRESENT, gauges.signal_present, name);
    /* A counter that starts at 0 shows its first step in rate(). */
    METRIC_RECORD(port, &TAINT_OPERATIONS, 0, name, change_action_name(CHANGE_ADD));
    METRIC_RECORD(port, &TAINT_OPERATIONS, 0, name, change_action_name(CHANGE_REMOVE));
    record_repairs(port, engine, index);
}

static void record_budget(struct metrics_port port, const struct engine *engine, size_t index,
                          struct instant now)
{
    (void)now;
    const char *name = view_object(engine, KIND_BUDGET, index)->name;
    struct budget_gauges gauges = view_budget_gauges(engine, index);
    METRIC_RECORD(port, &BUDGET_NODES, (double)gauges.selected, name, "selected");
    METRIC_RECORD(port, &BUDGET_NODES, (double)gauges.allowed, name, "allowed");
    METRIC_RECORD(port, &BUDGET_NODES, (double)gauges.used, name, "used");
    METRIC_RECORD(port, &BUDGET_NODES, (double)gauges.waiting, name, "waiting");
    METRIC_RECORD(port, &BUDGET_EXHAUSTED, gauges.waiting > 0, name);
    METRIC_RECORD(port, &BUDGET_VALID, gauges.valid, name);
}

static void record_config(struct metrics_port port, const struct engine *engine, size_t index,
                          struct instant now)
{
    (void)now;
    const char *name = view_object(engine, KIND_CONFIG, index)->name;
    struct config_gauges gauges = view_config_gauges(engine, index);
    METRIC_RECORD(port, &CONFIG_NODES, (double)gauges.matched, name, "matched");
    METRIC_RECORD(port, &CONFIG_NODES, (double)gauges.applied, name, "applied");
    METRIC_RECORD(port, &CONFIG_NODES, (double)gauges.pending, name, "pending");
    METRIC_RECORD(port, &CONFIG_NODES, (double)gauges.outranked, name, "outranked");
    METRIC_RECORD(port, &CONFIG_NODES, (double)gauges.stuck, name, "stuck");
    METRIC_RECORD(port, &CONFIG_VALID, gauges.valid, name);
    for (enum change_action action = CHANGE_ADD; action <= CHANGE_REMOVE; action++) {
        METRIC_RECORD(port, &CONFIG_CHANGES, 0, name, change_action_name(action));
    }
}

static void record_placement(struct metrics_port port, const struct engine *engine, size_t index,
                             struct instant now)
{
    (void)now;
    const char *name = view_object(engine, KIND_PLACEMENT, index)->name;
    struct placement_gauges gauges = view_placement_gauges(engine, index);
    METRIC_RECORD(port, &PLACEMENT_NAMESPACES, (double)gauges.matched, name, "matched");
    METRIC_RECORD(port, &PLACEMENT_NAMESPACES, (double)gauges.applied, name, "applied");
    METRIC_RECORD(port, &PLACEMENT_VALID, gauges.valid, name);
    METRIC_RECORD(port, &PLACEMENT_DECISIONS, 0, name, "denied");
}

static void (*const RECORDERS[KIND_COUNT])(struct metrics_port port, const struct engine *engine,
                                           size_t index, struct instant now) = {
    [KIND_POLICY] = record_policy,
    [KIND_BUDGET] = record_budget,
    [KIND_CONFIG] = record_config,
    [KIND_PLACEMENT] = record_placement,
};

void object_metrics_fini(struct object_metrics *metrics)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        vector_free_items(&metrics->names[kind]);
    }
}

static const char *itself(const void *name)
{
    return name;
}

static void remember(struct vector *names, const char *name)
{
    size_t rank = vector_rank(names, name, itself);
    if (rank == names->count || !string_equal(names->items[rank], name)) {
        vector_insert(names, rank, string_copy(name));
    }
}

/* Only if the metric is for the object's kind, and the object is not gone. */
static void count(struct object_metrics *metrics, enum kind kind, struct reference by,
                  const struct metric *metric, const char *second, const char *third)
{
    if (by.kind == kind && by.name != NULL) {
        remember(&metrics->names[kind], by.name);
        METRIC_RECORD(metrics->port, metric, 1, by.name, second, third);
    }
}

static void count_change(struct object_metrics *metrics, const struct change *change,
                         struct instant now)
{
    const char *action = change_action_name(change->action);
    count(metrics, KIND_CONFIG, change->by, &CONFIG_CHANGES, action, NULL);
    if (change->type == CHANGE_CORDON) {
        count(metrics, KIND_POLICY, change->by, &CORDON_OPERATIONS, action, NULL);
    } else if (change->type == CHANGE_TAINT) {
        count(metrics, KIND_POLICY, change->by, &TAINT_OPERATIONS, action, NULL);
    }
    if (change->type == CHANGE_TAINT && change->by.kind == KIND_POLICY &&
        change->due_ms != TIME_UNSET) {
        int64_t delay_ms = now.wall_ms - min_i64(change->due_ms, now.wall_ms);
        METRIC_RECORD(metrics->port, &REACTION_DELAY, (double)delay_ms / SECOND_MS, action);
    }
}

void object_metrics_step(struct object_metrics *metrics, struct instant now, struct effects effects)
{
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        const struct repair_progress *repair = &effect->repair;
        const struct pod_removal *removal = &effect->pod_removal;
        if (effect->type == EFFECT_CHANGED) {
            count_change(metrics, &effect->change, now);
        } else if (effect->type == EFFECT_REPAIR && repair->result != RESULT_DUE &&
                   repair->result != RESULT_ABANDONED) {
            count(metrics, KIND_POLICY, repair->owner, &REPAIRS, repair->step,
                  repair_result_name(repair->result));
        } else if (effect->type == EFFECT_POD_REMOVED && !removal->unconfirmed) {
            count(metrics, KIND_POLICY, removal->owner, &PODS_REMOVED,
                  removal->deleted ? "delete" : "evict", NULL);
        }
    }
}

/* Every object has been remembered, and both lists are in order: so a name that is not that of the
 * object at its index belongs to none. */
static void forget_deleted(struct object_metrics *metrics, const struct engine *engine,
                           enum kind kind)
{
    struct vector *names = &metrics->names[kind];
    for (size_t i = 0; i < names->count;) {
        if (i < view_count(engine, kind) &&
            string_equal(names->items[i], view_object(engine, kind, i)->name)) {
            i++;
            continue;
        }
        for (size_t m = 0; m < COUNT_OF(NAMED_METRICS); m++) {
            if (NAMED_METRICS[m].kind == kind) {
                metrics->port.forget(metrics->port.self, NAMED_METRICS[m].metric, names->items[i]);
            }
        }
        free(names->items[i]);
        vector_remove_at(names, i);
    }
}

void object_metrics_refresh(struct object_metrics *metrics, const struct engine *engine,
                            struct instant now)
{
    if (!engine_is_synced(engine)) {
        return; /* Half a list would show a healthy cluster. What was last true stands. */
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (RECORDERS[kind] == NULL) {
            continue;
        }
        for (size_t i = 0; i < view_count(engine, kind); i++) {
            remember(&metrics->names[kind], view_object(engine, kind, i)->name);
            RECORDERS[kind](metrics->port, engine, i, now);
        }
        forget_deleted(metrics, engine, kind);
    }
}
