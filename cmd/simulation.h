/* The real loop, run against an in-memory cluster in virtual time.
 *
 *     struct simulation simulation;
 *     simulation_init(&simulation, now_ms);
 *     memory_cluster_put_node(simulation.cluster, node);    ...and so on
 *     simulation_start(&simulation, &options);
 *     loop_observe(simulation.loop, observer);             to see each EFFECT_CHANGED
 *     simulation_settle(&simulation);
 *     view_waits(loop_engine(simulation.loop), &arena);    ...and so on
 *     simulation_fini(&simulation);
 */
#pragma once

#include "adapters/memory/client.h"
#include "cmd/loop.h"

/* A started simulation must not move. */
struct simulation {
    struct memory_cluster *cluster; /* Change it at any time between calls. */
    struct memory_clock clock;
    struct events_port events; /* Both discard, unless replaced before the start. */
    struct log_port log;
    struct memory_client *client; /* Both NULL until the start. */
    struct loop *loop;
};

/* With an empty cluster. A zeroed simulation may be finished too. */
void simulation_init(struct simulation *simulation, int64_t wall_ms);
void simulation_fini(struct simulation *simulation);

/* Makes a loop that has not turned yet. One that was running is dropped as if it were killed. */
void simulation_start(struct simulation *simulation, const struct engine_options *options);
/* Drops the loop, if there is one, as if it were killed. */
void simulation_kill(struct simulation *simulation);
/* Does all that can be done without either clock moving. */
void simulation_drain(struct simulation *simulation);
/* Runs until nothing is left to do, with the wall clock held still. */
void simulation_settle(struct simulation *simulation);
