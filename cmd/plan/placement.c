#include "cmd/plan/placement.h"

#include "adapters/codec/preview/placement_preview.h"
#include "core/view.h"

void applicants_fini(struct applicants *applicants)
{
    arena_fini(&applicants->arena);
}

void applicants_accept(struct applicants *applicants, const struct manifest *manifest)
{
    struct error error;
    if (!placement_previews_read(&applicants->previews, manifest, &applicants->arena, &error) &&
        applicants->problem == NULL) {
        applicants->problem = arena_format(&applicants->arena, "%s:%zu: %s", manifest->file,
                                           manifest->line, error.message);
    }
}

bool applicants_assess(struct applicants *applicants, struct engine *engine,
                       const char *default_namespace, struct plan *plan, struct error *error)
{
    if (view_count(engine, KIND_PLACEMENT) == 0) {
        return true;
    }
    if (applicants->problem != NULL) {
        return error_set(error, "%s", applicants->problem);
    }
    struct snapshot *snapshot = view_snapshot(engine);
    placement_previews_decide(applicants->previews, snapshot, default_namespace,
                              &applicants->arena);
    snapshot_free(snapshot);
    plan->placements = applicants->previews;
    return true;
}

static void print_placement(struct page *page, const struct placement_preview *preview)
{
    static const char *const MARKS[] = {
        [CHANGE_ADD] = "+", [CHANGE_UPDATE] = "~", [CHANGE_REMOVE] = "-"};
    const struct placement_decision *decision = &preview->decision;
    page_gap(page);
    page_line(page, TONE_HEADING, "%s %s/%s%s%s", preview->kind, preview->namespace_name,
              preview->name, decision->policy[0] != '\0' ? ", under PodPlacementPolicy " : "",
              decision->policy);
    for (size_t i = 0; i < decision->changes.count; i++) {
        const struct placement_change *change = &decision->changes.items[i];
        PAGE_ROW(page, TONE_CAUTION, MARKS[change->action],
                 placement_change_describe(&page->arena, change));
    }
    for (size_t i = 0; i < decision->warnings.count; i++) {
        PAGE_ROW(page, TONE_CAUTION, "?", decision->warnings.items[i]);
    }
    if (decision->denial != NULL) {
        page_line(page, TONE_BAD, "  !  denied by %s", decision->denial);
    } else if (decision->changes.count == 0) {
        PAGE_ROW(page, TONE_GOOD, "=", "allowed as it is");
    }
}

void plan_print_placements(struct page *page, struct placement_previews previews)
{
    for (size_t i = 0; i < previews.count; i++) {
        print_placement(page, &previews.items[i]);
    }
}
