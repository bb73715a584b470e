#include "adapters/memory/clock.h"

static struct instant read_clock(void *self)
{
    return ((const struct memory_clock *)self)->now;
}

struct clock_port memory_clock_port(struct memory_clock *clock)
{
    return (struct clock_port){clock, read_clock};
}

void memory_clock_advance_to(struct memory_clock *clock, int64_t monotonic_ms)
{
    assert(monotonic_ms != TIME_NEVER);
    if (monotonic_ms > clock->now.monotonic_ms) {
        clock->now.wall_ms += monotonic_ms - clock->now.monotonic_ms;
        clock->now.monotonic_ms = monotonic_ms;
    }
}
