#include "adapters/record/past.h"

/* Inputs that follow each other this closely are one burst, unless a recorded tick parts them. */
#define BURST_GAP_MS 20

static void read_next(struct past *past)
{
    past->next = reader_next(past->reader, &past->error);
    past->failed = past->next == NULL;
}

static bool has_next(const struct past *past)
{
    return !past->failed && past->next->record.type != RECORD_END;
}

void past_init(struct past *past, struct reader *reader, struct stand_ins *stand_ins,
               struct past_observer observer)
{
    *past = (struct past){.reader = reader, .stand_ins = stand_ins, .observer = observer};
    eraser_init(&past->eraser);
    read_next(past);
    if (has_next(past)) {
        past->clock.now = past->next->record.now;
    }
}

void past_fini(struct past *past)
{
    eraser_fini(&past->eraser);
}

static void pass(struct input_sink sink, struct input input)
{
    sink.accept(sink.context, &input);
}

static void end_list(struct past *past, enum kind kind, struct input_sink sink)
{
    stand_ins_list(past->stand_ins, kind, sink);
    pass(sink, (struct input){.type = INPUT_SYNC_END, .kind = kind});
}

/* As an empty list, since a stand-in may be of a kind that the cluster did not have. */
static void pass_absence(struct past *past, enum kind kind, struct input_sink sink)
{
    pass(sink, (struct input){.type = INPUT_SYNC_BEGIN, .kind = kind});
    end_list(past, kind, sink);
}

static void pass_object(struct past *past, const struct input *input, struct input_sink sink)
{
    const struct object *object = input->object;
    stand_ins_follow(past->stand_ins, object->kind, object->name, !object->deleting, sink);
    if (stand_ins_displacing(past->stand_ins, object) == NULL) {
        pass(sink, *input);
    }
}

static void pass_deletions(struct past *past, enum kind kind, struct text_list names,
                           struct input_sink sink)
{
    for (size_t i = 0; i < names.count; i++) {
        if (kind == KIND_NODE) {
            eraser_forget(&past->eraser, names.items[i]);
        }
        if (!stand_ins_follow(past->stand_ins, kind, names.items[i], false, sink)) {
            pass(sink, (struct input){INPUT_DELETE, kind, .name = names.items[i]});
        }
    }
}

/* False for an input that was the recorded operator's own affair. */
static bool pass_input(struct past *past, const struct recorded *recorded, struct input_sink sink)
{
    struct input input = recorded->record.input;
    pass_deletions(past, input.kind, recorded->change.gone, sink);
    switch (input.type) {
    case INPUT_UPSERT_NODE:
        input.node = eraser_apply(&past->eraser, recorded->change.node_before, input.node);
        pass(sink, input);
        return true;
    case INPUT_UPSERT_OBJECT:
        pass_object(past, &input, sink);
        return true;
    case INPUT_SYNC_BEGIN:
    case INPUT_WATCH_LOST:
        pass(sink, input);
        return true;
    case INPUT_SYNC_END:
        end_list(past, input.kind, sink);
        return true;
    case INPUT_KIND_ABSENT:
        pass_absence(past, input.kind, sink);
        return true;
    case INPUT_DELETE:
        return true;
    default:
        return false;
    }
}

static void note_effect(struct past *past, const struct effect *effect)
{
    if (effect->type == EFFECT_SYNC) {
        past->mentioned[effect->kind] = true;
    } else if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_PATCH_NODE) {
        const struct node *node = reader_node(past->reader, effect->request.target.name);
        if (node != NULL) {
            eraser_note_patch(&past->eraser, node, &effect->request);
        }
    }
}

/* Takes one input and its effects. True if that passed anything on. */
static bool take_step(struct past *past, struct input_sink sink)
{
    bool passed = false;
    past->clock.now = past->next->record.now;
    do {
        const struct record *record = &past->next->record;
        past->observer.reached(past->observer.context, past->next);
        if (record->type == RECORD_EFFECT) {
            note_effect(past, &record->effect);
        } else if (record->type == RECORD_HEARTBEAT) {
            eraser_note_heartbeat(&past->eraser, record->node.name);
        } else {
            passed = pass_input(past, past->next, sink);
        }
        read_next(past);
    } while (has_next(past) && past->next->record.type == RECORD_EFFECT);

    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (past->asked[kind] && !past->mentioned[kind]) {
            pass_absence(past, kind, sink);
            passed = true;
        }
        past->asked[kind] = false;
    }
    return passed;
}

static void wait_for_input(void *self, int64_t deadline_ms, struct input_sink sink)
{
    struct past *past = self;
    bool in_burst = false;
    int64_t until_ms = deadline_ms;
    while (has_next(past) && past->next->record.now.monotonic_ms <= until_ms) {
        bool is_tick = past->next->record.input.type == INPUT_TICK;
        if (take_step(past, sink)) {
            in_burst = true;
            until_ms = past->clock.now.monotonic_ms + BURST_GAP_MS;
        } else if (is_tick && in_burst) {
            return;
        }
    }
    if (in_burst) {
        return;
    }
    if (has_next(past)) {
        memory_clock_advance_to(&past->clock, deadline_ms);
    } else {
        past->is_over = deadline_ms > past->clock.now.monotonic_ms;
    }
}

/* The recording has its own lists, and the first of each kind serves. */
static void sync_kind(void *self, enum kind kind)
{
    struct past *past = self;
    past->asked[kind] = true;
}

struct cluster_port past_port(struct past *past)
{
    return (struct cluster_port){past, sync_kind, NULL, wait_for_input};
}
