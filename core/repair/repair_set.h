/* Keeps a repair for each node that has, or is about to have, one. Whatever may change a repair
 * marks it for a turn, and the scheduler looks at no others. */
#pragma once

#include "core/cache/status_draft.h"
#include "core/model/status.h"
#include "core/repair/repair.h"

/* The calls to one cluster. */
struct call_queue {
    struct vector inflight; /* Repairs. */
    struct heap waiting;    /* Those that found no free slot, by pass_number. */
};

/* Zeroed, it is ready. `host` must be set before the first repair is added. */
struct repairs {
    struct repair_host host;
    struct vector all;  /* In order of node name. Orphan collectors have none, and come first. */
    struct map by_node; /* The repairs whose node exists. */
    bool room_stale;

    struct heap timers;               /* By wall time. Those that are marked come first. */
    struct heap quiet;                /* By the monotonic time until which they may make no call. */
    struct heap ready;                /* Within a tick: repairs under way that are due, */
    struct heap starting;             /* and those that have no record yet. */
    struct call_queue call_queues[2]; /* For our own cluster, and for the management cluster. */
    struct heap patches;              /* By node name. */
    int64_t last_pass_number;
    int64_t quiet_until_ms; /* The latest of any repair. */

    /* As of the last tick. */
    struct vector owners_seen; /* A reference to each owner's object, by the owner's index. */
    int64_t successors_polled_ms;
    bool may_act;
    uint64_t revision;
    int64_t ticked_ms;
    struct instant due; /* When a repair next needs a turn, by either clock. */
};

void repairs_fini(struct repairs *repairs);

/* Moves the repair to this heap, or with NULL to none. */
void repair_enqueue(struct repair *repair, struct heap *queue, int64_t key);

/* Both ask for a turn in the next tick. */
void repair_set_mark(struct repairs *repairs, struct repair *repair);
void repair_set_mark_all(struct repairs *repairs);

/* For a node that is new, or whose record, claims or pending write may have changed. `claimed`
 * says whether an owner with steps has its taint on it. */
void repair_set_on_node(struct repairs *repairs, struct engine_context *ctx,
                        struct cached_node *node, bool claimed);
void repair_set_forget_node(struct repairs *repairs, const struct cached_node *node);

/* After any owner has come, gone or changed. */
void repair_set_on_owners(struct repairs *repairs);

void repair_set_on_reply(struct repairs *repairs, struct engine_context *ctx,
                         const struct reply *reply);

/* Whether the owner, which may be gone, has a step whose work could outlive a node. */
bool repair_set_needs_gc(const struct repairs *repairs, const struct repair_owner *owner);

/* Starts a repair to undo what an orphan collector has found, unless one accounts for it. */
void repair_set_adopt(struct repairs *repairs, const struct repair *gc,
                      const struct orphan *orphan);

/* Whether an earlier node of this name still has something being undone. */
bool repair_set_has_previous_node(const struct repairs *repairs, const char *node_name);

void repair_set_remove(struct repairs *repairs, struct repair *repair);

/* A node whose records are to be written, or NULL. */
struct cached_node *repair_set_next(const struct repairs *repairs);

/* Adds the node's records to a patch that has its taints already. */
void repair_set_plan(struct repairs *repairs, int64_t now_ms, const struct cached_node *node,
                     struct patch_builder *builder);

/* Whether anything that the owner began is still to be undone, or still to be looked for. */
bool repair_set_is_open(const struct repairs *repairs, const char *owner_uid);

/* False while a call whose outcome is unknown might still land. */
static inline bool repairs_are_quiet(const struct repairs *repairs, struct instant now)
{
    return now.monotonic_ms >= repairs->quiet_until_ms;
}

/* Adds the owner's repairs to its status. */
void repair_set_describe(const struct repairs *repairs, struct status_draft *draft);
