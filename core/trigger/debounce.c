#include "core/trigger/debounce.h"

#include <string.h>

#include "core/base/memory.h"

void debounce_state_fini(struct debounce_state *debounce)
{
    free(debounce->entry_clocks);
    free(debounce->flaps_ms);
    *debounce = (struct debounce_state){0};
}

void debounce_state_forget_triggers(struct debounce_state *debounce)
{
    struct boot_latch boot = debounce->boot;
    debounce_state_fini(debounce);
    debounce->boot = boot;
}

static bool flaps_are_frequent(const struct debounce_state *debounce, const struct policy *policy)
{
    size_t needed = (size_t)policy->debounce.flap_count;
    size_t count = debounce->flap_count;
    return needed > 0 && count >= needed &&
           debounce->flaps_ms[count - 1] - debounce->flaps_ms[count - needed] <=
               policy->debounce.flap_window_ms;
}

void debounce_state_add_flap(struct debounce_state *debounce, const struct policy *policy,
                             int64_t entered_ms)
{
    size_t needed = (size_t)policy->debounce.flap_count;
    if (needed == 0) {
        return;
    }
    if (debounce->flaps_ms == NULL) {
        debounce->flaps_ms = memory_new(POLICY_FLAP_COUNT_MAX * sizeof *debounce->flaps_ms);
    }
    if (debounce->flap_count >= needed) {
        memmove(debounce->flaps_ms, debounce->flaps_ms + debounce->flap_count - (needed - 1),
                (needed - 1) * sizeof *debounce->flaps_ms);
        debounce->flap_count = (uint8_t)(needed - 1);
    }
    debounce->flaps_ms[debounce->flap_count++] = entered_ms;
    debounce->flapping |= flaps_are_frequent(debounce, policy);
}

void debounce_state_rejudge(struct debounce_state *debounce, const struct policy *policy)
{
    debounce->flapping = flaps_are_frequent(debounce, policy);
}

struct signal_clock *debounce_state_clock(struct debounce_state *debounce,
                                          const struct policy *policy, size_t entry)
{
    if (trigger_count(policy) == 1) {
        return &debounce->clock;
    }
    if (debounce->entry_clocks == NULL) {
        debounce->entry_clocks = memory_new(trigger_count(policy) * sizeof *debounce->entry_clocks);
    }
    return &debounce->entry_clocks[entry];
}

static void clock_observe(struct signal_clock *clock, struct entry_result seen,
                          int64_t not_before_ms, enum signal previous, struct observation_time when)
{
    int64_t now_ms = when.now_ms;
    bool new_signal = seen.signal != clock->signal || seen.signal == SIGNAL_UNSELECTED;
    /* During a gap the node may have recovered and relapsed, and the wait must start again. */
    bool interrupted = (clock->restored || (when.after_gap && previous != SIGNAL_UNSELECTED)) &&
                       seen.transition_ms != clock->transition_ms;
    if (new_signal) {
        bool saw_other = previous != SIGNAL_UNSELECTED && previous != seen.signal;
        /* In whole seconds, as a detector with a true clock would have stamped it. */
        int64_t other_ms = when.previous_ms - when.previous_ms % SECOND_MS;
        clock->not_before_ms = max_i64(not_before_ms, saw_other ? other_ms : TIME_UNSET);
    }
    clock->not_before_ms = min_i64(clock->not_before_ms, now_ms);
    int64_t claimed_ms = seen.transition_ms != TIME_UNSET
                             ? max_i64(min_i64(seen.transition_ms, now_ms), clock->not_before_ms)
                             : now_ms;
    clock->since_ms = new_signal || interrupted ? claimed_ms : min_i64(clock->since_ms, claimed_ms);
    clock->restored = false;
    clock->signal = seen.signal;
    clock->transition_ms = seen.transition_ms;
}

/* Each entry waits on its own, so that one which has matched for long shortens no other's wait. */
static void observe_entries(struct debounce_state *debounce, const struct policy *policy,
                            struct trigger_result *result, const struct trigger_detail *detail,
                            enum signal previous, struct observation_time when)
{
    int64_t first_due_ms = TIME_NEVER;
    for (size_t i = 0; i < trigger_count(policy); i++) {
        struct signal_clock *clock = debounce_state_clock(debounce, policy, i);
        struct entry_result seen = detail->entries[i];
        seen.signal = result->signal == SIGNAL_MATCHED ? seen.signal : result->signal;
        clock_observe(clock, seen, result->not_before_ms,
                      debounce->begun && previous != SIGNAL_UNSELECTED ? clock->signal : previous,
                      when);
        int64_t enter_ms = trigger_entry_at(policy, i).enter_ms;
        int64_t due_ms = seen.untimed && enter_ms > 0 ? TIME_NEVER - 1 : clock->since_ms + enter_ms;
        if (seen.signal == SIGNAL_MATCHED && due_ms < first_due_ms) {
            first_due_ms = due_ms;
            debounce->entry = (uint8_t)i;
            debounce->clock = *clock;
            result->untimed = seen.untimed;
        }
    }
}

/* A detector that restarts forgets its fault, so its "healthy" counts only under another boot. */
static void hold_until_reboot(struct debounce_state *debounce, const struct node *node,
                              struct trigger_result *result, bool tainted)
{
    struct boot_latch *latch = &debounce->boot;
    int64_t boot = node_boot_hash(node);
    bool matched = result->signal == SIGNAL_MATCHED;
    /* Right after a reboot the node still shows its old reports, which are not a new fault. */
    if (matched && (latch->boot == 0 || result->transition_ms > latch->transition_ms)) {
        *latch = (struct boot_latch){boot, result->transition_ms};
    } else if (latch->boot == NODE_BOOT_UNKNOWN) {
        latch->boot = boot;
    }
    bool cleared = result->signal == SIGNAL_CLEARED;
    bool rebooted = boot != latch->boot && boot != NODE_BOOT_UNKNOWN;
    if (tainted ? cleared && rebooted : !matched) {
        latch->boot = 0;
    }
    debounce->awaits_reboot = cleared && latch->boot != 0;
    result->signal = debounce->awaits_reboot ? SIGNAL_MATCHED : result->signal;
}

void debounce_state_observe(struct debounce_state *debounce, const struct policy *policy,
                            const struct node *node, struct trigger_result *result,
                            const struct trigger_detail *detail, enum signal previous,
                            struct observation_time when)
{
    bool was_matched = debounce->clock.signal == SIGNAL_MATCHED;
    debounce->latches = detail->latches;
    debounce->awaits_reboot = false;
    if (policy->release == RELEASE_ON_REBOOT) {
        hold_until_reboot(debounce, node, result, detail->tainted);
    } else {
        debounce->boot.boot = 0;
    }
    bool by_entry = trigger_count(policy) > 1;
    if (by_entry) {
        observe_entries(debounce, policy, result, detail, previous, when);
    }
    if (!by_entry || result->signal != SIGNAL_MATCHED || debounce->awaits_reboot) {
        clock_observe(&debounce->clock,
                      (struct entry_result){result->signal, result->untimed, result->transition_ms},
                      result->not_before_ms, previous, when);
    }
    debounce->begun = true;

    if (policy->debounce.flap_count == 0 || result->signal == SIGNAL_UNSELECTED) {
        debounce->flapping = false;
        debounce->flap_count = 0;
    } else if (!was_matched && result->signal == SIGNAL_MATCHED) {
        debounce_state_add_flap(debounce, policy, debounce->clock.since_ms);
    }
}

int64_t debounce_state_expiry_ms(const struct debounce_state *debounce, const struct policy *policy)
{
    if (debounce->flap_count == 0) {
        return TIME_UNSET;
    }
    int64_t last_ms =
        max_i64(debounce->clock.since_ms, debounce->flaps_ms[debounce->flap_count - 1]);
    return last_ms + policy->debounce.flap_window_ms;
}
