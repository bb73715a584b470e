/* A mutex with a condition that can be waited on for a time, whatever the wall clock does. */
#pragma once

#include <pthread.h>

#include "core/base/contract.h"

struct monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

void monitor_init(struct monitor *monitor);
void monitor_fini(struct monitor *monitor);

void monitor_enter(struct monitor *monitor);
void monitor_leave(struct monitor *monitor);

/* Inside the monitor: wakes every waiter. */
void monitor_notify(struct monitor *monitor);

/* Inside the monitor. May wake for no reason. Takes the time that it waited from `*patience_ms`,
 * and returns false without waiting once that has run out. */
bool monitor_wait(struct monitor *monitor, int64_t *patience_ms);
