#include "adapters/memory/parcel.h"

#include "adapters/memory/requests.h"
#include "adapters/memory/shared_node.h"
#include "core/base/memory.h"

struct parcel *parcel_new(const struct input *input)
{
    assert(input->type != INPUT_REPLY);
    struct parcel *parcel = memory_new(sizeof *parcel);
    parcel->input = *input;
    if (input->type == INPUT_UPSERT_NODE) {
        shared_node_retain(input->node);
    } else if (input->type == INPUT_UPSERT_OBJECT) {
        object_retain(input->object);
    } else if (input->type == INPUT_DELETE) {
        parcel->input.name = arena_text(&parcel->arena, input->name);
    } else if (input->type == INPUT_WATCH_LOST) {
        parcel->input.message = arena_text(&parcel->arena, input->message);
    }
    return parcel;
}

static struct parcel *hold_reply(struct parcel *parcel, struct reply reply)
{
    struct reply *held = ARENA_NEW(&parcel->arena, struct reply, 1);
    *held = reply;
    parcel->input = (struct input){.type = INPUT_REPLY, .reply = held};
    return parcel;
}

struct parcel *parcel_new_answer(struct memory_cluster *cluster, const struct request *request)
{
    struct parcel *parcel = memory_new(sizeof *parcel);
    return hold_reply(parcel, memory_cluster_execute(cluster, request, &parcel->arena));
}

struct parcel *parcel_new_failure(const struct request *request, enum outcome outcome,
                                  const char *message)
{
    struct reply reply = {.id = request->id,
                          .type = request->type,
                          .outcome = outcome,
                          .message = message,
                          .version = ""};
    return hold_reply(memory_new(sizeof(struct parcel)), reply);
}

void parcel_free(struct parcel *parcel)
{
    if (parcel->input.type == INPUT_UPSERT_NODE) {
        shared_node_release(parcel->input.node);
    } else if (parcel->input.type == INPUT_UPSERT_OBJECT) {
        object_release(parcel->input.object);
    }
    arena_fini(&parcel->arena);
    free(parcel);
}

void parcels_deliver(struct vector *parcels, struct input_sink sink)
{
    struct vector ready = *parcels;
    *parcels = (struct vector){0};
    for (size_t i = 0; i < ready.count; i++) {
        struct parcel *parcel = ready.items[i];
        sink.accept(sink.context, &parcel->input);
        parcel_free(parcel);
    }
    vector_fini(&ready);
}

void parcels_fini(struct vector *parcels)
{
    for (size_t i = 0; i < parcels->count; i++) {
        parcel_free(parcels->items[i]);
    }
    vector_fini(parcels);
}
