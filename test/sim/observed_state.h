/* All that one operator process has been told. Its decisions are judged by this, so that it is not
 * blamed for what it could not know. */
#pragma once

#include "adapters/memory/cluster.h"
#include "core/base/map.h"

struct seen_version {
    const struct node *node;
    struct instant when; /* On the process's own clocks. */
    bool live;           /* Delivered by a watch that had missed nothing. */
    int64_t current_ms;  /* Otherwise: `nodes_current_ms` as it came. */
};

/* Every version that was seen of one node, oldest first. A new uid starts it afresh. */
struct seen_versions {
    struct seen_version *items;
    size_t count;
};

/* A node patch that was sent, and that no reply has ruled out. */
struct attempt {
    uint64_t id;
    const char *resource_version;
    struct taints taints;
};

/* The latest spec that was seen under one name, of a policy or a budget. */
struct seen_spec {
    struct object *object;
    struct instant when;
    bool edited;       /* An earlier spec of the same object was seen. */
    int64_t gone_ms;   /* When it was seen to be deleted, on the monotonic clock; or TIME_NEVER. */
    int64_t judged_ms; /* Likewise, the first turn since that ended with the nodes complete. */
};

/* A version of a node that a policy's guard was holding while the process wrote. */
struct guard_hold {
    const char *policy_uid;
    int64_t generation;
    const struct node *node; /* As in its `seen_version`. */
    int64_t monotonic_ms;
};

struct observed_state {
    struct memory_cluster *cluster; /* Its versions mean nothing. */
    bool synced[KIND_COUNT];
    struct map versions;
    struct {
        struct attempt *items;
        size_t count;
    } attempts;
    struct {
        struct seen_spec *items;
        size_t count;
    } specs;
    struct {
        struct guard_hold *items;
        size_t count;
    } holds;
    /* On the monotonic clock: the last burst of input about nodes, and the last before it that left
     * their watch current. */
    int64_t nodes_heard_ms;
    int64_t nodes_current_ms;
    unsigned clock_readings; /* The first is at the start; any other may follow a step. */
    int64_t clock_read_ms;
    struct arena arena;
};

void observed_state_init(struct observed_state *observed_state);
void observed_state_fini(struct observed_state *observed_state);
void observed_state_learn(struct observed_state *observed_state, const struct input *input,
                          struct instant now);
void observed_state_end_turn(struct observed_state *observed_state, struct instant now);
/* A wall clock that is set back takes with it the times that would now lie in the future. */
void observed_state_note_clock(struct observed_state *observed_state, int64_t wall_ms);
void observed_state_note_request(struct observed_state *observed_state,
                                 const struct request *request);
/* The node must have been seen. */
struct seen_versions observed_state_versions(const struct observed_state *observed_state,
                                             const char *node);
const struct node *observed_state_latest(const struct observed_state *observed_state,
                                         const char *node);
/* The policy or budget must have been seen. */
const struct seen_spec *observed_state_spec(const struct observed_state *observed_state,
                                            const struct object *object);
/* False after a step of the wall clock, for as long as a time that had passed may lie ahead. */
bool observed_state_clock_is_steady(const struct observed_state *observed_state,
                                    struct instant now);
