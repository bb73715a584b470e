#include "adapters/record/recorded_cluster.h"

/* Inputs that follow each other this closely are one burst, unless a recorded tick parts them. */
#define BURST_GAP_MS 20

static void read_next(struct recorded_cluster *cluster)
{
    cluster->next = reader_next(cluster->reader, &cluster->error);
    cluster->failed = cluster->next == NULL;
}

static bool has_next(const struct recorded_cluster *cluster)
{
    return !cluster->failed && cluster->next->record.type != RECORD_END;
}

void recorded_cluster_init(struct recorded_cluster *cluster, struct reader *reader,
                           struct recorded_cluster_observer observer)
{
    *cluster = (struct recorded_cluster){.reader = reader, .observer = observer};
    write_filter_init(&cluster->filter);
    read_next(cluster);
    if (has_next(cluster)) {
        cluster->clock.now = cluster->next->record.now;
    }
}

void recorded_cluster_fini(struct recorded_cluster *cluster)
{
    write_filter_fini(&cluster->filter);
}

static void pass(struct input input, struct input_sink sink)
{
    sink.accept(sink.context, &input);
}

static void pass_deletions(struct recorded_cluster *cluster, enum kind kind,
                           struct string_list names, struct input_sink sink)
{
    for (size_t i = 0; i < names.count; i++) {
        if (kind == KIND_NODE) {
            write_filter_forget(&cluster->filter, names.items[i]);
        }
        pass((struct input){INPUT_DELETE, kind, .name = names.items[i]}, sink);
    }
}

/* False for an input that was internal to the recorded operator. */
static bool pass_input(struct recorded_cluster *cluster, const struct recorded *recorded,
                       struct input_sink sink)
{
    struct input input = recorded->record.input;
    pass_deletions(cluster, input.kind, recorded->change.gone, sink);
    switch (input.type) {
    case INPUT_UPSERT_NODE:
        input.node = write_filter_apply(&cluster->filter, recorded->change.node_before, input.node);
        pass(input, sink);
        return true;
    case INPUT_UPSERT_OBJECT:
    case INPUT_SYNC_BEGIN:
    case INPUT_SYNC_END:
    case INPUT_WATCH_LOST:
    case INPUT_WATCH_RESUMED:
    case INPUT_KIND_ABSENT:
        pass(input, sink);
        return true;
    case INPUT_DELETE:
        return true;
    default:
        return false;
    }
}

static bool pass_heartbeat(struct recorded_cluster *cluster, const struct recorded *recorded,
                           struct input_sink sink)
{
    const struct node *node = &recorded->record.node;
    write_filter_note_heartbeat(&cluster->filter, node->name);
    if (recorded->has_heartbeat_times) {
        pass((struct input){INPUT_UPSERT_NODE, KIND_NODE,
                            .node = write_filter_apply(&cluster->filter, node, node)},
             sink);
    }
    return recorded->has_heartbeat_times;
}

static void note_effect(struct recorded_cluster *cluster, const struct effect *effect)
{
    if (effect->type == EFFECT_SYNC) {
        cluster->mentioned[effect->kind] = true;
    } else if (effect->type == EFFECT_REQUEST && effect->request.type == REQUEST_PATCH_NODE) {
        const struct node *node = reader_node(cluster->reader, effect->request.target.name);
        if (node != NULL) {
            write_filter_note_patch(&cluster->filter, node, &effect->request);
        }
    }
}

/* Takes one input and its effects. True if that passed anything on. */
static bool take_step(struct recorded_cluster *cluster, struct input_sink sink)
{
    bool passed = false;
    cluster->clock.now = cluster->next->record.now;
    do {
        const struct record *record = &cluster->next->record;
        cluster->observer.reached(cluster->observer.context, cluster->next);
        if (record->type == RECORD_EFFECT) {
            note_effect(cluster, &record->effect);
        } else if (record->type == RECORD_HEARTBEAT) {
            passed = pass_heartbeat(cluster, cluster->next, sink);
        } else {
            passed = pass_input(cluster, cluster->next, sink);
        }
        read_next(cluster);
    } while (has_next(cluster) && cluster->next->record.type == RECORD_EFFECT);

    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (cluster->asked[kind] && !cluster->mentioned[kind]) {
            pass((struct input){.type = INPUT_KIND_ABSENT, .kind = kind}, sink);
            passed = true;
        }
        cluster->asked[kind] = false;
    }
    return passed;
}

static void wait_for_input(void *self, int64_t deadline_ms, struct input_sink sink)
{
    struct recorded_cluster *cluster = self;
    bool in_burst = false;
    int64_t until_ms = deadline_ms;
    while (has_next(cluster) && cluster->next->record.now.monotonic_ms <= until_ms) {
        bool is_tick = cluster->next->record.input.type == INPUT_TICK;
        if (take_step(cluster, sink)) {
            in_burst = true;
            until_ms = cluster->clock.now.monotonic_ms + BURST_GAP_MS;
        } else if (is_tick && in_burst) {
            return;
        }
    }
    if (in_burst) {
        return;
    }
    if (has_next(cluster)) {
        memory_clock_advance_to(&cluster->clock, deadline_ms);
    } else {
        cluster->is_over = deadline_ms > cluster->clock.now.monotonic_ms;
    }
}

/* The recording has its own lists, and the first of each kind serves. */
static void sync_kind(void *self, enum kind kind, bool may_lag)
{
    (void)may_lag;
    struct recorded_cluster *cluster = self;
    cluster->asked[kind] = true;
}

struct cluster_port recorded_cluster_port(struct recorded_cluster *cluster)
{
    return (struct cluster_port){.self = cluster, .sync = sync_kind, .wait = wait_for_input};
}
