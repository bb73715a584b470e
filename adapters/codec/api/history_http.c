#include "adapters/codec/api/history_http.h"

#include "adapters/codec/api/json_split.h"
#include "adapters/codec/api/list_page.h"
#include "adapters/codec/api/media_type.h"
#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/node_repair.h"
#include "core/model/annotations.h"
#include "core/model/syntax.h"

/* For `kubectl get noderepairs -l`. */
#define LABEL_NODE ANNOTATION_PREFIX "node"

enum {
    PAGE_ITEMS = 20 /* A page is held whole. */
};

static json_t *creation_body(const struct node_repair *repair)
{
    json_t *body = schema_write(NODE_REPAIR_FIELDS, repair);
    json_put_string(body, "apiVersion", WARDEN_API);
    json_put_string(body, "kind", NODE_REPAIR_KIND);
    json_t *metadata = json_pack("{so}", "name", json_from_string(repair->name));
    struct error too_long;
    if (syntax_check_label_value(repair->node_name, &too_long)) {
        json_put(metadata, "labels", json_pack("{ss}", LABEL_NODE, repair->node_name));
    }
    json_put(body, "metadata", metadata);
    return body;
}

/* A merge patch keeps the labels and annotations that people have added. */
static json_t *patch_body(const struct node_repair *repair)
{
    json_t *body = schema_write(NODE_REPAIR_FIELDS, repair);
    (void)json_object_del(body, "spec");
    if (!node_repair_has_ended(repair)) {
        json_put(json_object_get(body, "status"), "endTime", json_null());
    }
    return body;
}

struct api_request history_request_encode(const struct history_request *call, int64_t timeout_ms)
{
    bool named = call->verb != HISTORY_LIST && call->verb != HISTORY_CREATE;
    struct api_path path = {WARDEN_API, NULL, NODE_REPAIR_PLURAL,
                            .name = named ? call->name : NULL};
    struct api_request http = api_request_new(path, timeout_ms);
    switch (call->verb) {
    case HISTORY_LIST:
        http = api_request_read(http);
        buffer_format(&http.path, "&limit=%d&continue=", PAGE_ITEMS);
        request_path_escape(&http.path, call->page);
        return http;
    case HISTORY_GET:
        return api_request_read(http);
    case HISTORY_CREATE:
        return api_request_write(http, "POST", MEDIA_JSON, creation_body(call->repair));
    case HISTORY_UPDATE:
        return api_request_write(http, "PATCH", MEDIA_MERGE_PATCH, patch_body(call->repair));
    case HISTORY_DELETE:
        return api_request_write(http, "DELETE", MEDIA_JSON, json_object());
    }
    panic("verb out of range");
}

struct destination {
    struct arena *arena;
    struct node_repairs *items;
};

/* A NodeRepair that a person has edited is read as far as it can be, so that it is still pruned. */
static bool add_item(void *context, const json_t *json, struct error *error)
{
    const struct destination *destination = context;
    struct node_repair *repair = ARENA_APPEND(destination->arena, destination->items);
    struct error fault;
    if (!schema_read(NODE_REPAIR_FIELDS, json, "", SCHEMA_LENIENT, destination->arena, repair,
                     &fault) &&
        repair->outcome == NODE_REPAIR_IN_PROGRESS) {
        repair->outcome = NODE_REPAIR_UNKNOWN;
    }
    return (repair->name[0] != '\0' && repair->resource_version[0] != '\0') ||
           error_set(error, "an object has no name or resourceVersion");
}

bool history_answer_decode(struct arena *arena, struct span body, struct history_answer *answer,
                           struct error *error)
{
    *answer = (struct history_answer){.next_page = ""};
    struct destination destination = {arena, &answer->items};
    const char *kind = json_split_text(arena, json_split_member(body, "kind"));
    if (string_equal(kind, NODE_REPAIR_KIND "List")) {
        struct list_page_sink sink = {.context = &destination,
                                      .accept = add_item,
                                      .keep = schema_keep(NODE_REPAIR_FIELDS, arena)};
        return list_page_read(body, sink, arena, &answer->next_page, error);
    }
    if (string_equal(kind, NODE_REPAIR_KIND)) {
        json_auto_t *json = NULL;
        return json_split_parse(body, &json, error) && add_item(&destination, json, error);
    }
    return string_equal(kind, "Status") || error_set(error, "it is not a Kubernetes object");
}
