#include "test/contract/client.h"

#include <criterion/criterion.h>
#include <string.h>

#include "adapters/codec/json/tree.h"

#define TIMEOUT_MS (30 * SECOND_MS)

struct contract_client client;

static void show(const struct node *node, struct object *object)
{
    object_release(client.object);
    client.object = object != NULL ? object_retain(object) : NULL;
    client.node = NULL;
    if (node != NULL) {
        struct node *copy = ARENA_NEW(&client.arena, struct node, 1);
        *copy = node_copy(&client.arena, node);
        client.node = copy;
    }
    if (node != NULL || object != NULL) {
        client.resource_version = arena_string(
            &client.arena, node != NULL ? node->resource_version : object->resource_version);
    }
    client.changes++;
}

static void keep_reply(const struct reply *reply)
{
    cr_assert(client.reply == NULL && reply->id == client.last_request,
              "a reply that nobody awaits");
    struct reply *copy = ARENA_NEW(&client.arena, struct reply, 1);
    *copy = *reply;
    copy->message = arena_string(&client.arena, reply->message);
    copy->resource_version = arena_string(&client.arena, reply->resource_version);
    if (reply->outcome == OUTCOME_DONE &&
        (reply->type == REQUEST_GET_LEASE || reply->type == REQUEST_PUT_LEASE)) {
        copy->lease.namespace = arena_string(&client.arena, reply->lease.namespace);
        copy->lease.name = arena_string(&client.arena, reply->lease.name);
        copy->lease.resource_version = arena_string(&client.arena, reply->lease.resource_version);
        copy->lease.holder = arena_string(&client.arena, reply->lease.holder);
    }
    client.reply = copy;
    client.replies++;
}

static void accept_input(void *context, const struct input *input)
{
    (void)context;
    if (input->type == INPUT_UPSERT_NODE && string_equal(input->node->name, client.name)) {
        show(input->node, NULL);
    } else if (input->type == INPUT_UPSERT_OBJECT &&
               string_equal(input->object->name, client.name)) {
        show(NULL, input->object);
    } else if (input->type == INPUT_DELETE && string_equal(input->name, client.name)) {
        show(NULL, NULL);
    } else if (input->type == INPUT_SYNC_END) {
        client.syncs++;
    } else if (input->type == INPUT_REPLY) {
        keep_reply(input->reply);
    }
}

static int64_t now_ms(void)
{
    return client.backend.monotonic_ms(client.backend.self);
}

static void await_count(const size_t *count, size_t wanted, const char *what)
{
    int64_t deadline_ms = now_ms() + TIMEOUT_MS;
    while (*count < wanted) {
        cr_assert(now_ms() < deadline_ms, "%s does not come", what);
        client.backend.port.wait(client.backend.port.self, deadline_ms,
                                 (struct input_sink){.accept = accept_input});
    }
    cr_assert(*count == wanted, "%s comes once too often", what);
}

void contract_client_open(void)
{
    const char *kubeconfig = getenv("CONTRACT_KUBECONFIG");
    client.backend = kubeconfig != NULL ? backend_on_server(kubeconfig) : backend_in_memory();
    client.resource_version = "1";

    size_t length = strlen(criterion_current_test->name);
    char *name = ARENA_NEW(&client.arena, char, length + 1);
    for (size_t i = 0; i < length; i++) {
        name[i] = criterion_current_test->name[i];
        if (name[i] == '_') {
            name[i] = '-';
        }
    }
    client.name = name;
}

void contract_client_close(void)
{
    object_release(client.object);
    client.backend.close(client.backend.self);
    arena_fini(&client.arena);
}

void contract_client_sync(enum kind kind)
{
    client.kind = kind;
    client.backend.port.sync(client.backend.port.self, kind, false);
    await_count(&client.syncs, client.syncs + 1, "the end of the list");
}

static json_t *manifest_with(const char *spec)
{
    const struct kind_names *names = kind_names(client.kind);
    json_t *manifest =
        json_pack("{sssss{ss}so}", "apiVersion", names->api_version, "kind", names->kind,
                  "metadata", "name", client.name, "spec", json_loads(spec, 0, NULL));
    cr_assert(manifest != NULL);
    return manifest;
}

void contract_client_create(enum kind kind, const char *spec)
{
    if (client.syncs == 0) {
        contract_client_sync(kind);
    }
    json_auto_t *manifest = manifest_with(spec);
    client.backend.create(client.backend.self, kind, manifest);
    contract_client_await_change();
}

void contract_client_apply(const char *spec)
{
    json_auto_t *manifest = manifest_with(spec);
    client.backend.apply(client.backend.self, client.kind, manifest);
}

void contract_client_delete(void)
{
    client.backend.delete(client.backend.self, client.kind, client.name);
}

void contract_client_await_change(void)
{
    await_count(&client.changes, ++client.awaited, "a change");
}

struct reply contract_client_ask(struct request request)
{
    request.id = ++client.last_request;
    request.target.kind = client.kind;
    request.target.name = client.name;
    if (request.target.resource_version == NULL) {
        request.target.resource_version = client.resource_version;
    }
    if (request.expires_ms == 0) {
        request.expires_ms = TIME_NEVER;
    }
    client.reply = NULL;
    client.backend.port.send(client.backend.port.self, &request);
    cr_assert(client.reply == NULL, "the reply comes before any wait");
    await_count(&client.replies, client.last_request, "the reply");
    cr_assert(client.reply->type == request.type);
    cr_assert((client.reply->outcome == OUTCOME_DONE) == (client.reply->message[0] == '\0'));
    return *client.reply;
}

void contract_client_write(struct request request)
{
    const char *before = client.resource_version;
    struct reply reply = contract_client_ask(request);
    EXPECT_OUTCOME(reply, OUTCOME_DONE);
    contract_client_await_change();
    cr_assert_str_neq(reply.resource_version, before);
    cr_assert_str_eq(reply.resource_version, client.resource_version);
}
