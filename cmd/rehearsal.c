#include "cmd/rehearsal.h"

#include "adapters/memory/discard.h"

/* Longer than the engine spaces its writes of status, and than a write can stay in doubt. */
#define QUIET_MS (2 * REQUEST_TIMEOUT_MS)

void rehearsal_init(struct rehearsal *rehearsal, int64_t wall_ms)
{
    *rehearsal = (struct rehearsal){
        .cluster = memory_cluster_new(),
        .clock = {.now = {.wall_ms = wall_ms}},
        .events = discard_events_port(),
        .log = discard_log_port(),
    };
}

void rehearsal_fini(struct rehearsal *rehearsal)
{
    rehearsal_kill(rehearsal);
    memory_cluster_free(rehearsal->cluster);
}

void rehearsal_start(struct rehearsal *rehearsal, const struct engine_options *options)
{
    rehearsal_kill(rehearsal);
    rehearsal->client = memory_client_new(rehearsal->cluster, &rehearsal->clock);
    struct loop_ports ports = {
        .cluster = memory_client_port(rehearsal->client),
        .clock = memory_clock_port(&rehearsal->clock),
        .events = rehearsal->events,
        .log = rehearsal->log,
    };
    rehearsal->loop = loop_new(options, NULL, ports);
}

void rehearsal_kill(struct rehearsal *rehearsal)
{
    if (rehearsal->loop != NULL) {
        loop_free(rehearsal->loop);
        memory_client_free(rehearsal->client);
        rehearsal->loop = NULL;
        rehearsal->client = NULL;
    }
}

/* Does all that can be done without either clock moving. */
static void drain(struct rehearsal *rehearsal)
{
    int64_t now_ms = rehearsal->clock.now.monotonic_ms;
    do {
        loop_turn(rehearsal->loop, now_ms);
    } while (memory_client_has_input(rehearsal->client) ||
             loop_deadline_ms(rehearsal->loop) <= now_ms);
}

void rehearsal_settle(struct rehearsal *rehearsal)
{
    drain(rehearsal);
    uint64_t revision = 0;
    do {
        revision = memory_cluster_revision(rehearsal->cluster);
        rehearsal->clock.now.monotonic_ms += QUIET_MS;
        drain(rehearsal);
    } while (memory_cluster_revision(rehearsal->cluster) != revision);
}

void rehearsal_run_until(struct rehearsal *rehearsal, int64_t wall_ms)
{
    struct memory_clock *clock = &rehearsal->clock;
    int64_t end_ms = instant_monotonic_at(clock->now, wall_ms);
    drain(rehearsal);
    while (clock->now.monotonic_ms < end_ms) {
        memory_clock_advance_to(clock, time_earlier(loop_deadline_ms(rehearsal->loop), end_ms));
        drain(rehearsal);
    }
}
