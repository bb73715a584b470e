#include "core/preview/drain.h"

#include "core/base/map.h"
#include "core/model/annotations.h"
#include "core/model/timestamp.h"
#include "core/remediation/maintenance_spec.h"
#include "core/repair/steps/drain.h"
#include "core/repair/steps/table.h"
#include "core/view.h"

static bool includes_drain(const struct step_type *step)
{
    return step == &DRAIN_STEP || step->includes == &DRAIN_STEP;
}

static bool takes_drain(const struct repair_steps *steps)
{
    const struct step_type *step = step_next(STEP_TYPES, steps, NULL);
    while (step != NULL && !includes_drain(step)) {
        step = step_next(STEP_TYPES, steps, step);
    }
    return step != NULL;
}

static bool is_past_drain(const struct node *node, struct arena *arena)
{
    struct repair_state state;
    return repair_state_parse(STEP_TYPES, string_map_get(node->annotations, ANNOTATION_REPAIR),
                              arena, &state) &&
           (state.step == NULL || state.phase->result != STEP_RUNNING ||
            !includes_drain(state.step));
}

static struct drain_preview preview_of(const struct object *object, const struct node *node,
                                       int64_t now_ms)
{
    const struct policy *policy = object->spec.policy;
    return (struct drain_preview){node->name, object_reference(object),
                                  .rules =
                                      drain_rules_of(&policy->steps, &policy->taint, node, now_ms)};
}

static void add_pending(struct drain_previews *previews, const struct engine *engine,
                        enum kind kind, size_t index, int64_t now_ms, struct arena *arena)
{
    const struct object *object = view_object(engine, kind, index);
    if (!takes_drain(&object->spec.policy->steps)) {
        return;
    }
    CLEANUP(arena_fini) struct arena scratch = {0};
    struct status status = view_status(engine, kind, index, SIZE_MAX, &scratch);
    for (size_t i = 0; i < status.repairs.count; i++) {
        const struct node *node = view_find_node(engine, status.repairs.items[i].node);
        if (node != NULL && !is_past_drain(node, &scratch)) {
            *ARENA_APPEND(arena, previews) = preview_of(object, node, now_ms);
        }
    }
}

struct drain_previews drain_previews_find(const struct engine *engine, int64_t now_ms,
                                          struct arena *arena)
{
    struct drain_previews previews = {0};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; kind_names(kind)->runs_as_policy && i < view_count(engine, kind); i++) {
            add_pending(&previews, engine, kind, i, now_ms, arena);
        }
    }
    return previews;
}

static bool would_drain(const struct object *object, const struct node *node)
{
    return kind_names(object->kind)->planned
               ? maintenance_wants(object, node)
               : takes_drain(&object->spec.policy->steps) &&
                     selector_matches(&object->spec.policy->selector, node->labels);
}

void drain_previews_add_node(struct drain_previews *previews, const struct engine *engine,
                             const char *node, const char *policy, int64_t now_ms,
                             struct arena *arena)
{
    const struct node *found = view_find_node(engine, node);
    for (enum kind kind = 0; found != NULL && kind < KIND_COUNT; kind++) {
        for (size_t i = 0; kind_names(kind)->runs_as_policy && i < view_count(engine, kind); i++) {
            const struct object *object = view_object(engine, kind, i);
            if ((policy == NULL || string_equal(policy, object->name)) &&
                would_drain(object, found)) {
                *ARENA_APPEND(arena, previews) = preview_of(object, found, now_ms);
            }
        }
    }
}

struct judged_pod {
    const struct partial_object *pod;
    struct pod_verdict verdict;
    struct drain_preview *preview;
};

struct judged_pods {
    struct judged_pod *items;
    size_t count;
};

static int compare_judged(const void *left, const void *right)
{
    const struct judged_pod *a = left;
    const struct judged_pod *b = right;
    int order = (int)a->verdict.wave - (int)b->verdict.wave;
    return order != 0 ? order : pod_compare(a->pod, b->pod);
}

/* By drain, and then in the order of eviction. Pods that no drain touches are left out. */
static struct judged_pods judge_all(struct drain_previews previews, struct pods pods,
                                    struct arena *scratch, struct arena *arena)
{
    CLEANUP(map_free_entries) struct map by_node = {0};
    for (size_t i = 0; i < previews.count; i++) {
        (void)map_entry(&by_node, previews.items[i].node, sizeof(struct pods));
    }
    for (size_t i = 0; i < pods.count; i++) {
        struct pods *on_node = map_get(&by_node, pods.items[i]->node_name);
        if (on_node != NULL) {
            *ARENA_APPEND(scratch, on_node) = pods.items[i];
        }
    }
    struct judged_pods judged = {0};
    for (size_t i = 0; i < previews.count; i++) {
        const struct pods *on_node = map_get(&by_node, previews.items[i].node);
        size_t first = judged.count;
        for (size_t j = 0; j < on_node->count; j++) {
            struct judged_pod entry = {
                on_node->items[j],
                pod_rule_judge(on_node->items[j], &previews.items[i].rules, arena),
                &previews.items[i]};
            if (entry.verdict.action != POD_LEAVE && entry.verdict.action != POD_GONE) {
                *ARENA_APPEND(scratch, &judged) = entry;
            }
        }
        if (judged.count - first > 1) {
            qsort(judged.items + first, judged.count - first, sizeof *judged.items, compare_judged);
        }
    }
    return judged;
}

static bool needs_disruption_budget(const struct judged_pod *entry)
{
    return entry->verdict.action == POD_EVICT || entry->verdict.action == POD_RETURNED;
}

static void add_pod(const struct judged_pod *entry, struct disruption_verdict by_budget,
                    struct arena *arena)
{
    struct drain_pod pod = {entry->pod, entry->verdict.reason, entry->verdict.why};
    enum drain_outcome outcome = entry->verdict.action == POD_KEEP ? DRAIN_BLOCKS : DRAIN_EVICTS;
    if (entry->verdict.action == POD_AWAIT) {
        outcome = DRAIN_AWAITS;
        pod.reason = "Terminating";
        pod.why = arena_format(arena, "it is terminating until %s",
                               timestamp_format(entry->pod->deletion_ms, 0).text);
    } else if (by_budget.answer != DISRUPTION_ALLOWED) {
        bool passes = by_budget.answer == DISRUPTION_LATER && entry->verdict.action == POD_EVICT;
        outcome = passes ? DRAIN_EVICTS : DRAIN_BLOCKS;
        pod.reason = "DisruptionBudget";
        pod.why = disruption_describe(arena, by_budget);
    } else if (entry->verdict.action == POD_RETURNED) {
        return;
    } else if (outcome == DRAIN_EVICTS && entry->verdict.wave == WAVE_CRITICAL) {
        pod.reason = "Critical";
        pod.why = "it goes after the ordinary pods";
    } else if (outcome == DRAIN_EVICTS && entry->verdict.wave == WAVE_OUR_OWN) {
        pod.reason = "Operator";
        pod.why = "it goes last, and only while another replica of node-warden is ready";
    }
    *ARENA_APPEND(arena, &entry->preview->pods[outcome]) = pod;
}

void drain_previews_predict(struct drain_previews previews, struct pods pods,
                            struct disruption_budgets budgets, struct arena *arena)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    struct judged_pods judged = judge_all(previews, pods, &scratch, arena);
    struct pods evicted = {0};
    for (size_t i = 0; i < judged.count; i++) {
        if (needs_disruption_budget(&judged.items[i])) {
            *ARENA_APPEND(&scratch, &evicted) = judged.items[i].pod;
        }
    }
    const struct disruption_verdict *next =
        evicted.count > 0 ? disruption_judge(budgets, evicted, pods, &scratch) : NULL;
    for (size_t i = 0; i < judged.count; i++) {
        struct disruption_verdict by_budget = {DISRUPTION_ALLOWED, NULL};
        add_pod(&judged.items[i],
                next != NULL && needs_disruption_budget(&judged.items[i]) ? *next++ : by_budget,
                arena);
    }
}

size_t drain_previews_count(struct drain_previews previews, enum drain_outcome outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < previews.count; i++) {
        count += previews.items[i].pods[outcome].count;
    }
    return count;
}
