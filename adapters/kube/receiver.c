#include "adapters/kube/receiver.h"

#include <string.h>

#include "adapters/kube/client_config.h"
#include "adapters/kube/endpoint.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* It is reached as an API server with no authority of its own would be: by the system's
 * authorities, and through the proxy that the environment names. */
struct destination {
    struct kubeconfig config;
    struct endpoint endpoint;
};

static bool is_url(const char *text)
{
    CURLU *url = curl_url();
    assert(url != NULL);
    bool is_valid = curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
    curl_url_cleanup(url);
    return is_valid &&
           (string_starts_with(text, "https://") || string_starts_with(text, "http://"));
}

static bool locate(const char *path, struct arena *arena, struct destination *destination,
                   struct error *error)
{
    if (strstr(path, "://") != NULL) {
        return error_set(error, "give the name of a file that holds the URL, which is a secret");
    }
    const char *url = NULL;
    if (!client_config_read_file(path, arena, &url, error)) {
        return false;
    }
    url += string_starts_with(url, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    destination->config.server = url;
    if (!is_url(url)) {
        return error_set(error, "%s must hold one http:// or https:// URL, and nothing else", path);
    }
    return endpoint_plan(&destination->config, arena, &destination->endpoint, error);
}

bool receiver_check(const struct receiver *receiver, struct error *error)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct destination destination = {0};
    if (!locate(receiver->url_path, &arena, &destination, error)) {
        return false;
    }
    return !string_starts_with(destination.config.server, "https://") ||
           tls_system_has_authorities() ||
           error_set(error, "this system has no certificate authorities to verify the receiver "
                            "with; name a bundle of them in $SSL_CERT_FILE");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is curl's. */
static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes, (void)context;
    return size * count;
}

static int on_progress(void *receiver, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    return atomic_load(&((struct receiver *)receiver)->cancelled);
}

static struct post_result result_of(CURL *handle, CURLcode code, const struct tls_client *tls,
                                    struct error *error)
{
    long status = 0;
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after_s);
    if (status >= 200 && status < 300) {
        return (struct post_result){.outcome = POST_DELIVERED};
    }
    if (code != CURLE_OK) { /* curl's longer message names the host. */
        error_set(error, "%s",
                  tls->rejected ? "the receiver's certificate is not trusted for its name; a "
                                  "private authority goes in $SSL_CERT_FILE"
                                : curl_easy_strerror(code));
        return (struct post_result){.outcome = POST_FAILED};
    }
    error_set(error, "the receiver answered %ld", status);
    bool may_pass = status >= 500 || status == 408 || status == 429;
    return (struct post_result){may_pass ? POST_FAILED : POST_REFUSED,
                                min_i64(retry_after_s, DAY_MS / SECOND_MS) * SECOND_MS};
}

struct post_result receiver_post(struct receiver *receiver, const char *json, struct error *error)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct destination destination = {0};
    if (!locate(receiver->url_path, &arena, &destination, error)) {
        return (struct post_result){.outcome = POST_FAILED};
    }
    struct tls_client tls = {.config = &destination.config,
                             .server_name = destination.endpoint.server_name};
    CURL *handle = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    assert(handle != NULL && headers != NULL);
    curl_easy_setopt(handle, CURLOPT_URL, destination.config.server);
    endpoint_configure(&destination.endpoint, &tls, handle);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, json);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)receiver->timeout_ms);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, receiver);

    struct post_result result = result_of(handle, curl_easy_perform(handle), &tls, error);
    curl_easy_cleanup(handle);
    curl_slist_free_all(headers);
    return result;
}
