/* Everything that can happen to the engine. An input is borrowed for the length of one step. */
#pragma once

#include "core/io/request.h"
#include "core/model/object.h"

/* For each kind the inputs follow this grammar:
 *
 *     ( SYNC_BEGIN upsert* ( SYNC_END watching | WATCH_LOST )? | KIND_ABSENT )*
 *     watching: ( change | WATCH_LOST (change | WATCH_LOST)* WATCH_RESUMED? )*
 *
 * A sync shows the server's state as of some moment after it began. Only if its effect said
 * `may_lag` can that moment be earlier. From then on every change (an upsert or a DELETE) comes, in
 * order, across any break in the watch. */
enum input_type {
    INPUT_SYNC_BEGIN,
    INPUT_SYNC_END,      /* The list is complete, and the watch that follows it is up. */
    INPUT_WATCH_LOST,    /* A routine renewal is not a loss. */
    INPUT_WATCH_RESUMED, /* The changes made while the watch was lost have all been shown. */
    INPUT_KIND_ABSENT,   /* The server does not serve this kind, so it has no objects. */
    INPUT_UPSERT_NODE,
    INPUT_UPSERT_OBJECT,
    INPUT_DELETE,
    INPUT_REPLY,
    INPUT_LEAD,     /* How long this process may write. It may not until it is told. */
    INPUT_TICK,     /* All waiting input has been fed in: time to plan. */
    INPUT_SHUTDOWN, /* Start nothing more. */
};

struct input {
    enum input_type type;
    enum kind kind; /* Unused from INPUT_REPLY on. */
    union {
        const char *message; /* INPUT_WATCH_LOST: the cause. */
        const struct node *node;
        struct object *object; /* The engine takes its own reference. */
        const char *name;      /* INPUT_DELETE */
        const struct reply *reply;
        struct {
            int64_t lead_until_ms; /* Monotonic; TIME_NEVER without an election. */
            bool first_leader;     /* It made the Lease itself, having found none. */
        };
    };
};
