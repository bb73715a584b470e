/* Time, the operator's process, and questions to it. */
#include "core/model/duration.h"
#include "core/model/timestamp.h"
#include "core/view.h"
#include "test/scenario/verbs.h"

static bool run_wait(struct scenario_env *env, struct string_list words, struct error *error)
{
    int64_t duration_ms = 0;
    if (!duration_parse(words.items[0], &duration_ms, error)) {
        return false;
    }
    scenario_env_run(env, duration_ms);
    return true;
}

static bool run_clock(struct scenario_env *env, struct string_list words, struct error *error)
{
    return timestamp_parse(words.items[0], &env->simulation.clock.now.wall_ms, error);
}

static bool run_kill(struct scenario_env *env, struct string_list words, struct error *error)
{
    (void)words, (void)error;
    simulation_kill(&env->simulation);
    return true;
}

static bool run_restart(struct scenario_env *env, struct string_list words, struct error *error)
{
    struct engine_options options = env->options;
    for (size_t i = 0; i < words.count; i++) {
        struct string_list option = words_split(&env->arena, words.items[i], "=");
        if (option.count == 2 && string_equal(option.items[0], "handover")) {
            if (!duration_parse(option.items[1], &options.handover_ms, error)) {
                return false;
            }
        } else if (option.count == 2 && string_equal(option.items[0], "list-limit")) {
            options.status_list_limit = strtoul(option.items[1], NULL, 10);
        } else if (string_equal(words.items[i], "undo-all")) {
            options.undo_all = true;

        } else {
            return error_set(error, "there is no option \"%s\"", words.items[i]);
        }
    }
    simulation_start(&env->simulation, &options);
    return true;
}

static bool run_verbose(struct scenario_env *env, struct string_list words, struct error *error)
{
    env->verbose = string_equal(words.items[0], "on");
    return env->verbose || string_equal(words.items[0], "off") ||
           error_set(error, "expected on or off");
}

static bool run_waits(struct scenario_env *env, struct string_list words, struct error *error)
{
    if (env->simulation.loop == NULL) {
        return error_set(error, "the operator is not running");
    }
    scenario_env_run(env, 0);
    struct arena *arena = &env->arena;
    struct string_list names = names_expand(arena, words.count > 0 ? words.items[0] : "");
    struct waits waits = view_waits(loop_engine(env->simulation.loop), arena);
    for (size_t i = 0; i < waits.count; i++) {
        const struct wait *wait = &waits.items[i];
        if (names.count == 0 || string_list_contains(names, wait->node)) {
            const char *until =
                arena_format(arena, " until %s", timestamp_format(wait->until_ms, 0).text);
            scenario_env_say(env, "%s waits for %s: %s%s%s%s", wait->node, wait->by.name,
                             wait->reason, wait->until_ms != TIME_NEVER ? until : "",
                             env->verbose ? ": " : "", env->verbose ? wait->detail : "");
        }
    }
    return true;
}

const struct scenario_verb OPERATOR_VERBS[] = {
    {"wait", "DURATION", 1, .run = run_wait},
    {"clock", "TIME", 1, .run = run_clock},
    {"kill", "", 0, .run = run_kill},
    {"restart", "[handover=DURATION] [list-limit=COUNT] [undo-all]", 0, .run = run_restart},
    {"verbose", "on|off", 1, .run = run_verbose},
    {"waits", "[NODES]", 0, .run = run_waits},
    {0},
};
