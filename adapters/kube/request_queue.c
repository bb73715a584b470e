#include "adapters/kube/request_queue.h"

#include "adapters/codec/api/dynamic_http.h"
#include "adapters/codec/api/request_http.h"
#include "adapters/system/clock.h"
#include "core/base/memory.h"

/* Past the server's own limit, so that its answer arrives if there is one. */
#define ANSWER_GRACE_MS (SECOND_MS / 2)
/* Changes come in bursts, each reply setting off the next; a gap shorter than this is no lull. */
#define LULL_MS 50
/* A change that takes this long is not waiting for us. */
#define STUCK_MS SECOND_MS
/* Long enough for one change to be answered. */
#define STATUS_YIELD_MS 100

enum {
    STATUS_IN_FLIGHT_MAX = 4,
};

struct queued_request {
    struct request_queue *queue;
    uint64_t id;
    enum request_type type;
    enum request_queue_lane lane;
    int64_t queued_ms;
    int64_t expires_ms;
    int64_t timeout_ms;
    struct api_request request; /* Until the transfer takes it over. */
    struct transfer transfer;
    struct dynamic_request call; /* Zeroed for any other type. */
    struct arena call_strings;
};

enum request_queue_lane request_queue_lane_of(const struct request *request)
{
    if (request->type == REQUEST_GET_LEASE || request->type == REQUEST_PUT_LEASE) {
        return LANE_LEASE;
    }
    if (request->type == REQUEST_DYNAMIC) {
        return request->call.resource.management ? LANE_MANAGEMENT : LANE_DYNAMIC;
    }
    if (request->type == REQUEST_HISTORY) {
        return LANE_HISTORY;
    }
    return request->type == REQUEST_WRITE_STATUS || request->type == REQUEST_SET_CONDITIONS
               ? LANE_STATUS
               : LANE_CHANGES;
}

/* Status yields to changes, but keeps moving: it is how people follow a mass failure. */
static size_t status_in_flight_max(const struct request_queue *queue, int64_t now_ms)
{
    const struct queued_request *next = queue->queued[LANE_STATUS].items[0];
    if (queue->in_flight[LANE_CHANGES].count == 0) {
        return STATUS_IN_FLIGHT_MAX;
    }
    return now_ms - next->queued_ms >= STATUS_YIELD_MS ? 1 : 0;
}

static size_t in_flight_max(const struct request_queue *queue, enum request_queue_lane lane,
                            int64_t now_ms)
{
    switch (lane) {
    case LANE_CHANGES:
        return queue->node_writes_max + 2; /* Finalizers need not wait for nodes. */
    case LANE_STATUS:
        return status_in_flight_max(queue, now_ms);
    case LANE_DYNAMIC:
        return CLUSTER_CALLS_IN_FLIGHT_MAX;
    case LANE_MANAGEMENT:
        return MANAGEMENT_CALLS_IN_FLIGHT_MAX;
    default:
        return 1;
    }
}

static void queued_request_free(struct queued_request *queued)
{
    if (queued->transfer.handle != NULL) {
        multi_handle_remove(queued->queue->multi, &queued->transfer);
        transfer_fini(&queued->transfer);
    }
    api_request_fini(&queued->request);
    arena_fini(&queued->call_strings);
    free(queued);
}

static void conclude(struct queued_request *queued, const struct reply *reply)
{
    struct request_queue *queue = queued->queue;
    enum request_queue_lane lane = queued->lane;
    bool started = queued->transfer.handle != NULL;
    vector_remove(started ? &queue->in_flight[lane] : &queue->queued[lane], queued);
    multi_handle_deliver(queue->multi, (struct input){.type = INPUT_REPLY, .reply = reply});
    queued_request_free(queued);
}

static void conclude_unanswered(struct queued_request *queued, const char *cause)
{
    enum outcome outcome = queued->transfer.sends == 0 ? OUTCOME_DEFERRED : OUTCOME_UNKNOWN;
    conclude(queued, &(struct reply){.id = queued->id,
                                     .type = queued->type,
                                     .outcome = outcome,
                                     .message = cause,
                                     .resource_version = ""});
}

static void on_finished(struct transfer *transfer, CURLcode code)
{
    struct queued_request *queued = CONTAINER_OF(transfer, struct queued_request, transfer);
    transfer_account(transfer);
    if (code != CURLE_OK) {
        conclude_unanswered(queued, transfer_failure(transfer, code));
        return;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    struct api_response response = transfer_response(transfer);
    struct reply reply = queued->type == REQUEST_DYNAMIC
                             ? dynamic_reply_decode(&arena, queued->id, &queued->call, &response)
                             : reply_decode(&arena, queued->id, queued->type, &response);
    /* The failure of a second copy says nothing of the first, which may well be its cause. */
    bool reads = queued->type == REQUEST_GET_LEASE ||
                 (queued->type == REQUEST_DYNAMIC && !verb_writes(queued->call.verb));
    if (transfer->sends > 1 && reply.outcome != OUTCOME_DONE && !reads) {
        reply.outcome = OUTCOME_UNKNOWN;
    }
    conclude(queued, &reply);
}

static void start(struct request_queue *queue, enum request_queue_lane lane, int64_t now_ms)
{
    struct queued_request *queued = queue->queued[lane].items[0];
    vector_remove_at(&queue->queued[lane], 0);
    vector_append(&queue->in_flight[lane], queued);

    struct transfer *transfer = &queued->transfer;
    transfer_init(transfer, lane == LANE_MANAGEMENT ? queue->management : queue->multi->client,
                  NULL, queued->request, queued->timeout_ms + ANSWER_GRACE_MS);
    queued->request = (struct api_request){0};
    transfer->expires_ms = queued->expires_ms;
    transfer->finished = on_finished;
    if (lane == LANE_LEASE) {
        curl_easy_setopt(transfer->handle, CURLOPT_SHARE, queue->lease_connections);
    } else if (lane == LANE_CHANGES) {
        queue->last_change_ms = now_ms;
    }
    multi_handle_add(queue->multi, transfer);
}

void request_queue_init(struct request_queue *queue, struct multi_handle *multi,
                        size_t node_writes_max)
{
    *queue = (struct request_queue){.node_writes_max = node_writes_max,
                                    .multi = multi,
                                    .management = multi->client,
                                    .lease_connections = curl_share_init()};
    assert(queue->lease_connections != NULL);
    curl_share_setopt(queue->lease_connections, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
}

static void abandon(struct vector *requests)
{
    for (size_t i = 0; i < requests->count; i++) {
        queued_request_free(requests->items[i]);
    }
    vector_fini(requests);
}

void request_queue_fini(struct request_queue *queue)
{
    for (enum request_queue_lane lane = 0; lane < LANE_COUNT; lane++) {
        abandon(&queue->queued[lane]);
        abandon(&queue->in_flight[lane]);
    }
    curl_share_cleanup(queue->lease_connections);
}

void request_queue_put(struct request_queue *queue, const struct request *request)
{
    struct queued_request *queued = memory_new(sizeof *queued);
    *queued = (struct queued_request){.queue = queue,
                                      .id = request->id,
                                      .type = request->type,
                                      .lane = request_queue_lane_of(request),
                                      .queued_ms = system_now().monotonic_ms,
                                      .expires_ms = request->expires_ms,
                                      .timeout_ms = request_timeout_ms(request),
                                      .request = request_encode(request)};
    if (request->type == REQUEST_DYNAMIC) {
        queued->call = dynamic_request_copy(&queued->call_strings, &request->call);
    }
    vector_append(&queue->queued[queued->lane], queued);
}

void request_queue_dispatch(struct request_queue *queue, int64_t now_ms)
{
    for (enum request_queue_lane lane = 0; lane < LANE_COUNT; lane++) {
        while (queue->queued[lane].count > 0 &&
               queue->in_flight[lane].count < in_flight_max(queue, lane, now_ms)) {
            start(queue, lane, now_ms);
        }
    }
}

static void expire(struct vector *requests, int64_t now_ms)
{
    /* Backwards, as a reply removes its queued request and may append others. */
    for (size_t i = requests->count; i-- > 0;) {
        struct queued_request *queued = requests->items[i];
        if (now_ms >= queued->expires_ms &&
            (queued->transfer.handle == NULL || !transfer_is_sent(&queued->transfer))) {
            conclude_unanswered(queued, "the time to send it had passed");
        }
    }
}

void request_queue_expire(struct request_queue *queue, int64_t now_ms)
{
    for (enum request_queue_lane lane = 0; lane < LANE_COUNT; lane++) {
        expire(&queue->queued[lane], now_ms);
        expire(&queue->in_flight[lane], now_ms);
    }
}

bool request_queue_is_empty(const struct request_queue *queue)
{
    for (enum request_queue_lane lane = 0; lane < LANE_COUNT; lane++) {
        if (queue->queued[lane].count > 0 || queue->in_flight[lane].count > 0) {
            return false;
        }
    }
    return true;
}

bool request_queue_awaits_lone_change(const struct request_queue *queue)
{
    const struct vector *changes = &queue->in_flight[LANE_CHANGES];
    return changes->count == 1 &&
           transfer_is_sent(&((const struct queued_request *)changes->items[0])->transfer);
}

int64_t request_queue_quiet_ms(const struct request_queue *queue)
{
    if (queue->queued[LANE_CHANGES].count > 0 || queue->queued[LANE_STATUS].count > 0) {
        return TIME_NEVER;
    }
    return queue->last_change_ms + (queue->in_flight[LANE_CHANGES].count > 0 ? STUCK_MS : LULL_MS);
}
