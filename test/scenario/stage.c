#include "test/scenario/stage.h"

#include <string.h>

#include "core/model/timestamp.h"

#define START_WALL_MS INT64_C(1767225600000)

void stage_say(struct stage *stage, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&stage->arena, format, arguments);
    va_end(arguments);
    buffer_append_text(&stage->transcript, "> ");
    for (; *text != '\0'; text++) {
        buffer_append(&stage->transcript, *text == '\n' ? "\\n" : text, *text == '\n' ? 2 : 1);
    }
    buffer_append_text(&stage->transcript, "\n");
}

int64_t stage_now_ms(const struct stage *stage)
{
    return stage->rehearsal.clock.now.wall_ms;
}

static const char *time_of_day(struct stage *stage)
{
    int64_t now_ms = stage_now_ms(stage);
    struct timestamp_text now = timestamp_format(now_ms, now_ms % SECOND_MS != 0 ? 3 : 0);
    const char *time = strchr(now.text, 'T') + 1;
    return arena_text_sized(&stage->arena, time, strcspn(time, "Z"));
}

static void add_pairs(struct arena *arena, struct text_list *traits, const char *what,
                      struct pairs pairs)
{
    for (size_t i = 0; i < pairs.count; i++) {
        *ARENA_APPEND(arena, traits) =
            arena_format(arena, "%s %s=%s", what, pairs.items[i].key, pairs.items[i].value);
    }
}

/* All that the operator could change about a node or an object, but its status. */
static struct text_list traits_of(struct arena *arena, const struct input *input)
{
    struct text_list traits = {0};
    if (input->type == INPUT_UPSERT_NODE) {
        for (size_t i = 0; i < input->node->taints.count; i++) {
            *ARENA_APPEND(arena, &traits) = arena_format(
                arena, "taint %s", taint_describe(arena, &input->node->taints.items[i]));
        }
        add_pairs(arena, &traits, "label", input->node->labels);
        add_pairs(arena, &traits, "annotation", input->node->annotations);
    } else if (input->type == INPUT_UPSERT_OBJECT) {
        for (size_t i = 0; i < input->object->finalizers.count; i++) {
            *ARENA_APPEND(arena, &traits) =
                arena_format(arena, "finalizer %s", input->object->finalizers.items[i]);
        }
    }
    return traits;
}

static void say_surplus(struct stage *stage, const char *name, const char *verb,
                        struct text_list traits, struct text_list others)
{
    for (size_t i = 0; i < traits.count; i++) {
        if (!text_list_contains(others, traits.items[i])) {
            stage_say(stage, "%s %s %s %s", time_of_day(stage), name, verb, traits.items[i]);
        }
    }
}

/* The transcript comes from the server's side, and not from what the engine says it did. */
static void on_change(void *context, const struct input *input)
{
    struct stage *stage = context;
    const char *name = input->type == INPUT_UPSERT_NODE     ? input->node->name
                       : input->type == INPUT_UPSERT_OBJECT ? input->object->name
                                                            : input->name;
    struct text_list *last = map_get(&stage->last_seen[input->kind], name);
    if (last == NULL) {
        last = ARENA_NEW(&stage->arena, struct text_list, 1);
        map_add(&stage->last_seen[input->kind], arena_text(&stage->arena, name), last);
    }
    struct text_list traits = traits_of(&stage->arena, input);
    if (stage->operator_acts && input->type == INPUT_DELETE) {
        stage_say(stage, "%s %s is gone", time_of_day(stage), name);
    } else if (stage->operator_acts) {
        say_surplus(stage, name, "loses", *last, traits);
        say_surplus(stage, name, "gains", traits, *last);
    }
    *last = traits;
}

static void on_event(void *self, const struct event *event)
{
    struct stage *stage = self;
    if (event->warning || stage->verbose) {
        stage_say(stage, "%s %s %s %s%s%s", time_of_day(stage), event->regarding.name,
                  event->warning ? "warning" : "event", event->reason, stage->verbose ? ": " : "",
                  stage->verbose ? event->note : "");
    }
}

void stage_init(struct stage *stage)
{
    *stage = (struct stage){
        .options = {.status_list_limit = 500, .node_writes_max = 8},
        .watcher = {stage, on_change},
    };
    rehearsal_init(&stage->rehearsal, START_WALL_MS);
    stage->rehearsal.events = (struct events_port){stage, on_event};
    memory_cluster_watch(stage->rehearsal.cluster, &stage->watcher);
    rehearsal_start(&stage->rehearsal, &stage->options);
}

void stage_fini(struct stage *stage)
{
    memory_cluster_unwatch(stage->rehearsal.cluster, &stage->watcher);
    rehearsal_fini(&stage->rehearsal);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        map_fini(&stage->last_seen[kind]);
    }
    buffer_fini(&stage->transcript);
    arena_fini(&stage->arena);
}

void stage_run(struct stage *stage, int64_t duration_ms)
{
    struct rehearsal *rehearsal = &stage->rehearsal;
    if (rehearsal->loop == NULL) {
        memory_clock_advance_to(&rehearsal->clock, rehearsal->clock.now.monotonic_ms + duration_ms);
        return;
    }
    stage->operator_acts = true;
    rehearsal_run_until(rehearsal, stage_now_ms(stage) + duration_ms);
    stage->operator_acts = false;
}

void stage_settle(struct stage *stage)
{
    if (stage->rehearsal.loop != NULL) {
        stage->operator_acts = true;
        rehearsal_settle(&stage->rehearsal);
        stage->operator_acts = false;
    }
}
