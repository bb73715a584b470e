#include "cmd/plan/text.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/plan/page.h"
#include "cmd/plan/placement.h"
#include "core/model/duration.h"
#include "core/model/timestamp.h"

/* Every change is listed. Of what can run into thousands and says the same, only the first are. */
enum {
    WAITS_SHOWN = 10, /* For each object and reason. */
    EVICTIONS_SHOWN = 50,
    NAMES_SHOWN = 5,
};

static bool is_by(struct reference by, const struct plan_object *object)
{
    return reference_equal(by, object->reference);
}

/* What the reader has to put right, or at least must not miss. */
static bool is_alarming(const struct status_condition *condition)
{
    return (text_equal(condition->reason, "InvalidSpec") && condition->status != TRUTH_UNKNOWN) ||
           text_equal(condition->reason, "GuardTripped") ||
           text_equal(condition->reason, "PatternTooCostly") ||
           text_equal(condition->reason, "RecordUnreadable") ||
           text_equal(condition->reason, "Rejected") ||
           (text_equal(condition->type, "SignalPresent") && condition->status == TRUTH_FALSE) ||
           (text_equal(condition->type, "Conflict") && condition->status == TRUTH_TRUE);
}

/* "6 selected, 2 matched": the first count always, and the others unless they are zero. */
static const char *describe_counts(struct arena *arena, const struct status *status)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    for (size_t i = 0; i < status->counts.count; i++) {
        const struct status_count *count = &status->counts.items[i];
        const char *suffix = strstr(count->field, "Count");
        if (suffix != NULL && (text.length == 0 || count->value != 0)) {
            buffer_format(&text, "%s%" PRId64 " %.*s", text.length > 0 ? ", " : ": ", count->value,
                          (int)(suffix - count->field), count->field);
        }
    }
    return arena_text(arena, buffer_text(&text));
}

static void print_unknown_nodes(struct page *page, struct text_list nodes)
{
    CLEANUP(buffer_fini) struct buffer names = {0};
    for (size_t i = 0; i < nodes.count && i < NAMES_SHOWN; i++) {
        buffer_format(&names, "%s%s", i > 0 ? ", " : "", nodes.items[i]);
    }
    if (nodes.count > NAMES_SHOWN) {
        buffer_format(&names, " and %zu more", nodes.count - NAMES_SHOWN);
    }
    if (nodes.count > 0) {
        page_line(page, TONE_CAUTION, "  ?  No signal from %s: left as %s", names.bytes,
                  nodes.count == 1 ? "it is" : "they are");
    }
}

/* Returns whether any was alarming. */
static bool print_alarms(struct page *page, const struct status *status)
{
    bool alarmed = false;
    for (size_t i = 0; i < status->conditions.count; i++) {
        const struct status_condition *condition = &status->conditions.items[i];
        if (is_alarming(condition)) {
            page_line(page, TONE_BAD, "  !  %s: %s", condition->reason, condition->message);
            alarmed = true;
        }
    }
    return alarmed;
}

static void print_change(struct page *page, const struct change *change)
{
    static const struct page_row LOOKS[] = {
        [CHANGE_ADD] = {TONE_CAUTION, {"+"}},
        [CHANGE_UPDATE] = {TONE_CAUTION, {"~"}},
        [CHANGE_REMOVE] = {TONE_GOOD, {"-"}},
    };
    struct taint taint = {change->key, change->value, change->effect, TIME_UNSET};
    const char *subject = change->type == CHANGE_TAINT
                              ? taint_describe(&page->arena, &taint)
                              : arena_format(&page->arena, "%s=%s", change->key, change->value);
    PAGE_ROW(page, LOOKS[change->action].tone, LOOKS[change->action].cells[0], change->node.name,
             arena_format(&page->arena, "%s %s %s", change_action_name(change->action),
                          change_type_name(change->type), subject),
             change->why);
}

static void print_wait(struct page *page, const struct wait *wait, int64_t now_ms)
{
    const char *what =
        wait->until_ms == TIME_NEVER
            ? arena_format(&page->arena, "waits (%s)", wait->reason)
            : arena_format(&page->arena, "waits %s more (%s)",
                           duration_format(time_later(wait->until_ms - now_ms, 0)).text,
                           wait->reason);
    PAGE_ROW(page, TONE_PLAIN, ".", wait->node, what, wait->detail);
}

static void print_waits(struct page *page, const struct plan *plan,
                        const struct plan_object *object)
{
    struct text_list reasons = {0};
    for (size_t i = 0; i < plan->waits.count; i++) {
        const struct wait *wait = &plan->waits.items[i];
        if (is_by(wait->by, object) && !text_list_contains(reasons, wait->reason)) {
            *ARENA_APPEND(&page->arena, &reasons) = wait->reason;
        }
    }
    text_list_sort(reasons);
    for (size_t r = 0; r < reasons.count; r++) {
        size_t count = 0;
        for (size_t i = 0; i < plan->waits.count; i++) {
            const struct wait *wait = &plan->waits.items[i];
            if (is_by(wait->by, object) && text_equal(wait->reason, reasons.items[r]) &&
                ++count <= WAITS_SHOWN) {
                print_wait(page, wait, plan->now_ms);
            }
        }
        if (count > WAITS_SHOWN) {
            PAGE_ROW(page, TONE_PLAIN, ".",
                     arena_format(&page->arena, "and %zu more (%s); -o json lists them all",
                                  count - WAITS_SHOWN, reasons.items[r]));
        }
    }
}

static void print_repairs(struct page *page, const struct status *status)
{
    for (size_t i = 0; i < status->repairs.count && i < WAITS_SHOWN; i++) {
        const struct status_repair *repair = &status->repairs.items[i];
        PAGE_ROW(page, TONE_CAUTION, ">", repair->node,
                 arena_format(&page->arena, "repair: %s", repair->step), repair->message);
    }
    if (status->repairs.count > WAITS_SHOWN) {
        PAGE_ROW(page, TONE_CAUTION, ">",
                 arena_format(&page->arena, "and %zu more repairs; -o json lists them all",
                              status->repairs.count - WAITS_SHOWN));
    }
}

/* Returns whether it needs attention. */
static bool print_object(struct page *page, const struct plan *plan,
                         const struct plan_object *object)
{
    page_gap(page);
    page_line(page, TONE_HEADING, "%s/%s%s", kind_names(object->reference.kind)->kind,
              object->reference.name, describe_counts(&page->arena, &object->status));
    bool alarmed = print_alarms(page, &object->status);
    for (size_t i = 0; i < plan->changes.count; i++) {
        if (is_by(plan->changes.items[i].by, object)) {
            print_change(page, &plan->changes.items[i]);
        }
    }
    print_waits(page, plan, object);
    print_repairs(page, &object->status);
    struct text_list unknown = status_list(&object->status, "unknownNodes");
    if (!alarmed || unknown.count < (size_t)status_count(&object->status, "selectedCount")) {
        print_unknown_nodes(page, unknown); /* Otherwise the alarm has said it. */
    }
    return alarmed;
}

/* An object that was being deleted has made its last changes and is gone from the plan's list. */
static void print_departed(struct page *page, const struct plan *plan)
{
    struct text_list printed = {0};
    for (size_t i = 0; i < plan->changes.count; i++) {
        struct reference by = plan->changes.items[i].by;
        bool present = false;
        for (size_t j = 0; j < plan->objects.count && !present; j++) {
            present = is_by(by, &plan->objects.items[j]);
        }
        const char *name =
            present ? NULL
                    : arena_format(&page->arena, "%s/%s", kind_names(by.kind)->kind, by.name);
        if (name != NULL && !text_list_contains(printed, name)) {
            *ARENA_APPEND(&page->arena, &printed) = name;
            (void)print_object(page, plan, &(struct plan_object){.reference = by});
            page_line(page, TONE_PLAIN, "  It is being deleted.");
        }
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

static void print_evictions(struct page *page, const struct plan *plan, bool live)
{
    page_gap(page);
    page_line(page, TONE_HEADING, "Pods that NoExecute would evict");
    if (!plan->knows_pods) {
        PAGE_ROW(page, TONE_CAUTION,
                 live ? "Not known: the pods could not be read."
                      : "Not known: the files hold no Pods. Add them, or --live.");
    } else if (plan->evictions.count == 0) {
        PAGE_ROW(page, TONE_PLAIN, "None.");
    }
    for (size_t i = 0; i < plan->evictions.count && i < EVICTIONS_SHOWN; i++) {
        const struct eviction *eviction = &plan->evictions.items[i];
        int64_t after_ms = time_earlier(eviction->after_s, INT64_MAX / SECOND_MS) * SECOND_MS;
        PAGE_ROW(page, TONE_PLAIN, eviction->pod->node,
                 arena_format(&page->arena, "%s/%s", eviction->pod->namespace, eviction->pod->name),
                 after_ms == 0
                     ? "at once"
                     : arena_format(&page->arena, "after %s", duration_format(after_ms).text));
    }
    if (plan->evictions.count > EVICTIONS_SHOWN) {
        page_line(page, TONE_PLAIN, "  and %zu more; -o json lists them all",
                  plan->evictions.count - EVICTIONS_SHOWN);
    }
}

static void print_breaches(struct page *page, const struct plan *plan, bool live)
{
    page_gap(page);
    page_line(page, TONE_HEADING,
              "PodDisruptionBudgets that this would break (taints ignore them)");
    if (!plan->knows_disruption_budgets) {
        PAGE_ROW(page, TONE_CAUTION,
                 live ? "Not known: they could not be read."
                      : "Not known: the files hold none. Add them, or --live.");
    } else if (plan->breaches.count == 0) {
        PAGE_ROW(page, TONE_PLAIN, "None.");
    }
    for (size_t i = 0; i < plan->breaches.count; i++) {
        const struct breach *breach = &plan->breaches.items[i];
        PAGE_ROW(
            page, TONE_BAD,
            arena_format(&page->arena, "%s/%s", breach->budget->namespace, breach->budget->name),
            arena_format(&page->arena,
                         "%" PRId64 " of %" PRId64
                         " healthy pods would be left, and it needs %" PRId64,
                         breach->healthy - breach->evicted, breach->healthy, breach->required));
    }
}

static void add_figure(struct buffer *summary, size_t count, const char *noun, const char *rest)
{
    if (count > 0) {
        buffer_format(summary, ", %zu %s%s %s", count, noun, text_plural(count), rest);
    }
}

static void print_summary(struct page *page, const struct plan *plan, size_t alarms)
{
    size_t counts[CHANGE_REMOVE + 1] = {0};
    for (size_t i = 0; i < plan->changes.count; i++) {
        counts[plan->changes.items[i].action]++;
    }
    CLEANUP(buffer_fini) struct buffer summary = {0};
    for (enum change_action action = 0; action < COUNT_OF(counts); action++) {
        if (counts[action] > 0) {
            buffer_format(&summary, "%s%zu to %s", summary.length > 0 ? ", " : "", counts[action],
                          change_action_name(action));
        }
    }
    if (plan->changes.count == 0) {
        buffer_append_text(&summary,
                           plan->placements.count > 0 ? "No changes to nodes" : "No changes");
    }
    if (plan->waits.count > 0) {
        buffer_format(&summary, ", %zu waiting", plan->waits.count);
    }
    add_figure(&summary, plan->evictions.count, "pod", "to be evicted");
    add_figure(&summary, plan->breaches.count, "disruption budget", "to be broken");
    add_figure(&summary, placement_previews_changed(plan->placements), "workload", "to be changed");
    add_figure(&summary, placement_previews_denied(plan->placements), "workload", "to be denied");
    add_figure(&summary, alarms, "object", "to look into (!)");
    page_gap(page);
    page_line(page, TONE_HEADING, "%s.", summary.bytes);
}

void plan_print_text(const struct plan *plan, bool live)
{
    CLEANUP(page_fini) struct page page;
    page_init(&page);
    page_line(&page, TONE_PLAIN, "Plan for %zu node%s at %s", plan->node_count,
              text_plural(plan->node_count), timestamp_format(plan->now_ms, 0).text);
    if (plan->node_count == 0 && !live && plan->placements.count == 0) {
        PAGE_ROW(
            &page, TONE_CAUTION,
            "The files hold no nodes. Add the output of `kubectl get nodes -o yaml`, or --live.");
    }
    if (plan->objects.count == 0 && plan->changes.count == 0) {
        PAGE_ROW(&page, TONE_CAUTION, "There is no policy. Name one with -f.");
    }

    size_t alarms = 0;
    for (size_t i = 0; i < plan->objects.count; i++) {
        alarms += print_object(&page, plan, &plan->objects.items[i]) ? 1 : 0;
    }
    print_departed(&page, plan);
    if (evicts(plan)) {
        print_evictions(&page, plan, live);
    }
    if (plan->evictions.count > 0) {
        print_breaches(&page, plan, live);
    }
    plan_print_placements(&page, plan->placements);
    print_summary(&page, plan, alarms);
}
