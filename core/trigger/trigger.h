/* Evaluates a policy's triggers on a node. Only core/trigger reads `triggers` and `condition`. */
#pragma once

#include "core/model/node.h"
#include "core/trigger/spec.h"

enum signal {
    SIGNAL_UNSELECTED, /* Never from a trigger: the policy does not look at the node. */
    SIGNAL_MATCHED,
    SIGNAL_UNKNOWN, /* A condition is absent, says nothing, or cannot be believed. */
    SIGNAL_CLEARED,
};

/* Why a node that may have the fault gives no signal. */
enum suppression {
    SUPPRESSED_NOT,
    SUPPRESSED_STARTING,
    SUPPRESSED_STALE,
    SUPPRESSED_TOO_COSTLY, /* A pattern ran out of steps. */
};

/* A policy's triggers, with the ages that apply to them. An age of 0 is not checked. */
struct trigger {
    const struct policy *policy;
    int64_t startup_ms;
    int64_t default_max_heartbeat_age_ms;
    bool ignores_heartbeats;
    bool patterns_off; /* They have run out of steps too often, and now give up at once. */
};

/* The matches on one node that still count. Zeroed, there are none. */
struct trigger_latches {
    uint64_t patterns; /* Rules whose reason and message matched, while their status holds. */
    uint32_t entries;  /* Those that must clear before the taint goes. */
};

/* An evaluation's inputs besides the node, and its results for each entry. */
struct trigger_detail {
    bool tainted;
    struct trigger_latches latches; /* Brought up to date. */
    struct entry_result {
        enum signal signal;
        bool untimed;          /* A condition that it rests on has no lastTransitionTime. */
        int64_t transition_ms; /* TIME_UNSET then, and if it rests on no condition. */
    } entries[TRIGGERS_MAX];
};

/* All times are on the wall clock. */
struct trigger_result {
    enum signal signal;
    uint8_t suppression;     /* An enum suppression. */
    uint8_t suppressed_rule; /* The entry's index times TRIGGER_CONDITIONS_MAX, plus the rule's. */
    bool reported;           /* The node shows something that a trigger looks at. */
    bool stale;              /* The node's next heartbeat could change the result. */
    bool untimed;            /* With `transition_ms`, taken from the entries that decide. */
    int64_t transition_ms;
    int64_t not_before_ms; /* No wait starts earlier. TIME_UNSET if nothing is known. */
    int64_t deadline_ms;   /* When time alone could change the result, or TIME_NEVER. */
};

struct trigger_result trigger_evaluate_detail(const struct trigger *trigger,
                                              const struct node *node, int64_t now_ms,
                                              struct trigger_detail *detail);

/* For a node of which nothing is remembered. */
static inline struct trigger_result trigger_evaluate(const struct trigger *trigger,
                                                     const struct node *node, int64_t now_ms)
{
    return trigger_evaluate_detail(trigger, node, now_ms, &(struct trigger_detail){0});
}

/* 0 if the rule's heartbeat is not checked. */
int64_t trigger_max_heartbeat_age_ms(const struct trigger *trigger,
                                     const struct condition_rule *rule);
