#include "adapters/memory/client.h"

#include "adapters/memory/queued_input.h"
#include "core/base/memory.h"

struct memory_client {
    struct memory_cluster *cluster;
    struct memory_clock *clock;
    struct input_sink watcher;
    bool watching[KIND_COUNT];
    struct vector queue;
};

static void enqueue(void *context, const struct input *input)
{
    struct memory_client *client = context;
    if (client->watching[input->kind]) {
        vector_append(&client->queue, queued_input_new(client->cluster, input));
    }
}

static void sync_kind(void *self, enum kind kind, bool may_lag)
{
    (void)may_lag;
    struct memory_client *client = self;
    client->watching[kind] = true;
    memory_cluster_list(client->cluster, kind, client->watcher);
}

static void send_request(void *self, const struct request *request)
{
    struct memory_client *client = self;
    struct queued_input *reply =
        client->clock->now.monotonic_ms < request->expires_ms
            ? queued_input_new_answer(client->cluster, request)
            : queued_input_new_failure(request, OUTCOME_DEFERRED, "expired unsent");
    vector_append(&client->queue, reply);
}

static void wait_for_input(void *self, int64_t deadline_ms, struct input_sink sink)
{
    struct memory_client *client = self;
    if (memory_client_has_input(client)) {
        queued_inputs_deliver(&client->queue, sink);
    } else if (deadline_ms != TIME_NEVER) {
        memory_clock_advance_to(client->clock, deadline_ms);
    }
}

struct memory_client *memory_client_new(struct memory_cluster *cluster, struct memory_clock *clock)
{
    struct memory_client *client = memory_new(sizeof *client);
    client->cluster = cluster;
    client->clock = clock;
    client->watcher = (struct input_sink){client, enqueue};
    memory_cluster_watch(cluster, &client->watcher);
    return client;
}

void memory_client_free(struct memory_client *client)
{
    memory_cluster_unwatch(client->cluster, &client->watcher);
    queued_inputs_fini(&client->queue);
    free(client);
}

struct cluster_port memory_client_port(struct memory_client *client)
{
    return (struct cluster_port){
        .self = client, .sync = sync_kind, .send = send_request, .wait = wait_for_input};
}

bool memory_client_has_input(const struct memory_client *client)
{
    return client->queue.count > 0;
}
