#include "adapters/codec/api/request_http.h"

#include <inttypes.h>

#include "adapters/codec/api/dynamic_http.h"
#include "adapters/codec/api/history_http.h"
#include "adapters/codec/api/media_type.h"
#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/lease_json.h"
#include "adapters/codec/object/node_json.h"
#include "adapters/codec/object/status_json.h"
#include "core/model/timestamp.h"

static struct api_request patch_request(const struct request *request, const char *subresource,
                                        const char *content_type, json_t *body)
{
    const struct target *target = &request->target;
    assert(target->name[0] != '\0');
    struct api_request http =
        api_request_of_kind(target->kind, target->name, subresource, request->timeout_ms);
    http.accept = ACCEPT_METADATA;
    return api_request_write(http, "PATCH", content_type, body);
}

/* The version that the server applies a write to, and to no other. */
static json_t *version_of(const struct target *target)
{
    assert(request_version_is_exact(target->resource_version));
    return json_from_string(target->resource_version);
}

/* A strategic patch costs the server a tenth less than a merge patch, and here means the same: the
 * taints are one value, and no valid key begins with the "$" of its directives. */
static struct api_request encode_node_patch(const struct request *request)
{
    const struct node_patch *patch = &request->patch;
    json_t *metadata = json_pack("{so}", "resourceVersion", version_of(&request->target));
    json_t *body = json_pack("{so}", "metadata", metadata);
    if (patch->labels.count > 0) {
        json_put(metadata, "labels", string_map_to_json(patch->labels));
    }
    if (patch->annotations.count > 0) {
        json_put(metadata, "annotations", string_map_to_json(patch->annotations));
    }
    json_auto_t *spec = json_object();
    json_put(spec, "taints", patch->sets_taints ? taints_to_json(patch->taints) : NULL);
    json_put(spec, "unschedulable",
             patch->sets_unschedulable ? json_boolean(patch->unschedulable) : NULL);
    json_put(body, "spec", json_object_size(spec) > 0 ? json_incref(spec) : NULL);
    struct api_request http = patch_request(request, NULL, MEDIA_STRATEGIC_PATCH, body);
    /* Every version of Kubernetes has these fields, and checking them is 2% of the write. */
    request_path_parameter(&http.path, "fieldValidation", "Ignore");
    return http;
}

static struct api_request encode_finalizers(const struct request *request)
{
    json_t *body =
        json_pack("{s{so so}}", "metadata", "resourceVersion", version_of(&request->target),
                  "finalizers", json_from_string_list(request->finalizers));
    return patch_request(request, NULL, MEDIA_MERGE_PATCH, body);
}

/* A JSON patch, since a merge patch would keep the fields that the new status lacks. Setting the
 * version makes a stale write a 409, where a `test` of it would be a 422. */
static struct api_request encode_status(const struct request *request)
{
    json_t *body =
        json_pack("[{ssssso}{ssssso}]", "op", "replace", "path", "/metadata/resourceVersion",
                  "value", version_of(&request->target), "op", "add", "path", "/status", "value",
                  status_to_json(&request->status));
    return patch_request(request, "status", MEDIA_JSON_PATCH, body);
}

static json_t *condition_to_json(const struct condition_change *change)
{
    if (change->reason == NULL) {
        return json_pack("{ssss}", "type", change->type, "$patch", "delete");
    }
    json_t *json = json_pack("{ssss}", "type", change->type, "status", "True");
    json_put_string(json, "reason", change->reason);
    json_put_string(json, "message", change->message);
    json_put_string(json, "lastTransitionTime", timestamp_format(change->time_ms, 0).text);
    return json;
}

/* A strategic patch merges conditions by type, and so leaves the others as they are. */
static struct api_request encode_conditions(const struct request *request)
{
    json_t *conditions = json_array();
    for (size_t i = 0; i < request->conditions.count; i++) {
        json_push(conditions, condition_to_json(&request->conditions.items[i]));
    }
    json_t *body = json_pack("{s{so}s{so}}", "metadata", "resourceVersion",
                             version_of(&request->target), "status", "conditions", conditions);
    return patch_request(request, "status", MEDIA_STRATEGIC_PATCH, body);
}

/* `name` is NULL for the collection. */
static struct api_request to_lease(const struct lease *lease, const char *name)
{
    return api_request_new(
        (struct api_path){LEASE_API_VERSION, lease->namespace, "leases", .name = name}, 0);
}

static struct api_request encode_put_lease(const struct lease *lease)
{
    bool exists = lease->resource_version[0] != '\0';
    return api_request_write(to_lease(lease, exists ? lease->name : NULL), exists ? "PUT" : "POST",
                             MEDIA_JSON, lease_to_json(lease));
}

struct api_request request_encode(const struct request *request)
{
    switch (request->type) {
    case REQUEST_PATCH_NODE:
        return encode_node_patch(request);
    case REQUEST_SET_FINALIZERS:
        return encode_finalizers(request);
    case REQUEST_WRITE_STATUS:
        return encode_status(request);
    case REQUEST_SET_CONDITIONS:
        return encode_conditions(request);
    case REQUEST_GET_LEASE:
        return api_request_read(to_lease(&request->lease, request->lease.name));
    case REQUEST_PUT_LEASE:
        return encode_put_lease(&request->lease);
    case REQUEST_DYNAMIC:
        return dynamic_request_encode(&request->call, request->timeout_ms);
    case REQUEST_HISTORY:
        return history_request_encode(&request->history, request->timeout_ms);
    }
    panic("request type out of range");
}

static struct api_request to_stream(enum kind kind)
{
    struct api_request http = api_request_of_kind(kind, NULL, NULL, 0);
    http.accept = kind == KIND_NODE ? MEDIA_PROTOBUF ", " MEDIA_JSON : MEDIA_JSON;
    return http;
}

/* Without a version, since a list at any version may come from a replica that lags. */
struct api_request request_encode_list(enum kind kind, size_t limit, const char *next_page)
{
    struct api_request http = to_stream(kind);
    buffer_format(&http.path, "?limit=%zu", limit);
    request_path_parameter(&http.path, "continue", next_page);
    return http;
}

struct api_request request_encode_watch(enum kind kind, const char *resource_version,
                                        int64_t timeout_s)
{
    assert(request_version_is_exact(resource_version));
    struct api_request http = to_stream(kind);
    buffer_format(&http.path, "?watch=1&allowWatchBookmarks=true&timeoutSeconds=%" PRId64,
                  timeout_s);
    request_path_parameter(&http.path, "resourceVersion", resource_version);
    return http;
}
