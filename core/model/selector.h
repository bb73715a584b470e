/* A Kubernetes label selector. An empty one matches everything. */
#pragma once

#include "core/base/error.h"
#include "core/model/labels.h"

struct requirement {
    const char *key;
    const char *operator; /* As written; selector_check() judges it. */
    struct string_list values;
};

struct requirements {
    struct requirement *items;
    size_t count;
};

struct selector {
    struct string_map labels;
    struct requirements expressions;
};

static inline bool selector_is_empty(const struct selector *selector)
{
    return selector->labels.count + selector->expressions.count == 0;
}

/* The syntax of each key and value. */
MUST_USE bool selector_check_labels(struct string_map labels, struct error *error);
MUST_USE bool selector_check(const struct selector *selector, struct error *error);

/* An unknown operator matches nothing. */
bool selector_matches(const struct selector *selector, struct labels labels);

/* In kubectl's -l syntax; "" if empty. */
const char *selector_describe(struct arena *arena, const struct selector *selector);
