/* The cluster under test: the API server that $CONTRACT_KUBECONFIG names, or else the in-memory
 * one. Each test has one node or object, under a name of its own, and one backend. */
#pragma once

#include <jansson.h>

#include "ports/cluster.h"

/* A cluster's port, and functions for what users and kubelets do. */
struct backend {
    void *self;
    struct cluster_port port;
    int64_t (*monotonic_ms)(void *self);
    void (*create)(void *self, enum kind kind, const json_t *manifest);
    /* Replaces the spec of an object. */
    void (*apply)(void *self, enum kind kind, const json_t *manifest);
    void (*heartbeat)(void *self, const char *node);
    void (*delete)(void *self, enum kind kind, const char *name);
    void (*close)(void *self);
};

struct backend backend_in_memory(void);
struct backend backend_on_server(const char *kubeconfig);
