/* The kernel log with only CAP_SYSLOG, where /dev/kmsg needs a privileged container.
 *
 * /proc/kmsg says when there are new lines. It is never read, since its readers share one position
 * and the host's logger may be one of them. syslog(2) then copies the whole log, which takes
 * nothing from anyone, and the new lines are those after the end of the previous copy. */
#pragma once

#include <limits.h>

#include "ports/agent.h"

struct syslog_log {
    char wake_path[PATH_MAX];
    char stand_in_path[PATH_MAX]; /* Empty for the kernel's own log. */
    int wake;                     /* Each of the two is -1 until it is open. */
    int epoll;
    int ring_bytes; /* 0 until the log has been read once. */
    bool had_new_lines;
    size_t last_length;
    char last[256]; /* The end of the previous copy. */
};

/* Sets up `log`, which the port borrows. With a `stand_in_folder` the kernel is left alone: the
 * file `log` there is a ring of 256 KiB, and a write to the pipe `kmsg` tells of new lines. */
struct kernel_log_port syslog_log_port(struct syslog_log *log, const char *stand_in_folder);
