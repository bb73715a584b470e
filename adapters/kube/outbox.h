/* The core's requests, from `send` to their one reply.
 *
 * Each lane has its own queue and its own bound on requests in flight, so none waits behind
 * another. The Lease also has its own connection, which no burst can take from it. */
#pragma once

#include "adapters/kube/multiplexer.h"
#include "core/base/vector.h"

/* In order of urgency. */
enum outbox_lane {
    LANE_LEASE,
    LANE_CHANGES,
    LANE_STATUS,
    LANE_CALLS,
    LANE_COUNT,
};

struct outbox {
    struct multiplexer *multiplexer;
    struct kube_client *management; /* Where Cluster API is. It may be the multiplexer's client. */
    CURLSH *lease_connections;
    struct vector queued[LANE_COUNT];
    struct vector flying[LANE_COUNT];
    int64_t last_change_ms; /* When one was last started. */
};

enum outbox_lane outbox_lane_of(enum request_type type);

void outbox_init(struct outbox *outbox, struct multiplexer *multiplexer);

/* Abandons what is left, without replies. */
void outbox_fini(struct outbox *outbox);

void outbox_put(struct outbox *outbox, const struct request *request);

/* Starts what there is room for. */
void outbox_dispatch(struct outbox *outbox, int64_t now_ms);

/* Replies to the requests whose time has passed before they were wholly sent. */
void outbox_expire(struct outbox *outbox, int64_t now_ms);

/* Whether every request has had its reply. */
bool outbox_is_empty(const struct outbox *outbox);

/* From when on other traffic would be in nobody's way. It may move as requests come and go. */
int64_t outbox_quiet_ms(const struct outbox *outbox);
