#include <criterion/criterion.h>

#include "cmd/cli/dispatch.h"
#include "cmd/cli/flags_io.h"
#include "cmd/cli/flags_log.h"
#include "core/base/instant.h"

struct sample {
    const char *name;
    const char *output;
    struct string_list files;
    size_t limit;
    int64_t timeout_ms;
    bool secure;
    bool yes;
    struct log_flags log;
};

static const struct flag FLAGS[] = {
    {.name = "name", .offset = offsetof(struct sample, name)},
    {"output", "o", FLAG_CHOICE, offsetof(struct sample, output), "text|json", .fallback = "text"},
    {"filename", "f", FLAG_LIST, .offset = offsetof(struct sample, files)},
    {"limit", NULL, FLAG_NUMBER, offsetof(struct sample, limit), .fallback = "5", .max = 100},
    {"timeout", NULL, FLAG_DURATION, .offset = offsetof(struct sample, timeout_ms)},
    {"secure", NULL, FLAG_BOOL, offsetof(struct sample, secure), .fallback = "true"},
    {"yes", NULL, FLAG_BOOL, .offset = offsetof(struct sample, yes)},
    {0},
};

static const struct command RUN = {
    .name = "run",
    .groups = {{FLAGS, 0}, {LOG_FLAGS, offsetof(struct sample, log)}},
    .options_bytes = sizeof(struct sample)};
static const struct command EXPLAIN = {.name = "explain",
                                       .operand = "NODE",
                                       .groups = {{FLAGS, 0}},
                                       .options_bytes = sizeof(struct sample)};
static const struct command *const COMMANDS[] = {&RUN, &EXPLAIN, &VERSION_COMMAND, NULL};

static struct arena arena;
static struct dispatch dispatch;
static struct error error;

static void forget(void)
{
    arena_fini(&arena);
}

TestSuite(flags, .fini = forget);

/* The line is split at its spaces. */
static bool parse(const char *line)
{
    struct string_list words = {0};
    while (*line != '\0') {
        size_t length = strcspn(line, " ");
        *ARENA_APPEND(&arena, &words) = arena_string_sized(&arena, line, length);
        line += length + (line[length] == ' ');
    }
    return dispatch_parse(COMMANDS, words, &arena, &dispatch, &error);
}

static const struct sample *parsed(const char *line)
{
    cr_assert(parse(line), "%s: %s", line, error.message);
    cr_assert_not(dispatch.wants_help, "%s", line);
    return dispatch.options;
}

Test(flags, defaults_apply)
{
    const struct sample *sample = parsed("nw run");
    cr_assert_null(sample->name);
    cr_assert_eq(sample->timeout_ms, TIME_NEVER);
    cr_assert_str_eq(sample->output, "text");
    cr_assert(sample->limit == 5 && sample->secure && !sample->yes && sample->files.count == 0);
}

Test(flags, one_dash_or_two_and_equals_or_a_space)
{
    const char *const lines[] = {"nw run --name a=b", "nw run -name a=b", "nw run --name=a=b",
                                 "nw run -name=a=b", "nw run --name x --name a=b"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        cr_assert_str_eq(parsed(lines[i])->name, "a=b");
    }
    cr_assert_str_eq(parsed("nw run --name=")->name, "");
    cr_assert_str_eq(parsed("nw run --name=--yes")->name, "--yes");
    cr_assert_str_eq(parsed("nw run --name -other")->name, "-other");
    cr_assert_str_eq(parsed("nw run -o json")->output, "json");
    cr_assert_str_eq(parsed("nw run -ojson")->output, "json");
    cr_assert_eq(parsed("nw run --limit 100")->limit, 100);
    cr_assert_eq(parsed("nw run --timeout 1m.5s")->timeout_ms, 60500);
}

Test(flags, a_list_keeps_every_value_in_order)
{
    struct string_list files = parsed("nw run -f a --filename=b -f -")->files;
    cr_assert(string_list_equal(files, (struct string_list){(const char *[]){"a", "b", "-"}, 3}));
}

Test(flags, booleans_are_spelt_as_in_go)
{
    cr_assert(parsed("nw run --yes")->yes);
    cr_assert(parsed("nw run --yes=T")->yes);
    cr_assert(parsed("nw run -yes=1")->yes);
    cr_assert_not(parsed("nw run --secure=False")->secure);
    cr_assert_not(parsed("nw run --yes --yes=0")->yes);
    cr_assert_not(parsed("nw run --yes false")->yes);
}

Test(flags, an_operand_may_stand_anywhere)
{
    const char *const lines[] = {"nw explain n1 --yes", "nw explain --yes n1",
                                 "nw --yes explain n1"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        cr_assert(parsed(lines[i])->yes);
        cr_assert_eq(dispatch.command, &EXPLAIN);
        cr_assert_str_eq(dispatch.operand, "n1");
    }
    parsed("nw explain -- --help");
    cr_assert_str_eq(dispatch.operand, "--help");
    parsed("nw explain run");
    cr_assert_str_eq(dispatch.operand, "run");
}

Test(flags, flags_without_a_command_mean_run_but_not_for_the_plugin)
{
    cr_assert_str_eq(parsed("/manager --name explain")->name, "explain");
    cr_assert_eq(dispatch.command, &RUN);
    cr_assert_not(parse("/usr/bin/kubectl-warden --yes"));
    cr_assert_str_eq(dispatch.program, "kubectl warden");
    parsed("/usr/bin/kubectl-warden run --yes");
    cr_assert_eq(dispatch.command, &RUN);
    parsed("nw --version");
    cr_assert_eq(dispatch.command, &VERSION_COMMAND);
}

Test(flags, help_wins_wherever_it_is)
{
    const struct {
        const char *line;
        const struct command *about;
    } cases[] = {
        {"nw", NULL},           {"kubectl-warden", NULL},      {"nw --help", NULL},
        {"nw help", NULL},      {"nw --nonsense -h", NULL},    {"nw help explain", &EXPLAIN},
        {"nw -help run", &RUN}, {"nw run --bad --help", &RUN}, {"nw explain -h", &EXPLAIN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(parse(cases[i].line) && dispatch.wants_help, "%s", cases[i].line);
        cr_assert_eq(dispatch.command, cases[i].about, "%s", cases[i].line);
    }
}

Test(flags, a_mistake_is_named)
{
    const char *const cases[][2] = {
        {"nw paln", "unknown command \"paln\""},
        {"nw run --token=secret", "unknown flag --token;"},
        {"nw run ---name x", "unknown flag ---name"},
        {"nw run --name", "--name needs a value"},
        {"nw run --name --yes", "--name needs a value"},
        {"nw run --name -limit=3", "--name needs a value"},
        {"nw run -o yaml", "-o: \"yaml\" is not one of text|json"},
        {"nw run -o text|json", "is not one of"},
        {"nw run -o=", "is not one of"},
        {"nw run --limit 101", "from 0 to 100"},
        {"nw run --limit -1", "from 0 to 100"},
        {"nw run --limit 18446744073709551617", "from 0 to 100"},
        {"nw run --limit 5x", "from 0 to 100"},
        {"nw run --timeout 5", "--timeout: "},
        {"nw run --yes=no", "neither true nor false"},
        {"nw run -fancy", "unknown flag -fancy"},
        {"nw run extra", "unexpected argument \"extra\""},
        {"nw explain", "explain needs a NODE"},
        {"nw explain a b", "unexpected argument \"b\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_not(parse(cases[i][0]), "%s", cases[i][0]);
        cr_assert(strstr(error.message, cases[i][1]), "%s: %s", cases[i][0], error.message);
    }
}

Test(flags, zap_flags_are_mapped_and_ours_win)
{
    const struct {
        const char *line;
        enum log_level level;
        bool json;
    } cases[] = {
        {"nw --zap-devel", LOG_DEBUG, false},
        {"nw --zap-devel --zap-encoder=json --zap-log-level=Error", LOG_ERROR, true},
        {"nw --zap-log-level=5 --zap-encoder=console --zap-time-encoding=iso8601", LOG_DEBUG,
         false},
        {"nw --log-level=warn --log-format=json --zap-log-level=debug --zap-devel", LOG_WARNING,
         true},
        {"nw --log-format=text --zap-stacktrace-level=panic", LOG_INFO, false},
    };
    struct system_log log;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(log_flags_apply(&parsed(cases[i].line)->log, &log, &error));
        cr_assert(log.level == cases[i].level && log.json == cases[i].json, "%s", cases[i].line);
    }
    cr_assert_not(log_flags_apply(&parsed("nw --zap-log-level=loud")->log, &log, &error));
    cr_assert_not(log_flags_apply(&parsed("nw --zap-log-level=0")->log, &log, &error));
}

Test(flags, since_is_a_time_or_a_duration_with_days)
{
    int64_t time_ms = 0;
    int64_t ago_ms = 0;
    cr_assert(since_parse("1970-01-02T00:00:00Z", &time_ms, &ago_ms, &error));
    cr_assert(time_ms == DAY_MS && ago_ms == 0);
    cr_assert(since_parse("1d12h", &time_ms, &ago_ms, &error));
    cr_assert_eq(ago_ms, 36 * HOUR_MS);
    const char *const mistakes[] = {"", "d", "7", "7d7", "1h1d", "99999999999999999999d"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        cr_assert_not(since_parse(mistakes[i], &time_ms, &ago_ms, &error), "%s", mistakes[i]);
    }
}
