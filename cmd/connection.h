/* The loop's ports on a real cluster and a real clock. */
#pragma once

#include "adapters/kube/cluster.h"
#include "cmd/loop.h"

struct connection {
    struct kube_client *client;
    struct kube_client *management; /* NULL unless Cluster API is in another cluster. */
    struct kube_cluster *cluster;
    struct loop_ports ports;
    char identity[128]; /* Of this process: the host's name, "_" and a random number. */
};

/* Cluster API's objects are reached by `management_kubeconfig`, unless that is NULL or "". Until
 * _fini, which is due even after a failure, SIGTERM and SIGINT wake the cluster port and set
 * system_stop_requested(). */
MUST_USE bool connection_init(struct connection *connection, struct kube_source source,
                              const char *management_kubeconfig, struct log_port log,
                              struct metrics_port metrics, struct error *error);
void connection_fini(struct connection *connection);

/* Stops the loop cleanly, which takes a bounded time, and lets the last Events out. */
void connection_wind_down(struct connection *connection, struct loop *loop);
