#include "test/sim/process.h"

#include <inttypes.h>

#include "adapters/memory/discard.h"
#include "core/base/memory.h"
#include "test/sim/network.h"
#include "test/sim/trace.h"

struct instant process_now(const struct process *process)
{
    struct instant now = process->world->clock.now;
    return (struct instant){now.wall_ms + process->offset.wall_ms,
                            now.monotonic_ms + process->offset.monotonic_ms};
}

static struct instant read_clock(void *self)
{
    return process_now(self);
}

static void sync_kind(void *self, enum kind kind, bool may_lag)
{
    struct process *process = self;
    assert(kind == KIND_NODE || !may_lag);
    process->observed_state.synced[kind] = false;
    watch_restart(&process->watches[kind], may_lag);
}

static void send_request(void *self, const struct request *request)
{
    struct process *process = self;
    network_send(process->world, process, request);
    observed_state_note_request(&process->observed_state, request);
    /* A budget is most at risk when the watch breaks and resumes while a write is on its way. */
    struct world *world = process->world;
    if (request->type == REQUEST_PATCH_NODE &&
        world_chance(world, world->fault_rates.slow_watches / 5)) {
        watch_break(&process->watches[KIND_NODE], world_between(world, 0, 100));
    }
    if (process->dies_while_writing && request->type == REQUEST_PATCH_NODE) {
        process->dies_ms = min_i64(process->dies_ms, world_now_ms(process->world) +
                                                         world_between(process->world, 0, 30));
    }
}

struct tap {
    struct process *process;
    struct input_sink sink;
};

static void tap_input(void *context, const struct input *input)
{
    const struct tap *tap = context;
    trace_input(tap->process, input);
    observed_state_learn(&tap->process->observed_state, input, process_now(tap->process));
    tap->sink.accept(tap->sink.context, input);
}

static bool deliver_reply(struct process *process, struct input_sink sink)
{
    struct queued_input *queued = stream_take(&process->replies, world_now_ms(process->world));
    if (queued == NULL) {
        return false;
    }
    sink.accept(sink.context, &queued->input);
    queued_input_free(queued);
    return true;
}

/* Never waits, since the world turns a process only when it has work. Each connection keeps its
 * own order, but there is none between them. */
static void wait_for_input(void *self, int64_t deadline_ms, struct input_sink sink)
{
    (void)deadline_ms;
    struct process *process = self;
    struct tap tap = {process, sink};
    struct input_sink tapped = {&tap, tap_input};
    size_t first = world_below(process->world, KIND_COUNT + 1);
    for (size_t i = 0; i <= KIND_COUNT; i++) {
        size_t source = (first + i) % (KIND_COUNT + 1);
        while (source == KIND_COUNT ? deliver_reply(process, tapped)
                                    : watch_deliver(&process->watches[source], tapped)) {
        }
    }
}

struct process *process_new(struct world *world)
{
    struct process *process = memory_new(sizeof *process);
    process->world = world;
    process->name = arena_format(&world->arena, "warden-%" PRId64, world_serial(world));
    process->offset.monotonic_ms = world_between(world, 0, DAY_MS);
    process->dies_ms = TIME_NEVER;
    process->must_turn = true;
    observed_state_init(&process->observed_state);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        watch_init(&process->watches[kind], world, kind);
    }

    struct engine_options engine = {.status_list_limit = 500};
    engine.seed = random_next(&world->random);
    engine.node_writes_max = 1 + world_below(world, 8);
    engine.handover_ms = world->elects ? 0 : WRITE_TIMEOUT_MAX_MS;
    struct election_options election = {PROCESS_NAMESPACE, process->name, engine.seed};
    struct loop_ports ports = {
        .cluster = {process, sync_kind, send_request, wait_for_input},
        .clock = {process, read_clock},
        .events = discard_events_port(),
        .log = trace_log_port(process),
    };
    process->loop = loop_new(&engine, world->elects ? &election : NULL, ports);
    if (world->history != NULL) {
        loop_keep_history(process->loop);
    }
    TRACE(world, "%s starts", process->name);
    return process;
}

void process_free(struct process *process)
{
    loop_free(process->loop);
    network_forget(process->world, process);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        watch_fini(&process->watches[kind]);
    }
    stream_fini(&process->replies);
    observed_state_fini(&process->observed_state);
    free(process);
}

int64_t process_due_ms(const struct process *process)
{
    int64_t due_ms = process->must_turn ? 0 : stream_due_ms(&process->replies);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        due_ms = min_i64(due_ms, watch_due_ms(&process->watches[kind]));
    }
    int64_t deadline_ms = loop_deadline_ms(process->loop);
    if (deadline_ms != TIME_NEVER) {
        due_ms = min_i64(due_ms, max_i64(deadline_ms, 0) - process->offset.monotonic_ms);
    }
    return min_i64(process->dies_ms, max_i64(due_ms, process->frozen_until_ms));
}

void process_turn(struct process *process)
{
    if (process->must_turn) {
        observed_state_note_clock(&process->observed_state, process_now(process).wall_ms);
    }
    process->must_turn = false;
    loop_turn(process->loop, process_now(process).monotonic_ms);
    observed_state_end_turn(&process->observed_state, process_now(process));
}
