/* The spec of a NodeRemediationBudget, with the CRD's defaults applied. */
#pragma once

#include "core/model/selector.h"

#define BUDGET_DEFAULT_NODES "10%"

enum {
    BUDGET_ENTRIES_MAX = 50
};

/* As written, since a budget that does not parse must still take effect: it allows nothing. */
struct budget_entry {
    const char *nodes;
    const char *schedule; /* "" if it has none. */
    const char *duration; /* "" if it has none. */
};

struct budget {
    struct selector selector;
    struct {
        struct budget_entry *items;
        size_t count;
    } entries;
};
