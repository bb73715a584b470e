/* The core's requests to the cluster, and their replies. Each request gets exactly one reply. */
#pragma once

#include "core/base/instant.h"
#include "core/io/dynamic_request.h"
#include "core/io/history_request.h"
#include "core/model/kind.h"
#include "core/model/lease.h"
#include "core/model/node.h"
#include "core/model/status.h"

/* How long a request may wait to be sent, and the least time that the server gets for it. */
#define REQUEST_TIMEOUT_MS (5 * SECOND_MS)
/* The most time that the server gets, and so how long after it was sent a write may still land. It
 * outlasts the 10 s for which the server waits on someone's hung webhook by default. */
#define WRITE_TIMEOUT_MAX_MS (12 * SECOND_MS)

/* Of dynamic requests, to the cluster itself and to Cluster API's management cluster. */
enum {
    CLUSTER_CALLS_IN_FLIGHT_MAX = 4,
    MANAGEMENT_CALLS_IN_FLIGHT_MAX = 16,
};

enum request_type {
    REQUEST_PATCH_NODE,
    REQUEST_SET_FINALIZERS,
    REQUEST_WRITE_STATUS,
    REQUEST_GET_LEASE,
    REQUEST_PUT_LEASE, /* Creates it if the version is "". */
    REQUEST_DYNAMIC,
    REQUEST_HISTORY,
    REQUEST_SET_CONDITIONS, /* Of a node. */
};

/* Names the version that a write was planned from. It must fail against any other. */
struct target {
    enum kind kind;
    const char *name;
    const char *resource_version;
};

struct node_patch {
    bool sets_taints;
    struct taints taints; /* The whole list, as the API has no other way. */
    bool sets_unschedulable;
    bool unschedulable;
    struct string_map labels; /* Only the keys that change. */
    struct string_map annotations;
};

struct condition_change {
    const char *type;
    const char *reason; /* Of the condition, which becomes True. NULL removes it. */
    const char *message;
    int64_t time_ms;
};

struct condition_changes {
    struct condition_change *items;
    size_t count;
};

struct request {
    uint64_t id;
    enum request_type type;
    /* Monotonic. From then on it must not leave the process, even if it is already queued. */
    int64_t expires_ms;
    int64_t timeout_ms;   /* How long the server gets for it. 0 is REQUEST_TIMEOUT_MS. */
    struct target target; /* Unused for the lease. For a call, the name is its description. */
    union {
        struct node_patch patch;
        struct string_list finalizers;
        struct status status; /* Replaces the whole status. */
        struct lease lease;
        struct dynamic_request call;
        struct history_request history;
        struct condition_changes conditions;
    };
};

/* The next leader may start REQUEST_TIMEOUT_MS after our lead ends, and a write must have landed by
 * then. This shares the time left between waiting to be sent and the server's timeout. */
void request_set_deadlines(struct request *request, int64_t now_ms, int64_t lead_until_ms);
int64_t request_timeout_ms(const struct request *request);

enum outcome {
    OUTCOME_DONE,
    OUTCOME_CONFLICT, /* The version was not current, or what was to be created exists. */
    OUTCOME_GONE,     /* There is no such object. */
    OUTCOME_REJECTED, /* The server will not have this request: forbidden, invalid, too large. */
    OUTCOME_DEFERRED, /* Certainly not applied, but worth repeating: throttled, or never sent. */
    OUTCOME_UNKNOWN,  /* May have been applied, or may yet be: a timeout, a reset, a 5xx. */
};

struct reply {
    uint64_t id;
    enum request_type type;
    enum outcome outcome;
    bool forbidden;         /* Rejected with a 403: most often, the operator lacks the right. */
    const char *message;    /* Why it failed; "" if done. */
    int64_t retry_after_ms; /* 0 unless the server said. */
    const char *resource_version; /* The object's version once done; otherwise "". */
    union {
        struct lease lease;   /* Once a lease request is done. */
        struct answer answer; /* Once a call is done. */
        struct history_answer history;
    };
};
