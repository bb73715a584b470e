#include "test/sim/node_log.h"

#include "core/base/map.h"

static void note_change(void *context, const struct input *input)
{
    struct node_log *log = context;
    if (input->kind == KIND_NODE) {
        *ARENA_APPEND(&log->arena, &log->entries) = (struct node_log_entry){
            queued_input_new(log->cluster, input), log->clock->now.monotonic_ms};
    }
}

void node_log_init(struct node_log *log, struct memory_cluster *cluster,
                   const struct memory_clock *clock)
{
    *log = (struct node_log){cluster, clock, .watcher = {log, note_change}};
    memory_cluster_watch(cluster, &log->watcher);
}

void node_log_fini(struct node_log *log)
{
    memory_cluster_unwatch(log->cluster, &log->watcher);
    for (size_t i = 0; i < log->entries.count; i++) {
        queued_input_free(log->entries.items[i].change);
    }
    arena_fini(&log->arena);
}

void node_log_list(const struct node_log *log, int64_t lag_ms, struct input_sink sink)
{
    size_t known = log->entries.count;
    while (known > 0 &&
           log->entries.items[known - 1].at_ms > log->clock->now.monotonic_ms - lag_ms) {
        known--;
    }
    CLEANUP(map_fini) struct map latest = {0};
    for (size_t i = known; i-- > 0;) {
        struct input *change = &log->entries.items[i].change->input;
        const char *name = change->type == INPUT_DELETE ? change->name : change->node->name;
        if (map_get(&latest, name) != NULL) {
            continue;
        }
        map_add(&latest, name, change);
        if (change->type == INPUT_UPSERT_NODE) {
            sink.accept(sink.context, change);
        }
    }
    sink.accept(sink.context, &(struct input){.type = INPUT_SYNC_END, .kind = KIND_NODE});
    for (size_t i = known; i < log->entries.count; i++) {
        sink.accept(sink.context, &log->entries.items[i].change->input);
    }
}
