/* The rules of `release`: who is asked to let a node go, and what they have yet to undo. */
#pragma once

#include "core/overview/overview.h"

struct release_request {
    struct {
        const struct object **items;
        size_t count;
    } holders;           /* Those that have tainted the node, repair it, or are about to. */
    const char *invalid; /* The name of one of them that is invalid and so will not act, or NULL. */
    const char *annotation; /* The value of ANNOTATION_RELEASED, with the names that it had. */
};

/* Borrows from the observer. */
struct release_request release_request_for(const struct engine *observer,
                                           const struct overview *overview, const struct node *node,
                                           struct arena *arena);

/* The holders' marks on the node, as phrases such as "the cordon". */
struct string_list release_remains(const struct release_request *request, const struct node *node,
                                   struct arena *arena);
