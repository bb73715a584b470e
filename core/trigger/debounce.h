/* The memory of one node under one policy: since when its signal has held, how often it has entered
 * the fault, and what is latched. Zeroed, it remembers nothing. */
#pragma once

#include "core/trigger/trigger.h"

/* When a node was looked at. Both times are on the wall clock. */
struct observation_time {
    int64_t now_ms;
    int64_t previous_ms; /* When its previous version was last known to be current. */
    bool after_gap;      /* Versions of the node may have gone by unseen. */
};

/* Since when one signal has held. */
struct signal_clock {
    enum signal signal; /* SIGNAL_UNSELECTED before the first observation. */
    /* The earliest of the transition times seen and our first sight of this signal, so that a
     * detector that rewrites the time, or whose clock runs ahead, cannot put a change off. */
    int64_t since_ms;
    int64_t not_before_ms; /* A detector whose clock runs behind cannot cut a wait short either. */
    int64_t transition_ms; /* As last seen. */
    bool restored;         /* From the node's record, and not yet held against the node. */
};

/* For `release: OnReboot`: the boot under which the fault was reported. */
struct boot_latch {
    int64_t boot; /* node_boot_hash(), or 0 if nothing is latched. */
    int64_t transition_ms;
};

struct debounce_state {
    struct signal_clock clock;
    struct signal_clock *entry_clocks; /* NULL unless the policy has several entries. */
    struct trigger_latches latches;
    struct boot_latch boot;
    int64_t *flaps_ms; /* Entries into the fault, oldest first. Has room for the most allowed. */
    uint8_t flap_count;
    uint8_t entry; /* The matched entry whose wait ends first. `clock` is then that entry's. */
    bool begun;
    bool flapping;
    bool awaits_reboot; /* Counts as matched only because of `boot`. */
};

void debounce_state_fini(struct debounce_state *debounce);

/* Forgets all that is tied to the triggers as they were. */
void debounce_state_forget_triggers(struct debounce_state *debounce);

/* Takes in an evaluation, and under OnReboot turns it into a match while the node awaits one.
 * `previous` is the node's signal before this observation, or SIGNAL_UNSELECTED if none was seen.
 */
void debounce_state_observe(struct debounce_state *debounce, const struct policy *policy,
                            const struct node *node, struct trigger_result *result,
                            const struct trigger_detail *detail, enum signal previous,
                            struct observation_time when);

/* The clock of one entry. */
struct signal_clock *debounce_state_clock(struct debounce_state *debounce,
                                          const struct policy *policy, size_t entry);

/* Adds a time at which the node entered the fault. */
void debounce_state_add_flap(struct debounce_state *debounce, const struct policy *policy,
                             int64_t entered_ms);

/* After the rule for flapping has been edited. */
void debounce_state_rejudge(struct debounce_state *debounce, const struct policy *policy);

/* For a node that is neither matched nor tainted: when its flapping stops being of interest. */
int64_t debounce_state_expiry_ms(const struct debounce_state *debounce,
                                 const struct policy *policy);
