/* A cluster port that reads a live cluster and writes only to a copy of it in memory. The writes
 * stay laid over later live updates, so the reader sees the cluster as it would have been.
 * While a live watch is down, so is the copy's. */
#pragma once

#include "ports/cluster.h"

struct dry_run_cluster;

/* The live port's `send` is never called. */
struct dry_run_cluster *dry_run_cluster_new(struct cluster_port live);
void dry_run_cluster_free(struct dry_run_cluster *cluster);
struct cluster_port dry_run_cluster_port(struct dry_run_cluster *cluster);
