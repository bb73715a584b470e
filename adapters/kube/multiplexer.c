#include "adapters/kube/multiplexer.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "adapters/system/clock.h"

enum {
    CONNECTIONS_KEPT = 32 /* More than are ever in use, so that none is closed for want of room. */
};

static bool await_events(const struct multiplexer *multiplexer, int descriptor, uint32_t events)
{
    struct epoll_event event = {.events = events, .data.fd = descriptor};
    return epoll_ctl(multiplexer->epoll_descriptor, EPOLL_CTL_MOD, descriptor, &event) == 0 ||
           epoll_ctl(multiplexer->epoll_descriptor, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

/* curl_multi_perform() would be simpler, but tries to read every idle watch for each heartbeat. */
static int on_socket_interest(CURL *handle, curl_socket_t socket, int interest, void *context,
                              void *socket_context)
{
    (void)handle, (void)socket_context;
    const struct multiplexer *multiplexer = context;
    uint32_t events = ((interest & CURL_POLL_IN) != 0 ? (uint32_t)EPOLLIN : 0) |
                      ((interest & CURL_POLL_OUT) != 0 ? (uint32_t)EPOLLOUT : 0);
    if (events == 0) {
        (void)epoll_ctl(multiplexer->epoll_descriptor, EPOLL_CTL_DEL, socket, NULL);
    } else {
        /* Should the kernel refuse, the transfer times out and is tried again. */
        (void)await_events(multiplexer, socket, events);
    }
    return 0;
}

void multiplexer_init(struct multiplexer *multiplexer, struct kube_client *client)
{
    *multiplexer = (struct multiplexer){
        .client = client,
        .random = {system_seed()},
        .multi = curl_multi_init(),
        .wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .epoll_descriptor = epoll_create1(EPOLL_CLOEXEC),
    };
    bool wakeable = await_events(multiplexer, multiplexer->wake_descriptor, EPOLLIN);
    assert(multiplexer->multi != NULL && wakeable);
    curl_multi_setopt(multiplexer->multi, CURLMOPT_SOCKETFUNCTION, on_socket_interest);
    curl_multi_setopt(multiplexer->multi, CURLMOPT_SOCKETDATA, multiplexer);
    curl_multi_setopt(multiplexer->multi, CURLMOPT_MAXCONNECTS, (long)CONNECTIONS_KEPT);
}

void multiplexer_fini(struct multiplexer *multiplexer)
{
    curl_multi_cleanup(multiplexer->multi);
    close(multiplexer->epoll_descriptor);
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

/* Until curl's next timer, or `limit_ms`. Bytes that TLS has already taken off a socket show only
 * as a timer that is due. */
static int64_t timer_ms(const struct multiplexer *multiplexer, int64_t limit_ms)
{
    long remaining_ms = -1;
    curl_multi_timeout(multiplexer->multi, &remaining_ms);
    return remaining_ms < 0 ? limit_ms : time_earlier(remaining_ms, limit_ms);
}

static bool timer_is_due(const struct multiplexer *multiplexer)
{
    return timer_ms(multiplexer, TIME_NEVER) == 0;
}

bool multiplexer_poll(struct multiplexer *multiplexer, int64_t timeout_ms)
{
    struct epoll_event *ready = multiplexer->ready;
    int count = epoll_wait(multiplexer->epoll_descriptor, ready, MULTIPLEXER_READY_MAX,
                           (int)timer_ms(multiplexer, timeout_ms));
    multiplexer->ready_count = 0;
    for (int i = 0; i < count; i++) {
        if (ready[i].data.fd == multiplexer->wake_descriptor) {
            eventfd_t ignored = 0;
            (void)eventfd_read(multiplexer->wake_descriptor, &ignored);
        } else {
            ready[multiplexer->ready_count++] = ready[i];
        }
    }
    return multiplexer->ready_count > 0 || timer_is_due(multiplexer);
}

void multiplexer_pause(const struct multiplexer *multiplexer, int64_t timeout_ms)
{
    (void)poll(&(struct pollfd){multiplexer->wake_descriptor, POLLIN, 0}, 1, (int)timeout_ms);
}

void multiplexer_perform(struct multiplexer *multiplexer)
{
    int remaining = 0;
    for (size_t i = 0; i < multiplexer->ready_count; i++) {
        (void)curl_multi_socket_action(multiplexer->multi, multiplexer->ready[i].data.fd, 0,
                                       &remaining);
    }
    multiplexer->ready_count = 0;
    if (timer_is_due(multiplexer)) {
        (void)curl_multi_socket_action(multiplexer->multi, CURL_SOCKET_TIMEOUT, 0, &remaining);
    }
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
