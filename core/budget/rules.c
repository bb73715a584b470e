#include "core/budget/rules.h"

#include "core/base/instant.h"
#include "core/model/syntax.h"

enum {
    AMOUNT_DIGITS_MAX = 9,
    CHANGES_AHEAD_MAX = 32
};

static bool parse_nodes(const char *text, struct budget_rule *rule, struct error *error)
{
    int64_t amount = 0;
    size_t digits = string_read_number(text, &amount);
    rule->is_percent = string_equal(text + digits, "%");
    if (digits == 0 || digits > AMOUNT_DIGITS_MAX || (text[digits] != '\0' && !rule->is_percent)) {
        return error_set(error,
                         "\"%.64s\" is neither a count such as \"3\" nor a percentage such "
                         "as \"10%%\"",
                         text);
    }
    rule->amount = (size_t)amount;
    return !rule->is_percent || rule->amount <= 100 ||
           error_set(error, "\"%s\" is not a percentage from 0%% to 100%%", text);
}

static bool parse_entry(const struct budget *budget, const struct budget_entry *entry,
                        const char *path, struct budget_rule *rule, struct error *error)
{
    const struct budget_window *window = &entry->window;
    rule->is_scheduled =
        window->schedule[0] != '\0' || window->duration[0] != '\0' || window->time_zone[0] != '\0';
    if (!parse_nodes(entry->nodes, rule, error)) {
        return error_wrap(error, "%s.nodes", path);
    }
    return !rule->is_scheduled || window_parse(budget, window, path, &rule->window, error);
}

bool budget_rules_read(const struct budget *budget, struct arena *arena, struct budget_rules *rules,
                       struct error *error)
{
    *rules = (struct budget_rules){0};
    if (!selector_check(&budget->selector, error)) {
        return error_wrap(error, "spec.nodeSelector");
    }
    if (!selector_check(&budget->policy_selector, error)) {
        return error_wrap(error, "spec.policySelector");
    }
    if (budget->topology_key[0] != '\0' &&
        !syntax_check_qualified_name(budget->topology_key, error)) {
        return error_wrap(error, "spec.topologyKey");
    }
    if (budget->entries.count > BUDGET_ENTRIES_MAX) {
        return error_set(error, "spec.budgets: more than %d entries", BUDGET_ENTRIES_MAX);
    }
    for (size_t i = 0; i < budget->entries.count; i++) {
        if (!parse_entry(budget, &budget->entries.items[i],
                         arena_format(arena, "spec.budgets[%zu]", i),
                         ARENA_APPEND(arena, &rules->entries), error)) {
            return false;
        }
    }
    for (size_t i = 0; i < budget->windows.count; i++) {
        if (!window_parse(budget, &budget->windows.items[i],
                          arena_format(arena, "spec.windows[%zu]", i),
                          ARENA_APPEND(arena, &rules->windows), error)) {
            return false;
        }
    }
    return true;
}

static void apply_entry(const struct budget_rule *rule, struct budget_limit *limit)
{
    struct window_state state = rule->is_scheduled ? window_state_at(&rule->window, limit->from_ms)
                                                   : (struct window_state){true, TIME_NEVER};
    limit->until_ms = min_i64(limit->until_ms, state.until_ms);
    size_t *tightest = rule->is_percent ? &limit->percent : &limit->count;
    if (state.open && rule->amount < *tightest) {
        *tightest = rule->amount;
    }
}

static void apply_windows(const struct budget_rules *rules, struct budget_limit *limit)
{
    for (size_t i = 0; i < rules->windows.count; i++) {
        struct window_state state = window_state_at(&rules->windows.items[i], limit->from_ms);
        if (state.open) {
            limit->next_window = NULL;
            limit->until_ms = min_i64(limit->until_ms, state.until_ms);
            return;
        }
        if (state.until_ms <= limit->opens_ms) {
            limit->next_window = &rules->windows.items[i];
            limit->opens_ms = state.until_ms;
        }
    }
    limit->until_ms = min_i64(limit->until_ms, limit->opens_ms);
}

struct budget_limit budget_rules_limit(const struct budget_rules *rules, int64_t now_ms)
{
    struct budget_limit limit = {BUDGET_UNLIMITED, BUDGET_UNLIMITED, now_ms, TIME_NEVER,
                                 .opens_ms = TIME_NEVER};
    for (size_t i = 0; i < rules->entries.count; i++) {
        apply_entry(&rules->entries.items[i], &limit);
    }
    apply_windows(rules, &limit);
    return limit;
}

size_t budget_limit_nodes(const struct budget_limit *limit, size_t selected)
{
    if (limit->next_window != NULL) {
        return 0;
    }
    if (limit->percent == BUDGET_UNLIMITED) {
        return limit->count;
    }
    size_t share = (selected * limit->percent + 99) / 100;
    return share < limit->count ? share : limit->count;
}

int64_t budget_forecast_room_ms(struct budget_forecast *forecast, size_t selected, size_t used)
{
    while (budget_limit_nodes(&forecast->limit, selected) <= used) {
        if (forecast->limit.until_ms == TIME_NEVER || forecast->changes == CHANGES_AHEAD_MAX) {
            return TIME_NEVER;
        }
        forecast->limit = budget_rules_limit(forecast->rules, forecast->limit.until_ms);
        forecast->changes++;
    }
    return forecast->limit.from_ms;
}
