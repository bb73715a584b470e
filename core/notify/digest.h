/* The content of one post: how many things of each type have happened, and the most pressing few.
 * Its size is the same for one node and for five thousand. */
#pragma once

#include "core/base/compiler.h"

/* The most pressing first. */
enum notice_type {
    NOTICE_GUARD_TRIPPED,
    NOTICE_STALLED,
    NOTICE_FAILED,
    NOTICE_BLOCKED,
    NOTICE_STARTED,
    NOTICE_SUCCEEDED,
    NOTICE_ENDED,
    NOTICE_TYPE_COUNT,
};

enum {
    DIGEST_NOTICES_MAX = 10,
    NOTICE_NAME_BYTES = 254,
    NOTICE_MESSAGE_BYTES = 601,
};

struct notice {
    enum notice_type type;
    int64_t time_ms;
    const char *kind; /* Of the policy or other object that it is about. A constant. */
    char name[NOTICE_NAME_BYTES];
    char node[NOTICE_NAME_BYTES]; /* "" unless it is about one. */
    const char *reason;           /* A constant. */
    char message[NOTICE_MESSAGE_BYTES];
};

/* Zeroed, it is empty. It is a plain value. */
struct digest {
    size_t total;
    size_t counts[NOTICE_TYPE_COUNT];
    struct notice notices[DIGEST_NOTICES_MAX]; /* The most pressing, in the order they came. */
    size_t notice_count;
};

struct notice_names {
    const char *key;    /* For programs: "failed". */
    const char *phrase; /* For people: "repair failed". */
};

struct notice_names notice_names(enum notice_type type);

void digest_add(struct digest *digest, const struct notice *notice);
void digest_add_all(struct digest *digest, const struct digest *later);
