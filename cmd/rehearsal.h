/* The real loop, run against an in-memory cluster in virtual time.
 *
 *     struct rehearsal rehearsal;
 *     rehearsal_init(&rehearsal, now_ms);
 *     memory_cluster_put_node(rehearsal.cluster, node);    ...and so on
 *     rehearsal_start(&rehearsal, &options);
 *     loop_observe(rehearsal.loop, observer);              to see each EFFECT_CHANGED
 *     rehearsal_settle(&rehearsal);
 *     view_waits(loop_engine(rehearsal.loop), &arena);     ...and so on
 *     rehearsal_fini(&rehearsal);
 */
#pragma once

#include "adapters/memory/client.h"
#include "cmd/loop.h"

/* It must not move once started. */
struct rehearsal {
    struct memory_cluster *cluster; /* Change it at any time between calls. */
    struct memory_clock clock;
    struct events_port events; /* Both discard, unless replaced before the start. */
    struct log_port log;
    struct memory_client *client; /* Both NULL until the start. */
    struct loop *loop;
};

/* With an empty cluster. */
void rehearsal_init(struct rehearsal *rehearsal, int64_t wall_ms);
void rehearsal_fini(struct rehearsal *rehearsal);

/* Makes a loop that has not turned yet. One that was running is dropped as if it were killed. */
void rehearsal_start(struct rehearsal *rehearsal, const struct engine_options *options);
/* Drops the loop, if there is one, as if it were killed. */
void rehearsal_kill(struct rehearsal *rehearsal);
/* Runs until nothing is left to do, with the wall clock held still. */
void rehearsal_settle(struct rehearsal *rehearsal);
/* Lets time pass until the wall clock reads this, and does all that is due up to and at then. */
void rehearsal_run_until(struct rehearsal *rehearsal, int64_t wall_ms);
