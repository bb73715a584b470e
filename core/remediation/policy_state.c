#include "core/remediation/policy_state.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/remediation/maintenance_spec.h"
#include "core/remediation/policy_check.h"
#include "core/remediation/trigger_record.h"

/* After so many nodes, a costly pattern is no longer tried, so that it delays no other policy. */
enum {
    TOO_COSTLY_NODES_MAX = 10
};

_Static_assert(TALLY_COUNT <= 16, "a node's state bits fit in 16");

const char *node_set_name(enum node_set node_set)
{
    static const char *const NAMES[NODE_SET_COUNT] = {
        [NODE_SET_SELECTED] = "selected", [NODE_SET_MATCHED] = "matched",
        [NODE_SET_PENDING] = "pending",   [NODE_SET_HELD] = "held",
        [NODE_SET_UNKNOWN] = "unknown",   [NODE_SET_REMEDIATED] = "remediated",
        [NODE_SET_VETOED] = "vetoed",
    };
    assert(node_set < NODE_SET_COUNT);
    return NAMES[node_set];
}

struct policy_state *policy_state_new(struct cached_object *cached, struct budget_tracker *tracker)
{
    struct policy_state *state = memory_new(sizeof *state);
    state->cached = cached;
    state->is_maintenance = kind_names(cached->object->kind)->planned;
    state->budgets = budget_consumer_of(tracker);
    return state;
}

void policy_state_free(struct policy_state *state)
{
    assert(state->node_states.count == 0);
    map_fini(&state->node_states);
    budget_consumer_reset(&state->budgets);
    guard_fini(&state->guard);
    free(state->state_bits);
    free(state->spec_problem);
    free(state->planned.refusal);
    free(state);
}

void policy_state_rebind(struct policy_state *state)
{
    bool patterns_off = state->limits.trigger.patterns_off;
    state->limits = policy_limits(policy_state_spec(state));
    state->limits.trigger.patterns_off = patterns_off;
    state->guard.limits = state->limits.guard;
    state->budgets.labels = state->cached->object->labels;
    state->budgets.planned = state->is_maintenance;
    /* A maintenance's taint is there for its drain, and so waits for the budgets of steps too. */
    state->budgets.evicts = state->limits.evicts || state->budgets.planned;
    state->budgets.disruptive = state->limits.disruptive;
    state->budgets.limited = state->limits.limited;
}

static void revise_debounce(const struct policy_state *state, const struct policy *before)
{
    const struct policy *policy = policy_state_spec(state);
    bool same_flapping = before->debounce.flap_count == policy->debounce.flap_count &&
                         before->debounce.flap_window_ms == policy->debounce.flap_window_ms;
    bool same_triggers = trigger_hash(before) == trigger_hash(policy);
    size_t cursor = 0;
    for (struct node_state *node_state;
         (node_state = map_next(&state->node_states, &cursor)) != NULL;) {
        if (!same_triggers) {
            debounce_state_forget_triggers(&node_state->debounce);
        } else if (!same_flapping) {
            debounce_state_rejudge(&node_state->debounce, policy);
        }
    }
}

static int64_t settle_time_ms(const struct policy_state *state, bool watched, int64_t now_ms)
{
    int64_t created_ms = state->cached->object->created_ms;
    int64_t settle_ms = state->limits.settle_ms;
    if (settle_ms == 0 || (!watched && created_ms == TIME_UNSET)) {
        return TIME_NEVER;
    }
    return (watched ? now_ms : min_i64(created_ms, now_ms)) + settle_ms;
}

/* Empties the guard, but keeps whether it held nodes: by its own account, or else by the status
 * that an earlier process left. */
static void restart_guard(struct guard *guard, const struct status *stored)
{
    bool tripped = stored != NULL ? status_gives_reason(stored, STATUS_REMEDIATING,
                                                        reason_name(REASON_GUARD_TRIPPED))
                                  : guard->was_tripped || guard->tripped_count > 0;
    bool reopening = stored != NULL ? status_gives_reason(stored, STATUS_HELD_BACK,
                                                          reason_name(REASON_GUARD_REOPENED))
                                    : guard->was_reopening || guard->reopening_count > 0;
    guard_fini(guard);
    guard->was_tripped = tripped;
    guard->was_reopening = reopening;
}

void policy_state_restart(struct policy_state *state, const struct object *before, bool watched,
                          int64_t now_ms)
{
    const struct object *object = state->cached->object;
    const char *problem = object->problem;
    struct error error;
    if (problem == NULL && !(state->is_maintenance ? maintenance_check(object, &error)
                                                   : policy_check(object->spec.policy, &error))) {
        problem = error.message;
    }
    string_replace(&state->spec_problem, problem);
    state->key_is_usable = state->is_maintenance || policy_key_is_usable(object->spec.policy);

    if (before != NULL && !state->is_maintenance) {
        revise_debounce(state, before->spec.policy);
    }
    restart_guard(&state->guard, before == NULL ? &object->status : NULL);
    state->limits.trigger.patterns_off = false;
    state->patterns_given_up = 0;
    policy_state_rebind(state);
    state->settles_ms = settle_time_ms(state, watched, now_ms);

    free(state->state_bits);
    state->state_bits = NULL;
    state->state_bit_capacity = 0;
    state->recheck_ms = TIME_NEVER;
    state->budgets.own.selected = 0;
    memset(state->tallies, 0, sizeof state->tallies);
}

void policy_state_relabel(struct policy_state *state, int64_t now_ms)
{
    state->settles_ms = settle_time_ms(state, true, now_ms);
}

bool policy_state_judge(struct policy_state *state, int64_t now_ms)
{
    struct guard *guard = &state->guard;
    bool recounted = guard->recounted.count > 0;
    size_t was_too_tight = guard->too_tight_count;
    bool moved = guard_judge(guard, now_ms);
    /* The guard's messages show tallies that no node set follows. */
    state->cached->status_stale |=
        recounted && guard->tripped_count + guard->too_tight_count + was_too_tight > 0;

    if (state->settles_ms != TIME_NEVER) {
        bool settled = now_ms >= state->settles_ms;
        /* A wall clock that steps back must not lengthen the wait. */
        state->settles_ms =
            settled ? TIME_NEVER : min_i64(state->settles_ms, now_ms + state->limits.settle_ms);
        moved |= settled;
    }
    return moved;
}

static unsigned bit(unsigned position, bool set)
{
    return set ? 1U << position : 0;
}

static bool has_bit(unsigned state_bits, unsigned position)
{
    return (state_bits >> position & 1U) != 0;
}

static unsigned state_bits_at(const struct policy_state *state, const struct cached_node *cached)
{
    return cached->slot < state->state_bit_capacity ? state->state_bits[cached->slot] : 0;
}

static unsigned state_bits_for(const struct observation *observation, bool held,
                               bool under_maintenance)
{
    bool selected = observation->trigger.signal != SIGNAL_UNSELECTED;
    bool matched = observation->trigger.signal == SIGNAL_MATCHED;
    return bit(NODE_SET_SELECTED, selected) | bit(NODE_SET_MATCHED, matched) |
           bit(NODE_SET_PENDING,
               matched && !observation->tainted && !held && !observation->released) |
           bit(NODE_SET_HELD, held) |
           bit(NODE_SET_UNKNOWN, observation->trigger.signal == SIGNAL_UNKNOWN) |
           bit(NODE_SET_REMEDIATED, selected && observation->tainted) |
           bit(NODE_SET_VETOED, observation->vetoed) |
           bit(TALLY_REPORTING, observation->trigger.reported) |
           bit(TALLY_CLASHING, observation->clashing) |
           bit(TALLY_UNDER_MAINTENANCE, matched && under_maintenance);
}

static enum signal signal_in(unsigned state_bits)
{
    if (!has_bit(state_bits, NODE_SET_SELECTED)) {
        return SIGNAL_UNSELECTED;
    }
    if (has_bit(state_bits, NODE_SET_MATCHED)) {
        return SIGNAL_MATCHED;
    }
    return has_bit(state_bits, NODE_SET_UNKNOWN) ? SIGNAL_UNKNOWN : SIGNAL_CLEARED;
}

/* A tainted node that has gone silent is still out of service, so the guard counts it as sick.
 * A node that looks sick under maintenance says nothing about the detector. */
static enum signal guard_signal_in(unsigned state_bits)
{
    if (has_bit(state_bits, TALLY_UNDER_MAINTENANCE)) {
        return SIGNAL_UNKNOWN;
    }
    enum signal signal = signal_in(state_bits);
    return signal == SIGNAL_UNKNOWN && has_bit(state_bits, NODE_SET_REMEDIATED) ? SIGNAL_MATCHED
                                                                                : signal;
}

static void set_state_bits(struct policy_state *state, const struct cached_node *cached,
                           unsigned state_bits)
{
    unsigned before = state_bits_at(state, cached);
    if (state_bits == before) {
        return;
    }
    for (unsigned position = 0; position < TALLY_COUNT; position++) {
        size_t *tally = &state->tallies[position];
        *tally = *tally - has_bit(before, position) + has_bit(state_bits, position);
    }
    state->state_bits = memory_reach(state->state_bits, &state->state_bit_capacity, cached->slot,
                                     sizeof *state->state_bits);
    state->state_bits[cached->slot] = (uint16_t)state_bits;
    state->budgets.own.selected = state->tallies[NODE_SET_SELECTED];
    state->cached->status_stale = true;
}

static bool is_of_interest(const struct observation *observation)
{
    return observation->trigger.signal == SIGNAL_MATCHED || observation->tainted ||
           observation->trigger.suppression != SUPPRESSED_NOT;
}

static struct node_state *node_state_new(struct policy_state *state, struct cached_node *cached)
{
    struct node_state *node_state = memory_new(sizeof *node_state);
    node_state->policy_state = state;
    node_state->cached = cached;
    node_state->tainted_ms = TIME_NEVER;
    map_add(&state->node_states, cached->node->name, node_state);
    return node_state;
}

static void node_state_update(struct node_state *node_state, struct observation *observation,
                              const struct trigger_detail *detail, enum signal previous,
                              struct observation_time when)
{
    int64_t now_ms = when.now_ms;
    struct policy_state *state = node_state->policy_state;
    const struct policy *policy = policy_state_spec(state);
    const struct node *node = node_state->cached->node;
    struct debounce_state *debounce = &node_state->debounce;
    bool found_tainted =
        !debounce->begun && observation->tainted && observation->trigger.signal == SIGNAL_MATCHED;

    if (observation->trigger.suppression == SUPPRESSED_TOO_COSTLY &&
        node_state->observation.trigger.suppression != SUPPRESSED_TOO_COSTLY) {
        state->limits.trigger.patterns_off = ++state->patterns_given_up >= TOO_COSTLY_NODES_MAX;
    }
    observation->released = node_is_released(node, policy_state_name(state));
    if (state->is_maintenance) {
        int64_t created_ms = state->cached->object->created_ms;
        debounce->clock.since_ms = created_ms != TIME_UNSET ? created_ms : 0;
    } else if (state->spec_problem == NULL) {
        debounce_state_observe(debounce, policy, node, &observation->trigger, detail, previous,
                               when);
    } else {
        debounce_state_fini(debounce); /* The node's record keeps what matters meanwhile. */
    }
    if (!node_state->observation.tainted) {
        node_state->first_seen_tainted_ms = now_ms;
    }
    node_state->observation = *observation;
    node_state->decision = decide(policy, observation, debounce, now_ms);

    /* Our taints carry no time, so one from before a restart is dated to when it fell due. */
    int64_t seen_ms = found_tainted ? debounce->clock.since_ms +
                                          trigger_entry_at(policy, debounce->entry).enter_ms
                                    : now_ms;
    node_state->tainted_ms = observation->tainted
                                 ? min_i64(node_state->tainted_ms, min_i64(seen_ms, now_ms))
                                 : TIME_NEVER;
}

/* The node's state, if it has one or its record calls for one, with what the record remembers. */
static struct node_state *restore_node_state(struct policy_state *state,
                                             const struct node_sample *sample)
{
    struct cached_node *cached = sample->cached;
    const struct policy *policy = policy_state_spec(state);
    struct node_state *node_state = policy_state_node(state, cached);
    /* Otherwise the record says no more than is known, and may be about to be rewritten. */
    bool may_have_missed = sample->before == NULL || sample->when.after_gap;
    if (may_have_missed && state->spec_problem == NULL && !state->is_maintenance &&
        trigger_record_mentions(cached->node, policy)) {
        node_state = node_state != NULL ? node_state : node_state_new(state, cached);
        trigger_record_read(cached->node, policy, &node_state->debounce);
    }
    return node_state;
}

static struct observation observe(const struct policy_state *state,
                                  const struct node_sample *sample, struct trigger_detail *detail)
{
    const struct policy *policy = policy_state_spec(state);
    const struct node *node = sample->cached->node;
    struct key_use use = node_key_use(sample->cached, &policy->taint);
    struct observation observation = {
        .trigger = {.transition_ms = TIME_UNSET,
                    .not_before_ms = TIME_UNSET,
                    .deadline_ms = TIME_NEVER},
        .tainted = use.has_own && state->key_is_usable,
        .clashing = use.clashing != NULL,
    };
    detail->tainted = observation.tainted;
    if (state->spec_problem != NULL) {
        return observation; /* Only the taint is of use, for the budgets and for a deletion. */
    }
    if (state->is_maintenance) {
        observation.trigger.signal = maintenance_signal(state->cached->object, node);
    } else if (selector_matches(&policy->selector, node->labels)) {
        observation.trigger =
            trigger_evaluate_detail(&state->limits.trigger, node, sample->when.now_ms, detail);
    } else {
        detail->latches = (struct trigger_latches){0};
        return observation;
    }
    observation.vetoed = node_veto(node) != NULL;
    return observation;
}

struct node_state *policy_state_assess(struct policy_state *state, const struct node_sample *sample)
{
    struct cached_node *cached = sample->cached;
    struct node_state *node_state = restore_node_state(state, sample);
    struct trigger_detail detail = {.latches = node_state != NULL ? node_state->debounce.latches
                                                                  : (struct trigger_latches){0}};
    struct observation observation = observe(state, sample, &detail);
    cached->awaits_heartbeat |= observation.trigger.stale;

    unsigned old_bits = state_bits_at(state, cached);
    if (node_state == NULL && (is_of_interest(&observation) || detail.latches.patterns != 0)) {
        node_state = node_state_new(state, cached);
    }
    if (node_state != NULL) {
        node_state_update(node_state, &observation, &detail, signal_in(old_bits), sample->when);
    }
    if (!is_of_interest(&observation)) {
        state->recheck_ms = min_i64(state->recheck_ms, observation.trigger.deadline_ms);
    }
    bool held = node_state != NULL && node_state->decision.verdict == VERDICT_HOLD;
    unsigned new_bits = state_bits_for(&observation, held, sample->under_maintenance);
    if (sample->before != cached->node || guard_signal_in(old_bits) != guard_signal_in(new_bits)) {
        guard_count(&state->guard, sample->before, guard_signal_in(old_bits), -1);
        guard_count(&state->guard, cached->node, guard_signal_in(new_bits), +1);
    }
    set_state_bits(state, cached, new_bits);
    return node_state;
}

void policy_state_forget(struct policy_state *state, const struct cached_node *cached)
{
    guard_count(&state->guard, cached->node, guard_signal_in(state_bits_at(state, cached)), -1);
    set_state_bits(state, cached, 0);
}

struct node_state *policy_state_node(const struct policy_state *state,
                                     const struct cached_node *cached)
{
    return map_get(&state->node_states, cached->node->name);
}

bool policy_state_lists(const struct policy_state *state, const struct cached_node *cached,
                        enum node_set node_set)
{
    return has_bit(state_bits_at(state, cached), node_set);
}

bool policy_state_has_signal(const struct policy_state *state)
{
    return state->tallies[TALLY_REPORTING] > 0 || state->tallies[NODE_SET_SELECTED] == 0;
}

const char *policy_state_problem(const struct policy_state *state, struct arena *arena)
{
    if (state->spec_problem != NULL || state->key_owner == NULL || state->key_owner == state) {
        return state->spec_problem;
    }
    const struct object *owner = state->key_owner->cached->object;
    bool as_old = owner->created_ms == state->cached->object->created_ms;
    return arena_format(arena, "spec.remediations.taint.key: %s belongs to the %spolicy %s%s",
                        policy_state_spec(state)->taint.key, as_old ? "" : "older ", owner->name,
                        as_old ? ", which is as old and comes first by name" : "");
}

struct policy_gauges policy_state_gauges(const struct policy_state *state)
{
    struct policy_gauges gauges = {
        .valid = policy_state_is_valid(state),
        .signal_present = true,
        .oldest_remediation_ms = TIME_NEVER,
    };
    if (!gauges.valid) {
        return gauges;
    }
    memcpy(gauges.nodes, state->tallies, sizeof gauges.nodes);
    gauges.guard_tripped = state->guard.tripped_count > 0;
    gauges.signal_present = policy_state_has_signal(state);
    size_t cursor = 0;
    for (const struct node_state *node_state;
         (node_state = map_next(&state->node_states, &cursor)) != NULL;) {
        gauges.oldest_remediation_ms =
            min_i64(gauges.oldest_remediation_ms, node_state->tainted_ms);
    }
    return gauges;
}

void node_state_set_counted(struct node_state *node_state, bool counted)
{
    struct policy_state *state = node_state->policy_state;
    const char *name = node_state->cached->node->name;
    const struct budget_set *set =
        counted ? budget_set_for(&state->budgets, node_state->cached) : NULL;
    if (set == node_state->counted_in) {
        return;
    }
    if (node_state->counted_in != NULL) {
        budget_set_count(node_state->counted_in, name, false);
        state->counted--;
    }
    if (set != NULL) {
        budget_set_count(set, name, true);
        state->counted++;
    }
    node_state->counted_in = set;
}

void node_state_set_blocker(struct node_state *node_state, enum blocker blocker)
{
    struct policy_state *state = node_state->policy_state;
    state->blocked[node_state->blocker] -= node_state->blocker != BLOCKER_NONE ? 1 : 0;
    state->blocked[blocker] += blocker != BLOCKER_NONE ? 1 : 0;
    /* Even under the same blocker, the particulars in its message may have changed. */
    state->cached->status_stale |= blocker != BLOCKER_NONE || node_state->blocker != BLOCKER_NONE;
    node_state->blocker = blocker;
}

/* Whether all that keeps the node state alive is the memory of its flapping. */
static bool is_dormant(const struct node_state *node_state)
{
    return !is_of_interest(&node_state->observation) && !node_state->adding &&
           node_state->debounce.latches.patterns == 0;
}

static int64_t expiry_ms(const struct node_state *node_state)
{
    return debounce_state_expiry_ms(&node_state->debounce,
                                    policy_state_spec(node_state->policy_state));
}

int64_t node_state_deadline_ms(const struct node_state *node_state)
{
    const struct decision *decision = &node_state->decision;
    int64_t due_ms = decision->verdict == VERDICT_WAIT ? decision->due_ms : TIME_NEVER;
    return min_i64(is_dormant(node_state) ? expiry_ms(node_state) : due_ms,
                   node_state->observation.trigger.deadline_ms);
}

bool node_state_is_over(const struct node_state *node_state, int64_t now_ms)
{
    return is_dormant(node_state) && now_ms >= expiry_ms(node_state);
}

void node_state_free(struct node_state *node_state)
{
    assert(node_state->timer.position == 0 && node_state->removal.position == 0 &&
           node_state->addition.subqueue == NULL && node_state->counted_in == NULL);
    node_state_set_blocker(node_state, BLOCKER_NONE);
    map_remove(&node_state->policy_state->node_states, node_state->cached->node->name);
    debounce_state_fini(&node_state->debounce);
    free(node_state);
}
