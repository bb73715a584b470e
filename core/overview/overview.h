/* The content of `status`: the problems that need a person, then the objects, then the nodes. */
#pragma once

#include "core/model/lease.h"
#include "core/preview/plan.h"

enum leader_state {
    LEADER_UNKNOWN, /* The Lease could not be read. */
    LEADER_LIVE,
    LEADER_EXPIRED,
    LEADER_RELEASED,
    LEADER_NO_LEASE,
};

struct leader {
    enum leader_state state;
    const char *holder;  /* "" unless it is live or expired. */
    const char *message; /* A sentence about it. */
};

/* The most urgent first. */
enum urgency {
    URGENCY_NO_LEADER,
    URGENCY_STALLED,
    URGENCY_GUARD_TRIPPED,
    URGENCY_REPAIR_FAILED,
    URGENCY_REPAIR_BLOCKED,
    URGENCY_OTHER,
    URGENCY_NONE,
};

struct overview_problem {
    enum urgency urgency;
    const char *reason;
    const char *node;    /* NULL unless it is about one node. */
    struct reference by; /* The name is NULL unless the problem is about one object. */
    const char *message;
};

struct overview_object {
    struct reference reference;
    const char *state; /* One word, such as "Paused". */
    const char *message;
    bool paused;
    bool has_problem;
};

/* One node as one object deals with it. */
struct overview_node {
    const char *name;
    struct reference by;
    const char *state; /* A repair's step, a wait's reason, "Tainted" or "Due". */
    const char *message;
    int64_t since_ms; /* TIME_UNSET unless it is in a step. */
    int64_t until_ms; /* TIME_NEVER unless time alone ends its wait. */
    bool tainted;
    bool in_step;
    bool is_reported; /* The message is the running operator's own. */
    enum urgency urgency;
};

struct overview {
    int64_t now_ms;
    size_t node_count;
    struct leader leader;
    struct overview_problems {
        struct overview_problem *items;
        size_t count;
    } problems; /* One of each reason and then the rest, so that a cut list hides no reason. */
    struct {
        struct overview_object *items;
        size_t count;
    } objects; /* By kind and name. */
    struct {
        struct overview_node *items;
        size_t count;
    } nodes; /* Those that need a person, those in a step, the tainted, and those that wait. */
};

/* Its state, after "Paused," if it is paused and the state does not say so. */
const char *overview_object_state(const struct overview_object *object, struct arena *arena);

/* One look cannot see a Lease being renewed, so this trusts the holder's clock and ours. */
struct leader leader_of(struct leases leases, int64_t now_ms, struct arena *arena);

/* `observer` has been shown the cluster and does not lead. The result borrows from it. */
struct overview overview_of(const struct engine *observer, struct leader leader, int64_t now_ms,
                            struct arena *arena);

/* Adds what only the running operator knows of the node: what its repair waits for. */
void overview_amend_explanations(const struct overview *overview, const char *node,
                                 struct explanations explanations, struct arena *arena);
