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

static struct api_request encode(const struct kube_request_sync *call)
{
    struct api_request request = {.method = call->method,
                                  .accept = call->accept != NULL ? call->accept : MEDIA_JSON};
    buffer_append_string(&request.path, call->path);
    if (call->body != NULL) {
        request.content_type = call->content_type != NULL ? call->content_type : MEDIA_JSON;
        buffer_append_string(&request.body, call->body);
    }
    return request;
}

static int64_t left_ms(int64_t deadline_ms)
{
    return max_i64(1, deadline_ms - system_now().monotonic_ms);
}

static bool attempt(struct kube_client *client, const struct kube_request_sync *call,
                    int64_t deadline_ms, struct kube_response *response, uint64_t *generation,
                    struct error *error)
{
    struct transfer transfer;
    transfer_init(&transfer, client, take_idle_handle(client), encode(call), left_ms(deadline_ms));
    if (call->body_bytes_max != 0) {
        transfer.body_bytes_max = call->body_bytes_max;
    }
    CURLcode code = curl_easy_perform(transfer.handle);
    transfer_account(&transfer);
    *generation = transfer.credential_generation;
    *response = (struct kube_response){0};
    if (code == CURLE_OK) {
        *response = (struct kube_response){transfer_status(&transfer), transfer.body};
        transfer.body = (struct buffer){0};
    } else {
        error_set(error, "%s: %s", client->config.server, transfer_failure(&transfer, code));
    }
    keep_handle(client, &transfer);
    transfer_fini(&transfer);
    return code == CURLE_OK;
}

bool kube_request_sync(struct kube_client *client, const struct kube_request_sync *call,
                       struct kube_response *response, struct error *error)
{
    int64_t deadline_ms =
        system_now().monotonic_ms + (call->timeout_ms != 0 ? call->timeout_ms : DEFAULT_TIMEOUT_MS);
    uint64_t generation = 0;
    if (!attempt(client, call, deadline_ms, response, &generation, error)) {
        return false;
    }
    if (response->status != HTTP_UNAUTHORIZED ||
        !credentials_await_newer(client->credentials, generation, left_ms(deadline_ms))) {
        return true;
    }
    kube_response_fini(response);
    return attempt(client, call, deadline_ms, response, &generation, error);
}

void kube_response_fini(struct kube_response *response)
{
    buffer_fini(&response->body);
}

bool kube_response_check(const struct kube_response *response, struct error *error)
{
    if (response->status / 100 == 2) {
        return true;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *body = buffer_string(&response->body);
    struct api_response whole = {.code = response->status,
                                 .content_type = body[0] == '{' ? MEDIA_JSON : "text/plain",
                                 .body = body,
                                 .body_bytes = response->body.length};
    struct api_status status = api_status_decode(&arena, &whole);
    return error_set(error, "%s", api_status_describe(&arena, &status));
}
