#include "adapters/kube/installation.h"

#include "adapters/codec/api/dynamic_http.h"
#include "adapters/codec/object/lease_json.h"
#include "adapters/kube/request_sync.h"
#include "core/election/election.h"

#define OUR_NAMESPACE "node-warden-system"
#define OUR_LABEL "?labelSelector=app.kubernetes.io%2Fname%3Dnode-warden"
#define DELETE_TIMEOUT_MS (10 * SECOND_MS)
#define ADMISSION_API "admissionregistration.k8s.io/v1"

/* Succeeds with a status of 2xx, 403 or 404. */
static bool get(struct kube_client *client, struct api_path path, const char *query,
                struct kube_response *response, struct error *error)
{
    struct api_request request = api_request_new(path, 0);
    buffer_append_string(&request.path, query);
    return kube_request_sync(client, request, response, error) ||
           response->status == HTTP_FORBIDDEN || response->status == HTTP_NOT_FOUND;
}

/* In every namespace if that is NULL. */
static bool read_leases(struct kube_client *client, const char *namespace, struct arena *arena,
                        struct leases *leases, bool *forbidden, struct error *error)
{
    struct api_path path = {LEASE_API_VERSION, namespace, "leases",
                            .name = namespace != NULL ? ELECTION_LEASE_NAME : NULL};
    const char *query =
        namespace != NULL ? "" : "?fieldSelector=metadata.name%3D" ELECTION_LEASE_NAME;
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    if (!get(client, path, query, &response, error)) {
        return false;
    }
    *forbidden = *forbidden && response.status == HTTP_FORBIDDEN;
    return response.status != HTTP_OK ||
           installation_decode_leases(&response.body, arena, leases, error);
}

bool installation_find_leases(struct kube_client *client, struct arena *arena,
                              struct leases *leases, bool *forbidden, struct error *error)
{
    *leases = (struct leases){0};
    *forbidden = true;
    if (!read_leases(client, NULL, arena, leases, forbidden, error)) {
        return false;
    }
    const char *own = kube_client_namespace(client);
    return !*forbidden || (read_leases(client, OUR_NAMESPACE, arena, leases, forbidden, error) &&
                           (own == NULL || string_equal(own, OUR_NAMESPACE) ||
                            read_leases(client, own, arena, leases, forbidden, error)));
}

/* A Service or Deployment that we may not read is assumed to exist. */
static bool check_orphaned(struct kube_client *client,
                           const struct webhook_registration *registration, bool *orphaned,
                           struct error *error)
{
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    const char *namespace = registration->service_namespace;
    struct api_path service = {"v1", namespace, "services", .name = registration->service_name};
    if (!get(client, service, "", &response, error)) {
        return false;
    }
    *orphaned = response.status == HTTP_NOT_FOUND;
    if (*orphaned) {
        return true;
    }
    size_t count = 1;
    struct api_path deployments = {"apps/v1", namespace, .plural = "deployments"};
    if (!get(client, deployments, OUR_LABEL, &response, error) ||
        (response.status == HTTP_OK && !installation_decode_count(&response.body, &count, error))) {
        return false;
    }
    *orphaned = count == 0;
    return true;
}

bool installation_find_orphans(struct kube_client *client, const char *resource,
                               struct arena *arena, struct webhook_registrations *orphans,
                               bool *forbidden, struct error *error)
{
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    struct webhook_registrations ours = {0};
    *orphans = (struct webhook_registrations){0};
    if (!get(client, (struct api_path){ADMISSION_API, .plural = resource}, OUR_LABEL, &response,
             error) ||
        (response.status == HTTP_OK &&
         !installation_decode_webhooks(&response.body, arena, &ours, error))) {
        return false;
    }
    *forbidden = response.status == HTTP_FORBIDDEN;
    for (size_t i = 0; i < ours.count; i++) {
        bool orphaned = false;
        if (!check_orphaned(client, &ours.items[i], &orphaned, error)) {
            return false;
        }
        if (orphaned) {
            *ARENA_APPEND(arena, orphans) = ours.items[i];
        }
    }
    return true;
}

bool installation_delete_orphan(struct kube_client *client, const char *resource,
                                const struct webhook_registration *orphan, struct error *error)
{
    /* The uid spares a configuration that was made again meanwhile. */
    struct dynamic_request call = {VERB_DELETE,
                                   {.api_version = ADMISSION_API, .plural = resource},
                                   orphan->name,
                                   .uid = orphan->uid};
    CLEANUP(kube_response_fini) struct kube_response response = {0};
    return kube_request_sync(client, dynamic_request_encode(&call, DELETE_TIMEOUT_MS), &response,
                             error) ||
           response.status == HTTP_NOT_FOUND;
}
