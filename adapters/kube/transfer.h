/* One HTTP exchange with the API server: a curl handle with the endpoint, the trust, the
 * credentials and the limits that all of them share. Whoever owns it performs it. */
#pragma once

#include <curl/curl.h>

#include "adapters/codec/api/api_status.h"
#include "adapters/codec/api/request_http.h"
#include "adapters/kube/client.h"
#include "adapters/tls/client.h"

/* A transfer must not move between _init and _fini. */
struct transfer {
    CURL *handle;
    struct kube_client *client;
    struct api_request request;
    uint64_t credential_generation;

    /* For the owner to set after _init. */
    size_t body_bytes_max;
    int64_t expires_ms; /* Monotonic. From then on the request is not sent. */
    void (*finished)(struct transfer *transfer, CURLcode code); /* Called by a multi handle. */

    /* How often the request went out. It can be twice: curl repeats a request by itself when a
     * connection that it reused turns out to be dead. */
    unsigned sends;
    bool expired;
    bool overflowed;
    bool counted;
    struct buffer body;
    struct tls_client tls;
    struct curl_slist *headers;
    struct curl_slist *connect_to;
    char failure[CURL_ERROR_SIZE];
};

/* Takes over `request`, and `handle`, which is fresh or reset, or NULL for a new one. A timeout of
 * 0 is none. The response is gathered in `body`. */
void transfer_init(struct transfer *transfer, struct kube_client *client, CURL *handle,
                   struct api_request request, int64_t timeout_ms);
void transfer_fini(struct transfer *transfer);

/* Adds to `body`, as a curl write callback would. For owners that install their own. */
size_t transfer_gather(struct transfer *transfer, const char *bytes, size_t length);

/* 0 until the server has answered. */
int transfer_status(const struct transfer *transfer);

/* Borrows from the transfer. */
struct api_response transfer_response(struct transfer *transfer);

/* Whether the last byte of the request has been handed to the kernel. */
bool transfer_is_sent(const struct transfer *transfer);

/* Counts the request, and has the credentials renewed after a 401. Only the first call counts. */
void transfer_count(struct transfer *transfer);

/* For a transfer that has ended: counts it, and records how long it took. */
void transfer_account(struct transfer *transfer);

/* Why it failed, in one line. Borrows from the transfer. */
const char *transfer_failure(struct transfer *transfer, CURLcode code);
