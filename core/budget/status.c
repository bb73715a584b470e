#include "core/budget/status.h"

#include "core/io/reason.h"

enum {
    FULL_VALUES_NAMED_MAX = 5
};

/* A topology value that no node has any more is remembered until the next rebuild. */
static bool is_current(const struct budget_usage *usage)
{
    return usage->declared->topology_key[0] == '\0' || usage->selected > 0 || usage->used > 0;
}

struct budget_gauges budget_gauges(const struct budget_tracker *tracker, const struct queue *queue,
                                   const char *name)
{
    const struct declared_budget *declared = budget_tracker_find(tracker, name);
    CLEANUP(arena_fini) struct arena arena = {0};
    struct budget_gauges gauges = {.valid = declared == NULL || declared->problem == NULL};
    for (size_t i = 0; declared != NULL && i < declared->usages.count; i++) {
        const struct budget_usage *usage = declared->usages.items[i];
        if (!is_current(usage)) {
            continue;
        }
        size_t limit = budget_usage_limit(usage);
        gauges.selected += usage->selected;
        gauges.allowed += limit != BUDGET_UNLIMITED ? limit : usage->selected;
        gauges.used += usage->used;
        gauges.waiting +=
            budget_usage_has_room(usage, false) ? 0 : queue_line(queue, usage, &arena).count;
    }
    return gauges;
}

/* Such as "; full for zone=a, zone=b". */
static const char *describe_full_values(const struct declared_budget *declared, struct arena *arena)
{
    const char *text = "";
    size_t count = 0;
    for (size_t i = 0; i < declared->usages.count; i++) {
        const struct budget_usage *usage = declared->usages.items[i];
        if (is_current(usage) && !budget_usage_has_room(usage, false) &&
            ++count <= FULL_VALUES_NAMED_MAX) {
            text = arena_format(arena, "%s%s%s", text, count == 1 ? "; full for " : ", ",
                                budget_usage_domain(usage, arena));
        }
    }
    return count > FULL_VALUES_NAMED_MAX
               ? arena_format(arena, "%s and %zu more", text, count - FULL_VALUES_NAMED_MAX)
               : text;
}

/* A budget for every policy is in order before there is any. */
static bool misses_every_policy(const struct declared_budget *declared,
                                const struct object_cache *policies)
{
    for (size_t i = 0; i < policies->entries.count; i++) {
        if (declared_budget_selects(declared, object_cache_at(policies, i)->object->labels)) {
            return false;
        }
    }
    return !selector_is_empty(&declared->policies);
}

static struct verdict readiness(const struct budget_tracker *tracker,
                                const struct declared_budget *declared, struct budget_gauges gauges,
                                struct arena *arena)
{
    if (declared->problem != NULL) {
        return verdict_stalled(
            REASON_INVALID_SPEC,
            arena_format(arena, "%s; until that is mended it allows nothing", declared->problem));
    }
    if (gauges.selected == 0) {
        return verdict_false(reason_name(REASON_NO_NODES_SELECTED),
                             "spec.nodeSelector selects no node, so the budget limits nothing");
    }
    if (misses_every_policy(declared, tracker->policies)) {
        return verdict_false(reason_name(REASON_NO_POLICIES_SELECTED),
                             "spec.policySelector selects no policy, so the budget limits nothing");
    }
    const char *closure = declared_budget_describe_closure(declared, arena);
    if (closure != NULL) {
        return verdict_true("OutsideWindow", closure);
    }
    bool has_room = false;
    for (size_t i = 0; i < declared->usages.count; i++) {
        const struct budget_usage *usage = declared->usages.items[i];
        has_room |= is_current(usage) && budget_usage_has_room(usage, false);
    }
    bool summed = declared->topology_key[0] != '\0';
    const char *use = summed ? arena_format(arena, "%zu of %zu in use", gauges.used, gauges.allowed)
                             : budget_usage_describe(declared->usages.items[0], arena);
    return verdict_true(has_room ? "Available" : "Exhausted",
                        arena_format(arena, "%s, %zu waiting%s", use, gauges.waiting,
                                     summed ? describe_full_values(declared, arena) : ""));
}

void budget_status(const struct budget_tracker *tracker, const struct queue *queue,
                   struct status_draft *draft)
{
    const char *name = draft->cached->object->name;
    const struct declared_budget *declared = budget_tracker_find(tracker, name);
    struct budget_gauges gauges = budget_gauges(tracker, queue, name);
    status_draft_count(draft, "selectedCount", gauges.selected);
    status_draft_count(draft, "allowedCount", gauges.allowed);
    status_draft_count(draft, "usedCount", gauges.used);
    status_draft_count(draft, "waitingCount", gauges.waiting);
    if (declared != NULL) {
        status_draft_ready(draft, readiness(tracker, declared, gauges, draft->arena));
    }
}
