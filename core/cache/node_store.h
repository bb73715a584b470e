/* The cache of nodes. Only the watch updates it. A zeroed store is empty and ready. */
#pragma once

#include "core/base/bloom_filter.h"
#include "core/base/vector.h"
#include "core/cache/packed_node.h"

/* One node, for as long as it keeps its uid. `node->name` keeps its address for that long too. */
struct cached_node {
    const struct node *node;
    char *resource_version;
    struct node_write *write; /* The node writer's, while it has business with this node. */
    uint32_t slot;            /* Small and reused: an index for state kept beside the store. */
    uint32_t epoch;           /* The last sync that showed it. */
    bool awaits_heartbeat;    /* Some policy finds a condition of it too old. */
};

struct node_store {
    struct vector entries; /* In order of name. */
    struct node_pool pool;
    struct map kept_keys; /* Annotations that are kept on request. The set only grows. */
    struct bloom_filter dropped_keys; /* Spares a list for an annotation that no node has had. */
    struct map details; /* By condition type: for which statuses its words are kept or dropped. */
    bool knows_needs;   /* Until it is told so, it keeps every condition's words and boot ID. */
    bool keeps_boot_id;
    bool dropped_boot_id;
    struct {
        uint32_t *items;
        size_t count;
        size_t capacity;
    } free_slots;
};

void node_store_fini(struct node_store *store);

/* Of a struct cached_node, for vectors that are sorted by name. */
const char *cached_node_name(const void *cached);

/* NULL if absent. */
struct cached_node *node_store_find(const struct node_store *store, const char *name);

static inline struct cached_node *node_store_at(const struct node_store *store, size_t index)
{
    return store->entries.items[index];
}

struct cached_node *node_store_add(struct node_store *store, const struct node *node);
void node_store_remove(struct node_store *store, struct cached_node *cached);

/* Replaces all but the version. The caller must packed_node_release() the old node, returned. */
const struct node *node_store_replace(struct node_store *store, struct cached_node *cached,
                                      const struct node *node);

/* For a node that equals the cached one: takes over its heartbeat times, in place, so they are the
 * one part of a snapshot that other threads must not read. Returns whether a policy could care. */
MUST_USE bool node_store_note_heartbeats(struct cached_node *cached, const struct node *node);

bool node_store_keeps_annotation(const struct node_store *store, const char *key);

/* Keeps this annotation of every node. Returns whether the cached nodes may lack it. */
MUST_USE bool node_store_need_annotation(struct node_store *store, const char *key);

/* Keeps it of the nodes that are seen from now on, unless too many keys are kept already. */
void node_store_admit_annotation(struct node_store *store, const char *key);

/* Each keeps something more of every node, and returns as node_store_need_annotation() does: a
 * condition's reason and message while it has one of these statuses; the boot ID. */
MUST_USE bool node_store_need_detail(struct node_store *store, const char *type, unsigned statuses);
MUST_USE bool node_store_need_boot_id(struct node_store *store);

/* The node without the parts that nothing reads. It borrows from `node` and the arena. */
struct node node_store_project(struct node_store *store, const struct node *node,
                               struct arena *arena);
