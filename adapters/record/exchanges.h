/* Pairs each recorded request with the replayed one of the same type and target, so that a recorded
 * reply finds its way whatever ids this release gives out, and whenever it writes. */
#pragma once

#include "core/base/vector.h"
#include "core/step/request.h"

enum side {
    SIDE_RECORDED,
    SIDE_REPLAYED,
    SIDE_COUNT,
};

/* Release it with free(). */
struct exchange {
    enum request_type type;
    enum kind kind;
    uint64_t ids[SIDE_COUNT]; /* 0 on a side that has not sent it. */
    int64_t since_ms;
    char name[];
};

/* Those that await a reply, oldest first. Zeroed, it is empty and ready. */
struct exchanges {
    struct vector open;
};

void exchanges_fini(struct exchanges *exchanges);

void exchanges_add(struct exchanges *exchanges, enum side side, const struct request *request,
                   int64_t now_ms);

/* Both remove what they return, and return NULL if there is none. */
struct exchange *exchanges_take_answered(struct exchanges *exchanges, uint64_t recorded_id);

/* One that only the replay has sent, so long ago that no recorded reply will come. */
struct exchange *exchanges_take_abandoned(struct exchanges *exchanges, int64_t now_ms);
