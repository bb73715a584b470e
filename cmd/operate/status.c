#include <stdio.h>

#include "adapters/system/clock.h"
#include "adapters/system/signals.h"
#include "cmd/cli/printer.h"
#include "cmd/operate/session.h"
#include "cmd/operate/status_text.h"
#include "cmd/plan/input.h"

/* --watch lists the nodes each time, so it rests several times as long as that took. */
#define WATCH_REST_MIN_MS (2 * SECOND_MS)
#define WATCH_REST_MAX_MS (30 * SECOND_MS)
#define WATCH_REST_FACTOR 10

struct status_options {
    struct session_flags session;
    bool watch;
    bool all;
    bool exit_code;
};

#define AT(member) .offset = offsetof(struct status_options, member)

static const struct flag STATUS_FLAGS[] = {
    {"watch", "w", FLAG_BOOL, AT(watch), .help = "Show it again and again, until interrupted."},
    {"all", NULL, FLAG_BOOL, AT(all), .help = "Leave nothing out, even if it takes many screens."},
    {"exit-code", NULL, FLAG_BOOL, AT(exit_code),
     .help = "Exit with 1 if anything needs attention."},
    {0},
};

static bool show(const struct session *session, const struct status_options *options,
                 bool *needs_attention, struct error *error)
{
    CLEANUP(plan_input_fini) struct plan_input input;
    if (!plan_input_init_live(&input, session->client, error)) {
        return false;
    }
    struct overview overview = plan_input_overview(&input);
    if (session->as_json) {
        overview_print_json(stdout, &overview);
    } else {
        if (options->watch) {
            screen_clear();
        }
        overview_print_text(&overview, options->all);
    }
    *needs_attention = overview.problems.count > 0;
    return true;
}

/* Returns whether anyone still reads the output. */
static bool rest(int64_t began_ms)
{
    int64_t rest_ms = (system_now().monotonic_ms - began_ms) * WATCH_REST_FACTOR;
    session_sleep(min_i64(max_i64(rest_ms, WATCH_REST_MIN_MS), WATCH_REST_MAX_MS));
    return !ferror(stdout) && !system_stdout_is_unread();
}

static enum exit_status run(const void *parsed, const char *operand, struct error *error)
{
    (void)operand;
    const struct status_options *options = parsed;
    int64_t began_ms = system_now().monotonic_ms;
    bool needs_attention = false;
    CLEANUP(session_fini) struct session session;
    if (!session_init(&session, &options->session, error) ||
        !show(&session, options, &needs_attention, error)) {
        return EXIT_ERROR;
    }
    /* An API server that goes away is what a person watches for, so it does not end the watch. */
    while (options->watch && rest(began_ms)) {
        began_ms = system_now().monotonic_ms;
        if (!show(&session, options, &(bool){false}, error)) {
            warning_show("the status above is out of date: %s", error->message);
        }
    }
    return options->exit_code && needs_attention ? EXIT_DIFFERENCE : EXIT_OK;
}

const struct command STATUS_COMMAND = {
    .name = "status",
    .summary = "Show what needs attention, and what the operator is doing",
    .description = "Shows on one screen what needs a person, then each policy, budget and "
                   "maintenance, then each node that is tainted, waiting or under repair, with "
                   "what it waits for. It only reads, and works while the operator is down.",
    .examples = {{"See what is going on", "status"}, {"Follow a repair", "status --watch"}},
    .groups = {{STATUS_FLAGS, 0}, SESSION_FLAG_GROUPS},
    .options_bytes = sizeof(struct status_options),
    .run = run,
};
