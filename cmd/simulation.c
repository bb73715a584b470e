#include "cmd/simulation.h"

#include "adapters/memory/discard.h"

/* Longer than the engine spaces its writes of status, and than a write can stay unconfirmed. */
#define QUIET_MS (2 * REQUEST_TIMEOUT_MS)

void simulation_init(struct simulation *simulation, int64_t wall_ms)
{
    *simulation = (struct simulation){
        .cluster = memory_cluster_new(),
        .clock = {.now = {.wall_ms = wall_ms}},
        .events = discard_events_port(),
        .log = discard_log_port(),
    };
}

void simulation_fini(struct simulation *simulation)
{
    simulation_kill(simulation);
    if (simulation->cluster != NULL) {
        memory_cluster_free(simulation->cluster);
    }
}

void simulation_start(struct simulation *simulation, const struct engine_options *options)
{
    simulation_kill(simulation);
    simulation->client = memory_client_new(simulation->cluster, &simulation->clock);
    struct loop_ports ports = {
        .cluster = memory_client_port(simulation->client),
        .clock = memory_clock_port(&simulation->clock),
        .events = simulation->events,
        .log = simulation->log,
    };
    simulation->loop = loop_new(options, NULL, ports);
}

void simulation_kill(struct simulation *simulation)
{
    if (simulation->loop != NULL) {
        loop_free(simulation->loop);
        memory_client_free(simulation->client);
        simulation->loop = NULL;
        simulation->client = NULL;
    }
}

void simulation_drain(struct simulation *simulation)
{
    int64_t now_ms = simulation->clock.now.monotonic_ms;
    do {
        loop_turn(simulation->loop, now_ms);
    } while (memory_client_has_input(simulation->client) ||
             loop_deadline_ms(simulation->loop) <= now_ms);
}

void simulation_settle(struct simulation *simulation)
{
    simulation_drain(simulation);
    uint64_t revision = 0;
    do {
        revision = memory_cluster_revision(simulation->cluster);
        simulation->clock.now.monotonic_ms += QUIET_MS;
        simulation_drain(simulation);
    } while (memory_cluster_revision(simulation->cluster) != revision);
}
