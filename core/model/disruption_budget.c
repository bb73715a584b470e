#include "core/model/disruption_budget.h"

#include <string.h>

enum {
    AMOUNT_DIGITS_MAX = 10
};

bool disruption_check_amount(const char *text, struct error *error)
{
    size_t digits = strspn(text, "0123456789");
    return (digits > 0 && digits <= AMOUNT_DIGITS_MAX &&
            (text[digits] == '\0' || string_equal(text + digits, "%"))) ||
           error_set(error, "\"%.*s\" is not a count or a percentage", (int)string_fit(text, 64),
                     text);
}

struct disruption_budget *disruption_budget_copy(struct arena *arena,
                                                 const struct disruption_budget *budget)
{
    struct disruption_budget *copy = ARENA_NEW(arena, struct disruption_budget, 1);
    *copy = *budget;
    ARENA_COPY_STRINGS(arena, &copy->namespace, &copy->name, &copy->min_available,
                       &copy->max_unavailable, &copy->unhealthy_pod_policy);
    copy->selector = (struct selector){.labels = string_map_copy(arena, budget->selector.labels)};
    for (size_t i = 0; i < budget->selector.expressions.count; i++) {
        const struct requirement *requirement = &budget->selector.expressions.items[i];
        *ARENA_APPEND(arena, &copy->selector.expressions) = (struct requirement){
            arena_string(arena, requirement->key), arena_string(arena, requirement->operator),
            arena_string_list(arena, requirement->values)};
    }
    return copy;
}
