#include "adapters/memory/requests.h"

#include <string.h>

#include "core/model/syntax.h"

#define ANNOTATIONS_MAX_BYTES ((size_t)256 * 1024)

/* Each handler returns a reply without its id and type, and with NULL for text that it lacks. */

static struct reply done(struct arena *arena, const char *resource_version)
{
    return (struct reply){.outcome = OUTCOME_DONE,
                          .resource_version = arena_string(arena, resource_version)};
}

static struct reply gone(void)
{
    return (struct reply){.outcome = OUTCOME_GONE, .message = "not found"};
}

static struct reply conflict(void)
{
    return (struct reply){.outcome = OUTCOME_CONFLICT, .message = "the object has been modified"};
}

static struct reply rejected(struct arena *arena, const char *why)
{
    return (struct reply){.outcome = OUTCOME_REJECTED, .message = arena_string(arena, why)};
}

static bool check_taints(struct taints taints, const struct node *before, struct error *error)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct string_map known = {0};
    for (size_t i = 0; i < before->taints.count; i++) {
        *ARENA_APPEND(&arena, &known) = (struct pair){before->taints.items[i].key, ""};
    }
    string_map_sort(&known);

    for (size_t i = 0; i < taints.count; i++) {
        const struct taint *taint = &taints.items[i];
        /* An existing taint may come from a Kubernetes with other rules than we know. */
        if (string_map_find(known, taint->key) == NULL && !taint_check(taint, error)) {
            return error_wrap(error, "spec.taints");
        }
    }
    return taints_check_unique(taints, error);
}

static bool check_labels(struct string_map patch, struct error *error)
{
    for (size_t i = 0; i < patch.count; i++) {
        const struct pair *label = &patch.items[i];
        if (label->value != NULL && (!syntax_check_qualified_name(label->key, error) ||
                                     !syntax_check_label_value(label->value, error))) {
            return error_wrap(error, "metadata.labels");
        }
    }
    return true;
}

static bool check_annotations(struct string_map patch, struct string_map annotations,
                              struct error *error)
{
    for (size_t i = 0; i < patch.count; i++) {
        if (patch.items[i].value != NULL &&
            !syntax_check_qualified_name(patch.items[i].key, error)) {
            return error_wrap(error, "metadata.annotations");
        }
    }
    size_t bytes = 0;
    for (size_t i = 0; i < annotations.count; i++) {
        bytes += strlen(annotations.items[i].key) + strlen(annotations.items[i].value);
    }
    return bytes <= ANNOTATIONS_MAX_BYTES || error_set(error, "metadata.annotations: too long");
}

static struct reply patch_node(struct memory_cluster *cluster, const struct request *request,
                               struct arena *arena)
{
    const struct node *node = memory_cluster_node(cluster, request->target.name);
    if (node == NULL) {
        return gone();
    }
    if (!string_equal(node->resource_version, request->target.resource_version)) {
        return conflict();
    }
    const struct node_patch *patch = &request->patch;
    struct node next = *node;
    next.taints = patch->sets_taints ? patch->taints : node->taints;
    next.unschedulable = patch->sets_unschedulable ? patch->unschedulable : node->unschedulable;
    next.labels = labels_patched(arena, node->labels, patch->labels);
    next.annotations = string_map_patched(arena, node->annotations, patch->annotations);

    struct error error;
    if (!check_taints(next.taints, node, &error) || !check_labels(patch->labels, &error) ||
        !check_annotations(patch->annotations, next.annotations, &error)) {
        return rejected(arena, error.message);
    }
    memory_cluster_put_node(cluster, &next);
    return done(arena, memory_cluster_node(cluster, request->target.name)->resource_version);
}

/* Stores a revised object, and gives up the caller's reference to it. */
static struct reply store_revision(struct memory_cluster *cluster, struct object *next,
                                   struct arena *arena)
{
    memory_cluster_put_object(cluster, next);
    struct reply reply =
        done(arena, memory_cluster_object(cluster, next->kind, next->name)->resource_version);
    object_release(next);
    return reply;
}

static struct reply set_finalizers(struct memory_cluster *cluster, struct object *object,
                                   const struct request *request, struct arena *arena)
{
    struct string_list finalizers = request->finalizers;
    if (string_list_equal(finalizers, object->finalizers)) {
        return done(arena, object->resource_version);
    }
    for (size_t i = 0; object->deleting && i < finalizers.count; i++) {
        if (!string_list_contains(object->finalizers, finalizers.items[i])) {
            return rejected(arena, "no new finalizers can be added if the object is being deleted");
        }
    }
    if (object->deleting && finalizers.count == 0) {
        struct reply reply = done(arena, object->resource_version);
        memory_cluster_remove(cluster, object->kind, request->target.name);
        return reply;
    }
    struct object *next = object_revise(object);
    next->finalizers = finalizers;
    return store_revision(cluster, next, arena);
}

static struct reply write_status(struct memory_cluster *cluster, struct object *object,
                                 const struct request *request, struct arena *arena)
{
    if (status_equal(&request->status, &object->status)) {
        return done(arena, object->resource_version);
    }
    struct object *next = object_revise(object);
    next->status = request->status;
    return store_revision(cluster, next, arena);
}

/* Hands the request's target to `write`, if it is there and at the version named. */
static struct reply write_object(struct memory_cluster *cluster, const struct request *request,
                                 struct arena *arena,
                                 struct reply (*write)(struct memory_cluster *, struct object *,
                                                       const struct request *, struct arena *))
{
    const struct target *target = &request->target;
    struct object *object = memory_cluster_object(cluster, target->kind, target->name);
    if (object == NULL) {
        return gone();
    }
    if (!string_equal(object->resource_version, target->resource_version)) {
        return conflict();
    }
    return write(cluster, object, request, arena);
}

static struct reply handle(struct memory_cluster *cluster, const struct request *request,
                           struct arena *arena)
{
    const struct lease_server *leases = memory_cluster_lease_server(cluster);
    const struct dynamic_server *others = memory_cluster_dynamic_server(cluster);
    const struct reply unserved = {.outcome = OUTCOME_DEFERRED, .message = "not simulated"};
    switch (request->type) {
    case REQUEST_PATCH_NODE:
        return patch_node(cluster, request, arena);
    case REQUEST_SET_FINALIZERS:
        return write_object(cluster, request, arena, set_finalizers);
    case REQUEST_WRITE_STATUS:
        return write_object(cluster, request, arena, write_status);
    case REQUEST_GET_LEASE:
    case REQUEST_PUT_LEASE:
        return leases->answer != NULL ? leases->answer(leases->self, request, arena) : unserved;
    case REQUEST_DYNAMIC:
        return others->answer != NULL ? others->answer(others->self, &request->call, arena)
                                      : unserved;
    case REQUEST_SET_CONDITIONS:
        return rejected(arena, "a cluster in memory takes no conditions");
    case REQUEST_HISTORY:
        return rejected(arena, "a cluster in memory keeps no history");
    }
    panic("request type out of range");
}

struct reply memory_cluster_execute(struct memory_cluster *cluster, const struct request *request,
                                    struct arena *arena)
{
    struct reply reply = handle(cluster, request, arena);
    reply.id = request->id;
    reply.type = request->type;
    reply.message = string_or_empty(reply.message);
    reply.resource_version = string_or_empty(reply.resource_version);
    return reply;
}
