/* A NodeRepair: what happened to one node in one episode. It owns nothing. */
#pragma once

#include "core/base/arena.h"
#include "core/base/instant.h"

#define NODE_REPAIR_KIND "NodeRepair"
#define NODE_REPAIR_PLURAL "noderepairs"
#define NODE_REPAIR_KEPT_MS (30 * DAY_MS)

enum {
    NODE_REPAIRS_MAX = 2000,
    NODE_REPAIR_STEPS_MAX = 64,
    NODE_REPAIR_PODS_MAX = 500,
    NODE_REPAIR_MESSAGE_MAX = 600,
};

enum node_repair_outcome {
    NODE_REPAIR_IN_PROGRESS,
    NODE_REPAIR_SUCCEEDED,
    NODE_REPAIR_FAILED,
    NODE_REPAIR_RECOVERED,
    NODE_REPAIR_CANCELLED,
    NODE_REPAIR_NODE_DELETED,
    NODE_REPAIR_UNKNOWN,
};

/* By outcome, and then a NULL. */
extern const char *const NODE_REPAIR_OUTCOMES[];

struct node_repair_step {
    int64_t time_ms;
    const char *reason; /* An Event's reason, or a phase of a repair. */
    const char *message;
};

/* No string is NULL. */
struct node_repair {
    const char *name;
    const char *resource_version; /* "" until it is stored. */
    const char *node_name;
    const char *node_uid;
    const char *owner_kind;
    const char *owner_name;
    const char *owner_uid;

    const char *cause;
    int64_t start_ms;
    int64_t end_ms; /* TIME_UNSET while the episode goes on. */
    enum node_repair_outcome outcome;
    struct {
        struct node_repair_step *items; /* In order of time. */
        size_t count;
    } steps;
    struct string_list evicted_pods; /* As "namespace/name". */
    bool lists_truncated;
};

struct node_repairs {
    struct node_repair *items;
    size_t count;
};

static inline bool node_repair_has_ended(const struct node_repair *repair)
{
    return repair->end_ms != TIME_UNSET;
}

/* The later of its start and its last step. */
int64_t node_repair_latest_ms(const struct node_repair *repair);

/* Steps and pods may be added to the copy. */
struct node_repair node_repair_copy(struct arena *arena, const struct node_repair *repair);

/* Both copy their strings, and change nothing when they are repeated. A step with the same reason
 * as the one before it only renews that one's message. */
void node_repair_add_step(struct arena *arena, struct node_repair *repair,
                          struct node_repair_step step);
void node_repair_add_pod(struct arena *arena, struct node_repair *repair, const char *pod);

/* A copy of `stored` with all that `news` adds to it. */
struct node_repair node_repair_merge(struct arena *arena, const struct node_repair *stored,
                                     const struct node_repair *news);
