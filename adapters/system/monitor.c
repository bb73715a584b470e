#include "adapters/system/monitor.h"

#include <errno.h>
#include <time.h>

#include "core/base/instant.h"

#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS (SECOND_MS * MILLISECOND_NS)

void monitor_init(struct monitor *monitor)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&monitor->mutex, NULL);
}

void monitor_fini(struct monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
}

void monitor_enter(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void monitor_leave(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void monitor_notify(struct monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

static int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

bool monitor_wait(struct monitor *monitor, int64_t *patience_ms)
{
    if (*patience_ms <= 0) {
        return false;
    }
    int64_t deadline_ns = monotonic_ns() + *patience_ms * MILLISECOND_NS;
    struct timespec deadline = {deadline_ns / SECOND_NS, deadline_ns % SECOND_NS};
    int result = pthread_cond_timedwait(&monitor->changed, &monitor->mutex, &deadline);
    *patience_ms = result == ETIMEDOUT ? 0 : (deadline_ns - monotonic_ns()) / MILLISECOND_NS;
    return true;
}
