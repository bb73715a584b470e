#include "core/model/selector.h"

#include "core/model/syntax.h"

struct selector_operator {
    const char *name;
    const char *keyword; /* NULL if it takes no values. */
    bool negated;
};

static const struct selector_operator OPERATORS[] = {
    {"In", "in", false},
    {"NotIn", "notin", true},
    {"Exists", NULL, false},
    {"DoesNotExist", NULL, true},
};

static const struct selector_operator *operator_of(const struct requirement *requirement)
{
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++) {
        if (string_equal(requirement->operator, OPERATORS[i].name)) {
            return &OPERATORS[i];
        }
    }
    return NULL;
}

static bool requirement_check(const struct requirement *requirement, struct error *error)
{
    const struct selector_operator *rule = operator_of(requirement);
    if (rule == NULL) {
        return error_set(error, "operator \"%.64s\" is not In, NotIn, Exists or DoesNotExist",
                         requirement->operator);
    }
    if ((rule->keyword != NULL) != (requirement->values.count > 0)) {
        return error_set(error, "operator %s %s", rule->name,
                         rule->keyword != NULL ? "needs at least one value" : "takes no values");
    }
    for (size_t i = 0; i < requirement->values.count; i++) {
        if (!syntax_check_label_value(requirement->values.items[i], error)) {
            return false;
        }
    }
    return syntax_check_qualified_name(requirement->key, error);
}

bool selector_check_labels(struct string_map labels, struct error *error)
{
    for (size_t i = 0; i < labels.count; i++) {
        if (!syntax_check_qualified_name(labels.items[i].key, error) ||
            !syntax_check_label_value(labels.items[i].value, error)) {
            return false;
        }
    }
    return true;
}

bool selector_check(const struct selector *selector, struct error *error)
{
    if (!selector_check_labels(selector->labels, error)) {
        return error_wrap(error, "matchLabels");
    }
    for (size_t i = 0; i < selector->expressions.count; i++) {
        if (!requirement_check(&selector->expressions.items[i], error)) {
            return error_wrap(error, "matchExpressions[%zu]", i);
        }
    }
    return true;
}

static bool requirement_matches(const struct requirement *requirement, struct labels labels)
{
    const struct selector_operator *rule = operator_of(requirement);
    if (rule == NULL) {
        return false;
    }
    const char *value = labels_get(labels, requirement->key);
    bool found = value != NULL &&
                 (rule->keyword == NULL || string_list_contains(requirement->values, value));
    return found != rule->negated;
}

bool selector_matches(const struct selector *selector, struct labels labels)
{
    for (size_t i = 0; i < selector->labels.count; i++) {
        const struct pair *wanted = &selector->labels.items[i];
        if (!string_equal(labels_get(labels, wanted->key), wanted->value)) {
            return false;
        }
    }
    for (size_t i = 0; i < selector->expressions.count; i++) {
        if (!requirement_matches(&selector->expressions.items[i], labels)) {
            return false;
        }
    }
    return true;
}

static const char *requirement_describe(struct arena *arena, const struct requirement *requirement)
{
    const struct selector_operator *rule = operator_of(requirement);
    if (rule != NULL && rule->keyword == NULL) {
        return arena_format(arena, "%s%s", rule->negated ? "!" : "", requirement->key);
    }
    return arena_format(arena, "%s %s (%s)", requirement->key,
                        rule != NULL ? rule->keyword : requirement->operator,
                        arena_join(arena, requirement->values, ","));
}

const char *selector_describe(struct arena *arena, const struct selector *selector)
{
    struct string_list terms = {0};
    for (size_t i = 0; i < selector->labels.count; i++) {
        const struct pair *label = &selector->labels.items[i];
        *ARENA_APPEND(arena, &terms) = arena_format(arena, "%s=%s", label->key, label->value);
    }
    for (size_t i = 0; i < selector->expressions.count; i++) {
        *ARENA_APPEND(arena, &terms) = requirement_describe(arena, &selector->expressions.items[i]);
    }
    return arena_join(arena, terms, ",");
}
