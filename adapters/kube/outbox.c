#include "adapters/kube/outbox.h"

#include "adapters/codec/api/call_http.h"
#include "adapters/kube/cluster.h"
#include "adapters/system/clock.h"
#include "core/base/memory.h"

/* A little longer than the server's own limit, so that its answer arrives if there is one. */
#define TRANSFER_TIMEOUT_MS (REQUEST_TIMEOUT_MS + SECOND_MS / 2)
/* Changes come in bursts, each reply setting off the next; a gap shorter than this is no lull. */
#define LULL_MS 50
/* A change that takes this long is not waiting for us. */
#define STUCK_MS SECOND_MS

enum {
    CHANGES_FLYING_MAX = KUBE_NODE_WRITES_MAX + 2, /* Finalizers need not wait for nodes. */
    STATUS_FLYING_MAX = 4,
    CALLS_FLYING_MAX = 4,
};

struct parcel {
    struct outbox *outbox;
    uint64_t id;
    enum request_type type;
    int64_t expires_ms;
    struct api_request request; /* Until the transfer takes it over. */
    struct transfer transfer;
    struct call call; /* Zeroed for any other type. */
    struct arena call_strings;
};

enum outbox_lane outbox_lane_of(enum request_type type)
{
    if (type == REQUEST_GET_LEASE || type == REQUEST_PUT_LEASE) {
        return LANE_LEASE;
    }
    if (type == REQUEST_CALL) {
        return LANE_CALLS;
    }
    return type == REQUEST_WRITE_STATUS ? LANE_STATUS : LANE_CHANGES;
}

static size_t flying_max(const struct outbox *outbox, enum outbox_lane lane)
{
    if (lane == LANE_CHANGES) {
        return CHANGES_FLYING_MAX;
    }
    if (lane == LANE_CALLS) {
        return CALLS_FLYING_MAX;
    }
    /* Status yields to changes, but keeps moving: it is how people follow a mass failure. */
    return lane == LANE_STATUS && outbox->flying[LANE_CHANGES].count == 0 ? STATUS_FLYING_MAX : 1;
}

static void parcel_free(struct parcel *parcel)
{
    if (parcel->transfer.handle != NULL) {
        multiplexer_remove(parcel->outbox->multiplexer, &parcel->transfer);
        transfer_fini(&parcel->transfer);
    }
    api_request_fini(&parcel->request);
    arena_fini(&parcel->call_strings);
    free(parcel);
}

static void conclude(struct parcel *parcel, const struct reply *reply)
{
    struct outbox *outbox = parcel->outbox;
    enum outbox_lane lane = outbox_lane_of(parcel->type);
    bool started = parcel->transfer.handle != NULL;
    vector_remove(started ? &outbox->flying[lane] : &outbox->queued[lane], parcel);
    multiplexer_deliver(outbox->multiplexer, (struct input){.type = INPUT_REPLY, .reply = reply});
    parcel_free(parcel);
}

static void conclude_unanswered(struct parcel *parcel, const char *cause)
{
    enum outcome outcome = parcel->transfer.sends == 0 ? OUTCOME_DEFERRED : OUTCOME_UNKNOWN;
    conclude(parcel, &(struct reply){.id = parcel->id,
                                     .type = parcel->type,
                                     .outcome = outcome,
                                     .message = cause,
                                     .version = ""});
}

static void on_finished(struct transfer *transfer, CURLcode code)
{
    struct parcel *parcel = CONTAINER_OF(transfer, struct parcel, transfer);
    transfer_account(transfer);
    if (code != CURLE_OK) {
        conclude_unanswered(parcel, transfer_failure(transfer, code));
        return;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    struct api_response response = transfer_response(transfer);
    struct reply reply = parcel->type == REQUEST_CALL
                             ? call_reply_decode(&arena, parcel->id, &parcel->call, &response)
                             : reply_decode(&arena, parcel->id, parcel->type, &response);
    /* The refusal of a second copy says nothing of the first. */
    if (transfer->sends > 1 &&
        (reply.outcome == OUTCOME_REJECTED || reply.outcome == OUTCOME_DEFERRED)) {
        reply.outcome = OUTCOME_UNKNOWN;
    }
    conclude(parcel, &reply);
}

static void start(struct outbox *outbox, enum outbox_lane lane, int64_t now_ms)
{
    struct parcel *parcel = outbox->queued[lane].items[0];
    vector_remove_at(&outbox->queued[lane], 0);
    vector_append(&outbox->flying[lane], parcel);

    struct transfer *transfer = &parcel->transfer;
    transfer_init(transfer,
                  parcel->call.place.management ? outbox->management : outbox->multiplexer->client,
                  NULL, parcel->request, TRANSFER_TIMEOUT_MS);
    parcel->request = (struct api_request){0};
    transfer->expires_ms = parcel->expires_ms;
    transfer->finished = on_finished;
    if (lane == LANE_LEASE) {
        curl_easy_setopt(transfer->handle, CURLOPT_SHARE, outbox->lease_connections);
    } else if (lane == LANE_CHANGES) {
        outbox->last_change_ms = now_ms;
    }
    multiplexer_add(outbox->multiplexer, transfer);
}

void outbox_init(struct outbox *outbox, struct multiplexer *multiplexer)
{
    *outbox = (struct outbox){.multiplexer = multiplexer,
                              .management = multiplexer->client,
                              .lease_connections = curl_share_init()};
    assert(outbox->lease_connections != NULL);
    curl_share_setopt(outbox->lease_connections, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
}

static void abandon(struct vector *parcels)
{
    for (size_t i = 0; i < parcels->count; i++) {
        parcel_free(parcels->items[i]);
    }
    vector_fini(parcels);
}

void outbox_fini(struct outbox *outbox)
{
    for (enum outbox_lane lane = 0; lane < LANE_COUNT; lane++) {
        abandon(&outbox->queued[lane]);
        abandon(&outbox->flying[lane]);
    }
    curl_share_cleanup(outbox->lease_connections);
}

void outbox_put(struct outbox *outbox, const struct request *request)
{
    struct parcel *parcel = memory_new(sizeof *parcel);
    *parcel = (struct parcel){.outbox = outbox,
                              .id = request->id,
                              .type = request->type,
                              .expires_ms = request->expires_ms,
                              .request = request_encode(request)};
    if (request->type == REQUEST_CALL) {
        parcel->call = call_copy(&parcel->call_strings, &request->call);
    }
    vector_append(&outbox->queued[outbox_lane_of(request->type)], parcel);
}

void outbox_dispatch(struct outbox *outbox, int64_t now_ms)
{
    for (enum outbox_lane lane = 0; lane < LANE_COUNT; lane++) {
        while (outbox->queued[lane].count > 0 &&
               outbox->flying[lane].count < flying_max(outbox, lane)) {
            start(outbox, lane, now_ms);
        }
    }
}

static void expire(struct vector *parcels, int64_t now_ms)
{
    /* Backwards, as a reply removes its parcel and may append others. */
    for (size_t i = parcels->count; i-- > 0;) {
        struct parcel *parcel = parcels->items[i];
        if (now_ms >= parcel->expires_ms &&
            (parcel->transfer.handle == NULL || !transfer_is_sent(&parcel->transfer))) {
            conclude_unanswered(parcel, "the time to send it had passed");
        }
    }
}

void outbox_expire(struct outbox *outbox, int64_t now_ms)
{
    for (enum outbox_lane lane = 0; lane < LANE_COUNT; lane++) {
        expire(&outbox->queued[lane], now_ms);
        expire(&outbox->flying[lane], now_ms);
    }
}

bool outbox_is_empty(const struct outbox *outbox)
{
    for (enum outbox_lane lane = 0; lane < LANE_COUNT; lane++) {
        if (outbox->queued[lane].count > 0 || outbox->flying[lane].count > 0) {
            return false;
        }
    }
    return true;
}

int64_t outbox_quiet_ms(const struct outbox *outbox)
{
    if (outbox->queued[LANE_CHANGES].count > 0 || outbox->queued[LANE_STATUS].count > 0) {
        return TIME_NEVER;
    }
    return outbox->last_change_ms + (outbox->flying[LANE_CHANGES].count > 0 ? STUCK_MS : LULL_MS);
}
