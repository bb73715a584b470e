#include "test/sim/network.h"

#include "adapters/memory/shared_node.h"
#include "core/base/memory.h"
#include "test/sim/aspect.h"
#include "test/sim/trace.h"

static struct request copy_request(struct arena *arena, const struct request *request)
{
    struct request copy = *request;
    copy.target.name = arena_text(arena, request->target.name);
    copy.target.version = arena_text(arena, request->target.version);
    switch (request->type) {
    case REQUEST_PATCH_NODE:
        copy.patch.taints = taints_copy(arena, request->patch.taints);
        copy.patch.labels = pairs_copy(arena, request->patch.labels);
        copy.patch.annotations = pairs_copy(arena, request->patch.annotations);
        break;
    case REQUEST_SET_FINALIZERS:
        copy.finalizers = arena_text_list(arena, request->finalizers);
        break;
    case REQUEST_WRITE_STATUS:
        copy.status = status_copy(arena, &request->status);
        break;
    case REQUEST_CALL:
        copy.call = call_copy(arena, &request->call);
        break;
    case REQUEST_GET_LEASE:
    case REQUEST_PUT_LEASE:
        copy.lease.namespace = arena_text(arena, request->lease.namespace);
        copy.lease.name = arena_text(arena, request->lease.name);
        copy.lease.version = arena_text(arena, request->lease.version);
        copy.lease.holder = arena_text(arena, request->lease.holder);
        break;
    }
    return copy;
}

/* The very end of the allowed time is where the promise is tightest, so it comes up often. */
static int64_t delay_ms(struct world *world)
{
    if (!world_chance(world, world->weather.slow_requests)) {
        return world_between(world, 0, 20);
    }
    return time_earlier(world_between(world, 0, REQUEST_TIMEOUT_MS + SECOND_MS),
                        REQUEST_TIMEOUT_MS);
}

void network_send(struct world *world, struct process *sender, const struct request *request)
{
    struct flight *flight = memory_new(sizeof *flight);
    flight->request = copy_request(&flight->arena, request);
    flight->sender = sender;
    flight->sender_name = sender->name;
    flight->leaves_ms = world_now_ms(world) + (world_chance(world, 30) ? delay_ms(world) : 0);
    flight->lands_ms = flight->answered_ms = TIME_NEVER;
    trace_flight(world, flight, "asks");
    ASPECTS_CALL(judge_request, world, flight)
    vector_append(&world->flights, flight);
}

static void fail(struct world *world, struct flight *flight, enum outcome outcome, const char *why)
{
    flight->failed = true;
    flight->answer = parcel_new_failure(&flight->request, outcome, why);
    flight->answered_ms = world_now_ms(world) + delay_ms(world);
}

static void leave(struct world *world, struct flight *flight)
{
    static const enum outcome FAILURES[] = {OUTCOME_DEFERRED, OUTCOME_REJECTED, OUTCOME_UNKNOWN};
    int64_t now_ms = world_now_ms(world);
    flight->leaves_ms = TIME_NEVER;
    if (process_now(flight->sender).monotonic_ms >= flight->request.expires_ms) {
        fail(world, flight, OUTCOME_DEFERRED, "expired unsent");
    } else if (now_ms < flight->sender->cut_off_until_ms) {
        fail(world, flight, OUTCOME_UNKNOWN, "no route");
    } else if (!world_chance(world, world->weather.failed_requests)) {
        flight->lands_ms = now_ms + delay_ms(world);
    } else if (world_chance(world, 50)) {
        fail(world, flight, WORLD_PICK(world, FAILURES), "injected failure");
    } else {
        fail(world, flight, OUTCOME_UNKNOWN, "connection reset");
        flight->lands_ms = now_ms + world_between(world, 0, REQUEST_TIMEOUT_MS);
    }
}

static void land(struct world *world, struct flight *flight)
{
    const struct request *request = &flight->request;
    const struct node *before = request->type == REQUEST_PATCH_NODE
                                    ? memory_cluster_node(world->cluster, request->target.name)
                                    : NULL;
    if (before != NULL) {
        shared_node_retain(before);
    }
    flight->lands_ms = TIME_NEVER;
    struct parcel *answer = parcel_new_answer(world->cluster, request);
    const struct reply *reply = answer->input.reply;
    trace_flight(world, flight, reply->outcome == OUTCOME_DONE ? "lands" : "bounces");
    if (reply->outcome == OUTCOME_DONE) {
        ASPECTS_CALL(judge_write, world, flight, before)
    } else if (reply->outcome == OUTCOME_REJECTED && request->type != REQUEST_CALL) {
        world_fail(world, "the server found a request invalid: %s", reply->message);
    }
    if (before != NULL) {
        shared_node_release(before);
    }
    if (!flight->failed) {
        flight->answer = answer;
        flight->answered_ms = world_now_ms(world) + delay_ms(world);
    } else {
        parcel_free(answer);
    }
}

static void hand_back(struct world *world, struct flight *flight)
{
    flight->answered_ms = TIME_NEVER;
    if (flight->sender != NULL) {
        stream_push(&flight->sender->replies, flight->answer, world_now_ms(world));
        flight->answer = NULL;
    }
}

static int64_t flight_due_ms(const struct flight *flight)
{
    return time_earlier(flight->leaves_ms, time_earlier(flight->lands_ms, flight->answered_ms));
}

static void flight_free(struct flight *flight)
{
    if (flight->answer != NULL) {
        parcel_free(flight->answer);
    }
    arena_fini(&flight->arena);
    free(flight);
}

bool flight_may_land(const struct flight *flight)
{
    return flight->leaves_ms != TIME_NEVER || flight->lands_ms != TIME_NEVER;
}

void network_forget(struct world *world, const struct process *sender)
{
    for (size_t i = 0; i < world->flights.count; i++) {
        struct flight *flight = world->flights.items[i];
        if (flight->sender == sender) {
            flight->sender = NULL;
            flight->leaves_ms = TIME_NEVER;
        }
    }
}

int64_t network_due_ms(const struct world *world)
{
    int64_t due_ms = TIME_NEVER;
    for (size_t i = 0; i < world->flights.count; i++) {
        due_ms = time_earlier(due_ms, flight_due_ms(world->flights.items[i]));
    }
    return due_ms;
}

void network_advance(struct world *world)
{
    int64_t now_ms = world_now_ms(world);
    for (size_t i = 0; i < world->flights.count;) {
        struct flight *flight = world->flights.items[i];
        if (flight->leaves_ms <= now_ms) {
            leave(world, flight);
        }
        if (flight->lands_ms <= now_ms) {
            land(world, flight);
        }
        if (flight->answered_ms <= now_ms) {
            hand_back(world, flight);
        }
        if (flight_due_ms(flight) == TIME_NEVER) {
            vector_remove_at(&world->flights, i);
            flight_free(flight);
        } else {
            i++;
        }
    }
}

void network_fini(struct world *world)
{
    for (size_t i = 0; i < world->flights.count; i++) {
        flight_free(world->flights.items[i]);
    }
    vector_fini(&world->flights);
}
