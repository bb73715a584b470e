/* The log, a line for each notice: JSON for machines, or text for people. */
#pragma once

#include "ports/events.h"

struct system_log {
    int descriptor;
    enum log_level level; /* Notices below it are left out. */
    bool json;
};

/* The port borrows `log`. A line that cannot be written is dropped. */
struct log_port system_log_port(struct system_log *log);
