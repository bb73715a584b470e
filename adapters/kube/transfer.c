#include "adapters/kube/transfer.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>

#include "adapters/codec/api/http_status.h"
#include "adapters/kube/client_state.h"
#include "adapters/kube/request_metrics.h"
#include "adapters/system/clock.h"
#include "core/base/limits.h"

enum {
    SEND_BUFFER_BYTES = 16384, /* The least that curl takes. Each transfer has one. */
    CONNECT_TIMEOUT_S = 10,
    KEEPALIVE_IDLE_S = 10,
    KEEPALIVE_INTERVAL_S = 5,
    UNACKNOWLEDGED_MAX_MS = 20000, /* Of data or of keepalive probes: then the peer is dead. */
    IDLE_CONNECTION_MAX_S = 60,    /* The server closes them after 90 s. */
};

static int on_socket(void *context, curl_socket_t socket, curlsocktype purpose)
{
    (void)context;
    (void)purpose;
    unsigned limit_ms = UNACKNOWLEDGED_MAX_MS;
    (void)setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &limit_ms, sizeof limit_ms);
    (void)fcntl(socket, F_SETFD, FD_CLOEXEC); /* Not for credential plugins. */
    return CURL_SOCKOPT_OK;
}

/* Runs once the connection is ready and just before the request is written, so that a process that
 * was frozen while it queued or connected sends nothing when it wakes. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is curl's. */
static int on_ready_to_send(void *context, char *server_ip, char *own_ip, int server_port,
                            int own_port)
{
    (void)server_ip, (void)own_ip, (void)server_port, (void)own_port;
    struct transfer *transfer = context;
    transfer->expired = system_now().monotonic_ms >= transfer->expires_ms;
    if (transfer->expired) {
        return CURL_PREREQFUNC_ABORT;
    }
    transfer->sends++;
    return CURL_PREREQFUNC_OK;
}

size_t transfer_gather(struct transfer *transfer, const char *bytes, size_t length)
{
    if (length > transfer->body_bytes_max - transfer->body.length) {
        transfer->overflowed = true;
        return CURL_WRITEFUNC_ERROR;
    }
    buffer_append(&transfer->body, bytes, length);
    return length;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    return transfer_gather(context, bytes, size * count);
}

static void append_line(struct curl_slist **lines, const char *line)
{
    *lines = curl_slist_append(*lines, line);
    assert(*lines != NULL);
}

static void set_pem(CURL *handle, CURLoption option, const char *pem)
{
    if (pem != NULL) {
        CLEANUP(buffer_fini) struct buffer text = {0};
        buffer_append_string(&text, pem);
        /* mbedTLS knows PEM by its NUL. */
        struct curl_blob blob = {text.bytes, text.length + 1, CURL_BLOB_COPY};
        curl_easy_setopt(handle, option, &blob);
    }
}

static void set_endpoint(struct transfer *transfer, struct arena *arena)
{
    CURL *handle = transfer->handle;
    const struct endpoint *endpoint = &transfer->client->endpoint;
    curl_easy_setopt(
        handle, CURLOPT_URL,
        arena_format(arena, "%s%s", endpoint->base_url, buffer_string(&transfer->request.path)));
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    if (endpoint->connect_to != NULL) {
        append_line(&transfer->connect_to, endpoint->connect_to);
        curl_easy_setopt(handle, CURLOPT_CONNECT_TO, transfer->connect_to);
        append_line(&transfer->headers, arena_format(arena, "Host: %s", endpoint->authority));
    }
    endpoint_configure(endpoint, &transfer->tls, handle);
}

static void set_credential(struct transfer *transfer, struct arena *arena)
{
    struct credential credential = credentials_get(transfer->client->credentials, arena);
    transfer->credential_generation = credential.generation;
    if (credential.token != NULL) {
        append_line(&transfer->headers,
                    arena_format(arena, "Authorization: Bearer %s", credential.token));
    }
    set_pem(transfer->handle, CURLOPT_SSLCERT_BLOB, credential.certificate);
    set_pem(transfer->handle, CURLOPT_SSLKEY_BLOB, credential.key);
}

static void set_message(struct transfer *transfer, struct arena *arena)
{
    CURL *handle = transfer->handle;
    const struct api_request *request = &transfer->request;
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    append_line(&transfer->headers, arena_format(arena, "Accept: %s", request->accept));
    if (request->content_type != NULL) {
        append_line(&transfer->headers,
                    arena_format(arena, "Content-Type: %s", request->content_type));
        append_line(&transfer->headers, "Expect:");
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, buffer_string(&request->body));
    }
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
}

static void set_limits(struct transfer *transfer, int64_t timeout_ms)
{
    CURL *handle = transfer->handle;
    curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, (long)SEND_BUFFER_BYTES);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)timeout_ms);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_MAXAGE_CONN, (long)IDLE_CONNECTION_MAX_S);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_IDLE_S);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_INTERVAL_S);
    curl_easy_setopt(handle, CURLOPT_SOCKOPTFUNCTION, on_socket);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_ready_to_send);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer);
}

void transfer_init(struct transfer *transfer, struct kube_client *client, CURL *handle,
                   struct api_request request, int64_t timeout_ms)
{
    *transfer = (struct transfer){
        .handle = handle != NULL ? handle : curl_easy_init(),
        .client = client,
        .request = request,
        .tls = {.config = &client->config, .server_name = client->endpoint.server_name},
        .body_bytes_max =
            request.reply_bytes_max != 0 ? request.reply_bytes_max : LIMIT_OBJECT_BYTES,
        .expires_ms = TIME_NEVER,
    };
    assert(transfer->handle != NULL);
    CLEANUP(arena_fini) struct arena arena = {0};
    set_endpoint(transfer, &arena);
    set_credential(transfer, &arena);
    set_message(transfer, &arena);
    set_limits(transfer, timeout_ms);
    curl_easy_setopt(transfer->handle, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(transfer->handle, CURLOPT_ERRORBUFFER, transfer->failure);
    curl_easy_setopt(transfer->handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(transfer->handle, CURLOPT_WRITEDATA, transfer);
}

void transfer_fini(struct transfer *transfer)
{
    curl_easy_cleanup(transfer->handle);
    curl_slist_free_all(transfer->headers);
    curl_slist_free_all(transfer->connect_to);
    api_request_fini(&transfer->request);
    buffer_fini(&transfer->body);
    *transfer = (struct transfer){0};
}

int transfer_status(const struct transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

struct api_response transfer_response(struct transfer *transfer)
{
    char *content_type = NULL;
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_CONTENT_TYPE, &content_type);
    curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &retry_after_s);
    return (struct api_response){transfer_status(transfer), content_type, retry_after_s,
                                 span_of(&transfer->body)};
}

bool transfer_is_sent(const struct transfer *transfer)
{
    curl_off_t sent_bytes = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_SIZE_UPLOAD_T, &sent_bytes);
    return transfer->sends > 0 && (size_t)sent_bytes >= transfer->request.body.length;
}

void transfer_count(struct transfer *transfer)
{
    if (transfer->counted) {
        return;
    }
    transfer->counted = true;
    int status = transfer_status(transfer);
    request_metrics_count(transfer->client, transfer->request.method, status);
    if (status == HTTP_UNAUTHORIZED) {
        credentials_refused(transfer->client->credentials, transfer->credential_generation);
    }
}

void transfer_account(struct transfer *transfer)
{
    double seconds = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_TOTAL_TIME, &seconds);
    request_metrics_time(transfer->client, transfer->request.method,
                         buffer_string(&transfer->request.path), seconds);
    transfer_count(transfer);
}

/* libcurl passes on mbedTLS's code only in its message, as "(-0x7780)". 0 if there is none. */
static int quoted_tls_code(const char *message)
{
    const char *quote = strstr(message, "(-0x");
    return quote != NULL ? (int)strtol(quote + 1, NULL, 0) : 0;
}

const char *transfer_failure(struct transfer *transfer, CURLcode code)
{
    if (transfer->expired) {
        return "the time to send it had passed";
    }
    if (transfer->overflowed) {
        return "the response is too large";
    }
    if (code == CURLE_RECV_ERROR && strstr(transfer->failure, "(-0x0000)") != NULL) {
        return "the connection broke"; /* libcurl quotes mbedTLS, which has no error to tell. */
    }
    enum tls_stage stage = code == CURLE_SSL_CERTPROBLEM     ? TLS_READING_OWN_PAIR
                           : code == CURLE_SSL_CONNECT_ERROR ? TLS_HANDSHAKE
                                                             : TLS_OTHER;
    const char *tls_failure =
        tls_client_explain(&transfer->tls, stage, quoted_tls_code(transfer->failure));
    if (tls_failure != NULL) {
        return tls_failure;
    }
    transfer->failure[strcspn(transfer->failure, "\n")] = '\0';
    return transfer->failure[0] != '\0' ? transfer->failure : curl_easy_strerror(code);
}
