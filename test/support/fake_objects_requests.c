/* How the fake cluster answers each verb, with the API server's preconditions. */
#include <inttypes.h>
#include <string.h>

#include "test/support/fake_objects.h"

enum {
    POD_GRACE_S = 30
};

/* One is irregular, so that only discovery can find it. */
static const char *const PLURALS[FAKE_KIND_COUNT] = {
    "pods",        "reboottemplates", "rebootings", "machines", "machinedeployments",
    "machinesets", "clusters",        "nodeclaims", "leases"};

static struct reply replied(enum outcome outcome, const char *message)
{
    return (struct reply){
        .outcome = outcome, .message = message, .answer = {.next_page = "", .plural = ""}};
}

/* FAKE_KIND_COUNT if it is not served there. */
static enum fake_kind kind_at(const struct fake_objects *fake, const struct dynamic_request *call)
{
    const char *const apis[FAKE_KIND_COUNT] = {"v1",
                                               FAKE_OBJECTS_REMEDIATION_API,
                                               FAKE_OBJECTS_REMEDIATION_API,
                                               fake->machine_api,
                                               fake->machine_api,
                                               fake->machine_api,
                                               fake->machine_api,
                                               "karpenter.sh/v1",
                                               "coordination.k8s.io/v1"};
    const struct resource_ref *resource = &call->resource;
    for (enum fake_kind kind = 0; kind < FAKE_KIND_COUNT; kind++) {
        bool named = call->verb == VERB_DISCOVER ? string_equal(resource->kind, FAKE_KINDS[kind])
                                                 : string_equal(resource->plural, PLURALS[kind]);
        if (named && !fake->unserved[kind] && string_equal(resource->api_version, apis[kind]) &&
            resource->management == (kind >= FAKE_MACHINE && kind <= FAKE_CLUSTER)) {
            return kind;
        }
    }
    return FAKE_KIND_COUNT;
}

static const char *value_in(const char *selector)
{
    const char *sign = strchr(selector, '=');
    return sign != NULL ? sign + 1 : NULL;
}

static struct reply list_node(const struct fake_objects *fake, const struct dynamic_request *call,
                              struct arena *arena)
{
    struct reply reply = replied(OUTCOME_DONE, "");
    const struct node *node = memory_cluster_node(fake->cluster, value_in(call->field_selector));
    if (node != NULL) {
        struct partial_object item = partial_object_blank();
        item.name = node->name;
        item.uid = node->uid;
        item.resource_version = node->resource_version;
        item = partial_object_copy(arena, &item);
        *ARENA_APPEND(arena, &reply.answer.items) = item;
    }
    return reply;
}

static bool is_listed(const struct fake_object *fake_object, const struct dynamic_request *call,
                      struct arena *arena)
{
    const char *selector = call->label_selector;
    if (selector != NULL) {
        const char *key = arena_string_sized(arena, selector, strcspn(selector, "="));
        const char *value = string_map_get(fake_object->item.labels, key);
        return value != NULL &&
               (value_in(selector) == NULL || string_equal(value, value_in(selector)));
    }
    /* The operator never lists every pod of the cluster. */
    assert(fake_object->kind != FAKE_POD || call->field_selector != NULL);
    return call->field_selector == NULL ||
           string_equal(fake_object->item.node_name, value_in(call->field_selector));
}

/* The server would show every page as of the first. These are fresh, which promises less. */
static struct reply list(const struct fake_objects *fake, enum fake_kind kind,
                         const struct dynamic_request *call, struct arena *arena)
{
    struct reply reply = replied(OUTCOME_DONE, "");
    struct partial_objects *items = &reply.answer.items;
    for (size_t i = 0; i < fake->objects[kind].count; i++) {
        const struct fake_object *fake_object = fake->objects[kind].items[i];
        if ((call->page != NULL && strcmp(fake_object->item.name, call->page) <= 0) ||
            !is_listed(fake_object, call, arena)) {
            continue;
        }
        if (items->count > 0 && items->count == fake->page_size) {
            reply.answer.next_page = items->items[items->count - 1].name;
            break;
        }
        *ARENA_APPEND(arena, items) = fake_object->item;
    }
    return reply;
}

static void set_lease(struct fake_objects *fake, struct partial_object *item,
                      const struct lease *lease)
{
    item->custom.lease.holder = lease->holder;
    item->custom.lease.renewed_ms = lease->renewed_ms;
    item->custom.lease.duration_s = lease->duration_s;
    item->custom.lease.transitions = lease->transitions;
    fake_objects_report(fake, "Lease %s is held by %s", item->name, lease->holder);
}

static struct reply create(struct fake_objects *fake, enum fake_kind kind,
                           const struct dynamic_request *call)
{
    if (fake_objects_find(fake, kind, call->name) != NULL) {
        return replied(OUTCOME_CONFLICT, "409: it already exists");
    }
    if (kind == FAKE_LEASE && !fake->lease_namespace_exists) {
        return replied(OUTCOME_GONE, "404: namespaces \"medik8s-leases\" not found");
    }
    struct dynamic_request kept = dynamic_request_copy(&fake->arena, call);
    struct fake_object *fake_object = fake_objects_add(fake, kind, call->name);
    fake_object->item.annotations = kept.annotations;
    *ARENA_APPEND(&fake->arena, &fake_object->item.owners) = kept.owner;
    if (kind == FAKE_LEASE) {
        set_lease(fake, &fake_object->item, &kept.lease);
    } else {
        fake_objects_report(fake, "%s %s is created", FAKE_KINDS[kind], call->name);
    }
    return replied(OUTCOME_DONE, "");
}

static struct reply patch(struct fake_objects *fake, struct fake_object *fake_object,
                          const struct dynamic_request *call)
{
    struct partial_object *item = &fake_object->item;
    if (!string_equal(call->resource_version, item->resource_version)) {
        return replied(OUTCOME_CONFLICT, "409: the object has been modified");
    }
    struct dynamic_request kept = dynamic_request_copy(&fake->arena, call);
    item->labels = string_map_patched(&fake->arena, item->labels, kept.labels);
    item->annotations = string_map_patched(&fake->arena, item->annotations, kept.annotations);
    fake_objects_touch(fake, fake_object);
    if (call->in_topology) {
        item->custom = custom_fields_copy(&fake->arena, &item->custom);
        item->custom.topology.items[call->topology_index].replicas = call->replicas;
        fake_objects_report(fake, "the topology is set to %" PRId64 " replicas", call->replicas);
    } else if (call->sets_replicas) {
        item->generation += item->replicas != call->replicas;
        item->replicas = call->replicas;
        fake_objects_report(fake, "%s is set to %" PRId64 " replicas", item->name, item->replicas);
    } else if (fake_object->kind == FAKE_LEASE) {
        set_lease(fake, item, &kept.lease);
    } else if (fake_object->kind == FAKE_MACHINE) {
        bool marked = string_map_find(item->annotations, FAKE_OBJECTS_DELETE_MACHINE) != NULL;
        fake_objects_report(fake, "Machine %s is %s", item->name, marked ? "marked" : "unmarked");
    } else {
        for (size_t i = 0; i < kept.annotations.count; i++) {
            const struct pair *pair = &kept.annotations.items[i];
            fake_objects_report(fake, "%s %s %s", item->name,
                                pair->value != NULL ? "gets" : "loses", pair->key);
        }
    }
    return replied(OUTCOME_DONE, "");
}

static struct reply remove_object(struct fake_objects *fake, struct fake_object *fake_object,
                                  const struct dynamic_request *call)
{
    if (!string_equal(call->uid, fake_object->item.uid) ||
        (call->resource_version != NULL &&
         !string_equal(call->resource_version, fake_object->item.resource_version))) {
        return replied(OUTCOME_CONFLICT, "409: precondition failed");
    }
    if (call->verb == VERB_EVICT && fake_object->guarded &&
        !partial_object_is_deleting(&fake_object->item)) {
        return replied(OUTCOME_REJECTED, "429: The disruption budget web needs 1 healthy pods");
    }
    const char *verb = call->verb == VERB_EVICT ? "evicted" : "deleted";
    if (fake_object->kind == FAKE_POD) {
        int64_t own_s = fake_object->item.grace_s != PARTIAL_OBJECT_ABSENT
                            ? fake_object->item.grace_s
                            : POD_GRACE_S;
        int64_t grace_s = call->sets_grace ? call->grace_s : own_s;
        fake_objects_delete(fake, fake_object, grace_s);
        fake_objects_report(fake, "Pod %s is %s with %" PRId64 "s", call->name, verb, grace_s);
    } else {
        fake_objects_delete(fake, fake_object, 0);
        if (fake_object->kind == FAKE_LEASE) { /* It has no finalizer. */
            vector_remove(&fake->objects[FAKE_LEASE], fake_object);
        }
        fake_objects_report(fake, "%s %s is %s", FAKE_KINDS[fake_object->kind], call->name, verb);
    }
    return replied(OUTCOME_DONE, "");
}

static struct reply answer_by_name(struct fake_objects *fake, enum fake_kind kind,
                                   const struct dynamic_request *call, struct arena *arena)
{
    struct fake_object *fake_object = fake_objects_find(fake, kind, call->name);
    const char *namespace = call->resource.namespace != NULL ? call->resource.namespace : "";
    if (fake_object == NULL || !string_equal(namespace, fake_object->item.namespace)) {
        return replied(OUTCOME_GONE, "404: not found");
    }
    if (call->verb == VERB_GET) {
        struct reply reply = replied(OUTCOME_DONE, "");
        *ARENA_APPEND(arena, &reply.answer.items) = fake_object->item;
        return reply;
    }
    return call->verb == VERB_PATCH ? patch(fake, fake_object, call)
                                    : remove_object(fake, fake_object, call);
}

struct reply fake_objects_answer(void *self, const struct dynamic_request *call,
                                 struct arena *arena)
{
    struct fake_objects *fake = self;
    if (string_equal(call->resource.plural, "nodes")) {
        return list_node(fake, call, arena);
    }
    if (string_equal(call->resource.plural, "volumeattachments") ||
        string_equal(call->resource.plural, "persistentvolumeclaims") ||
        string_equal(call->resource.plural, "poddisruptionbudgets")) {
        return fake->others.answer != NULL ? fake->others.answer(fake->others.self, call, arena)
                                           : replied(OUTCOME_DONE, "");
    }
    enum fake_kind kind = kind_at(fake, call);
    if (kind == FAKE_KIND_COUNT) {
        return replied(OUTCOME_GONE, "404: the server could not find the requested resource");
    }
    if (call->verb == VERB_DISCOVER) {
        struct reply reply = replied(OUTCOME_DONE, "");
        reply.answer.plural = PLURALS[kind];
        return reply;
    }
    if (fake->forbidden[kind]) {
        struct reply reply = replied(OUTCOME_REJECTED, "403: forbidden");
        reply.forbidden = true;
        return reply;
    }
    if (call->verb == VERB_LIST) {
        return list(fake, kind, call, arena);
    }
    return call->verb == VERB_CREATE ? create(fake, kind, call)
                                     : answer_by_name(fake, kind, call, arena);
}
