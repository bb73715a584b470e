#include "adapters/system/clock.h"

#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static int64_t read_ms(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * SECOND_MS + time.tv_nsec / 1000000;
}

struct instant system_now(void)
{
    return (struct instant){.wall_ms = read_ms(CLOCK_REALTIME),
                            .monotonic_ms = read_ms(CLOCK_BOOTTIME)};
}

static struct instant port_now(void *self)
{
    (void)self;
    return system_now();
}

struct clock_port system_clock_port(void)
{
    return (struct clock_port){.now = port_now};
}

uint64_t system_seed(void)
{
    uint64_t seed = 0;
    if (getrandom(&seed, sizeof seed, 0) != (ssize_t)sizeof seed) {
        seed = (uint64_t)system_now().wall_ms ^ ((uint64_t)getpid() << 42U);
    }
    return seed;
}
