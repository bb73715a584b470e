#include <stdio.h>
#include <string.h>

#include "adapters/codec/api/history_http.h"
#include "adapters/system/clock.h"
#include "cmd/cli/operand.h"
#include "cmd/cli/printer.h"
#include "cmd/operate/session.h"
#include "core/model/duration.h"
#include "core/model/timestamp.h"
#include "core/overview/timeline.h"

enum {
    PODS_SHOWN = 10,
    PAGES_MAX = NODE_REPAIRS_MAX,
};

struct history_options {
    struct session_flags session;
    const char *since;
};

static const struct flag HISTORY_FLAGS[] = {
    {"since", NULL, FLAG_STRING, offsetof(struct history_options, since), .placeholder = "WHEN",
     .help = "Leave out what ended before this RFC 3339 time, or more than this long ago, such as "
             "7d or 12h."},
    {0},
};

static bool read_timeline(struct session *session, struct history_filter filter,
                          struct node_repairs *timeline, struct error *error)
{
    struct history_request list = {HISTORY_LIST, "", .page = ""};
    for (int page = 0; page < PAGES_MAX; page++) {
        CLEANUP(arena_fini) struct arena scratch = {0};
        struct history_answer answer;
        if (!session_send(session, history_request_encode(&list, MINUTE_MS), error) ||
            !history_answer_decode(&scratch, span_of(&session->response.body), &answer, error)) {
            return error_wrap(error, "%s",
                              session->response.status == HTTP_NOT_FOUND
                                  ? "the NodeRepair CRD is not installed"
                                  : "listing " NODE_REPAIR_PLURAL);
        }
        history_timeline_add(timeline, answer.items, filter, &session->arena);
        if (answer.next_page[0] == '\0') {
            return true;
        }
        list.page = arena_string(&session->arena, answer.next_page);
    }
    return error_set(error, "listing " NODE_REPAIR_PLURAL ": more than %d pages", PAGES_MAX);
}

static const char *time_text(int64_t time_ms, struct arena *arena)
{
    return time_ms != TIME_UNSET ? arena_string(arena, timestamp_format(time_ms, 0).text) : "-";
}

static const char *outcome_text(const struct node_repair *repair, struct arena *arena)
{
    const char *outcome = NODE_REPAIR_OUTCOMES[repair->outcome];
    return node_repair_has_ended(repair) && repair->start_ms != TIME_UNSET
               ? arena_format(arena, "%s after %s", outcome,
                              duration_format_seconds(repair->end_ms - repair->start_ms).text)
               : outcome;
}

static enum color color_of(const struct node_repair *repair, enum color otherwise)
{
    return repair->outcome == NODE_REPAIR_FAILED ? COLOR_BAD : otherwise;
}

static void print_episode(struct printer *printer, const struct node_repair *repair)
{
    struct arena *arena = &printer->arena;
    printer_line(printer, color_of(repair, COLOR_HEADING), "%s  %s by %s/%s: %s",
                 time_text(repair->start_ms, arena), repair->node_name, repair->owner_kind,
                 repair->owner_name, outcome_text(repair, arena));
    if (repair->cause[0] != '\0') {
        printer_line(printer, COLOR_PLAIN, "  Cause: %s", repair->cause);
    }
    for (size_t i = 0; i < repair->steps.count; i++) {
        const struct node_repair_step *step = &repair->steps.items[i];
        PRINTER_ROW(printer, COLOR_PLAIN, time_text(step->time_ms, arena), step->reason,
                    step->message);
    }
    struct string_list pods = repair->evicted_pods;
    if (pods.count > 0) {
        printer_line(printer, COLOR_PLAIN, "  Evicted: %s%s",
                     printer_names(printer, pods, PODS_SHOWN),
                     pods.count > PODS_SHOWN ? "; -o json lists them" : "");
    }
}

static void print_text(struct node_repairs timeline, struct history_filter filter)
{
    CLEANUP(printer_fini) struct printer printer = {0};
    struct arena *arena = &printer.arena;
    if (timeline.count == 0) {
        printer_line(&printer, COLOR_PLAIN, "No repair or maintenance%s%s is on record%s%s.",
                     filter.node != NULL ? " of " : "", string_or_empty(filter.node),
                     filter.since_ms != TIME_UNSET ? " since " : "",
                     filter.since_ms != TIME_UNSET ? time_text(filter.since_ms, arena) : "");
    } else if (filter.node == NULL) {
        printer.row_columns_max = screen_size().columns;
        PRINTER_ROW(&printer, COLOR_HEADING, "STARTED", "NODE", "BY", "OUTCOME", "CAUSE");
    }
    for (size_t i = 0; i < timeline.count; i++) {
        const struct node_repair *repair = &timeline.items[i];
        if (filter.node == NULL) {
            PRINTER_ROW(&printer, color_of(repair, COLOR_PLAIN), time_text(repair->start_ms, arena),
                        repair->node_name, repair->owner_name, outcome_text(repair, arena),
                        repair->cause);
            continue;
        }
        if (i > 0) {
            printer_line(&printer, COLOR_PLAIN, "%s", "");
        }
        print_episode(&printer, repair);
    }
}

static enum exit_status run(const void *parsed, const char *node, struct error *error)
{
    const struct history_options *options = parsed;
    struct history_filter filter = {node != NULL ? operand_node_name(node) : NULL, TIME_UNSET};
    int64_t ago_ms = TIME_UNSET;
    if (options->since != NULL && !since_parse(options->since, &filter.since_ms, &ago_ms, error)) {
        return EXIT_ERROR;
    }
    if (ago_ms != TIME_UNSET) {
        filter.since_ms = system_now().wall_ms - ago_ms;
    }
    CLEANUP(session_fini) struct session session;
    struct node_repairs timeline = {0};
    if (!session_init(&session, &options->session, error) ||
        !read_timeline(&session, filter, &timeline, error)) {
        return EXIT_ERROR;
    }
    history_timeline_sort(timeline);
    if (session.as_json) {
        node_repairs_print_json(stdout, timeline);
    } else {
        print_text(timeline, filter);
    }
    return EXIT_OK;
}

const struct command HISTORY_COMMAND = {
    .name = "history",
    .operand = "[NODE]",
    .summary = "Show past repairs and maintenances",
    .description =
        "Lists the NodeRepairs, oldest first. For one node, which may be gone by now, it "
        "shows each one's cause, steps and evicted pods.",
    .examples = {{"See what happened to a node last week", "history worker-3 --since 7d"},
                 {"See last night in the whole cluster", "history --since 12h"}},
    .groups = {{HISTORY_FLAGS, 0}, SESSION_FLAG_GROUPS},
    .options_bytes = sizeof(struct history_options),
    .run = run,
};
