#include "cmd/operate/status_text.h"

#include <string.h>

#include "cmd/cli/operand.h"
#include "cmd/cli/printer.h"
#include "core/model/duration.h"
#include "core/model/timestamp.h"

enum {
    /* For output that goes to no terminal. */
    DEFAULT_ROWS = 40,
    DEFAULT_COLUMNS = 120,
    /* The title, the last line and the prompt; and each part's gap, heading and "more". */
    FRAME_ROWS = 3 + 3 * 3,
    PARTS_ROWS_MIN = 6,
    TALLIES_MAX = 64,
};

/* How many of each word, such as the states of the nodes that are left out. */
struct tally {
    const char *words[TALLIES_MAX];
    size_t counts[TALLIES_MAX];
    size_t total;
};

static void tally_add(struct tally *tally, const char *word)
{
    size_t i = 0;
    while (i < TALLIES_MAX && tally->words[i] != NULL && !string_equal(tally->words[i], word)) {
        i++;
    }
    if (i < TALLIES_MAX) {
        tally->words[i] = word;
        tally->counts[i]++;
    }
    tally->total++;
}

static void print_rest(struct printer *printer, const struct tally *tally)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_format(&text, "and %zu more", tally->total);
    for (size_t i = 0; i < TALLIES_MAX && tally->words[i] != NULL; i++) {
        buffer_format(&text, "%s %zu %s", i == 0 ? ":" : ",", tally->counts[i], tally->words[i]);
    }
    if (tally->total > 0) {
        PRINTER_ROW(printer, COLOR_PLAIN, text.bytes);
    }
}

static const char *describe_problem(const struct overview_problem *problem, struct arena *arena)
{
    const char *subject = "";
    if (problem->node != NULL) {
        subject = arena_format(arena, " %s (%s)", problem->node, operand_of(problem->by, arena));
    } else if (problem->by.name != NULL) {
        subject = arena_format(arena, " %s", operand_of(problem->by, arena));
    }
    return arena_format(arena, "  ! %s%s: %s", problem->reason, subject, problem->message);
}

/* A problem is never cut short, so it may take several rows. Returns how many all took. */
static size_t print_problems(struct printer *printer, const struct overview *overview,
                             struct screen room, struct tally *rest)
{
    printer_paragraph(printer, overview->problems.count > 0 ? COLOR_HEADING : COLOR_GOOD, "%s",
                      overview->problems.count > 0 ? "Needs attention"
                                                   : "Nothing needs attention.");
    size_t used = 0;
    for (size_t i = 0; i < overview->problems.count; i++) {
        const char *line = describe_problem(&overview->problems.items[i], &printer->arena);
        size_t rows = (strlen(line) - 1) / room.columns + 1;
        if (i == 0 || (rest->total == 0 && used + rows <= room.rows)) {
            printer_line(printer, COLOR_BAD, "%s", line);
            used += rows;
        } else {
            tally_add(rest, overview->problems.items[i].reason);
        }
    }
    print_rest(printer, rest);
    return used;
}

static bool stands_out(const struct overview_object *object)
{
    return object->has_problem || object->paused;
}

/* Where not all fit, those that stand out are kept. */
static void print_objects(struct printer *printer, const struct overview *overview, size_t rows,
                          struct tally *rest)
{
    printer_paragraph(printer, COLOR_HEADING, "%s",
                      overview->objects.count > 0 ? "Objects" : "There is no policy.");
    size_t to_come = 0;
    for (size_t i = 0; i < overview->objects.count; i++) {
        to_come += stands_out(&overview->objects.items[i]);
    }
    for (size_t i = 0; i < overview->objects.count; i++) {
        const struct overview_object *object = &overview->objects.items[i];
        const char *state = overview_object_state(object, &printer->arena);
        enum color color = object->paused ? COLOR_CAUTION : COLOR_PLAIN;
        to_come -= stands_out(object);
        if (rows > (stands_out(object) ? 0 : to_come)) {
            rows--;
            PRINTER_ROW(printer, object->has_problem ? COLOR_BAD : color,
                        operand_of(object->reference, &printer->arena), state, object->message);
        } else {
            tally_add(rest, state);
        }
    }
    print_rest(printer, rest);
}

static const char *time_of(const struct overview_node *node, int64_t now_ms, struct arena *arena)
{
    if (node->since_ms != TIME_UNSET) {
        return arena_string(arena, duration_format_seconds(now_ms - node->since_ms).text);
    }
    return node->until_ms != TIME_NEVER
               ? arena_format(arena, "%s left",
                              duration_format_seconds(node->until_ms - now_ms).text)
               : "";
}

static void print_nodes(struct printer *printer, const struct overview *overview, size_t rows,
                        struct tally *rest)
{
    printer_paragraph(printer, COLOR_HEADING, "%s",
                      overview->nodes.count > 0 ? "Nodes" : "No node is tainted or waiting.");
    for (size_t i = 0; i < overview->nodes.count; i++) {
        const struct overview_node *node = &overview->nodes.items[i];
        enum color color = node->tainted || node->in_step ? COLOR_CAUTION : COLOR_PLAIN;
        bool is_problem = node->urgency != URGENCY_NONE;
        if (i < rows) {
            PRINTER_ROW(printer, is_problem ? COLOR_BAD : color, node->name,
                        operand_of(node->by, &printer->arena), node->state,
                        time_of(node, overview->now_ms, &printer->arena),
                        is_problem ? "needs attention" : node->message);
        } else {
            tally_add(rest, node->state);
        }
    }
    print_rest(printer, rest);
}

static size_t less(size_t number, size_t by, size_t at_least)
{
    return number > by + at_least ? number - by : at_least;
}

void overview_print_text(const struct overview *overview, bool all)
{
    CLEANUP(printer_fini) struct printer printer = {0};
    struct screen screen = screen_size();
    printer.row_columns_max = all ? 0 : screen.columns;
    if (screen.rows == 0 || screen.columns == 0) {
        screen = (struct screen){DEFAULT_ROWS, DEFAULT_COLUMNS};
    }
    const struct leader *leader = &overview->leader;
    bool is_amiss = leader->state != LEADER_LIVE && leader->state != LEADER_UNKNOWN;
    printer_line(&printer, COLOR_PLAIN, "%zu node%s at %s; %s", overview->node_count,
                 string_plural(overview->node_count), timestamp_format(overview->now_ms, 0).text,
                 is_amiss ? "no leader" : leader->message);

    /* Problems may take two thirds of the rows. Objects and nodes share what they leave. */
    size_t rows = all ? SIZE_MAX / 2 : less(screen.rows, FRAME_ROWS, PARTS_ROWS_MIN);
    struct tally rest[3] = {0};
    struct screen room = {rows / 3 * 2, screen.columns};
    rows = less(rows, print_problems(&printer, overview, room, &rest[0]), 2);
    size_t object_rows = less(rows, overview->nodes.count, rows / 2);
    print_objects(&printer, overview, object_rows, &rest[1]);
    print_nodes(&printer, overview, less(rows, overview->objects.count, rows - object_rows),
                &rest[2]);
    if (rest[0].total + rest[1].total + rest[2].total > 0) {
        printer_line(&printer, COLOR_PLAIN, "--all shows the rest.");
    }
}
