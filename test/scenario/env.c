#include "test/scenario/env.h"

#include <string.h>

#include "core/model/annotations.h"
#include "core/model/timestamp.h"
#include "test/support/cluster_driver.h"

#define START_WALL_MS INT64_C(1767225600000)

void scenario_env_say(struct scenario_env *env, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&env->arena, format, arguments);
    va_end(arguments);
    buffer_append_string(&env->transcript, "> ");
    for (; *text != '\0'; text++) {
        buffer_append(&env->transcript, *text == '\n' ? "\\n" : text, *text == '\n' ? 2 : 1);
    }
    buffer_append_string(&env->transcript, "\n");
}

int64_t scenario_env_now_ms(const struct scenario_env *env)
{
    return env->simulation.clock.now.wall_ms;
}

static const char *time_of_day(struct scenario_env *env)
{
    int64_t now_ms = scenario_env_now_ms(env);
    struct timestamp_text now = timestamp_format(now_ms, now_ms % SECOND_MS != 0 ? 3 : 0);
    const char *time = strchr(now.text, 'T') + 1;
    return arena_string_sized(&env->arena, time, strcspn(time, "Z"));
}

static void add_pairs(struct arena *arena, struct string_list *facts, const char *what,
                      struct string_map pairs)
{
    for (size_t i = 0; i < pairs.count; i++) {
        const struct pair *pair = &pairs.items[i];
        if (!string_equal(pair->key, ANNOTATION_REPAIR) &&
            !string_equal(pair->key, ANNOTATION_ATTEMPTS) &&
            !string_equal(pair->key, ANNOTATION_CORDONED) &&
            !string_equal(pair->key, ANNOTATION_TRIGGERS) &&
            !string_equal(pair->key, ANNOTATION_TAINTED)) {
            *ARENA_APPEND(arena, facts) =
                arena_format(arena, "%s %s=%s", what, pair->key, pair->value);
        }
    }
}

/* All that the operator could change about a node or an object, but its status. */
static struct string_list facts_of(struct arena *arena, const struct input *input)
{
    struct string_list facts = {0};
    if (input->type == INPUT_UPSERT_NODE) {
        for (size_t i = 0; i < input->node->taints.count; i++) {
            *ARENA_APPEND(arena, &facts) = arena_format(
                arena, "taint %s", taint_describe(arena, &input->node->taints.items[i]));
        }
        if (input->node->unschedulable) {
            *ARENA_APPEND(arena, &facts) = "cordon";
        }
        add_pairs(arena, &facts, "label", input->node->labels.pairs);
        add_pairs(arena, &facts, "annotation", input->node->annotations);
    } else if (input->type == INPUT_UPSERT_OBJECT) {
        for (size_t i = 0; i < input->object->finalizers.count; i++) {
            *ARENA_APPEND(arena, &facts) =
                arena_format(arena, "finalizer %s", input->object->finalizers.items[i]);
        }
    }
    return facts;
}

static void say_difference(struct scenario_env *env, const char *name, const char *verb,
                           struct string_list facts, struct string_list others)
{
    for (size_t i = 0; i < facts.count; i++) {
        if (!string_list_contains(others, facts.items[i])) {
            scenario_env_say(env, "%s %s %s %s", time_of_day(env), name, verb, facts.items[i]);
        }
    }
}

/* Of a repair's records, which are full of uids and times, only the step is shown. */
static void say_step(struct scenario_env *env, const struct node *node)
{
    const char *text = string_map_get(node->annotations, ANNOTATION_REPAIR);
    const char **last = map_get(&env->last_records, node->uid);
    if (last == NULL) {
        last = ARENA_NEW(&env->arena, const char *, 1);
        map_add(&env->last_records, arena_string(&env->arena, node->uid), last);
    }
    if (env->operator_acts && !string_equal(text, *last)) {
        const char *step = text != NULL ? strchr(text, '=') + 1 : "out of repair";
        scenario_env_say(env, "%s %s is %.*s", time_of_day(env), node->name,
                         (int)strcspn(step, ";"), step);
    }
    *last = arena_string(&env->arena, text);
}

static void on_action(void *context, const char *action)
{
    scenario_env_say(context, "%s %s", time_of_day(context), action);
}

/* The transcript comes from the server's side, and not from what the engine says it did. */
static void on_change(void *context, const struct input *input)
{
    struct scenario_env *env = context;
    const char *name = input->type == INPUT_UPSERT_NODE     ? input->node->name
                       : input->type == INPUT_UPSERT_OBJECT ? input->object->name
                                                            : input->name;
    struct string_list *last = map_get(&env->last_seen[input->kind], name);
    if (last == NULL) {
        last = ARENA_NEW(&env->arena, struct string_list, 1);
        map_add(&env->last_seen[input->kind], arena_string(&env->arena, name), last);
    }
    struct string_list facts = facts_of(&env->arena, input);
    if (env->operator_acts && input->type == INPUT_DELETE) {
        scenario_env_say(env, "%s %s is gone", time_of_day(env), name);
    } else if (env->operator_acts) {
        say_difference(env, name, "loses", *last, facts);
        say_difference(env, name, "gains", facts, *last);
    }
    *last = facts;
    if (input->type == INPUT_UPSERT_NODE) {
        say_step(env, input->node);
    }
}

static void on_event(void *self, const struct event *event)
{
    struct scenario_env *env = self;
    if (event->warning || env->verbose) {
        scenario_env_say(env, "%s %s %s %s%s%s", time_of_day(env), event->regarding.name,
                         event->warning ? "warning" : "event", event->reason,
                         env->verbose ? ": " : "", env->verbose ? event->note : "");
    }
}

void scenario_env_init(struct scenario_env *env)
{
    *env = (struct scenario_env){
        .options = {.status_list_limit = 500, .node_writes_max = 8},
        .watcher = {env, on_change},
    };
    simulation_init(&env->simulation, START_WALL_MS);
    fake_objects_init(&env->fake, env->simulation.cluster, &env->simulation.clock);
    fake_workloads_init(&env->workloads, &env->fake);
    env->fake.observer = (struct fake_objects_observer){env, .on_action = on_action};
    env->simulation.events = (struct events_port){env, on_event};
    memory_cluster_watch(env->simulation.cluster, &env->watcher);
    simulation_start(&env->simulation, &env->options);
}

void scenario_env_fini(struct scenario_env *env)
{
    memory_cluster_unwatch(env->simulation.cluster, &env->watcher);
    simulation_fini(&env->simulation);
    fake_objects_fini(&env->fake);
    map_fini(&env->last_records);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        map_fini(&env->last_seen[kind]);
    }
    buffer_fini(&env->transcript);
    arena_fini(&env->arena);
}

static void pass_time(struct scenario_env *env, int64_t duration_ms)
{
    struct simulation *simulation = &env->simulation;
    if (simulation->loop == NULL) {
        memory_clock_advance_to(&simulation->clock,
                                simulation->clock.now.monotonic_ms + duration_ms);
        return;
    }
    env->operator_acts = true;
    simulation_run_until(simulation, scenario_env_now_ms(env) + duration_ms);
    env->operator_acts = false;
}

void scenario_env_run(struct scenario_env *env, int64_t duration_ms)
{
    /* The fake cluster's controllers need turns only once something has been put there. */
    for (; env->fake.serial > 0 && duration_ms >= FAKE_OBJECTS_TICK_MS;
         duration_ms -= FAKE_OBJECTS_TICK_MS) {
        pass_time(env, FAKE_OBJECTS_TICK_MS);
        fake_objects_tick(&env->fake);
    }
    pass_time(env, duration_ms);
}

void scenario_env_settle(struct scenario_env *env)
{
    if (env->simulation.loop != NULL) {
        env->operator_acts = true;
        simulation_settle(&env->simulation);
        env->operator_acts = false;
    }
}
