#include "adapters/kube/cluster.h"

#include "adapters/kube/client_state.h"
#include "adapters/kube/event_queue.h"
#include "adapters/kube/gathering.h"
#include "adapters/kube/outbox.h"
#include "adapters/kube/watcher.h"
#include "adapters/system/clock.h"
#include "core/base/memory.h"

#define BLOCK_MAX_MS SECOND_MS
#define DRAIN_MAX_MS 250 /* So that a flood of input starves neither the tick nor the lease. */
#define FLUSH_MAX_MS (2 * SECOND_MS)
#define FROZEN_MS (5 * SECOND_MS)

struct kube_cluster {
    struct multiplexer multiplexer;
    struct watcher watchers[KIND_COUNT];
    struct outbox outbox;
    struct event_queue events;
    struct gathering gathering;
    int64_t awake_ms; /* When the clock was last read. */
    /* A process that has stood still may have lost the lead, and then must not write even Events.
     * They wait until the core shows, with a write of its own, that it leads. */
    bool events_held;
};

static int64_t read_clock_ms(struct kube_cluster *cluster)
{
    int64_t now_ms = system_now().monotonic_ms;
    if (now_ms - cluster->awake_ms > FROZEN_MS) {
        cluster->events_held = true;
    }
    cluster->awake_ms = now_ms;
    return now_ms;
}

static void advance_watchers(struct kube_cluster *cluster)
{
    int64_t now_ms = read_clock_ms(cluster);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        watcher_advance(&cluster->watchers[kind], now_ms);
    }
}

/* Starts what is due, and returns when something next is. */
static int64_t dispatch(struct kube_cluster *cluster)
{
    credentials_maintain(cluster->multiplexer.client->credentials);
    credentials_maintain(cluster->outbox.management->credentials);
    advance_watchers(cluster);
    int64_t now_ms = read_clock_ms(cluster);
    outbox_expire(&cluster->outbox, now_ms);
    outbox_dispatch(&cluster->outbox, now_ms);
    int64_t quiet_ms = cluster->events_held ? TIME_NEVER : outbox_quiet_ms(&cluster->outbox);
    if (now_ms >= quiet_ms) {
        event_queue_dispatch(&cluster->events, now_ms);
    }
    int64_t next_ms = time_later(quiet_ms, event_queue_ready_ms(&cluster->events));
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        next_ms = time_earlier(next_ms, watcher_deadline_ms(&cluster->watchers[kind]));
    }
    return next_ms;
}

static void drain(struct kube_cluster *cluster)
{
    int64_t until_ms = read_clock_ms(cluster) + DRAIN_MAX_MS;
    do {
        outbox_expire(&cluster->outbox, cluster->awake_ms);
        multiplexer_perform(&cluster->multiplexer);
        advance_watchers(cluster); /* The tick must not rest on a watch that is overdue. */
    } while (multiplexer_poll(&cluster->multiplexer, 0) && cluster->awake_ms < until_ms);
}

/* A list, or the reply to a write, is never kept waiting. */
static bool only_watches(const struct kube_cluster *cluster)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (watcher_is_syncing(&cluster->watchers[kind])) {
            return false;
        }
    }
    return outbox_is_empty(&cluster->outbox);
}

static void await_input(struct kube_cluster *cluster, int64_t deadline_ms)
{
    int64_t resume_ms = time_earlier(cluster->gathering.until_ms, deadline_ms);
    if (resume_ms > cluster->awake_ms && only_watches(cluster)) {
        multiplexer_pause(&cluster->multiplexer, resume_ms - cluster->awake_ms);
        (void)read_clock_ms(cluster);
    }
    int64_t timeout_ms = deadline_ms > cluster->awake_ms ? deadline_ms - cluster->awake_ms : 0;
    (void)multiplexer_poll(&cluster->multiplexer, time_earlier(timeout_ms, BLOCK_MAX_MS));
}

static void port_wait(void *self, int64_t deadline_ms, struct input_sink sink)
{
    struct kube_cluster *cluster = self;
    struct multiplexer *multiplexer = &cluster->multiplexer;
    multiplexer->sink = sink;
    multiplexer->delivered = 0;

    deadline_ms = time_earlier(deadline_ms, dispatch(cluster));
    await_input(cluster, multiplexer->delivered == 0 ? deadline_ms : cluster->awake_ms);
    drain(cluster);
    gathering_note(&cluster->gathering, multiplexer->delivered, cluster->awake_ms);
    multiplexer->sink = (struct input_sink){0};
}

static void port_sync(void *self, enum kind kind)
{
    struct kube_cluster *cluster = self;
    watcher_restart(&cluster->watchers[kind]);
}

static void port_send(void *self, const struct request *request)
{
    struct kube_cluster *cluster = self;
    if (outbox_lane_of(request->type) != LANE_LEASE &&
        read_clock_ms(cluster) < request->expires_ms) {
        cluster->events_held = false;
    }
    outbox_put(&cluster->outbox, request);
}

static void port_emit(void *self, const struct event *event)
{
    struct kube_cluster *cluster = self;
    event_queue_put(&cluster->events, event);
}

struct kube_cluster *kube_cluster_new(struct kube_client *client, const char *instance)
{
    struct kube_cluster *cluster = memory_new(sizeof *cluster);
    cluster->awake_ms = system_now().monotonic_ms;
    multiplexer_init(&cluster->multiplexer, client);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        watcher_init(&cluster->watchers[kind], &cluster->multiplexer, kind);
    }
    outbox_init(&cluster->outbox, &cluster->multiplexer);
    event_queue_init(&cluster->events, &cluster->multiplexer, instance);
    return cluster;
}

void kube_cluster_set_management(struct kube_cluster *cluster, struct kube_client *management)
{
    cluster->outbox.management = management;
}

static void stop_watchers(struct kube_cluster *cluster)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        watcher_fini(&cluster->watchers[kind]);
    }
}

void kube_cluster_free(struct kube_cluster *cluster)
{
    stop_watchers(cluster);
    event_queue_fini(&cluster->events);
    outbox_fini(&cluster->outbox);
    multiplexer_fini(&cluster->multiplexer);
    free(cluster);
}

struct cluster_port kube_cluster_port(struct kube_cluster *cluster)
{
    return (struct cluster_port){
        .self = cluster, .sync = port_sync, .send = port_send, .wait = port_wait};
}

struct events_port kube_events_port(struct kube_cluster *cluster)
{
    return (struct events_port){.self = cluster, .emit = port_emit};
}

void kube_cluster_wake(void *cluster)
{
    multiplexer_wake(&((struct kube_cluster *)cluster)->multiplexer);
}

void kube_cluster_flush(struct kube_cluster *cluster)
{
    stop_watchers(cluster);
    int64_t until_ms = read_clock_ms(cluster) + FLUSH_MAX_MS;
    while (!event_queue_is_empty(&cluster->events) && !cluster->events_held &&
           cluster->awake_ms < until_ms) {
        port_wait(cluster, until_ms, (struct input_sink){0});
    }
}
