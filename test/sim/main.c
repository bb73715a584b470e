/* The deterministic simulator. See docs/testing.md. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "test/sim/check.h"
#include "test/sim/run.h"

enum {
    SEEDS_FOR_MILESTONES = 200
};

struct options {
    const struct suite *suite;
    uint64_t first;
    uint64_t count;
    bool tracing;
};

/* Made ready before each seed, since an assertion in the engine ends the process. */
static char how_to_reproduce[1024];

static void on_crash(int number)
{
    ssize_t written = write(STDERR_FILENO, how_to_reproduce, strlen(how_to_reproduce));
    (void)written;
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static bool parse_number(const char *text, uint64_t *number)
{
    int64_t value = 0;
    size_t digits = text != NULL ? string_read_number(text, &value) : 0;
    *number = (uint64_t)value;
    return digits > 0 && text[digits] == '\0';
}

static bool parse_suite(const char *name, const struct suite **suite)
{
    static const struct suite *const SUITES[] = {
        &TAINT_SUITE,   &REPAIR_SUITE,      &KILL_SUITE,    &WRONG_DETECTOR_SUITE,
        &HISTORY_SUITE, &MAINTENANCE_SUITE, &HANDOVER_SUITE};
    for (size_t i = 0; i < COUNT_OF(SUITES); i++) {
        if (string_equal(name, SUITES[i]->name)) {
            *suite = SUITES[i];
            return true;
        }
    }
    return false;
}

static bool parse_options(char **arguments, struct options *options)
{
    for (; *arguments != NULL; arguments++) {
        if (string_equal(*arguments, "--trace")) {
            options->tracing = true;
        } else if ((string_equal(*arguments, "--suite") &&
                    parse_suite(arguments[1], &options->suite)) ||
                   (string_equal(*arguments, "--seed") &&
                    parse_number(arguments[1], &options->first)) ||
                   (string_equal(*arguments, "--count") &&
                    parse_number(arguments[1], &options->count))) {
            arguments++;
        } else {
            return false;
        }
    }
    options->count = options->count > 0 ? options->count : options->suite->seeds;
    return true;
}

static struct vector declare_milestones(const struct suite *suite, struct arena *arena,
                                        struct map *by_name)
{
    struct vector in_order = {0};
    for (size_t i = 0; suite->checks[i] != NULL; i++) {
        const struct check *check = suite->checks[i];
        for (size_t j = 0; j < CHECK_MILESTONES_MAX && check->milestones[j] != NULL; j++) {
            struct milestone *milestone = ARENA_NEW(arena, struct milestone, 1);
            milestone->name = check->milestones[j];
            map_add(by_name, milestone->name, milestone);
            if (suite->focus == NULL || suite->focus == check) {
                vector_append(&in_order, milestone);
            }
        }
    }
    return in_order;
}

static bool report_milestones(const struct vector *milestones, uint64_t seeds)
{
    bool all_reached = true;
    for (size_t i = 0; i < milestones->count; i++) {
        const struct milestone *milestone = milestones->items[i];
        bool missed = milestone->count == 0 && seeds >= SEEDS_FOR_MILESTONES;
        (void)printf("%10" PRIu64 " %s%s\n", milestone->count, milestone->name,
                     missed ? ": FAILED, the workload no longer gets there" : "");
        all_reached = all_reached && !missed;
    }
    return all_reached;
}

static bool run_seeds(const char *program, struct options options, struct map *milestones)
{
    for (uint64_t seed = options.first; seed - options.first < options.count; seed++) {
        (void)snprintf(how_to_reproduce, sizeof how_to_reproduce,
                       "To see how it came about: %s --suite %s --seed %" PRIu64
                       " --count 1 --trace\n",
                       program, options.suite->name, seed);
        struct error error;
        if (!run_seed(options.suite, seed, options.tracing, milestones, &error)) {
            (void)printf("Seed %" PRIu64 " FAILED %s\n%s", seed, error.message, how_to_reproduce);
            return false;
        }
    }
    (void)printf("Every invariant held for %" PRIu64 " seed%s, with\n", options.count,
                 string_plural(options.count));
    return true;
}

int main(int argc, char **argv)
{
    struct options options = {.suite = &TAINT_SUITE, .first = 1};
    if (argc < 1 || !parse_options(argv + 1, &options)) {
        (void)fputs("usage: test_sim [--suite "
                    "taints|repairs|kills|wrong-detector|history|maintenance|handover]\n"
                    "                [--seed FIRST] [--count SEEDS] [--trace]\n",
                    stderr);
        return 2;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    (void)signal(SIGABRT, on_crash);
#ifndef __SANITIZE_ADDRESS__ /* Its own report is better, and ends in an abort. */
    (void)signal(SIGSEGV, on_crash);
#endif

    struct arena arena = {0};
    struct map by_name = {0};
    struct vector milestones = declare_milestones(options.suite, &arena, &by_name);
    bool passed =
        run_seeds(argv[0], options, &by_name) && report_milestones(&milestones, options.count);
    vector_fini(&milestones);
    map_fini(&by_name);
    arena_fini(&arena);
    return passed ? 0 : 1;
}
