#include "cmd/plan/text.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/plan/pods_text.h"
#include "core/base/map.h"
#include "core/model/duration.h"
#include "core/model/timestamp.h"

/* Every change is listed. Of what can run into thousands and says the same, only the first are. */
enum {
    WAITS_SHOWN = 10, /* For each object and reason. */
    PODS_SHOWN = 50,
    NAMES_SHOWN = 5,
};

/* One object's part of the plan. */
struct section {
    const char *title;
    const struct plan_object *object; /* NULL if its deletion has finished within the plan. */
    struct {
        const struct change **items;
        size_t count;
    } changes;
    struct waits waits;
};

struct sections {
    struct section **items;
    size_t count;
    struct map by_name[KIND_COUNT];
};

static struct section *section_for(struct sections *sections, struct reference by,
                                   struct arena *arena)
{
    struct section *section = map_get(&sections->by_name[by.kind], by.name);
    if (section == NULL) {
        section = ARENA_NEW(arena, struct section, 1);
        section->title = arena_format(arena, "%s/%s", kind_names(by.kind)->kind, by.name);
        map_add(&sections->by_name[by.kind], by.name, section);
        *ARENA_APPEND(arena, sections) = section;
    }
    return section;
}

static struct sections sections_of(const struct plan *plan, struct arena *arena)
{
    struct sections sections = {0};
    for (size_t i = 0; i < plan->objects.count; i++) {
        const struct plan_object *object = &plan->objects.items[i];
        section_for(&sections, object->reference, arena)->object = object;
    }
    for (size_t i = 0; i < plan->changes.count; i++) {
        struct section *section = section_for(&sections, plan->changes.items[i].by, arena);
        *ARENA_APPEND(arena, &section->changes) = &plan->changes.items[i];
    }
    for (size_t i = 0; i < plan->waits.count; i++) {
        struct section *section = section_for(&sections, plan->waits.items[i].by, arena);
        *ARENA_APPEND(arena, &section->waits) = plan->waits.items[i];
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        map_fini(&sections.by_name[kind]);
    }
    return sections;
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
    return arena_string(arena, buffer_string(&text));
}

static void print_change(struct printer *printer, const struct change *change)
{
    static const struct printer_row LOOKS[] = {
        [CHANGE_ADD] = {COLOR_CAUTION, {"+"}},
        [CHANGE_UPDATE] = {COLOR_CAUTION, {"~"}},
        [CHANGE_REMOVE] = {COLOR_GOOD, {"-"}},
    };
    PRINTER_ROW(
        printer, LOOKS[change->action].color, LOOKS[change->action].cells[0], change->node.name,
        arena_format(&printer->arena, "%s %s %s", change_action_name(change->action),
                     change_type_name(change->type), change_describe(&printer->arena, change)),
        change->why);
}

static void print_wait(struct printer *printer, const struct wait *wait, int64_t now_ms)
{
    const char *what =
        wait->until_ms == TIME_NEVER
            ? arena_format(&printer->arena, "waits (%s)", wait->reason)
            : arena_format(&printer->arena, "waits %s more (%s)",
                           duration_format(max_i64(wait->until_ms - now_ms, 0)).text, wait->reason);
    PRINTER_ROW(printer, COLOR_PLAIN, ".", wait->node, what, wait->detail);
}

static void print_waits(struct printer *printer, struct waits waits, int64_t now_ms)
{
    struct string_list reasons = {0};
    for (size_t i = 0; i < waits.count; i++) {
        *ARENA_APPEND(&printer->arena, &reasons) = waits.items[i].reason;
    }
    reasons = string_list_sort_unique(reasons);
    for (size_t r = 0; r < reasons.count; r++) {
        size_t count = 0;
        for (size_t i = 0; i < waits.count; i++) {
            const struct wait *wait = &waits.items[i];
            if (string_equal(wait->reason, reasons.items[r]) && ++count <= WAITS_SHOWN) {
                print_wait(printer, wait, now_ms);
            }
        }
        if (count > WAITS_SHOWN) {
            PRINTER_ROW(printer, COLOR_PLAIN, ".",
                        arena_format(&printer->arena, "and %zu more (%s); -o json lists them all",
                                     count - WAITS_SHOWN, reasons.items[r]));
        }
    }
}

static void print_repairs(struct printer *printer, const struct status *status)
{
    for (size_t i = 0; i < status->repairs.count && i < WAITS_SHOWN; i++) {
        const struct status_repair *repair = &status->repairs.items[i];
        PRINTER_ROW(printer, COLOR_CAUTION, ">", repair->node,
                    arena_format(&printer->arena, "repair: %s", repair->step), repair->message);
    }
    if (status->repairs.count > WAITS_SHOWN) {
        PRINTER_ROW(printer, COLOR_CAUTION, ">",
                    arena_format(&printer->arena, "and %zu more repairs; -o json lists them all",
                                 status->repairs.count - WAITS_SHOWN));
    }
}

static void print_section(struct printer *printer, const struct section *section, int64_t now_ms)
{
    static const struct plan_object DELETED = {0};
    const struct plan_object *object = section->object != NULL ? section->object : &DELETED;
    const struct status *status = &object->status;
    printer_paragraph(printer, COLOR_HEADING, "%s%s", section->title,
                      describe_counts(&printer->arena, status));
    for (size_t i = 0; i < object->warnings.count; i++) {
        const struct pair *warning = &object->warnings.items[i];
        printer_line(printer, COLOR_BAD, "  !  %s: %s", warning->key, warning->value);
    }
    for (size_t i = 0; i < section->changes.count; i++) {
        print_change(printer, section->changes.items[i]);
    }
    print_waits(printer, section->waits, now_ms);
    print_repairs(printer, status);
    struct string_list unknown = status_list(status, "unknownNodes");
    if (unknown.count > 0 && !object->no_signal) {
        printer_line(printer, COLOR_CAUTION, "  ?  No signal from %s: left as %s",
                     printer_names(printer, unknown, NAMES_SHOWN),
                     unknown.count == 1 ? "it is" : "they are");
    }
    if (section->object == NULL) {
        printer_line(printer, COLOR_PLAIN, "  It is being deleted.");
    }
}

static void add_figure(struct buffer *summary, size_t count, const char *noun, const char *rest)
{
    if (count > 0) {
        buffer_format(summary, ", %zu %s%s %s", count, noun, string_plural(count), rest);
    }
}

static void print_summary(struct printer *printer, const struct plan *plan, size_t warned)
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
        buffer_append_string(&summary,
                             plan->placements.count > 0 ? "No changes to nodes" : "No changes");
    }
    if (plan->waits.count > 0) {
        buffer_format(&summary, ", %zu waiting", plan->waits.count);
    }
    add_figure(&summary, plan->evictions.count, "pod", "to be evicted");
    add_figure(&summary, plan->pdb_violations.count, "disruption budget", "to be broken");
    add_figure(&summary, drain_previews_count(plan->drains, DRAIN_EVICTS), "pod", "to be drained");
    add_figure(&summary, drain_previews_count(plan->drains, DRAIN_BLOCKS), "pod",
               "blocking a drain");
    add_figure(&summary, placement_previews_changed(plan->placements), "workload", "to be changed");
    add_figure(&summary, placement_previews_denied(plan->placements), "workload", "to be denied");
    add_figure(&summary, warned, "object", "to look into (!)");
    printer_paragraph(printer, COLOR_HEADING, "%s.", summary.bytes);
}

void plan_print_text(const struct plan *plan, bool live)
{
    CLEANUP(printer_fini) struct printer printer = {0};
    printer_line(&printer, COLOR_PLAIN, "Plan for %zu node%s at %s", plan->node_count,
                 string_plural(plan->node_count), timestamp_format(plan->now_ms, 0).text);
    if (plan->node_count == 0 && !live && plan->placements.count == 0) {
        PRINTER_ROW(
            &printer, COLOR_CAUTION,
            "The files hold no nodes. Add the output of `kubectl get nodes -o yaml`, or --live.");
    }
    if (plan->objects.count == 0 && plan->changes.count == 0) {
        PRINTER_ROW(&printer, COLOR_CAUTION, "There is no policy. Name one with -f.");
    }

    struct sections sections = sections_of(plan, &printer.arena);
    size_t warned = 0;
    for (size_t i = 0; i < sections.count; i++) {
        const struct section *section = sections.items[i];
        print_section(&printer, section, plan->now_ms);
        warned += section->object != NULL && section->object->warnings.count > 0;
    }
    plan_print_pods(&printer, plan, live, PODS_SHOWN);
    print_summary(&printer, plan, warned);
}
