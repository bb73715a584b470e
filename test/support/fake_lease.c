#include "test/support/fake_lease.h"

#include <inttypes.h>

static struct lease copy(struct arena *arena, struct lease lease)
{
    ARENA_COPY_STRINGS(arena, &lease.namespace, &lease.name, &lease.holder, &lease.resource_version,
                       &lease.metadata);
    return lease;
}

static bool specs_equal(const struct lease *a, const struct lease *b)
{
    return string_equal(a->holder, b->holder) && a->duration_s == b->duration_s &&
           a->acquired_ms == b->acquired_ms && a->renewed_ms == b->renewed_ms &&
           a->transitions == b->transitions;
}

static void store(struct fake_lease *fake, const struct lease *lease)
{
    struct arena arena = {0};
    fake->lease = copy(&arena, *lease);
    fake->lease.resource_version = arena_format(&arena, "%" PRIu64, ++fake->version);
    arena_fini(&fake->arena);
    fake->arena = arena;
}

static struct reply answer(void *self, const struct request *request, struct arena *arena)
{
    struct fake_lease *fake = self;
    const struct lease *wanted = &request->lease;
    bool exists = string_equal(fake->lease.name, wanted->name) &&
                  string_equal(fake->lease.namespace, wanted->namespace);
    if (request->type == REQUEST_GET_LEASE && !exists) {
        return (struct reply){.outcome = OUTCOME_GONE, .message = "not found"};
    }
    if (request->type == REQUEST_PUT_LEASE) {
        if (exists && !string_equal(fake->lease.resource_version, wanted->resource_version)) {
            return (struct reply){.outcome = OUTCOME_CONFLICT,
                                  .message = "the object has been modified"};
        }
        /* Like the real server, it makes the Lease again if it was deleted since it was read. */
        if (!exists || !specs_equal(&fake->lease, wanted)) {
            store(fake, wanted);
        }
    }
    struct lease lease = copy(arena, fake->lease);
    return (struct reply){
        .outcome = OUTCOME_DONE, .resource_version = lease.resource_version, .lease = lease};
}

void fake_lease_serve(struct fake_lease *fake, struct memory_cluster *cluster)
{
    *memory_cluster_lease_server(cluster) = (struct lease_server){fake, answer};
}

void fake_lease_fini(struct fake_lease *fake)
{
    arena_fini(&fake->arena);
}
