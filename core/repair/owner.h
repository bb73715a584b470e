/* All that repairs know of the objects that ask for them, such as policies. */
#pragma once

#include "core/budget/repairs.h"
#include "core/cache/node_store.h"
#include "core/cache/object_cache.h"
#include "core/repair/step.h"

/* In order of preference, when several owners claim a node. */
enum eligibility {
    REPAIR_ELIGIBLE, /* The owner wants the node repaired, and nothing objects. */
    REPAIR_WAITING,  /* The signal is out or just clearing, or a budget is 0. This may pass. */
    REPAIR_BLOCKED,  /* A pause, veto, tripped guard or invalid spec. */
    REPAIR_DONE,     /* The node has recovered or is gone, or the owner is going. */
};

/* One owner's view of one node. */
struct repair_claim {
    enum eligibility eligibility;
    const char *reason; /* Why it is not eligible. A constant. */
    bool guard_tripped; /* That is the reason. */
    bool budget_closed; /* Likewise. */
    bool tainted;       /* The owner's taint is on the node, since `since_ms`. */
    int64_t since_ms;
    bool halted;   /* By a pause or a veto. */
    bool selected; /* The owner looks after the node, and no one has released it. */
    bool faulty;   /* It reports the fault now. */
    bool healthy;  /* It is Ready and reports no fault, since `healthy_since_ms` or TIME_UNSET. */
    int64_t healthy_since_ms;
};

/* For a healthy node: since when it has been, from `start_ms` on. A relapse that came and went
 * unseen moves that. A time in the future comes from a wrong clock, and does not. */
static inline int64_t repair_claim_healthy_since_ms(const struct repair_claim *claim,
                                                    int64_t start_ms, int64_t now_ms)
{
    return claim->healthy_since_ms <= now_ms ? max_i64(claim->healthy_since_ms, start_ms)
                                             : start_ms;
}

/* Borrows from the caches, so it is looked up again for each turn. Zeroed, it is gone. */
struct repair_owner {
    struct cached_object *cached;
    const char *noun; /* For messages: "policy". */
    bool valid;       /* If not, its steps say nothing about what it wants. */
    bool planned;     /* It is no fault that it mends, and it does a node only once. */
    const struct repair_steps *steps;
    const struct taint *taint;
    int64_t head_start_ms; /* Its priority in the line of repairs that wait to start. */

    struct repair_claim (*claim)(const struct repair_owner *owner, const struct cached_node *node);

    /* Whether a node that would replace one of the owner's is free of the fault. */
    bool (*is_healthy)(const struct repair_owner *owner, const struct node *node, int64_t now_ms);
};

/* The parts of the engine that repairs use. */
struct repair_host {
    const struct step_type *const *step_types;
    const struct node_store *nodes;
    struct budget_tracker *budget_tracker;
    bool undo_all;
    bool abandon;

    /* Walks the owners of every kind, in a fixed order. Past the last, the owner is gone. */
    struct repair_owner (*owner_at)(const struct repair_host *host, size_t index);

    /* The budgets that this owner's repair of the node counts against. The owner may be gone. */
    const struct budget_set *(*budgets)(const struct repair_host *host,
                                        const struct repair_owner *owner,
                                        const struct cached_node *node);

    /* Adds to the patch whatever makes the node's record of when it was tainted true. */
    void (*plan_tainted_at)(const struct repair_host *host, const struct cached_node *node,
                            int64_t now_ms, struct patch_builder *builder);

    /* Whether the owner's kind cannot be read now, so that one which seems gone may not be. The
     * repair then stands still. The node may be NULL. */
    bool (*is_unsynced)(const struct repair_host *host, const struct repair_owner *owner,
                        const struct cached_node *node);
};

/* NULL if it is gone. */
static inline const char *repair_owner_uid(const struct repair_owner *owner)
{
    return owner->cached != NULL ? owner->cached->object->uid : NULL;
}

static inline bool repair_owner_is_going(const struct repair_host *host,
                                         const struct repair_owner *owner)
{
    return owner->cached == NULL || owner->cached->object->deleting || host->undo_all;
}

/* Gone if there is none with that uid, which may be NULL. */
struct repair_owner repair_owner_find(const struct repair_host *host, const char *uid);

/* The owner may be gone, and the node NULL. */
struct repair_claim repair_owner_claim(const struct repair_host *host,
                                       const struct repair_owner *owner,
                                       const struct cached_node *node);

/* An owner that would repair a node, and when its first step is due. */
struct repair_candidate {
    struct repair_owner owner;
    struct repair_claim claim;
    int64_t due_ms;
};

/* Of the owners whose taint is on the node and that take a step after `done`, which may be NULL:
 * the most eligible, then the one due first. Its owner is gone if there is none. */
struct repair_candidate repair_owner_choose(const struct repair_host *host,
                                            const struct cached_node *node,
                                            const struct step_type *done);
