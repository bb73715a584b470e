#include "core/remediation/history.h"

#include <string.h>

#include "core/base/instant.h"
#include "core/base/memory.h"

void history_fini(struct history *history)
{
    free(history->entries_ms);
    *history = (struct history){0};
}

static bool entries_are_flapping(const struct history *history, const struct policy *policy)
{
    size_t needed = (size_t)policy->debounce.flap_count;
    size_t count = history->entry_count;
    return needed > 0 && count >= needed &&
           history->entries_ms[count - 1] - history->entries_ms[count - needed] <=
               policy->debounce.flap_window_ms;
}

static void note_entry(struct history *history, const struct policy *policy)
{
    size_t needed = (size_t)policy->debounce.flap_count;
    if (history->entries_ms == NULL) {
        history->entries_ms = memory_new(POLICY_FLAP_COUNT_MAX * sizeof *history->entries_ms);
    }
    if (history->entry_count >= needed) {
        memmove(history->entries_ms, history->entries_ms + history->entry_count - (needed - 1),
                (needed - 1) * sizeof *history->entries_ms);
        history->entry_count = needed - 1;
    }
    history->entries_ms[history->entry_count++] = history->since_ms;
    history->flapping |= entries_are_flapping(history, policy);
}

void history_rejudge(struct history *history, const struct policy *policy)
{
    history->flapping = entries_are_flapping(history, policy);
}

void history_observe(struct history *history, const struct policy *policy,
                     const struct reading *reading, int64_t now_ms, bool after_gap)
{
    bool new_signal = !history->begun || reading->signal != history->signal;
    /* During a gap the node may have recovered and relapsed, and the wait must start again. */
    bool broken = after_gap && reading->transition_ms != history->transition_ms;
    int64_t claimed_ms = reading->transition_ms != TIME_UNSET
                             ? time_earlier(reading->transition_ms, now_ms)
                             : now_ms;

    history->since_ms =
        new_signal || broken ? claimed_ms : time_earlier(history->since_ms, claimed_ms);
    history->begun = true;
    history->signal = reading->signal;
    history->transition_ms = reading->transition_ms;

    if (policy->debounce.flap_count == 0 || reading->signal == SIGNAL_UNSELECTED) {
        history->flapping = false;
        history->entry_count = 0;
    } else if (new_signal && reading->signal == SIGNAL_MATCHED) {
        note_entry(history, policy);
    }
}

int64_t history_expiry_ms(const struct history *history, const struct policy *policy)
{
    if (history->entry_count == 0) {
        return TIME_UNSET;
    }
    int64_t last_ms = time_later(history->since_ms, history->entries_ms[history->entry_count - 1]);
    return last_ms + policy->debounce.flap_window_ms;
}
