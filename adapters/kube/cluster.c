#include "adapters/kube/cluster.h"

#include "adapters/kube/client_state.h"
#include "adapters/kube/event_queue.h"
#include "adapters/kube/read_batching.h"
#include "adapters/kube/reflector.h"
#include "adapters/kube/request_queue.h"
#include "adapters/system/clock.h"
#include "core/base/memory.h"

#define BLOCK_MAX_MS SECOND_MS
#define DRAIN_MAX_MS 250 /* So that a flood of input starves neither the tick nor the lease. */
#define FLUSH_MAX_MS (2 * SECOND_MS)
#define FROZEN_MS (5 * SECOND_MS)
/* A write's watch event comes just after its answer. Reading both at once saves a tick, and keeps
 * what we do next out of the server's way while it tells the other watchers. */
#define WATCH_EVENT_WAIT_MS 2

struct kube_cluster {
    struct multi_handle multi;
    struct reflector reflectors[KIND_COUNT];
    struct request_queue queue;
    struct event_queue events;
    struct read_batching batching;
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

static void advance_reflectors(struct kube_cluster *cluster)
{
    int64_t now_ms = read_clock_ms(cluster);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        reflector_advance(&cluster->reflectors[kind], now_ms);
    }
}

/* Starts what is due, and returns when something next is. */
static int64_t dispatch(struct kube_cluster *cluster)
{
    credentials_maintain(cluster->multi.client->credentials);
    credentials_maintain(cluster->queue.management->credentials);
    advance_reflectors(cluster);
    int64_t now_ms = read_clock_ms(cluster);
    request_queue_expire(&cluster->queue, now_ms);
    request_queue_dispatch(&cluster->queue, now_ms);
    int64_t quiet_ms = cluster->events_held ? TIME_NEVER : request_queue_quiet_ms(&cluster->queue);
    if (now_ms >= quiet_ms) {
        event_queue_dispatch(&cluster->events, now_ms);
    }
    int64_t next_ms = max_i64(quiet_ms, event_queue_ready_ms(&cluster->events));
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        next_ms = min_i64(next_ms, reflector_deadline_ms(&cluster->reflectors[kind]));
    }
    return next_ms;
}

static void drain(struct kube_cluster *cluster)
{
    int64_t until_ms = read_clock_ms(cluster) + DRAIN_MAX_MS;
    do {
        request_queue_expire(&cluster->queue, cluster->awake_ms);
        multi_handle_perform(&cluster->multi);
        advance_reflectors(cluster); /* The tick must not rest on a watch that is overdue. */
    } while (multi_handle_poll(&cluster->multi, 0) && cluster->awake_ms < until_ms);
}

static bool only_watches(const struct kube_cluster *cluster)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (reflector_is_syncing(&cluster->reflectors[kind])) {
            return false;
        }
    }
    return request_queue_is_empty(&cluster->queue);
}

static bool pause_until(struct kube_cluster *cluster, int64_t until_ms)
{
    bool pauses = until_ms > cluster->awake_ms;
    if (pauses) {
        multi_handle_pause(&cluster->multi, until_ms - cluster->awake_ms);
        (void)read_clock_ms(cluster);
    }
    return pauses;
}

static void await_input(struct kube_cluster *cluster, int64_t deadline_ms)
{
    int64_t resume_ms = read_batching_resume_ms(&cluster->batching, only_watches(cluster));
    (void)pause_until(cluster, min_i64(resume_ms, deadline_ms));
    int64_t timeout_ms = deadline_ms > cluster->awake_ms ? deadline_ms - cluster->awake_ms : 0;
    if (multi_handle_poll(&cluster->multi, min_i64(timeout_ms, BLOCK_MAX_MS)) &&
        request_queue_awaits_lone_change(&cluster->queue) &&
        pause_until(cluster, min_i64(read_clock_ms(cluster) + WATCH_EVENT_WAIT_MS, deadline_ms))) {
        (void)multi_handle_poll(&cluster->multi, 0);
    }
}

static void port_wait(void *self, int64_t deadline_ms, struct input_sink sink)
{
    struct kube_cluster *cluster = self;
    struct multi_handle *multi = &cluster->multi;
    multi->sink = sink;
    multi->delivered = 0;

    deadline_ms = min_i64(deadline_ms, dispatch(cluster));
    await_input(cluster, multi->delivered == 0 ? deadline_ms : cluster->awake_ms);
    drain(cluster);
    read_batching_note(&cluster->batching, multi->delivered,
                       cluster->reflectors[KIND_NODE].state == REFLECTOR_LISTING,
                       cluster->awake_ms);
    multi->sink = (struct input_sink){0};
}

static void port_sync(void *self, enum kind kind, bool may_lag)
{
    struct kube_cluster *cluster = self;
    reflector_restart(&cluster->reflectors[kind], may_lag);
}

static void port_send(void *self, const struct request *request)
{
    struct kube_cluster *cluster = self;
    if (request_queue_lane_of(request) != LANE_LEASE &&
        read_clock_ms(cluster) < request->expires_ms) {
        cluster->events_held = false;
    }
    request_queue_put(&cluster->queue, request);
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
    multi_handle_init(&cluster->multi, client);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        reflector_init(&cluster->reflectors[kind], &cluster->multi, kind);
    }
    request_queue_init(&cluster->queue, &cluster->multi, KUBE_NODE_WRITES_MAX);
    event_queue_init(&cluster->events, &cluster->multi, instance);
    return cluster;
}

void kube_cluster_set_management(struct kube_cluster *cluster, struct kube_client *management)
{
    cluster->queue.management = management;
}

static void stop_reflectors(struct kube_cluster *cluster)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        reflector_fini(&cluster->reflectors[kind]);
    }
}

void kube_cluster_free(struct kube_cluster *cluster)
{
    stop_reflectors(cluster);
    event_queue_fini(&cluster->events);
    request_queue_fini(&cluster->queue);
    multi_handle_fini(&cluster->multi);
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
    multi_handle_wake(&((struct kube_cluster *)cluster)->multi);
}

void kube_cluster_flush(struct kube_cluster *cluster)
{
    stop_reflectors(cluster);
    int64_t began_ms = read_clock_ms(cluster);
    while (!event_queue_is_empty(&cluster->events) && !cluster->events_held) {
        int64_t until_ms = max_i64(began_ms, cluster->events.delivered_ms) + FLUSH_MAX_MS;
        if (cluster->awake_ms >= until_ms) {
            return;
        }
        port_wait(cluster, until_ms, (struct input_sink){0});
    }
}
