#include "adapters/agent/syslog_log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/klog.h>
#include <sys/resource.h>
#include <unistd.h>

#include "adapters/agent/sockets.h"
#include "adapters/system/clock.h"
#include "core/base/memory.h"

enum {
    ACTION_READ_ALL = 3,
    ACTION_SIZE_BUFFER = 10,
    STAND_IN_RING_BYTES = 256 * 1024,
    RING_BYTES_MAX = 2 * 1024 * 1024, /* Of a larger ring, only the end is copied. */
    FLOOD_BYTES_PER_MS = 16 * 1024,   /* Such a flood fills the ring between two copies. */
    WAIT_FIRST_MS = 16,
    WAIT_MAX_MS = 500,
    WAITS_MAX = 25, /* About ten seconds. */
};

static int call_syslog(const struct syslog_log *log, int action, char *bytes, int length)
{
    if (log->stand_in_path[0] == '\0') {
        return klogctl(action, bytes, length);
    }
    if (action == ACTION_SIZE_BUFFER) {
        return STAND_IN_RING_BYTES;
    }
    CLEANUP(descriptor_close) int file = open(log->stand_in_path, O_RDONLY | O_CLOEXEC);
    return file < 0 ? -1 : (int)read(file, bytes, (size_t)length);
}

/* Edge-triggered, because a file that nobody reads is always ready. */
static bool open_wake(struct syslog_log *log, struct error *error)
{
    log->wake = open(log->wake_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    log->epoll = log->wake >= 0 ? epoll_create1(EPOLL_CLOEXEC) : -1;
    if (log->epoll >= 0 && epoll_ctl(log->epoll, EPOLL_CTL_ADD, log->wake,
                                     &(struct epoll_event){.events = EPOLLIN | EPOLLET}) == 0) {
        return true;
    }
    error_set(error, "cannot watch %s, which needs CAP_SYSLOG: %s", log->wake_path,
              strerror(errno));
    descriptor_close(&log->epoll);
    descriptor_close(&log->wake);
    return false;
}

static long count_own_sleeps(void)
{
    struct rusage usage = {0};
    (void)getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* If the host's logger takes a line from /proc/kmsg first, epoll wakes this thread, finds nothing
 * ready and puts it back to sleep. A second sleep in one wait gives that away, for far less than a
 * copy of the log costs. The first waits are short, since lines come in bursts. A line that comes
 * and goes between two waits is found after the last. */
static void await_lines(const struct syslog_log *log)
{
    long sleeps = count_own_sleeps();
    for (int waits = 1; waits <= WAITS_MAX; waits++) {
        int wait_ms = (int)min_i64((int64_t)WAIT_FIRST_MS << (waits - 1), WAIT_MAX_MS);
        if (epoll_wait(log->epoll, &(struct epoll_event){0}, 1, wait_ms) != 0 ||
            count_own_sleeps() - sleeps > waits) {
            return;
        }
    }
}

/* Where the new lines begin; 0 if the end of the previous copy is not there. */
static size_t find_new(const struct syslog_log *log, const char *bytes, size_t length)
{
    for (size_t end = length; log->last_length > 0 && end >= log->last_length; end--) {
        if (bytes[end - 1] == '\n' &&
            memcmp(bytes + end - log->last_length, log->last, log->last_length) == 0) {
            return end;
        }
    }
    return 0;
}

static void deliver(char *start, const char *limit, struct kernel_line_sink sink)
{
    const char *previous = "";
    for (char *end; (end = memchr(start, '\n', (size_t)(limit - start))) != NULL; start = end + 1) {
        *end = '\0';
        struct kernel_line line;
        if (kernel_line_parse_syslog(start, previous, &line)) {
            sink.accept(sink.context, &line);
        }
        previous = start;
    }
}

static void deliver_new(struct syslog_log *log, char *bytes, size_t length,
                        struct kernel_line_sink sink)
{
    size_t start = find_new(log, bytes, length);
    size_t new_bytes = length - start;
    /* A flood that overtakes the copy leaves an unmarked gap in it, and then a ring's worth. */
    bool may_have_gap = log->ring_bytes > 0 && new_bytes > (size_t)log->ring_bytes / 4 * 3;
    if ((start == 0 && log->last_length > 0) || may_have_gap) {
        sink.note_loss(sink.context);
    }
    log->had_new_lines = new_bytes > 0;
    log->last_length = length < sizeof log->last ? length : sizeof log->last;
    memcpy(log->last, bytes + length - log->last_length, log->last_length);
    deliver(bytes + start, bytes + length, sink);
}

static bool read_log(void *self, struct kernel_line_sink sink, int64_t *log_time_ms,
                     struct error *error)
{
    struct syslog_log *log = self;
    if (log->epoll < 0 && !open_wake(log, error)) {
        return false;
    }
    if (log->had_new_lines) {
        /* A copy costs as much as the ring is large, so the pause between two grows with it. */
        (void)poll(NULL, 0, log->ring_bytes / FLOOD_BYTES_PER_MS);
    } else if (log->ring_bytes > 0) {
        await_lines(log);
    }
    int ring_bytes = (int)min_i64(call_syslog(log, ACTION_SIZE_BUFFER, NULL, 0), RING_BYTES_MAX);
    int room = 2 * ring_bytes; /* Lines are longer as text. Only the pages that fill are touched. */
    char *bytes = room > 0 ? memory_new((size_t)room) : NULL;
    int length = room > 0 ? call_syslog(log, ACTION_READ_ALL, bytes, room) : -1;
    if (length < 0) {
        error_set(error, "cannot read the kernel log, which needs CAP_SYSLOG: %s", strerror(errno));
    } else {
        deliver_new(log, bytes, (size_t)length, sink);
        log->ring_bytes = ring_bytes;
        *log_time_ms = system_now().monotonic_ms;
    }
    free(bytes);
    return length >= 0;
}

struct kernel_log_port syslog_log_port(struct syslog_log *log, const char *stand_in_folder)
{
    *log = (struct syslog_log){.wake_path = "/proc/kmsg", .wake = -1, .epoll = -1};
    if (stand_in_folder != NULL) {
        (void)snprintf(log->wake_path, sizeof log->wake_path, "%s/kmsg", stand_in_folder);
        (void)snprintf(log->stand_in_path, sizeof log->stand_in_path, "%s/log", stand_in_folder);
    }
    return (struct kernel_log_port){log, read_log};
}
