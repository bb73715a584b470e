#include "test/sim/network.h"

#include "core/base/memory.h"
#include "test/sim/check.h"
#include "test/sim/history_store.h"
#include "test/sim/trace.h"

static struct request copy_request(struct arena *arena, const struct request *request)
{
    struct request copy = *request;
    copy.target.name = arena_string(arena, request->target.name);
    copy.target.resource_version = arena_string(arena, request->target.resource_version);
    switch (request->type) {
    case REQUEST_PATCH_NODE:
        copy.patch.taints = taints_copy(arena, request->patch.taints);
        copy.patch.labels = string_map_copy(arena, request->patch.labels);
        copy.patch.annotations = string_map_copy(arena, request->patch.annotations);
        break;
    case REQUEST_SET_FINALIZERS:
        copy.finalizers = arena_string_list(arena, request->finalizers);
        break;
    case REQUEST_WRITE_STATUS:
        copy.status = status_copy(arena, &request->status);
        break;
    case REQUEST_DYNAMIC:
        copy.call = dynamic_request_copy(arena, &request->call);
        break;
    case REQUEST_SET_CONDITIONS:
        panic("no simulated operator publishes conditions");
    case REQUEST_HISTORY:
        copy.history = history_request_copy(arena, &request->history);
        break;
    case REQUEST_GET_LEASE:
    case REQUEST_PUT_LEASE:
        copy.lease.namespace = arena_string(arena, request->lease.namespace);
        copy.lease.name = arena_string(arena, request->lease.name);
        copy.lease.resource_version = arena_string(arena, request->lease.resource_version);
        copy.lease.holder = arena_string(arena, request->lease.holder);
        break;
    }
    return copy;
}

/* The very end of the allowed time is where the promise is tightest, so it comes up often. */
static int64_t delay_ms(struct world *world, int64_t most_ms)
{
    if (!world_chance(world, world->fault_rates.slow_requests)) {
        return world_between(world, 0, 20);
    }
    return min_i64(world_between(world, 0, most_ms + SECOND_MS), most_ms);
}

void network_send(struct world *world, struct process *sender, const struct request *request)
{
    struct inflight_request *sent = memory_new(sizeof *sent);
    sent->request = copy_request(&sent->arena, request);
    sent->sender = sender;
    sent->sender_name = sender->name;
    sent->leaves_ms =
        world_now_ms(world) + (world_chance(world, 30) ? delay_ms(world, REQUEST_TIMEOUT_MS) : 0);
    sent->lands_ms = sent->answered_ms = TIME_NEVER;
    trace_inflight_request(world, sent, "asks");
    if (request->type != REQUEST_HISTORY) {
        CHECKS_CALL(judge_request, world, sent)
    }
    vector_append(&world->inflight, sent);
}

static void fail(struct world *world, struct inflight_request *sent, enum outcome outcome,
                 const char *why)
{
    sent->failed = true;
    sent->answer = queued_input_new_failure(&sent->request, outcome, why);
    sent->answered_ms = world_now_ms(world) + delay_ms(world, REQUEST_TIMEOUT_MS);
}

/* Fails as soon as a write could outlast the Lease, whether or not a successor is waiting. */
static void judge_fence(struct world *world, const struct inflight_request *sent)
{
    const struct request *request = &sent->request;
    int64_t late_ms =
        world_now_ms(world) + request_timeout_ms(request) - sent->sender->lease_expires_ms;
    bool is_election = request->type == REQUEST_GET_LEASE || request->type == REQUEST_PUT_LEASE;
    if (world->elects && !is_election && late_ms > 0) {
        world_fail(world, "a write by %s could land after its Lease has expired",
                   sent->sender_name);
    }
}

static void leave(struct world *world, struct inflight_request *sent)
{
    static const enum outcome FAILURES[] = {OUTCOME_DEFERRED, OUTCOME_REJECTED, OUTCOME_UNKNOWN};
    int64_t now_ms = world_now_ms(world);
    int64_t timeout_ms = request_timeout_ms(&sent->request);
    sent->leaves_ms = TIME_NEVER;
    if (process_now(sent->sender).monotonic_ms >= sent->request.expires_ms) {
        fail(world, sent, OUTCOME_DEFERRED, "expired unsent");
        return;
    }
    judge_fence(world, sent);
    if (now_ms < sent->sender->cut_off_until_ms) {
        fail(world, sent, OUTCOME_UNKNOWN, "no route");
    } else if (!world_chance(world, world->fault_rates.failed_requests)) {
        sent->lands_ms = now_ms + delay_ms(world, timeout_ms);
    } else if (world_chance(world, 50)) {
        fail(world, sent, WORLD_PICK(world, FAILURES), "injected failure");
    } else {
        fail(world, sent, OUTCOME_UNKNOWN, "connection reset");
        sent->lands_ms = now_ms + world_between(world, 0, timeout_ms);
    }
}

static void land(struct world *world, struct inflight_request *sent)
{
    const struct request *request = &sent->request;
    const struct node *before = request->type == REQUEST_PATCH_NODE
                                    ? memory_cluster_node(world->cluster, request->target.name)
                                    : NULL;
    if (before != NULL) {
        packed_node_retain(before);
    }
    sent->lands_ms = TIME_NEVER;
    bool is_history = request->type == REQUEST_HISTORY;
    struct queued_input *answer = is_history ? history_store_answer(world, request)
                                             : queued_input_new_answer(world->cluster, request);
    const struct reply *reply = answer->input.reply;
    trace_inflight_request(world, sent, reply->outcome == OUTCOME_DONE ? "lands" : "bounces");
    if (reply->outcome == OUTCOME_DONE && request->type == REQUEST_PUT_LEASE &&
        sent->sender != NULL) {
        sent->sender->lease_expires_ms =
            world_now_ms(world) + request->lease.duration_s * SECOND_MS;
    }
    if (reply->outcome == OUTCOME_DONE && !is_history) {
        CHECKS_CALL(judge_write, world, sent, before)
    } else if (reply->outcome == OUTCOME_REJECTED && request->type != REQUEST_DYNAMIC) {
        world_fail(world, "the server found a request invalid: %s", reply->message);
    }
    if (before != NULL) {
        packed_node_release(memory_cluster_pool(world->cluster), before);
    }
    if (!sent->failed) {
        sent->answer = answer;
        sent->answered_ms = world_now_ms(world) + delay_ms(world, REQUEST_TIMEOUT_MS);
    } else {
        queued_input_free(answer);
    }
}

static void hand_back(struct world *world, struct inflight_request *sent)
{
    sent->answered_ms = TIME_NEVER;
    if (sent->sender != NULL) {
        stream_push(&sent->sender->replies, sent->answer, world_now_ms(world));
        sent->answer = NULL;
    }
}

static int64_t inflight_request_due_ms(const struct inflight_request *sent)
{
    return min_i64(sent->leaves_ms, min_i64(sent->lands_ms, sent->answered_ms));
}

static void inflight_request_free(struct inflight_request *sent)
{
    if (sent->answer != NULL) {
        queued_input_free(sent->answer);
    }
    arena_fini(&sent->arena);
    free(sent);
}

bool inflight_request_may_land(const struct inflight_request *sent)
{
    return sent->leaves_ms != TIME_NEVER || sent->lands_ms != TIME_NEVER;
}

void network_forget(struct world *world, const struct process *sender)
{
    for (size_t i = 0; i < world->inflight.count; i++) {
        struct inflight_request *sent = world->inflight.items[i];
        if (sent->sender == sender) {
            sent->sender = NULL;
            sent->leaves_ms = TIME_NEVER;
        }
    }
}

int64_t network_due_ms(const struct world *world)
{
    int64_t due_ms = TIME_NEVER;
    for (size_t i = 0; i < world->inflight.count; i++) {
        due_ms = min_i64(due_ms, inflight_request_due_ms(world->inflight.items[i]));
    }
    return due_ms;
}

void network_advance(struct world *world)
{
    int64_t now_ms = world_now_ms(world);
    for (size_t i = 0; i < world->inflight.count;) {
        struct inflight_request *sent = world->inflight.items[i];
        if (sent->leaves_ms <= now_ms) {
            leave(world, sent);
        }
        if (sent->lands_ms <= now_ms) {
            land(world, sent);
        }
        if (sent->answered_ms <= now_ms) {
            hand_back(world, sent);
        }
        if (inflight_request_due_ms(sent) == TIME_NEVER) {
            vector_remove_at(&world->inflight, i);
            inflight_request_free(sent);
        } else {
            i++;
        }
    }
}

void network_fini(struct world *world)
{
    for (size_t i = 0; i < world->inflight.count; i++) {
        inflight_request_free(world->inflight.items[i]);
    }
    vector_fini(&world->inflight);
}
