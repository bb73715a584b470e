#include "test/sim/watch.h"

static int64_t lag_ms(struct world *world)
{
    if (!world_chance(world, world->fault_rates.slow_watches)) {
        return world_between(world, 0, 20);
    }
    return world_between(world, 0, world_chance(world, 10) ? 30 * SECOND_MS : 3 * SECOND_MS);
}

static void push(struct watch *watch, const struct input *input, int64_t delay_ms)
{
    int64_t sent_ms =
        watch->resumes_ms != TIME_NEVER ? watch->resumes_ms : world_now_ms(watch->world);
    stream_push(&watch->stream, queued_input_new(watch->world->cluster, input), sent_ms + delay_ms);
}

static void on_change(void *context, const struct input *input)
{
    struct watch *watch = context;
    if (watch->following && input->kind == watch->kind && input->type != INPUT_SYNC_BEGIN) {
        /* A watch that is silently stuck from the start makes a fresh list look current. */
        bool sticks =
            watch->untried && world_chance(watch->world, watch->world->fault_rates.slow_watches);
        watch->untried = false;
        push(watch, input,
             sticks ? world_between(watch->world, 0, 20 * SECOND_MS) : lag_ms(watch->world));
    }
}

static void begin_after(struct watch *watch, int64_t delay_ms)
{
    watch->following = false;
    watch->list_ms = watch->resumes_ms = TIME_NEVER;
    push(watch, &(struct input){.type = INPUT_SYNC_BEGIN, .kind = watch->kind}, delay_ms);
}

void watch_init(struct watch *watch, struct world *world, enum kind kind)
{
    *watch = (struct watch){.world = world,
                            .kind = kind,
                            .watcher = {watch, on_change},
                            .list_ms = TIME_NEVER,
                            .resumes_ms = TIME_NEVER};
    memory_cluster_watch(world->cluster, &watch->watcher);
}

void watch_fini(struct watch *watch)
{
    memory_cluster_unwatch(watch->world->cluster, &watch->watcher);
    stream_fini(&watch->stream);
}

void watch_restart(struct watch *watch, bool from_cache)
{
    watch->started = true;
    watch->from_cache = from_cache;
    stream_truncate(&watch->stream, 0);
    begin_after(watch, lag_ms(watch->world));
}

/* The loss overtakes some of what is on its way. That, and what changes during the outage, is then
 * replayed bit by bit. */
static void interrupt(struct watch *watch, int64_t outage_ms)
{
    struct world *world = watch->world;
    struct input lost = {.type = INPUT_WATCH_LOST, .kind = watch->kind, .message = "reset"};
    size_t behind = stream_changes_at_end(&watch->stream);
    size_t index = watch->stream.deliveries.count - world_below(world, behind + 1);
    stream_insert(&watch->stream, index, queued_input_new(watch->world->cluster, &lost),
                  world_now_ms(world) + world_between(world, 0, outage_ms));
    watch->resumes_ms = world_now_ms(world) + outage_ms;
    stream_hold(&watch->stream, index + 1, watch->resumes_ms);
    world_reach(world, "resumed watches");
}

void watch_break(struct watch *watch, int64_t outage_ms)
{
    if (watch->following && world_chance(watch->world, 75)) {
        interrupt(watch, outage_ms);
    } else if (watch->started) {
        /* A list that is yet to begin is lost whole, since only its beginning makes it happen. */
        size_t on_its_way = watch->following ? watch->stream.deliveries.count : 0;
        stream_truncate(&watch->stream, world_below(watch->world, on_its_way + 1));
        struct input lost = {.type = INPUT_WATCH_LOST, .kind = watch->kind, .message = "reset"};
        watch->resumes_ms = TIME_NEVER;
        push(watch, &lost, world_between(watch->world, 0, outage_ms));
        begin_after(watch, outage_ms);
    }
}

/* The watch is served from the same cache, and so stays as far behind as the list was. */
static void list_from_cache(struct watch *watch)
{
    struct world *world = watch->world;
    int64_t behind_ms =
        world->fault_rates.slow_watches > 0 ? world_between(world, 0, 10 * SECOND_MS) : 0;
    node_log_list(&world->node_log, behind_ms, watch->watcher);
    stream_hold(&watch->stream,
                watch->stream.deliveries.count - stream_changes_at_end(&watch->stream),
                world_now_ms(world) + behind_ms);
    world_reach(world, "lists from the cache");
}

static void answer_list(struct watch *watch)
{
    struct world *world = watch->world;
    watch->list_ms = TIME_NEVER;
    if (kind_names(watch->kind)->optional &&
        memory_cluster_count(world->cluster, watch->kind) == 0 &&
        world_chance(world, world->fault_rates.slow_watches)) {
        push(watch, &(struct input){.type = INPUT_KIND_ABSENT, .kind = watch->kind}, 0);
        begin_after(watch, 10 * SECOND_MS);
        return;
    }
    watch->following = true;
    if (watch->from_cache) {
        list_from_cache(watch);
    } else {
        memory_cluster_list(world->cluster, watch->kind, watch->watcher);
    }
    watch->from_cache = false;
    watch->untried = true;
}

int64_t watch_due_ms(const struct watch *watch)
{
    return min_i64(min_i64(watch->list_ms, watch->resumes_ms), stream_due_ms(&watch->stream));
}

bool watch_deliver(struct watch *watch, struct input_sink sink)
{
    int64_t now_ms = world_now_ms(watch->world);
    if (watch->list_ms <= now_ms) {
        answer_list(watch);
    }
    if (watch->resumes_ms <= now_ms) {
        watch->resumes_ms = TIME_NEVER;
        push(watch, &(struct input){.type = INPUT_WATCH_RESUMED, .kind = watch->kind}, 0);
    }
    struct queued_input *queued = stream_take(&watch->stream, now_ms);
    if (queued == NULL) {
        return false;
    }
    if (queued->input.type == INPUT_SYNC_BEGIN) {
        watch->list_ms = now_ms + lag_ms(watch->world);
    }
    sink.accept(sink.context, &queued->input);
    queued_input_free(queued);
    return true;
}
