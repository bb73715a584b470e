/* The core's requests, from `send` to their one reply.
 *
 * Each lane has its own queue and its own bound on requests in flight, so none waits behind
 * another. The Lease also has its own connection, which no burst can take from it. */
#pragma once

#include "adapters/kube/multi_handle.h"
#include "core/base/vector.h"

/* In order of urgency. */
enum request_queue_lane {
    LANE_LEASE,
    LANE_CHANGES,
    LANE_STATUS,
    LANE_DYNAMIC,
    LANE_MANAGEMENT,
    LANE_HISTORY,
    LANE_COUNT,
};

struct request_queue {
    struct multi_handle *multi;
    struct kube_client *management; /* Where Cluster API is. It may be the multi handle's client. */
    size_t node_writes_max;
    CURLSH *lease_connections;
    struct vector queued[LANE_COUNT];
    struct vector in_flight[LANE_COUNT];
    int64_t last_change_ms; /* When one was last started. */
};

enum request_queue_lane request_queue_lane_of(const struct request *request);

void request_queue_init(struct request_queue *queue, struct multi_handle *multi,
                        size_t node_writes_max);

/* Abandons what is left, without replies. */
void request_queue_fini(struct request_queue *queue);

void request_queue_put(struct request_queue *queue, const struct request *request);

/* Starts what there is room for. */
void request_queue_dispatch(struct request_queue *queue, int64_t now_ms);

/* Replies to the requests whose time has passed before they were wholly sent. */
void request_queue_expire(struct request_queue *queue, int64_t now_ms);

/* Whether every request has had its reply. */
bool request_queue_is_empty(const struct request_queue *queue);

/* Whether exactly one change is under way, and only its answer is missing. */
bool request_queue_awaits_lone_change(const struct request_queue *queue);

/* From when on other traffic would be in nobody's way. It may move as requests come and go. */
int64_t request_queue_quiet_ms(const struct request_queue *queue);
