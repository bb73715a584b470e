#include "core/budget/declared.h"

#include "core/base/instant.h"
#include "core/base/memory.h"

static struct selector readable_or_all(const struct object *object, const struct selector *selector)
{
    struct error error;
    return object->problem == NULL && selector_check(selector, &error) ? *selector
                                                                       : (struct selector){0};
}

struct declared_budget *declared_budget_new(struct object *object, int64_t expires_ms,
                                            int64_t now_ms)
{
    const struct budget *spec = object->spec.budget;
    struct declared_budget *budget = memory_new(sizeof *budget);
    *budget = (struct declared_budget){
        .object = object_retain(object),
        .problem = object->problem,
        .nodes = readable_or_all(object, &spec->selector),
        .policies = readable_or_all(object, &spec->policy_selector),
        .topology_key = "",
        .expires_ms = expires_ms,
    };
    struct error error;
    if (budget->problem == NULL &&
        !budget_rules_read(spec, &budget->arena, &budget->rules, &error)) {
        budget->problem = arena_string(&budget->arena, error.message);
    }
    if (budget->problem == NULL) {
        budget->topology_key = spec->topology_key;
        budget->steps_only = spec->applies_to == BUDGET_APPLIES_TO_STEPS;
    } else {
        budget->rules = (struct budget_rules){0};
        *ARENA_APPEND(&budget->arena, &budget->rules.entries) = (struct budget_rule){.amount = 0};
    }
    budget->limit = budget_rules_limit(&budget->rules, now_ms);
    return budget;
}

void declared_budget_free(struct declared_budget *budget)
{
    vector_fini(&budget->usages);
    arena_fini(&budget->arena);
    object_release(budget->object);
    free(budget);
}

bool declared_budget_selects(const struct declared_budget *budget, struct string_map policy_labels)
{
    return selector_matches(&budget->policies, labels_of(policy_labels));
}

const char *declared_budget_value(const struct declared_budget *budget, const struct node *node)
{
    if (!selector_matches(&budget->nodes, node->labels)) {
        return NULL;
    }
    return budget->topology_key[0] != '\0'
               ? string_or_empty(labels_get(node->labels, budget->topology_key))
               : "";
}

bool declared_budget_replaces_default(const struct declared_budget *budget)
{
    return budget->expires_ms == TIME_NEVER && budget_limit_has_entry(&budget->limit);
}

const char *declared_budget_describe_closure(const struct declared_budget *budget,
                                             struct arena *arena)
{
    const struct budget_limit *limit = &budget->limit;
    return limit->next_window != NULL
               ? arena_format(arena, "closed until its window opens at %s",
                              window_format_time(limit->next_window, limit->opens_ms, arena))
               : NULL;
}
