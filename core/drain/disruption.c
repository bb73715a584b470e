#include "core/drain/disruption.h"

#include "core/base/instant.h"
#include "core/base/map.h"

/* The budgets that select one pod, by their index. */
struct pod_budgets {
    size_t *items;
    size_t count;
};

/* A term is "namespace", "namespace key" or "namespace key=value". */
static const char *term(struct arena *arena, const char *namespace, const char *key,
                        const char *value)
{
    return value != NULL ? arena_format(arena, "%s %s=%s", namespace, key, value)
                         : arena_format(arena, "%s %s", namespace, key);
}

/* Lists of terms. A pod that a selector matches has exactly one term of each list. */
struct clauses {
    struct string_list *items;
    size_t count;
};

static struct clauses clauses_of(const struct disruption_budget *budget, struct arena *arena)
{
    const struct selector *selector = &budget->selector;
    struct clauses clauses = {0};
    for (size_t i = 0; i < selector->labels.count; i++) {
        const struct pair *label = &selector->labels.items[i];
        struct string_list *clause = ARENA_APPEND(arena, &clauses);
        *ARENA_APPEND(arena, clause) = term(arena, budget->namespace, label->key, label->value);
    }
    for (size_t i = 0; i < selector->expressions.count; i++) {
        const struct requirement *requirement = &selector->expressions.items[i];
        bool exists = string_equal(requirement->operator, "Exists");
        if (!exists && !string_equal(requirement->operator, "In")) {
            continue;
        }
        struct string_list *clause = ARENA_APPEND(arena, &clauses);
        for (size_t j = 0; j < (exists ? 1 : requirement->values.count); j++) {
            *ARENA_APPEND(arena, clause) = term(arena, budget->namespace, requirement->key,
                                                exists ? NULL : requirement->values.items[j]);
        }
    }
    if (clauses.count == 0) {
        struct string_list *clause = ARENA_APPEND(arena, &clauses);
        *ARENA_APPEND(arena, clause) = budget->namespace;
    }
    return clauses;
}

/* The budgets to try on a pod that has one term. */
struct candidates {
    size_t *items;
    size_t count;
    size_t mentions; /* By any budget, whether or not it is filed here. */
};

static struct string_list rarest_clause(const struct map *index, struct clauses clauses)
{
    struct string_list rarest = {0};
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < clauses.count; i++) {
        size_t mentions = 0;
        for (size_t j = 0; j < clauses.items[i].count; j++) {
            mentions += ((struct candidates *)map_get(index, clauses.items[i].items[j]))->mentions;
        }
        if (mentions < fewest) {
            fewest = mentions;
            rarest = clauses.items[i];
        }
    }
    return rarest;
}

/* Files each budget under its rarest clause, so that a label which all share, such as a chart's
 * name, does not have every budget tried on every pod. */
static struct map index_budgets(struct disruption_budgets budgets, struct arena *arena)
{
    struct map index = {0};
    struct clauses *all = ARENA_NEW(arena, struct clauses, budgets.count);
    for (size_t i = 0; i < budgets.count; i++) {
        all[i] = budgets.items[i].has_selector ? clauses_of(&budgets.items[i], arena) : all[i];
        for (size_t j = 0; j < all[i].count; j++) {
            for (size_t k = 0; k < all[i].items[j].count; k++) {
                struct candidates *candidates =
                    map_entry(&index, all[i].items[j].items[k], sizeof *candidates);
                candidates->mentions++;
            }
        }
    }
    for (size_t i = 0; i < budgets.count; i++) {
        struct string_list clause = rarest_clause(&index, all[i]);
        for (size_t j = 0; j < clause.count; j++) {
            struct candidates *candidates = map_get(&index, clause.items[j]);
            /* A selector may list one value twice. */
            if (candidates->count == 0 || candidates->items[candidates->count - 1] != i) {
                *ARENA_APPEND(arena, candidates) = i;
            }
        }
    }
    return index;
}

static void match_pod(const struct partial_object *pod, const struct candidates *candidates,
                      struct disruption_budgets budgets, struct pod_budgets *matches,
                      struct arena *arena)
{
    for (size_t i = 0; candidates != NULL && i < candidates->count; i++) {
        size_t index = candidates->items[i];
        if (selector_matches(&budgets.items[index].selector, labels_of(pod->labels))) {
            *ARENA_APPEND(arena, matches) = index;
        }
    }
}

/* For each pod, in order. The cost is linear in pods and budgets. */
static struct pod_budgets *match_pods(struct disruption_budgets budgets, struct pods pods,
                                      struct arena *arena)
{
    struct pod_budgets *matches = ARENA_NEW(arena, struct pod_budgets, pods.count);
    CLEANUP(arena_fini) struct arena index_arena = {0};
    CLEANUP(arena_fini) struct arena scratch = {0};
    CLEANUP(map_free_entries) struct map index = index_budgets(budgets, &index_arena);
    for (size_t i = 0; i < pods.count && budgets.count > 0; i++) {
        const struct partial_object *pod = pods.items[i];
        arena_reset(&scratch);
        match_pod(pod, map_get(&index, pod->namespace), budgets, &matches[i], arena);
        for (size_t j = 0; j < pod->labels.count; j++) {
            const struct pair *label = &pod->labels.items[j];
            match_pod(pod, map_get(&index, term(&scratch, pod->namespace, label->key, NULL)),
                      budgets, &matches[i], arena);
            match_pod(pod,
                      map_get(&index, term(&scratch, pod->namespace, label->key, label->value)),
                      budgets, &matches[i], arena);
        }
    }
    return matches;
}

struct disruption_counts *disruption_count_pods(struct disruption_budgets budgets, struct pods pods,
                                                struct arena *arena)
{
    struct disruption_counts *counts = ARENA_NEW(arena, struct disruption_counts, budgets.count);
    CLEANUP(arena_fini) struct arena scratch = {0};
    const struct pod_budgets *matches = match_pods(budgets, pods, &scratch);
    for (size_t i = 0; i < pods.count; i++) {
        for (size_t j = 0; j < matches[i].count && pod_is_active(pods.items[i]); j++) {
            counts[matches[i].items[j]].expected++;
            counts[matches[i].items[j]].healthy += pods.items[i]->ready;
        }
    }
    return counts;
}

bool disruption_is_counted(const struct disruption_budget *budget)
{
    return budget->observed_generation > 0 && budget->observed_generation >= budget->generation;
}

static int64_t amount_of(const char *text, int64_t whole)
{
    int64_t number = 0;
    text += string_read_number(text, &number);
    return *text == '%' ? ((number < 100 ? number : 100) * whole + 99) / 100 : number;
}

int64_t disruption_required(const struct disruption_budget *budget, int64_t expected)
{
    if (budget->max_unavailable[0] == '\0') {
        return amount_of(budget->min_available, expected);
    }
    int64_t spare = amount_of(budget->max_unavailable, expected);
    return spare < expected ? expected - spare : 0;
}

/* `taken` counts the healthy pods that have gone before this one. */
static enum disruption_answer answer_of(const struct disruption_budget *budget,
                                        struct disruption_counts from_pods,
                                        const struct partial_object *pod, int64_t *taken)
{
    bool counted = disruption_is_counted(budget);
    struct disruption_counts counts = counted ? budget->counts : from_pods;
    int64_t required = disruption_required(budget, max_i64(counts.expected, counts.healthy));
    if (!pod->ready &&
        (string_equal(budget->unhealthy_pod_policy, "AlwaysAllow") || counts.healthy >= required)) {
        return DISRUPTION_ALLOWED;
    }
    int64_t allowed = counted && budget->has_allowed ? budget->allowed : counts.healthy - required;
    if (allowed <= 0) {
        return DISRUPTION_REFUSED;
    }
    return ++*taken <= allowed ? DISRUPTION_ALLOWED : DISRUPTION_LATER;
}

struct disruption_verdict *disruption_judge(struct disruption_budgets budgets, struct pods evicted,
                                            struct pods known, struct arena *arena)
{
    struct disruption_verdict *verdicts =
        ARENA_NEW(arena, struct disruption_verdict, evicted.count);
    CLEANUP(arena_fini) struct arena scratch = {0};
    const struct disruption_counts *from_pods = disruption_count_pods(budgets, known, &scratch);
    const struct pod_budgets *matches = match_pods(budgets, evicted, &scratch);
    int64_t *taken = ARENA_NEW(&scratch, int64_t, budgets.count);
    for (size_t i = 0; i < evicted.count; i++) {
        const struct partial_object *pod = evicted.items[i];
        if (matches[i].count == 0 || string_equal(pod->phase, "Pending")) {
            continue;
        }
        size_t index = matches[i].items[0];
        const struct disruption_budget *budget = &budgets.items[index];
        enum disruption_answer answer =
            matches[i].count > 1 ? DISRUPTION_AMBIGUOUS
                                 : answer_of(budget, from_pods[index], pod, &taken[index]);
        verdicts[i] =
            (struct disruption_verdict){answer, answer != DISRUPTION_ALLOWED ? budget : NULL};
    }
    return verdicts;
}

const char *disruption_describe(struct arena *arena, struct disruption_verdict verdict)
{
    switch (verdict.answer) {
    case DISRUPTION_ALLOWED:
        return "";
    case DISRUPTION_LATER:
        return arena_format(arena,
                            "its PodDisruptionBudget %s does not let all its pods go at once",
                            verdict.budget->name);
    case DISRUPTION_REFUSED:
        return arena_format(arena, "its PodDisruptionBudget %s allows no disruption",
                            verdict.budget->name);
    case DISRUPTION_AMBIGUOUS:
        return "more than one PodDisruptionBudget selects it, and Kubernetes evicts no such pod";
    }
    panic("disruption answer out of range");
}
