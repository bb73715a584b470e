#include "core/remediation/decision.h"

#include "core/base/instant.h"
#include "core/model/annotations.h"

enum signal condition_signal(const struct policy *policy, const struct node_condition *condition)
{
    if (condition == NULL || condition->status == TRUTH_GARBLED) {
        return SIGNAL_UNKNOWN;
    }
    if ((policy->condition.triggers & truth_bit(condition->status)) != 0) {
        return SIGNAL_MATCHED;
    }
    return condition->status == TRUTH_UNKNOWN ? SIGNAL_UNKNOWN : SIGNAL_CLEARED;
}

const char *node_veto(const struct node *node)
{
    static const char *const KEYS[] = {ANNOTATION_VETO, ANNOTATION_KARPENTER_VETO};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        if (text_equal(pairs_get(node->annotations, KEYS[i]), "true")) {
            return KEYS[i];
        }
    }
    return NULL;
}

struct reading reading_take(const struct policy *policy, const struct node *node)
{
    struct reading reading = {
        .signal = SIGNAL_UNSELECTED,
        .tainted = taints_find(node->taints, policy->taint.key) != NULL,
        .transition_ms = TIME_UNSET,
    };
    if (selector_matches(&policy->selector, node->labels)) {
        const struct node_condition *condition = node_condition(node, policy->condition.type);
        reading.signal = condition_signal(policy, condition);
        reading.reported = condition != NULL;
        reading.vetoed = node_veto(node) != NULL;
        reading.transition_ms = condition != NULL ? condition->transition_ms : TIME_UNSET;
    }
    return reading;
}

static struct decision after_wait(enum taint_verdict verdict, int64_t wait_ms,
                                  const struct reading *reading, int64_t since_ms, int64_t now_ms)
{
    if (wait_ms == 0) {
        return (struct decision){verdict, since_ms};
    }
    if (reading->transition_ms == TIME_UNSET) {
        return (struct decision){VERDICT_HOLD, TIME_NEVER};
    }
    int64_t due_ms = since_ms + wait_ms;
    return (struct decision){now_ms >= due_ms ? verdict : VERDICT_WAIT, due_ms};
}

struct decision decide(const struct policy *policy, const struct reading *reading, int64_t since_ms,
                       bool flapping, int64_t now_ms)
{
    const struct decision leave = {VERDICT_LEAVE, TIME_NEVER};
    int64_t enter_ms = flapping ? 0 : policy->debounce.enter_ms;
    int64_t exit_ms =
        time_later(policy->debounce.exit_ms, flapping ? policy->debounce.flap_window_ms : 0);

    switch (reading->signal) {
    case SIGNAL_UNSELECTED:
        return reading->tainted ? (struct decision){VERDICT_REMOVE, since_ms} : leave;
    case SIGNAL_MATCHED:
        return reading->tainted ? leave
                                : after_wait(VERDICT_ADD, enter_ms, reading, since_ms, now_ms);
    case SIGNAL_UNKNOWN:
        return leave; /* No signal is not recovery. */
    case SIGNAL_CLEARED:
        return reading->tainted ? after_wait(VERDICT_REMOVE, exit_ms, reading, since_ms, now_ms)
                                : leave;
    }
    panic("signal out of range");
}
