#include <criterion/criterion.h>

#include "adapters/codec/object/node_json.h"
#include "adapters/codec/object/object_json.h"
#include "adapters/memory/client.h"
#include "core/base/memory.h"
#include "test/contract/backend.h"
#include "test/support/cluster_driver.h"
#include "test/support/fake_lease.h"

struct in_memory {
    struct memory_cluster *cluster;
    struct fake_lease lease;
    struct memory_clock clock;
    struct memory_client *client;
};

static int64_t monotonic_ms(void *self)
{
    return ((struct in_memory *)self)->clock.now.monotonic_ms;
}

static void apply(void *self, enum kind kind, const json_t *manifest)
{
    struct in_memory *backend = self;
    struct error error;
    if (kind == KIND_NODE) {
        struct arena arena = {0};
        struct node node;
        cr_assert(node_from_json(manifest, &arena, &node, &error), "%s", error.message);
        memory_cluster_put_node(backend->cluster, &node);
        arena_fini(&arena);
    } else {
        struct object *object = NULL;
        cr_assert(object_from_json(kind, manifest, SCHEMA_STRICT, &object, &error), "%s",
                  error.message);
        memory_cluster_apply_object(backend->cluster, object);
        object_release(object);
    }
}

static void heartbeat(void *self, const char *node)
{
    memory_cluster_touch_node(((struct in_memory *)self)->cluster, node);
}

static void delete_item(void *self, enum kind kind, const char *name)
{
    cr_assert(memory_cluster_delete(((struct in_memory *)self)->cluster, kind, name));
}

static void close_backend(void *self)
{
    struct in_memory *backend = self;
    memory_client_free(backend->client);
    memory_cluster_free(backend->cluster);
    fake_lease_fini(&backend->lease);
    free(backend);
}

struct backend backend_in_memory(void)
{
    struct in_memory *self = memory_new(sizeof *self);
    self->cluster = memory_cluster_new();
    fake_lease_serve(&self->lease, self->cluster);
    self->client = memory_client_new(self->cluster, &self->clock);
    return (struct backend){self,         memory_client_port(self->client),
                            monotonic_ms, apply,
                            apply,        heartbeat,
                            delete_item,  close_backend};
}
