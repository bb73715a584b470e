/* One simulated run: a cluster, up to two operators, the network between them, and true time.
 * All that happens follows from the seed. */
#pragma once

#include "adapters/memory/clock.h"
#include "adapters/memory/cluster.h"
#include "core/base/map.h"
#include "core/base/random.h"
#include "core/base/vector.h"
#include "test/sim/node_log.h"
#include "test/support/fake_lease.h"

enum {
    WORLD_PROCESSES_MAX = 2
};

/* How often things go wrong, in percent. Each seed has its own, and some faults it lacks
 * altogether, since one fault can hide another. */
struct fault_rates {
    unsigned slow_requests;
    unsigned failed_requests;
    unsigned slow_watches;
};

struct world {
    const struct suite *suite;
    uint64_t seed;
    struct random random;
    struct memory_clock clock; /* True time. Each process reads it with an offset of its own. */
    struct memory_cluster *cluster;
    struct node_log node_log;
    struct fake_lease lease;
    bool reinstalls;                /* The Lease is to go, once no process or write is left. */
    struct fault_rates fault_rates; /* All zero once the chaos is over. */
    bool elects;                    /* Two processes and an election, or else one and none. */
    struct process *processes[WORLD_PROCESSES_MAX]; /* NULL while down. */
    int64_t restart_ms[WORLD_PROCESSES_MAX];
    struct vector inflight;    /* Requests that have not both landed and been answered. */
    struct fake_objects *fake; /* Both NULL unless the suite has repairs. */
    struct repair_log *repair_log;
    struct report_log *report_log;
    struct history_store *history; /* NULL unless the suite keeps NodeRepairs. */
    int64_t fake_objects_due_ms;
    int64_t serial;
    struct arena arena;   /* Lasts for the run. */
    struct arena scratch; /* Lasts for one step of time. */

    bool tracing;
    struct map *milestones; /* Of struct milestone, over all runs. */
    const char *failure;    /* The first broken invariant, or NULL. */
};

struct milestone {
    const char *name;
    uint64_t count;
};

int64_t world_now_ms(const struct world *world);
/* How many of `processes` this run uses. */
size_t world_slot_count(const struct world *world);
/* A number that this run has not used yet. */
int64_t world_serial(struct world *world);

bool world_chance(struct world *world, unsigned percent);
size_t world_below(struct world *world, size_t bound);
/* Both ends included. */
int64_t world_between(struct world *world, int64_t low, int64_t high);
#define WORLD_PICK(world, array) ((array)[world_below(world, COUNT_OF(array))])

/* Records that an invariant is broken, which ends the run. */
void world_fail(struct world *world, const char *format, ...) PRINTF_LIKE(2, 3);
/* Counts a milestone that some check has declared. */
void world_reach(struct world *world, const char *milestone);

void world_print(const struct world *world, const char *format, ...) PRINTF_LIKE(2, 3);
/* The arguments are evaluated only when tracing, so they must not draw random numbers. */
#define TRACE(world, ...) ((world)->tracing ? world_print(world, __VA_ARGS__) : (void)0)
