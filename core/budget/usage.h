/* One limit on nodes under remediation, and the nodes that count against it. */
#pragma once

#include "core/base/map.h"
#include "core/budget/declared.h"

enum budget_kind {
    BUDGET_DECLARED,      /* A NodeRemediationBudget, for one value of its topology key. */
    BUDGET_OWN,           /* One policy's share of its own selection. */
    BUDGET_SHARED,        /* The share of the cluster that disruptive policies have together. */
    BUDGET_CONTROL_PLANE, /* One control-plane node at a time. */
};

struct budget_usage {
    enum budget_kind kind;
    struct budget_limit limit;
    size_t selected;
    struct map users; /* By node name. */
    size_t used;    /* Nodes that count against the limit, each once however many taints it has. */
    size_t repairs; /* Nodes that are past the taint. */

    /* For BUDGET_DECLARED only. */
    const struct declared_budget *declared;
    char *value;
};

/* A limit of any kind but BUDGET_DECLARED, with no users. It needs no freeing. */
struct budget_usage budget_usage_builtin(enum budget_kind kind);

struct budget_usage *budget_usage_new(const struct declared_budget *declared, const char *value);

/* No taint may still count against the usage. */
void budget_usage_free(struct budget_usage *usage);

/* Adds or drops one taint for which the node counts against the limit. */
void budget_usage_count(struct budget_usage *usage, const char *node, bool counted);
bool budget_usage_counts(const struct budget_usage *usage, const char *node);

/* With `counts`, the node counts as if it had a taint too. */
void budget_usage_add_repair(struct budget_usage *usage, const char *node, bool counts);
bool budget_usage_has_repair(const struct budget_usage *usage, const char *node);
void budget_usage_clear_repairs(struct budget_usage *usage);

/* BUDGET_UNLIMITED while no entry is active, and 0 outside the budget's windows. */
size_t budget_usage_limit(const struct budget_usage *usage);
bool budget_usage_has_room(const struct budget_usage *usage, bool already_counted);

static inline bool budget_usage_is_steps_only(const struct budget_usage *usage)
{
    return usage->declared != NULL && usage->declared->steps_only;
}

/* Such as "zone=a". For a budget with a topology key. */
const char *budget_usage_domain(const struct budget_usage *usage, struct arena *arena);

/* Such as "budget workers", or "budget workers for zone=a". */
const char *budget_usage_name(const struct budget_usage *usage, struct arena *arena);

/* Such as "10 of 10 in use". */
const char *budget_usage_describe(const struct budget_usage *usage, struct arena *arena);
