#include "test/scenario/stage.h"

#include <string.h>

#include "core/model/annotations.h"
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
        const struct pair *pair = &pairs.items[i];
        if (!text_equal(pair->key, ANNOTATION_REPAIR) &&
            !text_equal(pair->key, ANNOTATION_TAINTED)) {
            *ARENA_APPEND(arena, traits) =
                arena_format(arena, "%s %s=%s", what, pair->key, pair->value);
        }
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
        add_pairs(arena, &traits, "label", input->node->labels.pairs);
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

/* Of a repair's records, which are full of uids and times, only the step is shown. */
static void say_step(struct stage *stage, const struct node *node)
{
    const char *text = pairs_get(node->annotations, ANNOTATION_REPAIR);
    const char **last = map_get(&stage->last_records, node->uid);
    if (last == NULL) {
        last = ARENA_NEW(&stage->arena, const char *, 1);
        map_add(&stage->last_records, arena_text(&stage->arena, node->uid), last);
    }
    if (stage->operator_acts && !text_equal(text, *last)) {
        const char *step = text != NULL ? strchr(text, '=') + 1 : "out of repair";
        stage_say(stage, "%s %s is %.*s", time_of_day(stage), node->name, (int)strcspn(step, ";"),
                  step);
    }
    *last = arena_text(&stage->arena, text);
}

static void on_deed(void *context, const char *deed)
{
    stage_say(context, "%s %s", time_of_day(context), deed);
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
    if (input->type == INPUT_UPSERT_NODE) {
        say_step(stage, input->node);
    }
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
    depot_init(&stage->depot, stage->rehearsal.cluster, &stage->rehearsal.clock);
    stage->depot.observer = (struct depot_observer){stage, .on_deed = on_deed};
    stage->rehearsal.events = (struct events_port){stage, on_event};
    memory_cluster_watch(stage->rehearsal.cluster, &stage->watcher);
    rehearsal_start(&stage->rehearsal, &stage->options);
}

void stage_fini(struct stage *stage)
{
    memory_cluster_unwatch(stage->rehearsal.cluster, &stage->watcher);
    rehearsal_fini(&stage->rehearsal);
    depot_fini(&stage->depot);
    map_fini(&stage->last_records);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        map_fini(&stage->last_seen[kind]);
    }
    buffer_fini(&stage->transcript);
    arena_fini(&stage->arena);
}

static void pass_time(struct stage *stage, int64_t duration_ms)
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

void stage_run(struct stage *stage, int64_t duration_ms)
{
    /* The depot's controllers need turns only once something has been put there. */
    for (; stage->depot.serial > 0 && duration_ms >= DEPOT_TICK_MS; duration_ms -= DEPOT_TICK_MS) {
        pass_time(stage, DEPOT_TICK_MS);
        depot_tick(&stage->depot);
    }
    pass_time(stage, duration_ms);
}

void stage_settle(struct stage *stage)
{
    if (stage->rehearsal.loop != NULL) {
        stage->operator_acts = true;
        rehearsal_settle(&stage->rehearsal);
        stage->operator_acts = false;
    }
}
