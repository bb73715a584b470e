#include "adapters/codec/api/command_http.h"

#include "adapters/codec/api/media_type.h"
#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/node_json.h"
#include "adapters/codec/object/object_json.h"
#include "core/repair/slow_start.h"

/* Outlasts a webhook that does not answer. */
#define COMMAND_TIMEOUT_MS (30 * SECOND_MS)

static struct api_request merge_patch(struct reference object, const char *subresource,
                                      json_t *body)
{
    return api_request_write(
        api_request_of_kind(object.kind, object.name, subresource, COMMAND_TIMEOUT_MS), "PATCH",
        MEDIA_MERGE_PATCH, body);
}

struct api_request command_encode_get(enum kind kind, const char *name)
{
    return api_request_of_kind(kind, name, NULL, COMMAND_TIMEOUT_MS);
}

struct api_request command_encode_pause(struct reference object, bool paused)
{
    return merge_patch(object, NULL,
                       json_pack("{s{so}}", "spec", "paused", paused ? json_true() : json_null()));
}

struct api_request command_encode_forget_failures(struct reference object)
{
    return merge_patch(object, "status", json_pack("{s{si}}", "status", STATUS_FAILED_REPAIRS, 0));
}

struct api_request command_encode_create_maintenance(const char *name,
                                                     const struct maintenance *spec)
{
    const char *prefix = spec->action == MAINTENANCE_REBOOT ? "reboot-" : "drain-";
    json_t *metadata = json_object();
    json_put_string(metadata, name != NULL ? "name" : "generateName", name != NULL ? name : prefix);
    json_t *fields = json_pack("{soss}", "nodeNames", json_from_string_list(spec->node_names),
                               "action", MAINTENANCE_ACTIONS[spec->action]);
    json_put_optional(fields, "reason", spec->reason[0] != '\0' ? spec->reason : NULL);
    json_t *body =
        json_pack("{ss ss so so}", "apiVersion", WARDEN_API, "kind",
                  kind_names(KIND_MAINTENANCE)->kind, "metadata", metadata, "spec", fields);
    return api_request_write(command_encode_get(KIND_MAINTENANCE, NULL), "POST", MEDIA_JSON, body);
}

struct api_request command_encode_annotate(const struct node *node, const char *key,
                                           const char *value)
{
    return merge_patch((struct reference){KIND_NODE, node->name, node->uid}, NULL,
                       json_pack("{s{sos{so}}}", "metadata", "uid", json_from_string(node->uid),
                                 "annotations", key, json_from_string(value)));
}

struct api_request command_encode_list_names(enum kind kind, const char *label_selector)
{
    struct api_request http = command_encode_get(kind, NULL);
    http.accept = MEDIA_JSON ";as=Table;g=meta.k8s.io;v=v1";
    buffer_append_string(&http.path, "?includeObject=None");
    request_path_parameter(&http.path, "labelSelector", label_selector);
    return http;
}

bool command_decode_names(const struct buffer *body, struct arena *arena, struct string_list *names,
                          struct error *error)
{
    json_auto_t *table = NULL;
    if (!json_parse(buffer_string(body), body->length, &table, error)) {
        return false;
    }
    const json_t *rows = json_object_get(table, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *name = json_array_get(json_object_get(json_array_get(rows, i), "cells"), 0);
        if (!json_is_string(name)) {
            return error_set(error, "a row of the answer has no name");
        }
        *ARENA_APPEND(arena, names) = arena_string(arena, json_string_value(name));
    }
    return string_equal(json_string_at(table, "kind"), "Table") ||
           error_set(error, "the answer is not a table");
}

bool command_decode_node(const struct buffer *body, struct arena *arena, struct node *node,
                         struct error *error)
{
    json_auto_t *json = NULL;
    return json_parse(buffer_string(body), body->length, &json, error) &&
           node_from_json(json, arena, node, error);
}

bool command_decode_object(const struct buffer *body, enum kind kind, struct object **object,
                           struct error *error)
{
    json_auto_t *json = NULL;
    return json_parse(buffer_string(body), body->length, &json, error) &&
           object_from_json(kind, json, SCHEMA_LENIENT, object, error);
}
