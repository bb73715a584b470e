#include <criterion/criterion.h>

#include "adapters/codec/api/media_type.h"
#include "adapters/codec/json/tree.h"
#include "adapters/kube/cluster.h"
#include "adapters/kube/request_sync.h"
#include "adapters/memory/discard.h"
#include "adapters/system/clock.h"
#include "core/base/memory.h"
#include "core/model/timestamp.h"
#include "test/contract/backend.h"

struct on_server {
    struct kube_client *client;
    struct kube_cluster *cluster;
};

static int64_t monotonic_ms(void *self)
{
    (void)self;
    return system_now().monotonic_ms;
}

static void call(struct on_server *backend, const char *method, enum kind kind, const char *item,
                 const json_t *body)
{
    const struct kind_names *names = kind_names(kind);
    struct api_request request = {method, .accept = MEDIA_JSON};
    buffer_format(&request.path, "/%s/%s/%s/%s",
                  string_equal(names->api_version, "v1") ? "api" : "apis", names->api_version,
                  names->plural, item);
    if (body != NULL) {
        request.content_type = string_equal(method, "PATCH") ? MEDIA_MERGE_PATCH : MEDIA_JSON;
        json_print(&request.body, body);
    }
    struct kube_response response = {0};
    struct error error;
    cr_assert(kube_request_sync(backend->client, request, &response, &error), "%s %s/%s: %s",
              method, names->plural, item, error.message);
    kube_response_fini(&response);
}

static void create(void *self, enum kind kind, const json_t *manifest)
{
    call(self, "POST", kind, "", manifest);
}

static void apply(void *self, enum kind kind, const json_t *manifest)
{
    call(self, "PATCH", kind, json_string_at(json_object_get(manifest, "metadata"), "name"),
         manifest);
}

static void heartbeat(void *self, const char *node)
{
    struct buffer item = {0};
    buffer_format(&item, "%s/status", node);
    json_auto_t *patch = json_pack("{s{s{ss}}}", "status", "nodeInfo", "machineID",
                                   timestamp_format(system_now().wall_ms, 3).text);
    call(self, "PATCH", KIND_NODE, item.bytes, patch);
    buffer_fini(&item);
}

static void delete_item(void *self, enum kind kind, const char *name)
{
    call(self, "DELETE", kind, name, NULL);
}

static void close_backend(void *self)
{
    struct on_server *backend = self;
    kube_cluster_free(backend->cluster);
    kube_client_free(backend->client);
    free(backend);
}

struct backend backend_on_server(const char *kubeconfig)
{
    struct on_server *self = memory_new(sizeof *self);
    struct error error;
    self->client = kube_client_new((struct kube_source){.kubeconfig = kubeconfig},
                                   discard_log_port(), (struct metrics_port){0}, &error);
    cr_assert(self->client != NULL, "%s", error.message);
    self->cluster = kube_cluster_new(self->client, "contract");
    return (struct backend){self,         kube_cluster_port(self->cluster),
                            monotonic_ms, create,
                            apply,        heartbeat,
                            delete_item,  close_backend};
}
