/* A cluster port that reads a live cluster and writes only to a copy of it in memory. What was
 * written stays laid over later live updates, so the reader sees the cluster as it would have been.
 * While a live watch is down, so is the mirror's. */
#pragma once

#include "ports/cluster.h"

struct mirror;

/* The live port's `send` is never called. */
struct mirror *mirror_new(struct cluster_port live);
void mirror_free(struct mirror *mirror);
struct cluster_port mirror_port(struct mirror *mirror);
