#include "adapters/codec/api/dynamic_http.h"

#include "adapters/codec/api/http_status.h"
#include "adapters/codec/api/json_split.h"
#include "adapters/codec/api/list_page.h"
#include "adapters/codec/api/media_type.h"
#include "adapters/codec/object/lease_json.h"
#include "adapters/codec/object/node_json.h"
#include "adapters/codec/object/partial_object_json.h"
#include "core/base/limits.h"

/* A page is held whole. A small one fits the limit on its body, however large its object is: etcd
 * stores 1.5 MiB at most, and JSON can take six bytes for one. */
#define SMALL_PAGE_BYTES_MAX (2 * LIMIT_OBJECT_BYTES)

enum {
    PAGE_ITEMS = 40,
    FILTERED_PAGE_ITEMS = 500,
    SMALL_PAGE_ITEMS = 1
};

static struct api_request list_request(struct api_request http, const struct dynamic_request *call)
{
    int items = call->on_node != NULL ? FILTERED_PAGE_ITEMS : PAGE_ITEMS;
    if (call->from_cache) {
        request_path_parameter(&http.path, "resourceVersion", "0");
    } else {
        buffer_format(&http.path, "&limit=%d", call->small_pages ? SMALL_PAGE_ITEMS : items);
    }
    request_path_parameter(&http.path, "labelSelector", call->label_selector);
    request_path_parameter(&http.path, "fieldSelector", call->field_selector);
    request_path_parameter(&http.path, "continue", call->page);
    http.reply_bytes_max = call->small_pages ? SMALL_PAGE_BYTES_MAX : 0;
    return http;
}

static json_t *metadata_of(const struct dynamic_request *call)
{
    json_t *metadata = json_object();
    if (call->labels.count > 0) {
        json_put(metadata, "labels", string_map_to_json(call->labels));
    }
    if (call->annotations.count > 0) {
        json_put(metadata, "annotations", string_map_to_json(call->annotations));
    }
    return metadata;
}

/* NULL if the call sets none. */
static json_t *spec_of(const struct dynamic_request *call)
{
    if (call->lease.holder != NULL) {
        struct lease lease = call->lease;
        lease.name = call->name;
        json_auto_t *whole = lease_to_json(&lease);
        return json_incref(json_object_get(whole, "spec"));
    }
    if (call->sets_replicas) {
        return json_pack("{sI}", "replicas", (json_int_t)call->replicas);
    }
    return call->payload != NULL ? json_loads(call->payload, 0, NULL) : NULL;
}

static json_t *creation_body(const struct dynamic_request *call)
{
    const struct owner *owner = &call->owner;
    json_t *metadata = metadata_of(call);
    json_put_string(metadata, "name", call->name);
    json_put(metadata, "ownerReferences",
             json_pack("[{so so so so}]", "apiVersion", json_from_string(owner->api_version),
                       "kind", json_from_string(owner->kind), "name", json_from_string(owner->name),
                       "uid", json_from_string(owner->uid)));
    json_t *spec = spec_of(call);
    return json_pack("{so so so so}", "apiVersion", json_from_string(call->resource.api_version),
                     "kind", json_from_string(call->resource.kind), "metadata", metadata, "spec",
                     spec != NULL ? spec : json_object());
}

static json_t *patch_body(const struct dynamic_request *call)
{
    assert(request_version_is_exact(call->resource_version));
    json_t *metadata = metadata_of(call);
    json_put_string(metadata, "resourceVersion", call->resource_version);
    return json_pack("{so so*}", "metadata", metadata, "spec", spec_of(call));
}

/* A merge patch would replace the whole list. A stale version is a conflict here too. */
static json_t *topology_patch_body(const struct dynamic_request *call)
{
    assert(request_version_is_exact(call->resource_version));
    json_t *path = json_sprintf("/spec/topology/workers/machineDeployments/%zu/replicas",
                                call->topology_index);
    return json_pack("[{ss ss so} {ss so sI}]", "op", "replace", "path",
                     "/metadata/resourceVersion", "value", json_from_string(call->resource_version),
                     "op", "replace", "path", path, "value", (json_int_t)call->replicas);
}

static json_t *delete_options(const struct dynamic_request *call)
{
    json_t *options = json_pack("{s{so}}", "preconditions", "uid", json_from_string(call->uid));
    json_put_optional(JSON_AT(options, "preconditions"), "resourceVersion", call->resource_version);
    if (call->sets_grace) {
        json_put(options, "gracePeriodSeconds", json_integer(call->grace_s));
    }
    return options;
}

static json_t *eviction_body(const struct dynamic_request *call)
{
    return json_pack("{ss ss s{so} so}", "apiVersion", "policy/v1", "kind", "Eviction", "metadata",
                     "name", json_from_string(call->name), "deleteOptions", delete_options(call));
}

struct api_request dynamic_request_encode(const struct dynamic_request *call, int64_t timeout_ms)
{
    const struct resource_ref *resource = &call->resource;
    struct api_path path = {resource->api_version, resource->namespace, resource->plural,
                            call->verb != VERB_CREATE ? call->name : NULL,
                            call->verb == VERB_EVICT ? "eviction" : NULL};
    struct api_path group = {.api_version = resource->api_version};
    struct api_request http =
        api_request_new(call->verb == VERB_DISCOVER ? group : path, timeout_ms);
    switch (call->verb) {
    case VERB_DISCOVER:
    case VERB_GET:
        return api_request_read(http);
    case VERB_LIST:
        return list_request(api_request_read(http), call);
    case VERB_CREATE:
        return api_request_write(http, "POST", MEDIA_JSON, creation_body(call));
    case VERB_PATCH:
        return call->in_topology
                   ? api_request_write(http, "PATCH", MEDIA_JSON_PATCH, topology_patch_body(call))
                   : api_request_write(http, "PATCH", MEDIA_MERGE_PATCH, patch_body(call));
    case VERB_DELETE:
        return api_request_write(http, "DELETE", MEDIA_JSON, delete_options(call));
    case VERB_EVICT:
        return api_request_write(http, "POST", MEDIA_JSON, eviction_body(call));
    }
    panic("verb out of range");
}

/* The plural of the kind itself, not of one of its subresources; "" if it is not listed. */
static const char *plural_in(const json_t *discovery, const char *kind)
{
    const json_t *resources = json_object_get(discovery, "resources");
    for (size_t i = 0; i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        if (string_equal(json_string_at(resource, "kind"), kind) &&
            strchr(json_string_at(resource, "name"), '/') == NULL) {
            return json_string_at(resource, "name");
        }
    }
    return "";
}

struct destination {
    struct arena *arena;
    struct partial_objects *items;
    const struct dynamic_request *call;
};

static bool append(const struct destination *destination, struct partial_object item,
                   struct error *error)
{
    *ARENA_APPEND(destination->arena, destination->items) = item;
    return (item.name[0] != '\0' && request_version_is_exact(item.resource_version)) ||
           error_set(error, "an object has no name or resourceVersion");
}

static bool is_about(const struct dynamic_request *call, const char *api_version, const char *kind)
{
    return string_equal(call->resource.api_version, api_version) &&
           string_equal(call->resource.kind, kind);
}

static bool add_item(void *context, const json_t *json, struct error *error)
{
    const struct destination *destination = context;
    const struct dynamic_request *call = destination->call;
    const char *node = json_string_at(json_object_get(json, "spec"), "nodeName");
    if (call->on_node != NULL && !string_equal(node, call->on_node)) {
        return true;
    }
    if (is_about(call, "v1", "Pod")) {
        return append(destination, listed_pod_from_json(json, destination->arena), error);
    }
    if (is_about(call, "policy/v1", "PodDisruptionBudget")) {
        return append(destination, listed_budget_from_json(json, destination->arena), error);
    }
    return append(destination, partial_object_from_json(json, destination->arena), error);
}

static bool add_unreadable(void *context, const json_t *identity, const char *cause,
                           struct error *error)
{
    const struct destination *destination = context;
    return append(destination, partial_object_unreadable(identity, cause, destination->arena),
                  error);
}

/* An answer that is not what was asked for must not pass for an empty one. */
static bool read_answer(struct arena *arena, const struct dynamic_request *call, struct span body,
                        struct answer *answer, struct error *error)
{
    struct destination destination = {arena, &answer->items, call};
    if (verb_writes(call->verb)) { /* A proxy's own page can come with a 200. */
        return json_split_member(body, "metadata").length > 0 ||
               error_set(error, "it is not a Kubernetes object");
    }
    if (call->verb == VERB_LIST) {
        /* Only what is read is parsed: a tenant's pod can be megabytes of tiny values. */
        struct list_page_sink sink = {&destination, .accept = add_item};
        if (!is_about(call, "policy/v1", "PodDisruptionBudget")) {
            sink.keep = schema_keep(PARTIAL_OBJECT_FIELDS, arena);
        }
        sink.accept_unreadable = is_about(call, "v1", "Pod") ? add_unreadable : NULL;
        return list_page_read(body, sink, arena, &answer->next_page, error);
    }
    json_auto_t *json = NULL;
    if (!json_split_parse(body, &json, error)) {
        return false;
    }
    if (call->verb == VERB_GET) {
        return add_item(&destination, json, error);
    }
    answer->plural = arena_string(arena, plural_in(json, call->resource.kind));
    return json_object_get(json, "resources") != NULL || error_set(error, "it lists no resources");
}

/* The server reports a budget's refusal as throttling, and two budgets as its own failure. Webhooks
 * put an eviction off with a 429 too, but only real throttling says when to come back. */
static void read_eviction_failure(struct arena *arena, const struct api_response *response,
                                  struct reply *reply)
{
    json_auto_t *json = NULL;
    struct error ignored;
    if (!json_split_parse(response->body, &json, &ignored)) {
        return;
    }
    const char *refusal = NULL;
    const json_t *causes = JSON_AT(json, "details", "causes");
    for (size_t i = 0; i < json_array_size(causes); i++) {
        if (string_equal(json_string_at(json_array_get(causes, i), "reason"), "DisruptionBudget")) {
            refusal = json_string_at(json_array_get(causes, i), "message");
        }
    }
    if (strstr(json_string_at(json, "message"), "more than one PodDisruptionBudget") != NULL) {
        refusal = "more than one PodDisruptionBudget selects it, and Kubernetes evicts no such pod";
    }
    if (refusal != NULL || (response->code == HTTP_TOO_MANY && reply->retry_after_ms == 0)) {
        reply->outcome = OUTCOME_REJECTED;
        reply->retry_after_ms = 0;
    }
    if (refusal != NULL && refusal[0] != '\0') {
        reply->message = arena_string_cut(arena, refusal, sizeof ignored.message);
    }
}

struct reply dynamic_reply_decode(struct arena *arena, uint64_t id,
                                  const struct dynamic_request *call,
                                  const struct api_response *response)
{
    if (response->code < 200 || response->code >= 300) {
        struct reply failure = reply_decode(arena, id, REQUEST_DYNAMIC, response);
        if (call->verb == VERB_EVICT) {
            read_eviction_failure(arena, response, &failure);
        } else if (call->verb == VERB_DISCOVER && response->code == HTTP_NOT_FOUND) {
            failure.outcome = OUTCOME_GONE; /* An unknown group gets a plain-text 404. */
        }
        return failure;
    }
    struct reply reply = {id,
                          REQUEST_DYNAMIC,
                          OUTCOME_DONE,
                          .message = "",
                          .resource_version = "",
                          .answer = {.next_page = "", .plural = ""}};
    struct error error;
    if (!read_answer(arena, call, response->body, &reply.answer, &error)) {
        reply.outcome = OUTCOME_UNKNOWN;
        reply.message = arena_format(arena, "the answer cannot be read: %s", error.message);
    } else if (call->verb == VERB_DISCOVER && reply.answer.plural[0] == '\0') {
        reply.outcome = OUTCOME_GONE;
        reply.message = "not served";
    }
    return reply;
}
