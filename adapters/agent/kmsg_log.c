#include "adapters/agent/kmsg_log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/agent/sockets.h"
#include "adapters/system/clock.h"

enum {
    FILE_POLL_MS = 500
};

static void close_log(struct kmsg_log *log)
{
    descriptor_close(&log->descriptor);
    log->length = 0;
    log->is_overlong = false;
}

static bool was_replaced(const struct kmsg_log *log, const struct stat *opened)
{
    struct stat named;
    return stat(log->path, &named) != 0 || named.st_ino != opened->st_ino ||
           (S_ISREG(named.st_mode) && named.st_size < lseek(log->descriptor, 0, SEEK_CUR));
}

static void await_lines(struct kmsg_log *log)
{
    struct stat opened;
    struct pollfd input = {log->descriptor, POLLIN, 0};
    /* A file is always ready, and so is a pipe whose writer has left. */
    if (fstat(log->descriptor, &opened) != 0 || S_ISREG(opened.st_mode) ||
        poll(&input, 1, -1) != 1 || (input.revents & POLLIN) == 0) {
        (void)poll(NULL, 0, FILE_POLL_MS);
    }
    if (was_replaced(log, &opened)) {
        close_log(log);
    }
}

static void deliver_whole_lines(struct kmsg_log *log, struct kernel_line_sink sink)
{
    char *start = log->bytes;
    char *limit = log->bytes + log->length;
    for (char *end; (end = memchr(start, '\n', (size_t)(limit - start))) != NULL; start = end + 1) {
        end[end > start && end[-1] == '\r' ? -1 : 0] = '\0';
        struct kernel_line line;
        if (!log->is_overlong && kernel_line_parse_kmsg(start, &line)) {
            sink.accept(sink.context, &line);
        }
        log->is_overlong = false;
    }
    log->length = (size_t)(limit - start);
    if (log->length > KMSG_RECORD_BYTES_MAX) {
        log->length = 0;
        log->is_overlong = true;
    }
    memmove(log->bytes, start, log->length);
}

static bool read_log(void *self, struct kernel_line_sink sink, int64_t *log_time_ms,
                     struct error *error)
{
    struct kmsg_log *log = self;
    if (log->descriptor >= 0) {
        await_lines(log);
    }
    if (log->descriptor < 0) {
        log->descriptor = open(log->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    }
    struct stat opened;
    if (log->descriptor < 0 || fstat(log->descriptor, &opened) != 0) {
        return error_set(error, "%s: %s", log->path, strerror(errno));
    }
    for (;;) {
        ssize_t got =
            read(log->descriptor, log->bytes + log->length, sizeof log->bytes - log->length);
        if (got > 0) {
            log->length += (size_t)got;
            deliver_whole_lines(log, sink);
        } else if (got == 0 || errno == EAGAIN) {
            *log_time_ms = S_ISCHR(opened.st_mode) ? system_now().monotonic_ms : TIME_UNSET;
            return true;
        } else if (errno == EPIPE) { /* The kernel has overwritten the next line. */
            sink.note_loss(sink.context);
        } else if (errno != EINTR) {
            error_set(error, "%s: %s", log->path, strerror(errno));
            close_log(log);
            return false;
        }
    }
}

struct kernel_log_port kmsg_log_port(struct kmsg_log *log, const char *path)
{
    *log = (struct kmsg_log){.path = path, .descriptor = -1};
    return (struct kernel_log_port){log, read_log};
}
