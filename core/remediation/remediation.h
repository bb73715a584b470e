/* The controller for policies and budgets. It keeps each episode filed where it belongs (on a
 * timer, in the queue, in the ledger), and adds its part to a node's patch. */
#pragma once

#include "core/node/intent.h"
#include "core/remediation/queue.h"
#include "core/remediation/repair/repairs.h"

/* Zeroed but for the first four, it is ready. */
struct remediation {
    struct node_store *nodes;
    struct resource_set *budgets;
    bool undo_all;
    bool abandon;

    struct vector trackers; /* In order of name. */
    struct ledger ledger;
    struct queue queue;
    struct repairs repairs;
    struct heap timers; /* Episodes, by wall time. */
    bool roles_stale;
    bool ledger_stale;
};

/* Every policy must have been forgotten. */
void remediation_fini(struct remediation *remediation);

/* `before` is the previous version of the object, or NULL if the resource is new. */
void remediation_on_policy(struct remediation *remediation, struct step *step,
                           struct resource *resource, const struct object *before);
void remediation_forget_policy(struct remediation *remediation, struct step *step,
                               struct resource *resource);

/* When a budget has come, gone or had its spec changed. */
void remediation_on_budgets(struct remediation *remediation);

/* `before` is NULL for a new node, and the node itself if only its write gate has moved. */
void remediation_on_node(struct remediation *remediation, struct step *step,
                         struct node_record *record, const struct node *before, bool after_gap);
void remediation_forget_node(struct remediation *remediation, struct node_record *record);

/* Brings every decision up to date. */
void remediation_tick(struct remediation *remediation, struct step *step);

/* The wall time at which a decision next changes by itself, or TIME_NEVER. */
int64_t remediation_deadline_ms(const struct remediation *remediation);

/* The node to write to next, or NULL. `may_spend` is false while budgets must not be spent. */
struct node_record *remediation_next(struct remediation *remediation, bool may_spend);

/* Adds what is due for the node, and has room, to its patch. The patch must then be sent, and
 * remediation_on_node() called. */
void remediation_intend(struct remediation *remediation, struct step *step,
                        struct node_record *record, bool may_spend, struct intent *intent);

/* Whether the taint must stay until the policy's remediation object for the node is gone. */
bool episode_is_pinned(const struct episode *episode);
