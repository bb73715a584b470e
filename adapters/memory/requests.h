/* How the in-memory cluster answers each type of request. */
#pragma once

#include "adapters/memory/cluster.h"

/* Carries the request out at once, whatever its expiry. The reply's text lives in the arena. */
struct reply memory_cluster_execute(struct memory_cluster *cluster, const struct request *request,
                                    struct arena *arena);
