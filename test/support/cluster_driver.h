/* The things that only tests do to an in-memory cluster, or to a simulation of one. */
#pragma once

#include "cmd/simulation.h"

/* Like `kubectl delete`: an object with finalizers is only marked. False if there is none. */
bool memory_cluster_delete(struct memory_cluster *cluster, enum kind kind, const char *name);
/* Lets time pass until the wall clock reads this, and does all that is due up to and at then. */
void simulation_run_until(struct simulation *simulation, int64_t wall_ms);
