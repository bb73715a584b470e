#include "adapters/kube/multiplexer.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "adapters/system/clock.h"

enum {
    CONNECTIONS_KEPT = 32 /* More than are ever in use, so that none is closed for want of room. */
};

void multiplexer_init(struct multiplexer *multiplexer, struct kube_client *client)
{
    *multiplexer = (struct multiplexer){
        .client = client,
        .random = {system_seed()},
        .multi = curl_multi_init(),
        .wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
    };
    assert(multiplexer->multi != NULL && multiplexer->wake_descriptor >= 0);
    curl_multi_setopt(multiplexer->multi, CURLMOPT_MAXCONNECTS, (long)CONNECTIONS_KEPT);
}

void multiplexer_fini(struct multiplexer *multiplexer)
{
    curl_multi_cleanup(multiplexer->multi);
    close(multiplexer->wake_descriptor);
}

void multiplexer_add(struct multiplexer *multiplexer, struct transfer *transfer)
{
    CURLMcode code = curl_multi_add_handle(multiplexer->multi, transfer->handle);
    assert(code == CURLM_OK);
}

void multiplexer_remove(struct multiplexer *multiplexer, struct transfer *transfer)
{
    CURLMcode code = curl_multi_remove_handle(multiplexer->multi, transfer->handle);
    assert(code == CURLM_OK);
}

bool multiplexer_poll(struct multiplexer *multiplexer, int64_t timeout_ms)
{
    struct curl_waitfd wake = {.fd = multiplexer->wake_descriptor, .events = CURL_WAIT_POLLIN};
    int ready = 0;
    (void)curl_multi_poll(multiplexer->multi, &wake, 1, (int)timeout_ms, &ready);
    if (wake.revents != 0) {
        eventfd_t ignored = 0;
        (void)eventfd_read(wake.fd, &ignored);
        ready--;
    }
    /* Bytes that TLS has already taken off a socket show only as a timer that is due. */
    long timer_ms = -1;
    curl_multi_timeout(multiplexer->multi, &timer_ms);
    return ready > 0 || timer_ms == 0;
}

void multiplexer_perform(struct multiplexer *multiplexer)
{
    int remaining = 0;
    (void)curl_multi_perform(multiplexer->multi, &remaining);
    const CURLMsg *message = NULL;
    while ((message = curl_multi_info_read(multiplexer->multi, &remaining)) != NULL) {
        void *owner = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        struct transfer *transfer = owner;
        CURLcode code = message->data.result;
        multiplexer_remove(multiplexer, transfer);
        transfer->finished(transfer, code);
    }
}

void multiplexer_deliver(struct multiplexer *multiplexer, struct input input)
{
    multiplexer->delivered++;
    if (multiplexer->sink.accept != NULL) {
        multiplexer->sink.accept(multiplexer->sink.context, &input);
    }
}

void multiplexer_wake(const struct multiplexer *multiplexer)
{
    (void)eventfd_write(multiplexer->wake_descriptor, 1);
}
