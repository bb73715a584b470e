/* The controller's state for one NodeConfig: its role, and a set of marks for each node. */
#pragma once

#include "core/cache/cached_object.h"
#include "core/cache/node_store.h"
#include "core/nodeconfig/gauges.h"

enum config_role {
    CONFIG_ACTIVE,
    CONFIG_INVALID, /* Its keys are neither enforced nor undone. */
    CONFIG_LEAVING,
};

enum mark {
    /* The result of matching the node's name, which never changes. */
    MARK_NAME_TRIED = 1 << 0,
    MARK_NAME_FITS = 1 << 1,
    MARK_NAME_UNDECIDED = 1 << 2,

    MARK_MATCHED = 1 << 3,
    MARK_PENDING = 1 << 4,   /* The node needs a write on this config's account. */
    MARK_OUTRANKED = 1 << 5, /* Another config gives one of its keys another value. */
    MARK_STUCK = 1 << 6,     /* Its write is backing off, or the record is unreadable. */
    MARK_MANAGED = 1 << 7,   /* The node's ownership record names it, or soon may. */

    MARK_HAS_NO_EXECUTE = 1 << 8,   /* The node has one of its NoExecute taints, or may soon. */
    MARK_LACKS_NO_EXECUTE = 1 << 9, /* The node lacks one whose key this config wins. */
    MARK_NEW_TAINT_KEY = 1 << 10,   /* The record does not give it that key yet. */
    MARK_GUARDED = 1 << 11,         /* Its guard holds that taint back. */

    MARKS_OF_NAME = MARK_NAME_TRIED | MARK_NAME_FITS | MARK_NAME_UNDECIDED,
};

/* The counts are 0 unless it has tripped. */
struct config_guard {
    bool tripped;
    size_t affected;
    size_t nodes;
};

struct config {
    struct cached_object *cached;
    enum config_role role;
    char *problem; /* Why it is InvalidSpec, or NULL. */
    size_t rank;   /* Among all configs; 0 wins every key. */
    struct config_guard guard;
    /* This spec has matched a node. Until then it may be a mistake, and so undoes nothing. */
    bool has_matched;

    uint16_t *marks; /* By the node's slot. */
    size_t marks_capacity;
    struct config_gauges gauges;
    size_t managed;
    size_t names_undecided;
    size_t with_no_execute;
    size_t lacking_no_execute;
};

struct config *config_new(struct cached_object *cached);
void config_free(struct config *config);

const struct node_config *config_spec(const struct config *config);

/* `policy_keys` are the taint keys of remediation policies, each with its policy's name. */
void config_assign_role(struct config *config, struct string_map policy_keys, bool undo_all);

/* Whether the config keeps what it has set on nodes, because its spec has never matched one. */
bool config_suspends_undo(const struct config *config);

unsigned config_marks(const struct config *config, const struct cached_node *cached);

/* Keeps the counts, and notes that the status may have changed. */
void config_set_marks(struct config *config, const struct cached_node *cached, unsigned marks);

/* Whether the patterns have yet to be run on the node's name, and running them. */
bool config_awaits_name(const struct config *config, const struct cached_node *cached);
void config_try_name(struct config *config, const struct cached_node *cached);

/* The first node by name that has the mark. There must be one. */
const struct cached_node *config_first_marked(const struct config *config,
                                              const struct node_store *nodes, enum mark mark);
