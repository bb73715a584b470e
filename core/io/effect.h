/* Everything that the engine can want done. Effects are valid until its next step. */
#pragma once

#include "core/io/reason.h"
#include "core/io/request.h"
#include "core/model/change_type.h"
#include "core/model/reference.h"

/* A Kubernetes Event. Losing one loses nothing else. */
struct event {
    struct reference regarding;
    bool warning;
    const char *reason;
    const char *action;
    const char *note;
    int64_t time_ms;
};

enum change_action {
    CHANGE_ADD,
    CHANGE_UPDATE,
    CHANGE_REMOVE
};

/* One change to a node, as a user would describe it. Our own bookkeeping is not a change. */
struct change {
    struct reference node;
    struct reference by;
    enum change_action action;
    enum change_type type;
    const char *key;
    const char *value;
    const char *effect; /* "" unless it is a taint. */
    const char *why;
    int64_t due_ms; /* On the wall clock: when it could first have been made. */
};

struct changes {
    struct change *items;
    size_t count;
};

struct repair_progress {
    struct reference node;
    struct reference owner; /* Its name is NULL if it is gone. */
    const char *step;
    enum repair_result result;
    const struct reason_info *reason; /* Of its Events; NULL for RESULT_DUE, which has none. */
    const char *note;                 /* The note of its Events, without the node's name. */
};

/* A pod that a drain has evicted, or deleted at its deadline. */
struct pod_removal {
    struct reference node;
    struct reference owner; /* Its name is NULL if it is gone. */
    const char *namespace;
    const char *name;
    bool deleted;
    bool unconfirmed; /* The reply was lost. If the pod is still there, it is reported again. */
};

enum log_level {
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARNING,
    LOG_ERROR
};

enum {
    LOG_ENTRY_FIELDS_MAX = 6
};

/* A line for the log: a constant message, and the particulars as fields. */
struct log_entry {
    enum log_level level;
    const char *message;
    struct pair fields[LOG_ENTRY_FIELDS_MAX]; /* Up to the first NULL key. */
    bool reports_action; /* Says that something is being done, which is untrue in a dry run. */
};

enum effect_type {
    EFFECT_REQUEST,
    EFFECT_SYNC, /* List this kind afresh and watch it, dropping any earlier list or watch. */
    EFFECT_EVENT,
    EFFECT_LOG,
    /* The rest say what happened, to the loop's observers. There is nothing to carry out. */
    EFFECT_CHANGED, /* The cluster has accepted a change to a node. */
    EFFECT_REPAIR,
    EFFECT_POD_REMOVED,
};

struct effect {
    enum effect_type type;
    union {
        struct request request;
        struct {
            enum kind kind;
            bool may_lag; /* The list may be as far behind as a watch may. */
        };
        struct change change;
        struct repair_progress repair;
        struct pod_removal pod_removal;
        struct event event;
        struct log_entry log_entry;
    };
};

struct effects {
    struct effect *items;
    size_t count;
};

/* "add", "update", "remove"; "taint", "label", "annotation", "cordon". */
const char *change_action_name(enum change_action action);
const char *change_type_name(enum change_type type);
/* "key=value:Effect" for a taint, as kubectl writes it; otherwise "key=value". */
const char *change_describe(struct arena *arena, const struct change *change);

/* Whether the node is as the change would leave it. */
bool change_is_visible(const struct change *change, const struct node *node);
/* Whether both do the same to a node, whoever makes them. */
bool change_is_same(const struct change *a, const struct change *b);

struct reference reference_copy(struct arena *arena, struct reference reference);
struct change change_copy(struct arena *arena, const struct change *change);
