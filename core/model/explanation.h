/* Why the engine acts or waits, for `plan` and `explain`. */
#pragma once

#include "core/base/arena.h"
#include "core/model/reference.h"

/* A change that is wanted but not yet made. */
struct wait {
    const char *node;
    struct reference by;
    const char *reason; /* Such as "EnterDebounce". */
    const char *detail; /* For people, such as "third in line, 10 of 10 in use". */
    int64_t until_ms;   /* On the wall clock; TIME_NEVER unless time alone ends the wait. */
};

struct waits {
    struct wait *items;
    size_t count;
};

/* One object's effect on one node. */
struct explanation {
    struct reference by;
    const char *summary; /* A few words, such as "waiting to be tainted". */
    /* Topic and sentence, in reading order: "selector", "condition", "guard", ..., "next". */
    struct {
        struct pair *items;
        size_t count;
    } facts;
};

struct explanations {
    struct explanation *items;
    size_t count;
};
