/* An API server in memory. It keeps the real one's rules for versions, uids, generations and
 * finalizers; test/contract holds the two to the same behaviour. It never fails and never lags. */
#pragma once

#include "core/cache/packed_node.h"
#include "ports/cluster.h"

struct memory_cluster;

struct memory_cluster *memory_cluster_new(void);
/* Its watchers must have left, and released its nodes. */
void memory_cluster_free(struct memory_cluster *cluster);

/* Creates or replaces a node with a copy of this one, under a version of the cluster's own unless
 * nothing changed. Without a uid it keeps the one it had, or gets a new one. */
void memory_cluster_put_node(struct memory_cluster *cluster, const struct node *node);
/* A heartbeat: moves the version of a node, which must be there, and nothing else. */
void memory_cluster_touch_node(struct memory_cluster *cluster, const char *name);
/* Creates or replaces an object, finalizers, status and all, under a new version. The uid is as for
 * a node. A missing creation time stays missing, so what was never applied stays the youngest. */
void memory_cluster_put_object(struct memory_cluster *cluster, struct object *object);
/* Like `kubectl apply` of a changed spec: an object of that name takes the spec and moves to its
 * next generation, and keeps all else. If there is none, this is memory_cluster_put_object(). */
void memory_cluster_apply_object(struct memory_cluster *cluster, struct object *object);
/* Removes a node or an object, whatever its finalizers, if it is there. */
void memory_cluster_remove(struct memory_cluster *cluster, enum kind kind, const char *name);

/* Results are borrowed until that node or object next changes. NULL if there is none. */
const struct node *memory_cluster_node(const struct memory_cluster *cluster, const char *name);
struct object *memory_cluster_object(const struct memory_cluster *cluster, enum kind kind,
                                     const char *name);

/* Indexed in order of name. */
size_t memory_cluster_count(const struct memory_cluster *cluster, enum kind kind);
const char *memory_cluster_name_at(const struct memory_cluster *cluster, enum kind kind,
                                   size_t index);
const struct node *memory_cluster_node_at(const struct memory_cluster *cluster, size_t index);
struct object *memory_cluster_object_at(const struct memory_cluster *cluster, enum kind kind,
                                        size_t index);
/* Its nodes are packed, from this pool. */
struct node_pool *memory_cluster_pool(struct memory_cluster *cluster);
/* Moves with every change to anything. */
uint64_t memory_cluster_revision(const struct memory_cluster *cluster);

/* The cluster holds no pods, Machines or remediations. While this is zeroed, dynamic requests are
 * deferred. */
struct dynamic_server {
    void *self;
    struct reply (*answer)(void *self, const struct dynamic_request *call, struct arena *arena);
};
struct dynamic_server *memory_cluster_dynamic_server(struct memory_cluster *cluster);
/* The same for the election's Lease. */
struct lease_server {
    void *self;
    struct reply (*answer)(void *self, const struct request *request, struct arena *arena);
};
struct lease_server *memory_cluster_lease_server(struct memory_cluster *cluster);

/* A sink that is handed inputs by these must not change the cluster. */

/* One whole sync: its beginning, everything of this kind, and its end. */
void memory_cluster_list(const struct memory_cluster *cluster, enum kind kind,
                         struct input_sink sink);
/* Every upsert and deletion of every kind, as it happens. The watcher is borrowed. */
void memory_cluster_watch(struct memory_cluster *cluster, struct input_sink *watcher);
void memory_cluster_unwatch(struct memory_cluster *cluster, struct input_sink *watcher);
