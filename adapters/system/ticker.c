#include "adapters/system/ticker.h"

#include <string.h>

#include "adapters/system/monitor.h"
#include "core/base/memory.h"

struct ticker {
    int64_t (*job)(void *context);
    void *context;
    pthread_t thread;
    struct monitor monitor;
    bool stopping;
};

/* False if the ticker is to stop. */
static bool rest(struct ticker *ticker, int64_t rest_ms)
{
    monitor_enter(&ticker->monitor);
    while (!ticker->stopping && monitor_wait(&ticker->monitor, &rest_ms)) {
    }
    bool goes_on = !ticker->stopping;
    monitor_leave(&ticker->monitor);
    return goes_on;
}

static void *run(void *argument)
{
    struct ticker *ticker = argument;
    while (rest(ticker, ticker->job(ticker->context))) {
    }
    return NULL;
}

struct ticker *ticker_new(int64_t (*job)(void *context), void *context, struct error *error)
{
    struct ticker *ticker = memory_new(sizeof *ticker);
    ticker->job = job;
    ticker->context = context;
    monitor_init(&ticker->monitor);
    int failure = pthread_create(&ticker->thread, NULL, run, ticker);
    if (failure != 0) {
        error_set(error, "cannot start a thread: %s", strerror(failure));
        monitor_fini(&ticker->monitor);
        free(ticker);
        return NULL;
    }
    return ticker;
}

void ticker_free(struct ticker *ticker)
{
    if (ticker == NULL) {
        return;
    }
    monitor_enter(&ticker->monitor);
    ticker->stopping = true;
    monitor_notify(&ticker->monitor);
    monitor_leave(&ticker->monitor);
    pthread_join(ticker->thread, NULL);
    monitor_fini(&ticker->monitor);
    free(ticker);
}
