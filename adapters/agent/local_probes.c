#include "adapters/agent/local_probes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "adapters/codec/bytes/span.h"
#include "adapters/system/clock.h"

#define SPAN_OF_LITERAL(text) ((struct span){text, sizeof(text) - 1})
#define HEALTH_REQUEST "GET /healthz HTTP/1.0\r\n\r\n"
#define HTTP2_PREFACE_AND_SETTINGS "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"

enum {
    HTTP_STATUS_AT = sizeof "HTTP/1.0",
    HTTP_STATUS_DIGITS = 3,
    HTTP2_HEADER_BYTES = 9,
    HTTP2_TYPE_AT = 3,
    HTTP2_SETTINGS = 4,
};

static struct probe_result probe_filesystem(void *self, int64_t timeout_ms)
{
    (void)timeout_ms;
    const struct filesystem_probe *probe = self;
    CLEANUP(descriptor_close)
    int file = open(probe->file, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0 && write(file, "\n", 1) == 1 && fsync(file) == 0) {
        return probe_result_make(PROBE_PASSED, "a write and fsync succeed");
    }
    /* A full disk is the kubelet's DiskPressure, and a missing folder or right is a wrong setup. */
    bool is_fault = errno == EIO || errno == EROFS || errno == EUCLEAN || errno == EBADMSG;
    return probe_result_make(is_fault ? PROBE_FAILED : PROBE_CANNOT_RUN, "%s: %s", probe->file,
                             strerror(errno));
}

/* Sends the request, and fills `answer` with the first bytes that come back. Returns an errno. */
static int exchange(const struct service_probe *probe, struct span request, char *answer,
                    size_t length, int64_t timeout_ms)
{
    int64_t deadline_ms = system_now().monotonic_ms + timeout_ms;
    CLEANUP(descriptor_close)
    int stream =
        socket(probe->address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (stream < 0 ||
        (connect(stream, &probe->address.any, probe->address.length) != 0 &&
         errno != EINPROGRESS) ||
        !socket_await(stream, POLLOUT, deadline_ms) ||
        send(stream, request.bytes, request.length, MSG_NOSIGNAL) < 0) {
        return errno;
    }
    for (size_t have = 0; have < length;) {
        ssize_t got = socket_await(stream, POLLIN, deadline_ms)
                          ? recv(stream, answer + have, length - have, 0)
                          : -1;
        if (got <= 0) {
            return got == 0 ? ECONNRESET : errno;
        }
        have += (size_t)got;
    }
    return 0;
}

static struct probe_result result_of_errno(const struct service_probe *probe, int failure)
{
    enum probe_outcome outcome = PROBE_CANNOT_RUN;
    if (failure == ECONNREFUSED || failure == ENOENT) {
        outcome = PROBE_ABSENT;
    } else if (failure == ETIMEDOUT || failure == ECONNRESET || failure == EPIPE ||
               failure == EAGAIN) { /* The last is a full backlog. */
        outcome = PROBE_FAILED;
    }
    return probe_result_make(outcome, "%s: %s", probe->name, strerror(failure));
}

static struct probe_result probe_kubelet(void *self, int64_t timeout_ms)
{
    const struct service_probe *probe = self;
    char answer[HTTP_STATUS_AT + HTTP_STATUS_DIGITS + 1] = {0};
    int failure =
        exchange(probe, SPAN_OF_LITERAL(HEALTH_REQUEST), answer, sizeof answer - 1, timeout_ms);
    if (failure != 0) {
        return result_of_errno(probe, failure);
    }
    /* The kubelet says 200 or 500. Anything else is some other server on that port. */
    const char *status =
        string_starts_with(answer, "HTTP/1.") ? answer + HTTP_STATUS_AT : "no HTTP";
    enum probe_outcome outcome = status[0] == '5' ? PROBE_FAILED : PROBE_CANNOT_RUN;
    return probe_result_make(string_equal(status, "200") ? PROBE_PASSED : outcome,
                             "%s/healthz answers %s", probe->name, status);
}

static struct probe_result probe_runtime(void *self, int64_t timeout_ms)
{
    const struct service_probe *probe = self;
    char header[HTTP2_HEADER_BYTES] = {0};
    int failure = exchange(probe, SPAN_OF_LITERAL(HTTP2_PREFACE_AND_SETTINGS), header,
                           sizeof header, timeout_ms);
    if (failure != 0) {
        return result_of_errno(probe, failure);
    }
    return header[HTTP2_TYPE_AT] == HTTP2_SETTINGS
               ? probe_result_make(PROBE_PASSED, "%s answers", probe->name)
               : probe_result_make(PROBE_CANNOT_RUN, "%s does not speak gRPC", probe->name);
}

struct probe_port filesystem_probe_port(struct filesystem_probe *probe)
{
    return (struct probe_port){probe, probe_filesystem};
}

struct probe_port kubelet_probe_port(struct service_probe *probe)
{
    return (struct probe_port){probe, probe_kubelet};
}

struct probe_port runtime_probe_port(struct service_probe *probe)
{
    return (struct probe_port){probe, probe_runtime};
}
