/* The taints that are due, and the order in which they get their turn.
 *
 * Candidates go by `rank + age / 30m`. All ages grow alike, so that order is the order of the
 * fixed key `due - rank * 30m`, and nothing is ever sorted again. Candidates that face the same
 * budgets share a lane, so a full budget is passed over at the cost of one look at each lane. */
#pragma once

#include "core/remediation/ledger.h"
#include "core/remediation/tracker.h"

struct lane {
    struct tracker *tracker;
    const struct pool *pool;
    bool charged;     /* Its nodes count against their budgets already. */
    bool in_fallback; /* And against the policy's fallback. */
    struct heap episodes;
};

/* A zeroed queue is empty and ready. */
struct queue {
    struct heap removals; /* Nothing holds these back. */
    struct vector lanes;  /* None is empty. */
    bool changed;         /* Set when a lane gains or loses; the caller clears it. */
    uint64_t work;        /* Comparisons made, to show how the cost grows. */
};

/* It must be empty. */
void queue_fini(struct queue *queue);

/* Each of these moves an episode that is queued already. */
void queue_removal(struct queue *queue, struct episode *episode);
void queue_addition(struct queue *queue, struct episode *episode, const struct ledger *ledger);
void queue_withdraw(struct queue *queue, struct episode *episode);

/* The smaller, the sooner its turn. */
int64_t queue_key(int64_t due_ms, int64_t rank);

/* The first budget that has no room for the lane's nodes, or NULL. */
const struct account *lane_full_account(const struct lane *lane);

/* Unless `may_spend`, only nodes that no budget limits have room. */
bool lane_has_room(const struct lane *lane, bool may_spend);

/* A removal if there is one, else the best addition that has room, else NULL. */
struct episode *queue_next(struct queue *queue, bool may_spend);

/* The nodes that wait for room in this budget, each once, next first. */
struct text_list queue_line(const struct queue *queue, const struct account *account,
                            struct arena *arena);
