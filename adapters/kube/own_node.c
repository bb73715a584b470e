#include "adapters/kube/own_node.h"

#include "adapters/codec/agent/api_json.h"
#include "adapters/codec/api/media_type.h"
#include "adapters/kube/request_sync.h"
#include "adapters/kube/transfer.h"

#define METADATA_ONLY MEDIA_JSON ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1"

enum {
    WATCH_SECONDS = 600,
    PEER_PAGES_MAX = 4, /* Each is one EndpointSlice, of at most 100 endpoints by default. */
};

static bool get_node(void *self, struct agent_conditions *conditions, struct buffer *reboot_request,
                     struct error *error)
{
    const struct own_node *node = self;
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    return kube_request_sync(node->client, api_request_of_kind(KIND_NODE, node->name, NULL, 0),
                             &response, error) &&
           agent_node_decode(span_of(&response.body), conditions, reboot_request, error);
}

static bool write_conditions(void *self, const struct agent_conditions *conditions,
                             struct error *error)
{
    const struct own_node *node = self;
    struct api_request request =
        api_request_with_body(api_request_of_kind(KIND_NODE, node->name, "status", 0), "PATCH",
                              MEDIA_STRATEGIC_PATCH, "");
    request.accept = METADATA_ONLY;
    /* The server gives up before we do, so an old write cannot land after a newer one. */
    buffer_append_string(&request.path, "?timeout=8s&fieldManager=node-warden-agent");
    agent_conditions_encode(conditions, &request.body);
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    return kube_request_sync(node->client, request, &response, error);
}

struct watch {
    struct transfer transfer;
    const char *known;
    bool has_changed;
};

static size_t on_events(char *bytes, size_t size, size_t count, void *context)
{
    struct watch *watch = context;
    struct buffer *body = &watch->transfer.body;
    size_t taken = transfer_gather(&watch->transfer, bytes, size * count);
    while (transfer_status(&watch->transfer) == HTTP_OK && !watch->has_changed) {
        size_t length = strcspn(buffer_string(body), "\n");
        if (length == body->length) {
            break;
        }
        watch->has_changed =
            !agent_event_keeps_request((struct span){body->bytes, length}, watch->known);
        buffer_consume(body, length + 1);
    }
    return watch->has_changed ? CURL_WRITEFUNC_ERROR : taken;
}

/* From version 0 a watch begins with the node as the server's cache has it, so no change is missed.
 * With no version it first waits for that cache to reach etcd's, which on an older etcd fails. */
static bool await_reboot_request(void *self, const char *known, struct error *error)
{
    const struct own_node *node = self;
    struct api_request request = {.method = "GET", .accept = METADATA_ONLY};
    buffer_format(&request.path,
                  "/api/v1/nodes?watch=1&resourceVersion=0&fieldSelector=metadata.name%%3D%s"
                  "&timeoutSeconds=%d",
                  node->name, WATCH_SECONDS);
    struct watch watch = {.known = known};
    struct transfer *transfer = &watch.transfer;
    transfer_init(transfer, node->client, NULL, request, WATCH_SECONDS * SECOND_MS + MINUTE_MS);
    curl_easy_setopt(transfer->handle, CURLOPT_WRITEFUNCTION, on_events);
    curl_easy_setopt(transfer->handle, CURLOPT_WRITEDATA, &watch);
    CURLcode code = curl_easy_perform(transfer->handle);
    transfer_count(transfer);
    struct kube_response response = {transfer_status(transfer), transfer->body};
    bool ended_well =
        code == CURLE_OK
            ? kube_response_check(&response, error)
            : watch.has_changed || error_set(error, "%s", transfer_failure(transfer, code));
    transfer_fini(transfer);
    return ended_well;
}

static bool list_peers(void *self, struct peers *peers, struct error *error)
{
    const struct own_node *node = self;
    const char *namespace = kube_client_namespace(node->client);
    struct api_path path = {"discovery.k8s.io/v1", namespace != NULL ? namespace : "kube-system",
                            .plural = "endpointslices"};
    CLEANUP(buffer_fini) struct buffer next_page = {0};
    *peers = (struct peers){0};
    for (int page = 0; page < PEER_PAGES_MAX; page++) {
        struct api_request request = api_request_new(path, 0);
        buffer_append_string(&request.path, "?limit=1");
        request_path_parameter(&request.path, "labelSelector",
                               "kubernetes.io/service-name=" PROBE_SERVICE);
        request_path_parameter(&request.path, "continue", next_page.bytes);
        CLEANUP(kube_response_fini) struct kube_response response = {0};
        if (!kube_request_sync(node->client, request, &response, error) ||
            !agent_peers_decode(span_of(&response.body), node->name, peers, &next_page, error)) {
            return false;
        }
        if (next_page.length == 0 || peers->candidates >= PEER_CANDIDATES_ENOUGH) {
            break;
        }
    }
    return true;
}

struct own_node_port own_node_port(struct own_node *node)
{
    return (struct own_node_port){node, get_node, write_conditions, await_reboot_request,
                                  list_peers};
}
