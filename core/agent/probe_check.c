#include "core/agent/probe_check.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const FAILURE_REASONS[CHECK_COUNT] = {
    [CHECK_FILESYSTEM] = "WriteFailed",
    [CHECK_KUBELET] = "KubeletUnhealthy",
    [CHECK_RUNTIME] = "RuntimeUnhealthy",
    [CHECK_NETWORK] = "PeersUnreachable",
};

struct probe_result probe_result_make(enum probe_outcome outcome, const char *format, ...)
{
    struct probe_result result = {.outcome = outcome};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(result.detail, sizeof result.detail, format, arguments);
    va_end(arguments);
    return result;
}

void probe_check_init(struct probe_check *check, enum agent_check which)
{
    *check = (struct probe_check){.failure_reason = FAILURE_REASONS[which], .hung_ms = TIME_NEVER};
}

void probe_check_on_start(struct probe_check *check, int64_t period_ms, struct instant now)
{
    check->hung_ms = now.monotonic_ms + PROBE_HUNG_PERIODS * period_ms;
}

void probe_check_on_result(struct probe_check *check, const struct probe_result *result)
{
    check->hung_ms = TIME_NEVER;
    if (result->outcome == PROBE_CANNOT_RUN ||
        (result->outcome == PROBE_ABSENT && !check->has_answered)) {
        check->failures = 0;
        check->finding = finding_make(CONDITION_UNKNOWN, "CannotCheck", result->detail);
        return;
    }
    check->has_answered = true;
    if (result->outcome == PROBE_PASSED) {
        check->failures = 0;
        check->finding = finding_make(CONDITION_FALSE, "Healthy", result->detail);
    } else if (++check->failures >= PROBE_FAILURES_MIN) {
        check->finding = finding_make(CONDITION_TRUE, check->failure_reason, result->detail);
    }
}

void probe_check_on_earlier_answer(struct probe_check *check)
{
    if (!check->has_answered && check->finding.status == CONDITION_UNKNOWN) {
        check->finding = (struct finding){0}; /* The silence was no wrong address after all. */
    }
    check->has_answered = true;
}

int64_t probe_check_expire(struct probe_check *check, struct instant now)
{
    if (now.monotonic_ms >= check->hung_ms) {
        check->hung_ms = TIME_NEVER;
        check->finding = finding_make(CONDITION_TRUE, "CheckHung", "the check has not returned");
    }
    return check->hung_ms;
}
