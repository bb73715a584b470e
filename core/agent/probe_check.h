/* Turns the results of a probe that runs again and again into a finding. */
#pragma once

#include "core/agent/conditions.h"
#include "core/base/error.h"
#include "core/base/instant.h"

enum {
    PROBE_FAILURES_MIN = 3, /* In a row, for a fault. */
    PROBE_HUNG_PERIODS = 6, /* A busy disk can take many seconds over an fsync. */
};

enum probe_outcome {
    PROBE_PASSED,
    PROBE_FAILED,
    PROBE_ABSENT, /* Nothing listens: a failure where something once did, else a wrong address. */
    PROBE_CANNOT_RUN, /* No evidence about the node. */
};

struct probe_result {
    enum probe_outcome outcome;
    char detail[FINDING_MESSAGE_BYTES];
};

struct probe_result probe_result_make(enum probe_outcome outcome, const char *format, ...)
    PRINTF_LIKE(2, 3);

struct probe_check {
    const char *failure_reason;
    int64_t hung_ms; /* The monotonic time from which the running probe hangs, or TIME_NEVER. */
    unsigned failures;
    bool has_answered;
    struct finding finding;
};

void probe_check_init(struct probe_check *check, enum agent_check which);
void probe_check_on_start(struct probe_check *check, int64_t period_ms, struct instant now);
void probe_check_on_result(struct probe_check *check, const struct probe_result *result);

/* The Node shows that what is probed has answered an earlier agent. */
void probe_check_on_earlier_answer(struct probe_check *check);

/* Notices a probe that hangs. Returns the monotonic time at which to look again. */
int64_t probe_check_expire(struct probe_check *check, struct instant now);
