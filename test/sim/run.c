#include "test/sim/run.h"

#include "test/sim/check.h"
#include "test/sim/network.h"
#include "test/sim/trace.h"
#include "test/support/fake_objects.h"

#define START_WALL_MS INT64_C(1767225600000) /* 2026-01-01T00:00:00Z */
#define CHAOS_MS (5 * MINUTE_MS)
/* Outlasts every wait, back-off and clock step. It ends between two edges of any budget's window,
 * which fall on whole and half minutes, and so does the quiet period that follows it. */
#define SETTLED_MS (CHAOS_MS + 10 * MINUTE_MS + 20 * SECOND_MS)
#define QUIET_MS (9 * SECOND_MS)

enum {
    STEPS_AT_ONE_INSTANT_MAX = 1000
};

static int64_t slot_due_ms(const struct world *world, size_t slot)
{
    const struct process *process = world->processes[slot];
    return process != NULL ? process_due_ms(process) : world->restart_ms[slot];
}

static void on_step(void *context, const struct input *input, struct instant now,
                    struct effects effects)
{
    (void)now;
    const struct process *process = context;
    struct world *world = process->world;
    CHECKS_CALL(judge_step, world, process, input, effects)
}

/* Without the Lease, nothing keeps two operators apart. So it goes only once the old ones have. */
static void finish_reinstall(struct world *world)
{
    bool quiet = world->reinstalls && network_due_ms(world) == TIME_NEVER;
    for (size_t slot = 0; slot < WORLD_PROCESSES_MAX; slot++) {
        quiet &= world->processes[slot] == NULL;
    }
    if (quiet && world->elects) {
        TRACE(world, "the Lease is deleted");
        world->lease.lease.name = NULL;
        world_reach(world, "lost Leases");
    }
    world->reinstalls = false;
}

static void turn_slot(struct world *world, size_t slot)
{
    if (world->processes[slot] == NULL) {
        finish_reinstall(world);
        world->processes[slot] = process_new(world);
        loop_observe(world->processes[slot]->loop,
                     (struct loop_observer){world->processes[slot], on_step});
    }
    struct process *process = world->processes[slot];
    bool dies = process->dies_ms <= world_now_ms(world);
    if (!dies) {
        process_turn(process);
    }
    if (dies || loop_has_stopped(process->loop)) {
        TRACE(world, "%s %s", process->name, dies ? "is killed" : "has stopped");
        process_free(process);
        world->processes[slot] = NULL;
        world->restart_ms[slot] =
            world_now_ms(world) +
            world_between(world, 0, world_chance(world, 70) ? 200 : 20 * SECOND_MS);
    }
}

void run_until(struct world *world, int64_t end_ms)
{
    unsigned steps_at_this_instant = 0;
    while (world->failure == NULL) {
        int64_t due_ms = network_due_ms(world);
        due_ms = min_i64(due_ms, world->fake != NULL ? world->fake_objects_due_ms : TIME_NEVER);
        for (size_t slot = 0; slot < world_slot_count(world); slot++) {
            due_ms = min_i64(due_ms, slot_due_ms(world, slot));
        }
        steps_at_this_instant = due_ms > world_now_ms(world) ? 0 : steps_at_this_instant + 1;
        memory_clock_advance_to(&world->clock, min_i64(due_ms, end_ms));
        if (due_ms > end_ms) {
            return;
        }
        if (steps_at_this_instant > STEPS_AT_ONE_INSTANT_MAX) {
            world_fail(world, "an operator spins: it is always due and time does not pass");
        }
        arena_reset(&world->scratch);
        if (world->fake != NULL && world->fake_objects_due_ms <= world_now_ms(world)) {
            fake_objects_tick(world->fake);
            world->fake_objects_due_ms += FAKE_OBJECTS_TICK_MS;
        }
        network_advance(world);
        for (size_t slot = 0; slot < world_slot_count(world); slot++) {
            if (slot_due_ms(world, slot) <= world_now_ms(world)) {
                turn_slot(world, slot);
            }
        }
    }
}

static void disturb(struct world *world)
{
    size_t total = 0;
    for (size_t i = 0; world->suite->checks[i] != NULL; i++) {
        total += world->suite->checks[i]->weight;
    }
    size_t ticket = world_below(world, total);
    const struct check *const *check = world->suite->checks;
    for (; ticket >= (*check)->weight; check++) {
        ticket -= (*check)->weight;
    }
    (*check)->disturb(world);
}

/* Races need things to happen close together and waits need them far apart, so gaps are both. */
static void run_chaos(struct world *world)
{
    static const int64_t GAPS_MS[] = {0, 20, 20, SECOND_MS, 3 * SECOND_MS, 12 * SECOND_MS};
    while (world->failure == NULL && world_now_ms(world) < CHAOS_MS) {
        disturb(world);
        run_until(world, world_now_ms(world) + world_between(world, 0, WORLD_PICK(world, GAPS_MS)));
    }
}

static void settle(struct world *world)
{
    TRACE(world, "the faults end");
    world->fault_rates = (struct fault_rates){0};
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        if (world->processes[slot] != NULL) {
            world->processes[slot]->offset.wall_ms = 0;
            world->processes[slot]->dies_while_writing = false;
            world->processes[slot]->must_turn = true;
        }
    }
    run_until(world, SETTLED_MS);
}

static void forbid_change(void *world, const struct input *input)
{
    world_fail(world, "a settled cluster still has its %s written to",
               kind_names(input->kind)->plural);
}

void run_quiet_period(struct world *world)
{
    struct input_sink watcher = {world, forbid_change};
    memory_cluster_watch(world->cluster, &watcher);
    run_until(world, SETTLED_MS + QUIET_MS);
    memory_cluster_unwatch(world->cluster, &watcher);
}

void run_chaos_and_settle(struct world *world)
{
    world->elects = world_chance(world, 50);
    CHECKS_CALL(populate, world)
    run_chaos(world);
    if (world->failure == NULL) {
        CHECKS_CALL(conclude, world)
        settle(world);
    }
}

bool run_seed(const struct suite *suite, uint64_t seed, bool tracing, struct map *milestones,
              struct error *error)
{
    struct world world = {
        .suite = suite,
        .seed = seed,
        .random = {seed},
        .clock = {.now = {.wall_ms = START_WALL_MS}},
        .cluster = memory_cluster_new(),
        .tracing = tracing,
        .milestones = milestones,
    };
    node_log_init(&world.node_log, world.cluster, &world.clock);
    fake_lease_serve(&world.lease, world.cluster);
    struct input_sink tracer = {&world, trace_change};
    if (tracing) {
        memory_cluster_watch(world.cluster, &tracer);
    }
    suite->play(&world);
    bool held =
        world.failure == NULL ||
        error_set(error, "at %.3f s, %s", (double)world_now_ms(&world) / 1000, world.failure);

    if (tracing) {
        memory_cluster_unwatch(world.cluster, &tracer);
    }
    for (size_t slot = 0; slot < WORLD_PROCESSES_MAX; slot++) {
        if (world.processes[slot] != NULL) {
            process_free(world.processes[slot]);
        }
    }
    network_fini(&world);
    if (world.fake != NULL) {
        fake_objects_fini(world.fake);
    }
    node_log_fini(&world.node_log);
    memory_cluster_free(world.cluster);
    fake_lease_fini(&world.lease);
    arena_fini(&world.scratch);
    arena_fini(&world.arena);
    return held;
}
