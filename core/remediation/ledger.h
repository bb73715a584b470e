/* Who is covered by which budget, and who is using it. A zeroed ledger has no budgets. */
#pragma once

#include "core/node/store.h"
#include "core/remediation/budget_rules.h"
#include "core/resource/resource_set.h"

/* One budget's books. */
struct account {
    struct object *object; /* NULL for a policy's fallback, which has no rules either. */
    char *problem;         /* NULL if it is valid. An invalid budget allows nothing. */
    bool covers_all;       /* Its selector is unreadable, so it could mean any node. */
    struct budget_rules *rules;
    struct allowance allowance;
    size_t selected;
    size_t used;
    size_t escalating; /* Those of them that are past the taint. */
};

/* The nodes that exactly these budgets cover. Whether there is room is the same for them all. */
struct pool {
    struct vector accounts;
    char key[]; /* A character for each account in the ledger. */
};

struct ledger {
    struct vector accounts; /* In order of name. */
    struct map pools;
    struct ledger_member *members; /* By slot. */
    size_t member_capacity;
    int64_t until_ms; /* The wall time at which a window next opens or closes. */
    bool changed;     /* Set when any figure moves; the caller clears it. */
};

void ledger_fini(struct ledger *ledger);

/* Opens the books afresh for these budgets. Charges are kept; every `struct pool` is freed. */
void ledger_rebuild(struct ledger *ledger, const struct resource_set *budgets,
                    const struct node_store *nodes, int64_t now_ms);

/* Opens and closes scheduled windows, and sets `until_ms`. Returns whether any may have. */
bool ledger_advance(struct ledger *ledger, int64_t now_ms);

/* For a node that is new or has changed, and for one that is leaving. */
void ledger_enrol(struct ledger *ledger, const struct node_record *record);
void ledger_expel(struct ledger *ledger, const struct node_record *record);

/* Adds or drops one reason for the node to count. However many it has, it counts once. */
void ledger_charge(struct ledger *ledger, const struct node_record *record, bool charged);
bool ledger_is_charged(const struct ledger *ledger, const struct node_record *record);

/* NULL if no budget covers the node. */
const struct pool *ledger_pool_of(const struct ledger *ledger, const struct node_record *record);

/* NULL if the books have not been opened for it yet. */
const struct account *ledger_account(const struct ledger *ledger, const char *name);

/* BUDGET_UNLIMITED while no entry is active. */
size_t account_limit(const struct account *account);
bool account_has_room(const struct account *account, bool already_charged);

/* The first of the pool's budgets that has no room, or NULL. The pool may be NULL. */
const struct account *pool_full_account(const struct pool *pool, bool already_charged);
bool pool_is_limited(const struct pool *pool);
