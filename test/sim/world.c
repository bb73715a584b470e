#include "test/sim/world.h"

#include <stdio.h>

int64_t world_now_ms(const struct world *world)
{
    return world->clock.now.monotonic_ms;
}

size_t world_slot_count(const struct world *world)
{
    return world->elects ? WORLD_PROCESSES_MAX : 1;
}

int64_t world_serial(struct world *world)
{
    return ++world->serial;
}

bool world_chance(struct world *world, unsigned percent)
{
    return random_below(&world->random, 100) < percent;
}

size_t world_below(struct world *world, size_t bound)
{
    return (size_t)random_below(&world->random, bound);
}

int64_t world_between(struct world *world, int64_t low, int64_t high)
{
    return low + (int64_t)random_below(&world->random, (uint64_t)(high - low) + 1);
}

void world_fail(struct world *world, const char *format, ...)
{
    if (world->failure == NULL) {
        va_list arguments;
        va_start(arguments, format);
        world->failure = arena_vformat(&world->arena, format, arguments);
        va_end(arguments);
    }
}

void world_reach(struct world *world, const char *milestone)
{
    struct milestone *declared = map_get(world->milestones, milestone);
    assert(declared != NULL);
    declared->count++;
}

void world_print(const struct world *world, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)printf("%8.3f ", (double)world_now_ms(world) / 1000);
    (void)vprintf(format, arguments);
    (void)putchar('\n');
    va_end(arguments);
}
