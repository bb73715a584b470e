/* Faults of an operator's process. Those of single requests are in network.c. */
#include <inttypes.h>

#include "test/sim/check.h"

static void choose_fault_rates(struct world *world)
{
    static const unsigned PERCENTS[] = {0, 5, 20, 50};
    world->fault_rates.slow_requests = WORLD_PICK(world, PERCENTS);
    world->fault_rates.failed_requests = WORLD_PICK(world, PERCENTS);
    world->fault_rates.slow_watches = WORLD_PICK(world, PERCENTS);
}

static void crash(struct world *world, struct process *process)
{
    process->dies_ms = world_now_ms(world);
    world_reach(world, "crashes");
}

/* The worst moment for a crash, which chance alone would seldom hit. */
static void crash_while_writing(struct world *world, struct process *process)
{
    (void)world;
    process->dies_while_writing = true;
}

/* As when the operator is moved to another namespace: its successor finds no Lease. */
static void reinstall(struct world *world, struct process *process)
{
    (void)process;
    world->reinstalls = true;
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        if (world->processes[slot] != NULL) {
            crash(world, world->processes[slot]);
        }
    }
}

static void stop(struct world *world, struct process *process)
{
    TRACE(world, "%s is asked to stop", process->name);
    loop_stop(process->loop);
    process->must_turn = true;
    world_reach(world, "clean stops");
}

static void freeze(struct world *world, struct process *process)
{
    int64_t length_ms = world_between(world, SECOND_MS, 40 * SECOND_MS);
    TRACE(world, "%s freezes for %" PRId64 " ms", process->name, length_ms);
    process->frozen_until_ms = world_now_ms(world) + length_ms;
    world_reach(world, "freezes");
}

static void cut_off(struct world *world, struct process *process)
{
    int64_t length_ms = world_between(world, SECOND_MS, 25 * SECOND_MS);
    TRACE(world, "%s is cut off for %" PRId64 " ms", process->name, length_ms);
    process->cut_off_until_ms = world_now_ms(world) + length_ms;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        watch_break(&process->watches[kind], length_ms);
    }
    world_reach(world, "partitions");
}

static void break_watch(struct world *world, struct process *process)
{
    struct watch *watch = &process->watches[world_below(world, KIND_COUNT)];
    if (world_chance(world, 75)) {
        watch_break(watch, world_between(world, 0, 8 * SECOND_MS));
    } else if (watch->started) {
        watch_restart(watch, false);
    }
    world_reach(world, "broken watches");
}

static void step_clock(struct world *world, struct process *process)
{
    process->offset.wall_ms = world_between(world, -90 * SECOND_MS, 90 * SECOND_MS);
    process->must_turn = true;
    TRACE(world, "%s has its wall clock off by %" PRId64 " ms", process->name,
          process->offset.wall_ms);
    world_reach(world, "clock steps");
}

static void disturb(struct world *world)
{
    static void (*const PROCESS_FAULTS[])(struct world *, struct process *) = {
        crash,   crash_while_writing, crash_while_writing, stop,       freeze,
        cut_off, break_watch,         break_watch,         step_clock, reinstall,
    };
    struct process *process = world->processes[world_below(world, world_slot_count(world))];
    if (process != NULL) {
        WORLD_PICK(world, PROCESS_FAULTS)(world, process);
    }
}

const struct check FAULTS = {
    .populate = choose_fault_rates,
    .disturb = disturb,
    .weight = 5,
    .milestones = {"crashes", "clean stops", "freezes", "partitions", "broken watches",
                   "resumed watches", "clock steps", "lists from the cache", "lost Leases"},
};
