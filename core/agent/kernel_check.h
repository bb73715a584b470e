/* Counts the kernel's lines by rule, and says which faults they add up to. */
#pragma once

#include "core/agent/kernel_line.h"
#include "core/agent/rules.h"

struct kernel_check {
    const struct rule_set *rules;
    struct rule_counter *counters;
    struct finding lasting[KERNEL_FAULT_TYPE_COUNT];
    struct finding failure; /* None while the log can be read. */
    bool has_reached_end;   /* Until then the lines may be from long ago. */
    bool has_lost_lines;
    int64_t doubt_until_ms; /* Monotonic. TIME_NEVER unless lines were lost lately. */
    /* The log's clock less the monotonic one. Rates go by the log's, so that lines from hours ago
     * do not count as new when they are read at a start. */
    int64_t clock_offset_ms;
};

/* Its memory is the arena's. */
void kernel_check_init(struct kernel_check *check, const struct rule_set *rules,
                       struct arena *arena);

/* Says whether the line has set a fault. */
bool kernel_check_on_line(struct kernel_check *check, const struct kernel_line *line,
                          struct instant now);

/* All lines so far have been read. `log_time_ms` is the log's clock now, or TIME_UNSET. */
void kernel_check_on_end(struct kernel_check *check, int64_t log_time_ms, struct instant now);
void kernel_check_on_failure(struct kernel_check *check, const char *cause);
void kernel_check_on_loss(struct kernel_check *check, struct instant now);

/* Lets faults and doubt pass. Returns the monotonic time at which the next will. */
int64_t kernel_check_expire(struct kernel_check *check, struct instant now);

/* Empty without a verdict. */
const struct finding *kernel_check_finding(const struct kernel_check *check, enum fault_type type);
