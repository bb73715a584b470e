#include "core/remediation/tracker.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/remediation/policy_check.h"

enum {
    FALLBACK_PERCENT = 10
};

/* The one bit of a mark that is not a roster. */
enum {
    MARK_REPORTING = ROSTER_COUNT
};
_Static_assert(MARK_REPORTING < 8, "a node's marks fit in a byte");

const char *roster_name(enum roster roster)
{
    static const char *const NAMES[ROSTER_COUNT] = {
        [ROSTER_SELECTED] = "selected", [ROSTER_MATCHED] = "matched",
        [ROSTER_PENDING] = "pending",   [ROSTER_HELD] = "held",
        [ROSTER_UNKNOWN] = "unknown",   [ROSTER_REMEDIATED] = "remediated",
        [ROSTER_VETOED] = "vetoed",
    };
    assert(roster < ROSTER_COUNT);
    return NAMES[roster];
}

struct tracker *tracker_new(struct resource *resource)
{
    struct tracker *tracker = memory_new(sizeof *tracker);
    tracker->resource = resource;
    tracker->fallback.allowance =
        (struct allowance){BUDGET_UNLIMITED, FALLBACK_PERCENT, INT64_MIN, TIME_NEVER};
    return tracker;
}

void tracker_free(struct tracker *tracker)
{
    assert(tracker->episodes.count == 0);
    map_fini(&tracker->episodes);
    guard_fini(&tracker->guard);
    free(tracker->marks);
    free(tracker->spec_problem);
    free(tracker);
}

void tracker_restart(struct tracker *tracker)
{
    const char *problem = tracker->resource->object->problem;
    struct error error;
    if (problem == NULL && !policy_check(tracker_policy(tracker), &error)) {
        problem = error.message;
    }
    text_replace(&tracker->spec_problem, problem);
    tracker->key_is_usable = policy_key_is_usable(tracker_policy(tracker));

    guard_fini(&tracker->guard);
    free(tracker->marks);
    tracker->marks = NULL;
    tracker->mark_capacity = 0;
    tracker->reporting = 0;
    tracker->fallback.selected = 0;
    memset(tracker->tallies, 0, sizeof tracker->tallies);
}

static unsigned bit(unsigned position, bool set)
{
    return set ? 1U << position : 0;
}

static bool has_bit(unsigned marks, unsigned position)
{
    return (marks >> position & 1U) != 0;
}

static unsigned marks_at(const struct tracker *tracker, const struct node_record *record)
{
    return record->slot < tracker->mark_capacity ? tracker->marks[record->slot] : 0;
}

static unsigned marks_for(const struct reading *reading, bool held)
{
    bool selected = reading->signal != SIGNAL_UNSELECTED;
    bool matched = reading->signal == SIGNAL_MATCHED;
    return bit(ROSTER_SELECTED, selected) | bit(ROSTER_MATCHED, matched) |
           bit(ROSTER_PENDING, matched && !reading->tainted && !held) | bit(ROSTER_HELD, held) |
           bit(ROSTER_UNKNOWN, reading->signal == SIGNAL_UNKNOWN) |
           bit(ROSTER_REMEDIATED, selected && reading->tainted) |
           bit(ROSTER_VETOED, reading->vetoed) | bit(MARK_REPORTING, reading->reported);
}

static enum signal signal_in(unsigned marks)
{
    if (!has_bit(marks, ROSTER_SELECTED)) {
        return SIGNAL_UNSELECTED;
    }
    if (has_bit(marks, ROSTER_MATCHED)) {
        return SIGNAL_MATCHED;
    }
    return has_bit(marks, ROSTER_UNKNOWN) ? SIGNAL_UNKNOWN : SIGNAL_CLEARED;
}

static void set_marks(struct tracker *tracker, const struct node_record *record, unsigned marks)
{
    unsigned before = marks_at(tracker, record);
    if (marks == before) {
        return;
    }
    for (unsigned position = 0; position <= MARK_REPORTING; position++) {
        size_t *tally = position < ROSTER_COUNT ? &tracker->tallies[position] : &tracker->reporting;
        *tally = *tally - has_bit(before, position) + has_bit(marks, position);
    }
    tracker->marks = memory_reach(tracker->marks, &tracker->mark_capacity, record->slot, 1);
    tracker->marks[record->slot] = (uint8_t)marks;
    tracker->fallback.selected = tracker->tallies[ROSTER_SELECTED];
    tracker->resource->status_stale = true;
}

static struct reading read_node(const struct tracker *tracker, const struct node *node)
{
    struct reading reading = reading_take(tracker_policy(tracker), node);
    reading.tainted &= tracker->key_is_usable;
    if (tracker->spec_problem != NULL) {
        /* Only the taint is of use, for the budgets and for when the policy is deleted. */
        return (struct reading){SIGNAL_UNSELECTED, .tainted = reading.tainted,
                                .transition_ms = TIME_UNSET};
    }
    return reading;
}

static struct episode *episode_new(struct tracker *tracker, struct node_record *record)
{
    struct episode *episode = memory_new(sizeof *episode);
    episode->tracker = tracker;
    episode->record = record;
    episode->tainted_ms = TIME_NEVER;
    map_add(&tracker->episodes, record->node->name, episode);
    return episode;
}

static void episode_update(struct episode *episode, struct reading reading, int64_t now_ms,
                           bool after_gap)
{
    const struct policy *policy = tracker_policy(episode->tracker);
    struct history *history = &episode->history;
    bool found_tainted = !history->begun && reading.tainted && reading.signal == SIGNAL_MATCHED;

    history_observe(history, policy, &reading, now_ms, after_gap);
    if (!episode->reading.tainted) {
        episode->first_seen_tainted_ms = now_ms;
    }
    episode->reading = reading;
    episode->decision = decide(policy, &reading, history->since_ms, history->flapping, now_ms);

    /* Our taints carry no time, so one from before a restart is dated to when it fell due. */
    int64_t seen_ms = found_tainted ? history->since_ms + policy->debounce.enter_ms : now_ms;
    episode->tainted_ms = reading.tainted
                              ? time_earlier(episode->tainted_ms, time_earlier(seen_ms, now_ms))
                              : TIME_NEVER;
}

struct episode *tracker_assess(struct tracker *tracker, struct node_record *record,
                               const struct node *before, int64_t now_ms, bool after_gap)
{
    const struct policy *policy = tracker_policy(tracker);
    struct reading reading = read_node(tracker, record->node);
    if (before != record->node) {
        guard_count(&tracker->guard, policy, before, signal_in(marks_at(tracker, record)), -1);
        guard_count(&tracker->guard, policy, record->node, reading.signal, +1);
    }

    struct episode *episode = tracker_episode(tracker, record);
    if (episode == NULL && (reading.signal == SIGNAL_MATCHED || reading.tainted)) {
        episode = episode_new(tracker, record);
    }
    if (episode != NULL) {
        episode_update(episode, reading, now_ms, after_gap);
    }
    bool held = episode != NULL && episode->decision.verdict == VERDICT_HOLD;
    set_marks(tracker, record, marks_for(&reading, held));
    return episode;
}

void tracker_forget(struct tracker *tracker, const struct node_record *record)
{
    guard_count(&tracker->guard, tracker_policy(tracker), record->node,
                signal_in(marks_at(tracker, record)), -1);
    set_marks(tracker, record, 0);
}

struct episode *tracker_episode(const struct tracker *tracker, const struct node_record *record)
{
    return map_get(&tracker->episodes, record->node->name);
}

bool tracker_lists(const struct tracker *tracker, const struct node_record *record,
                   enum roster roster)
{
    return has_bit(marks_at(tracker, record), roster);
}

bool tracker_has_signal(const struct tracker *tracker)
{
    return tracker->reporting > 0 || tracker->tallies[ROSTER_SELECTED] == 0;
}

enum obstacle tracker_obstacle(const struct tracker *tracker, const struct node_record *record)
{
    const struct policy *policy = tracker_policy(tracker);
    if (policy->paused) {
        return OBSTACLE_PAUSED;
    }
    if (tracker_lists(tracker, record, ROSTER_VETOED)) {
        return OBSTACLE_VETOED;
    }
    const struct guard_group *group = guard_group_of(&tracker->guard, policy, record->node);
    return group != NULL && group->tripped ? OBSTACLE_GUARD : OBSTACLE_NONE;
}

bool tracker_falls_back(const struct tracker *tracker, const struct pool *pool)
{
    return policy_escalates(tracker_policy(tracker)) && !pool_is_limited(pool);
}

bool tracker_may_leave_objects(const struct tracker *tracker)
{
    const struct policy *policy = tracker_policy(tracker);
    return policy_has_usable_template(policy) || policy->replace.present;
}

const char *tracker_problem(const struct tracker *tracker, struct arena *arena)
{
    if (tracker->spec_problem != NULL || tracker->key_owner == NULL ||
        tracker->key_owner == tracker) {
        return tracker->spec_problem;
    }
    return arena_format(arena, "spec.remediations.taint.key: %s belongs to the older policy %s",
                        tracker_policy(tracker)->taint.key, tracker_name(tracker->key_owner));
}

struct policy_gauges tracker_gauges(const struct tracker *tracker)
{
    struct policy_gauges gauges = {
        .valid = tracker->spec_problem == NULL && tracker->key_owner == tracker,
        .signal_present = true,
        .oldest_remediation_ms = TIME_NEVER,
    };
    if (!gauges.valid) {
        return gauges;
    }
    memcpy(gauges.nodes, tracker->tallies, sizeof gauges.nodes);
    gauges.guard_tripped = tracker->guard.tripped_count > 0;
    gauges.signal_present = tracker_has_signal(tracker);
    size_t cursor = 0;
    for (const struct episode *episode;
         (episode = map_next(&tracker->episodes, &cursor)) != NULL;) {
        gauges.oldest_remediation_ms =
            time_earlier(gauges.oldest_remediation_ms, episode->tainted_ms);
    }
    return gauges;
}

/* Whether all that keeps the episode alive is the memory of its flapping. */
static bool is_dormant(const struct episode *episode)
{
    return episode->reading.signal != SIGNAL_MATCHED && !episode->reading.tainted &&
           !episode->adding;
}

int64_t episode_deadline_ms(const struct episode *episode)
{
    if (is_dormant(episode)) {
        return history_expiry_ms(&episode->history, tracker_policy(episode->tracker));
    }
    return episode->decision.verdict == VERDICT_WAIT ? episode->decision.due_ms : TIME_NEVER;
}

bool episode_is_over(const struct episode *episode, int64_t now_ms)
{
    return is_dormant(episode) && now_ms >= episode_deadline_ms(episode);
}

void episode_free(struct episode *episode)
{
    assert(episode->timer.position == 0 && episode->place.position == 0 && !episode->charged);
    map_remove(&episode->tracker->episodes, episode->record->node->name);
    history_fini(&episode->history);
    free(episode);
}
