#include "cmd/plan/pods_text.h"

#include <inttypes.h>

#include "core/model/duration.h"

/* Returns whether the pods are known. */
static bool print_heading(struct printer *printer, const char *heading, const struct plan *plan,
                          bool live)
{
    printer_paragraph(printer, COLOR_HEADING, "%s", heading);
    if (!plan->knows_pods) {
        PRINTER_ROW(printer, COLOR_CAUTION,
                    live ? "Not known: the pods could not be read."
                         : "Not known: the files hold no Pods. Add them, or --live.");
    }
    return plan->knows_pods;
}

static void end_list(struct printer *printer, size_t count, size_t limit)
{
    if (count == 0) {
        PRINTER_ROW(printer, COLOR_PLAIN, "None.");
    } else if (count > limit) {
        printer_line(printer, COLOR_PLAIN, "  and %zu more; -o json lists them all", count - limit);
    }
}

static bool evicts(const struct plan *plan)
{
    size_t i = 0;
    while (i < plan->changes.count && !change_evicts(&plan->changes.items[i])) {
        i++;
    }
    return i < plan->changes.count;
}

static void print_evictions(struct printer *printer, struct evictions evictions, size_t limit)
{
    struct arena *arena = &printer->arena;
    for (size_t i = 0; i < evictions.count && i < limit; i++) {
        const struct partial_object *pod = evictions.items[i].pod;
        int64_t after_ms = min_i64(evictions.items[i].after_s, INT64_MAX / SECOND_MS) * SECOND_MS;
        PRINTER_ROW(printer, COLOR_PLAIN, pod->node_name,
                    arena_format(arena, "%s/%s", pod->namespace, pod->name),
                    after_ms == 0
                        ? "at once"
                        : arena_format(arena, "after %s", duration_format(after_ms).text));
    }
    end_list(printer, evictions.count, limit);
}

static void print_pdb_violations(struct printer *printer, const struct plan *plan, bool live)
{
    printer_paragraph(printer, COLOR_HEADING,
                      "PodDisruptionBudgets that this would break (taints ignore them)");
    if (!plan->knows_disruption_budgets) {
        PRINTER_ROW(printer, COLOR_CAUTION,
                    live ? "Not known: they could not be read."
                         : "Not known: the files hold none. Add them, or --live.");
    } else if (plan->pdb_violations.count == 0) {
        PRINTER_ROW(printer, COLOR_PLAIN, "None.");
    }
    for (size_t i = 0; i < plan->pdb_violations.count; i++) {
        const struct pdb_violation *violation = &plan->pdb_violations.items[i];
        PRINTER_ROW(printer, COLOR_BAD,
                    arena_format(&printer->arena, "%s/%s", violation->budget->namespace,
                                 violation->budget->name),
                    arena_format(&printer->arena,
                                 "%" PRId64 " of %" PRId64
                                 " healthy pods would be left, and it needs %" PRId64,
                                 violation->healthy - violation->evicted, violation->healthy,
                                 violation->required));
    }
}

static bool has_several_policies(struct drain_previews drains)
{
    for (size_t i = 1; i < drains.count; i++) {
        if (!reference_equal(drains.items[i].by, drains.items[0].by)) {
            return true;
        }
    }
    return false;
}

static void print_drained(struct printer *printer, struct drain_previews drains,
                          enum drain_outcome outcome, size_t limit)
{
    struct arena *arena = &printer->arena;
    bool names_policy = has_several_policies(drains);
    size_t shown = 0;
    for (const struct drain_preview *drain = drains.items; drain < drains.items + drains.count;
         drain++) {
        for (size_t i = 0; i < drain->pods[outcome].count && shown < limit; i++, shown++) {
            const struct drain_pod *entry = &drain->pods[outcome].items[i];
            PRINTER_ROW(printer, outcome == DRAIN_BLOCKS ? COLOR_BAD : COLOR_PLAIN,
                        names_policy ? arena_format(arena, "%s (%s)", drain->node, drain->by.name)
                                     : drain->node,
                        arena_format(arena, "%s/%s", entry->pod->namespace, entry->pod->name),
                        entry->why);
        }
    }
    end_list(printer, drain_previews_count(drains, outcome), limit);
}

static void print_drains(struct printer *printer, const struct plan *plan, bool live, size_t limit)
{
    print_drained(printer, plan->drains, DRAIN_EVICTS, limit);
    if (drain_previews_count(plan->drains, DRAIN_AWAITS) > 0) {
        printer_paragraph(printer, COLOR_HEADING, "Pods that a drain would wait for");
        print_drained(printer, plan->drains, DRAIN_AWAITS, limit);
    }
    printer_paragraph(printer, COLOR_HEADING, "Pods that would block a drain");
    print_drained(printer, plan->drains, DRAIN_BLOCKS, limit);
    if (!plan->knows_disruption_budgets) {
        printer_line(printer, COLOR_CAUTION, "  PodDisruptionBudgets may block too: %s",
                     live ? "they could not be read."
                          : "the files hold none. Add them, or --live.");
    }
}

static void print_placement(struct printer *printer, const struct placement_preview *preview)
{
    static const char *const MARKS[] = {
        [CHANGE_ADD] = "+", [CHANGE_UPDATE] = "~", [CHANGE_REMOVE] = "-"};
    const struct placement_decision *decision = &preview->decision;
    printer_paragraph(printer, COLOR_HEADING, "%s %s/%s%s%s", preview->kind,
                      preview->namespace_name, preview->name,
                      decision->policy[0] != '\0' ? ", under PodPlacementPolicy " : "",
                      decision->policy);
    for (size_t i = 0; i < decision->changes.count; i++) {
        const struct placement_change *change = &decision->changes.items[i];
        PRINTER_ROW(printer, COLOR_CAUTION, MARKS[change->action],
                    placement_change_describe(&printer->arena, change));
    }
    for (size_t i = 0; i < decision->warnings.count; i++) {
        PRINTER_ROW(printer, COLOR_CAUTION, "?", decision->warnings.items[i]);
    }
    if (decision->denial != NULL) {
        printer_line(printer, COLOR_BAD, "  !  denied by %s", decision->denial);
    } else if (decision->changes.count == 0) {
        PRINTER_ROW(printer, COLOR_GOOD, "=", "allowed as it is");
    }
}

void plan_print_pods(struct printer *printer, const struct plan *plan, bool live, size_t limit)
{
    if (evicts(plan) && print_heading(printer, "Pods that NoExecute would evict", plan, live)) {
        print_evictions(printer, plan->evictions, limit);
    }
    if (plan->evictions.count > 0) {
        print_pdb_violations(printer, plan, live);
    }
    if (plan->drains.count > 0 &&
        print_heading(printer, "Pods that a drain would evict", plan, live)) {
        print_drains(printer, plan, live, limit);
    }
    for (size_t i = 0; i < plan->placements.count; i++) {
        print_placement(printer, &plan->placements.items[i]);
    }
}
