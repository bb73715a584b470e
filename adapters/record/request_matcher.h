/* Pairs each recorded request with the replayed one of the same type and target, so that a recorded
 * reply finds its way whatever ids this release gives out, and whenever it writes. */
#pragma once

#include "core/base/vector.h"
#include "core/io/request.h"

enum side {
    SIDE_RECORDED,
    SIDE_REPLAYED,
    SIDE_COUNT,
};

/* Release it with free(). */
struct request_pair {
    enum request_type type;
    enum kind kind;
    uint64_t ids[SIDE_COUNT]; /* 0 on a side that has not sent it. */
    int64_t since_ms;
    bool only_labels; /* A patch of LABEL_TAINTED alone, */
    bool sets_label;  /* which sets it or else removes it. */
    char name[];
};

/* The pairs that await a reply, oldest first. Zeroed, it is empty and ready. */
struct request_matcher {
    struct vector open;
};

/* LABEL_TAINTED is bookkeeping, which release 0.1.0 did not do. */
bool patch_is_only_tainted_label(const struct node_patch *patch);

void request_matcher_fini(struct request_matcher *matcher);

void request_matcher_add(struct request_matcher *matcher, enum side side,
                         const struct request *request, int64_t now_ms);

/* These three remove the pair that they return, and return NULL if there is none. */
struct request_pair *request_matcher_take_answered(struct request_matcher *matcher,
                                                   uint64_t recorded_id);

/* One that only the replay has sent, so long ago that no recorded reply will come. */
struct request_pair *request_matcher_take_abandoned(struct request_matcher *matcher,
                                                    int64_t now_ms);

/* A patch of LABEL_TAINTED alone that only the replay has sent. */
struct request_pair *request_matcher_take_label_patch(struct request_matcher *matcher);
