#include "adapters/kube/request_sync.h"

#include "adapters/codec/api/media_type.h"
#include "adapters/kube/client_state.h"
#include "adapters/kube/transfer.h"
#include "adapters/system/clock.h"

#define DEFAULT_TIMEOUT_MS (10 * SECOND_MS)

enum {
    IDLE_HANDLES_MAX = 2,
};

static CURL *take_idle_handle(struct kube_client *client)
{
    CURL *handle = NULL;
    pthread_mutex_lock(&client->lock);
    if (client->idle_handles.count > 0) {
        handle = client->idle_handles.items[--client->idle_handles.count];
    }
    pthread_mutex_unlock(&client->lock);
    return handle;
}

static void keep_handle(struct kube_client *client, struct transfer *transfer)
{
    curl_easy_reset(transfer->handle);
    pthread_mutex_lock(&client->lock);
    if (client->idle_handles.count < IDLE_HANDLES_MAX) {
        vector_append(&client->idle_handles, transfer->handle);
        transfer->handle = NULL;
    }
    pthread_mutex_unlock(&client->lock);
}

static int64_t left_ms(int64_t deadline_ms)
{
    return max_i64(1, deadline_ms - system_now().monotonic_ms);
}

/* Returns the generation of the credentials that it used. */
static uint64_t attempt(struct kube_client *client, struct api_request request, int64_t deadline_ms,
                        struct kube_response *response, struct error *error)
{
    struct transfer transfer;
    transfer_init(&transfer, client, take_idle_handle(client), request, left_ms(deadline_ms));
    CURLcode code = curl_easy_perform(transfer.handle);
    transfer_account(&transfer);

    kube_response_fini(response);
    if (code == CURLE_OK) {
        *response = (struct kube_response){transfer_status(&transfer), transfer.body};
        transfer.body = (struct buffer){0};
    } else {
        error_set(error, "%s: %s", client->config.server, transfer_failure(&transfer, code));
    }
    uint64_t generation = transfer.credential_generation;
    transfer.request = (struct api_request){0}; /* It may be sent again. */
    keep_handle(client, &transfer);
    transfer_fini(&transfer);
    return generation;
}

bool kube_request_sync(struct kube_client *client, struct api_request request,
                       struct kube_response *response, struct error *error)
{
    int64_t deadline_ms = system_now().monotonic_ms +
                          (request.timeout_ms != 0 ? request.timeout_ms : DEFAULT_TIMEOUT_MS);
    uint64_t generation = attempt(client, request, deadline_ms, response, error);
    if (response->status == HTTP_UNAUTHORIZED &&
        credentials_await_newer(client->credentials, generation, left_ms(deadline_ms))) {
        (void)attempt(client, request, deadline_ms, response, error);
    }
    api_request_fini(&request);
    return response->status != 0 && kube_response_check(response, error);
}

void kube_response_fini(struct kube_response *response)
{
    buffer_fini(&response->body);
    response->status = 0;
}

bool kube_response_check(const struct kube_response *response, struct error *error)
{
    if (response->status / 100 == 2) {
        return true;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    struct span body = span_of(&response->body);
    struct api_response whole = {response->status, body.bytes[0] == '{' ? MEDIA_JSON : NULL,
                                 .body = body};
    struct api_status status = api_status_decode(&arena, &whole);
    return error_set(error, "%s", api_status_describe(&arena, &status));
}
