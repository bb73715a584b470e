/* A connection to the in-memory cluster, as a cluster port. Requests take effect as they are sent.
 * Its `wait` never blocks: with nothing to deliver it moves the clock to the deadline, if any. */
#pragma once

#include "adapters/memory/clock.h"
#include "adapters/memory/cluster.h"

struct memory_client;

/* The cluster and the clock must outlive the client. */
struct memory_client *memory_client_new(struct memory_cluster *cluster, struct memory_clock *clock);
void memory_client_free(struct memory_client *client);
struct cluster_port memory_client_port(struct memory_client *client);
/* Whether the next `wait` has something to deliver. */
bool memory_client_has_input(const struct memory_client *client);
