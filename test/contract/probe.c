#include "test/contract/probe.h"

#include <criterion/criterion.h>
#include <string.h>

#include "adapters/codec/json/tree.h"

#define PATIENCE_MS (30 * SECOND_MS)

struct probe probe;

static void show(const struct node *node, struct object *object)
{
    object_release(probe.object);
    probe.object = object != NULL ? object_retain(object) : NULL;
    probe.node = NULL;
    if (node != NULL) {
        struct node *copy = ARENA_NEW(&probe.arena, struct node, 1);
        *copy = node_copy(&probe.arena, node);
        probe.node = copy;
    }
    if (node != NULL || object != NULL) {
        probe.version = arena_text(&probe.arena, node != NULL ? node->version : object->version);
    }
    probe.changes++;
}

static void keep_reply(const struct reply *reply)
{
    cr_assert(probe.reply == NULL && reply->id == probe.last_request, "a reply that nobody awaits");
    struct reply *copy = ARENA_NEW(&probe.arena, struct reply, 1);
    *copy = *reply;
    copy->message = arena_text(&probe.arena, reply->message);
    copy->version = arena_text(&probe.arena, reply->version);
    if (reply->outcome == OUTCOME_DONE &&
        (reply->type == REQUEST_GET_LEASE || reply->type == REQUEST_PUT_LEASE)) {
        copy->lease.namespace = arena_text(&probe.arena, reply->lease.namespace);
        copy->lease.name = arena_text(&probe.arena, reply->lease.name);
        copy->lease.version = arena_text(&probe.arena, reply->lease.version);
        copy->lease.holder = arena_text(&probe.arena, reply->lease.holder);
    }
    probe.reply = copy;
    probe.replies++;
}

static void accept_input(void *context, const struct input *input)
{
    (void)context;
    if (input->type == INPUT_UPSERT_NODE && text_equal(input->node->name, probe.name)) {
        show(input->node, NULL);
    } else if (input->type == INPUT_UPSERT_OBJECT && text_equal(input->object->name, probe.name)) {
        show(NULL, input->object);
    } else if (input->type == INPUT_DELETE && text_equal(input->name, probe.name)) {
        show(NULL, NULL);
    } else if (input->type == INPUT_SYNC_END) {
        probe.syncs++;
    } else if (input->type == INPUT_REPLY) {
        keep_reply(input->reply);
    }
}

static int64_t now_ms(void)
{
    return probe.subject.monotonic_ms(probe.subject.self);
}

static void await_count(const size_t *count, size_t wanted, const char *what)
{
    int64_t deadline_ms = now_ms() + PATIENCE_MS;
    while (*count < wanted) {
        cr_assert(now_ms() < deadline_ms, "%s does not come", what);
        probe.subject.port.wait(probe.subject.port.self, deadline_ms,
                                (struct input_sink){.accept = accept_input});
    }
    cr_assert(*count == wanted, "%s comes once too often", what);
}

void probe_open(void)
{
    const char *kubeconfig = getenv("CONTRACT_KUBECONFIG");
    probe.subject = kubeconfig != NULL ? subject_on_server(kubeconfig) : subject_in_memory();
    probe.version = "1";

    size_t length = strlen(criterion_current_test->name);
    char *name = ARENA_NEW(&probe.arena, char, length + 1);
    for (size_t i = 0; i < length; i++) {
        name[i] = criterion_current_test->name[i];
        if (name[i] == '_') {
            name[i] = '-';
        }
    }
    probe.name = name;
}

void probe_close(void)
{
    object_release(probe.object);
    probe.subject.close(probe.subject.self);
    arena_fini(&probe.arena);
}

void probe_sync(enum kind kind)
{
    probe.kind = kind;
    probe.subject.port.sync(probe.subject.port.self, kind);
    await_count(&probe.syncs, probe.syncs + 1, "the end of the list");
}

static json_t *manifest_with(const char *spec)
{
    const struct kind_names *names = kind_names(probe.kind);
    json_t *manifest =
        json_pack("{sssss{ss}so}", "apiVersion", names->api_version, "kind", names->kind,
                  "metadata", "name", probe.name, "spec", json_loads(spec, 0, NULL));
    cr_assert(manifest != NULL);
    return manifest;
}

void probe_create(enum kind kind, const char *spec)
{
    if (probe.syncs == 0) {
        probe_sync(kind);
    }
    json_auto_t *manifest = manifest_with(spec);
    probe.subject.create(probe.subject.self, kind, manifest);
    probe_await_change();
}

void probe_apply(const char *spec)
{
    json_auto_t *manifest = manifest_with(spec);
    probe.subject.apply(probe.subject.self, probe.kind, manifest);
}

void probe_delete(void)
{
    probe.subject.delete(probe.subject.self, probe.kind, probe.name);
}

void probe_await_change(void)
{
    await_count(&probe.changes, ++probe.awaited, "a change");
}

struct reply probe_ask(struct request request)
{
    request.id = ++probe.last_request;
    request.target.kind = probe.kind;
    request.target.name = probe.name;
    if (request.target.version == NULL) {
        request.target.version = probe.version;
    }
    if (request.expires_ms == 0) {
        request.expires_ms = TIME_NEVER;
    }
    probe.reply = NULL;
    probe.subject.port.send(probe.subject.port.self, &request);
    cr_assert(probe.reply == NULL, "the reply comes before any wait");
    await_count(&probe.replies, probe.last_request, "the reply");
    cr_assert(probe.reply->type == request.type);
    cr_assert((probe.reply->outcome == OUTCOME_DONE) == (probe.reply->message[0] == '\0'));
    return *probe.reply;
}

void probe_write(struct request request)
{
    const char *before = probe.version;
    struct reply reply = probe_ask(request);
    EXPECT_OUTCOME(reply, OUTCOME_DONE);
    probe_await_change();
    cr_assert_str_neq(reply.version, before);
    cr_assert_str_eq(reply.version, probe.version);
}
