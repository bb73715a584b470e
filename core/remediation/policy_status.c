#include "core/remediation/policy_status.h"

#include <string.h>

#include "core/remediation/wording.h"

/* "1 node is" or "3 nodes are", and so on. */
static const char *nodes_that(size_t count, const char *one, const char *many, struct arena *arena)
{
    return arena_format(arena, "%zu node%s %s", count, text_plural(count), count == 1 ? one : many);
}

const char *policy_guard_message(const struct tracker *tracker, struct arena *arena)
{
    size_t tripped = tracker->guard.tripped_count;
    if (tripped == 0) {
        return NULL;
    }
    const char *first =
        guard_describe(guard_first_tripped(&tracker->guard), tracker_policy(tracker), arena);
    return tripped == 1 ? first
                        : arena_format(arena, "%s (and so in %zu more group%s)", first, tripped - 1,
                                       text_plural(tripped - 1));
}

const char *policy_budget_message(const struct remediation *remediation,
                                  const struct tracker *tracker, struct arena *arena)
{
    const struct account *first = NULL;
    size_t waiting = 0;
    for (size_t i = 0; i < remediation->queue.lanes.count; i++) {
        const struct lane *lane = remediation->queue.lanes.items[i];
        const struct account *full = lane_full_account(lane);
        if (lane->tracker != tracker || full == NULL) {
            continue;
        }
        waiting += lane->episodes.entries.count;
        if (first == NULL ||
            strcmp(wording_of_account(full, arena), wording_of_account(first, arena)) < 0) {
            first = full;
        }
    }
    if (first == NULL) {
        return NULL;
    }
    return arena_format(arena, "%s for room; %s: %s", nodes_that(waiting, "waits", "wait", arena),
                        wording_of_account(first, arena), wording_of_usage(first, arena));
}

const char *policy_held_message(const struct tracker *tracker, struct arena *arena)
{
    size_t held = tracker->tallies[ROSTER_HELD];
    if (held == 0) {
        return NULL;
    }
    return arena_format(arena, "%s %s without a lastTransitionTime, so no wait can be measured",
                        nodes_that(held, "reports", "report", arena),
                        tracker_policy(tracker)->condition.type);
}

static struct status_condition because(const char *reason, const char *message)
{
    return (struct status_condition){.status = TRUTH_FALSE, .reason = reason, .message = message};
}

/* The first reason that applies. */
static struct status_condition remediating(const struct remediation *remediation,
                                           const struct tracker *tracker, struct arena *arena)
{
    const size_t *tallies = tracker->tallies;
    const char *type = tracker_policy(tracker)->condition.type;
    const char *problem = tracker_problem(tracker, arena);
    const char *guard = policy_guard_message(tracker, arena);
    const char *budget = policy_budget_message(remediation, tracker, arena);

    if (problem != NULL) {
        return because("InvalidSpec", problem);
    }
    if (tracker_policy(tracker)->paused) {
        return because("Paused", arena_format(arena, "no taint is added while paused; %s",
                                              nodes_that(tallies[ROSTER_PENDING], "is pending",
                                                         "are pending", arena)));
    }
    if (guard != NULL) {
        return because("GuardTripped", guard);
    }
    if (tallies[ROSTER_REMEDIATED] > 0) {
        struct status_condition condition =
            because("NodesRemediated",
                    arena_format(arena, "%zu of %zu selected nodes tainted%s%s",
                                 tallies[ROSTER_REMEDIATED], tallies[ROSTER_SELECTED],
                                 budget != NULL ? "; " : "", budget != NULL ? budget : ""));
        condition.status = TRUTH_TRUE;
        return condition;
    }
    if (budget != NULL) {
        return because("BudgetExhausted", budget);
    }
    if (tallies[ROSTER_PENDING] > 0) {
        return because("Pending",
                       nodes_that(tallies[ROSTER_PENDING], "matches and is not tainted yet",
                                  "match and are not tainted yet", arena));
    }
    if (tallies[ROSTER_HELD] > 0) {
        return because("Held", policy_held_message(tracker, arena));
    }
    if (tallies[ROSTER_UNKNOWN] > 0) {
        return because("Held",
                       arena_format(arena, "%s no signal for %s",
                                    nodes_that(tallies[ROSTER_UNKNOWN], "gives", "give", arena),
                                    type));
    }
    return because("NoRemediation",
                   arena_format(arena, "0 of %zu selected nodes match", tallies[ROSTER_SELECTED]));
}

static struct status_condition signal_present(const struct tracker *tracker, bool valid,
                                              struct arena *arena)
{
    const char *type = tracker_policy(tracker)->condition.type;
    size_t selected = tracker->tallies[ROSTER_SELECTED];
    if (!valid) {
        struct status_condition condition = because("InvalidSpec", "the policy is not evaluated");
        condition.status = TRUTH_UNKNOWN;
        return condition;
    }
    const char *tally = arena_format(arena, "%zu of %zu selected nodes report %s",
                                     tracker->reporting, selected, type);
    if (!tracker_has_signal(tracker)) {
        return because("NoSignal", arena_format(arena,
                                                "%s: check its spelling, and that its "
                                                "detector runs",
                                                tally));
    }
    struct status_condition condition =
        because(selected > 0 ? "Reported" : "NoNodesSelected", tally);
    condition.status = TRUTH_TRUE;
    return condition;
}

static struct text_list roster_members(const struct remediation *remediation,
                                       const struct tracker *tracker, enum roster roster,
                                       size_t limit, struct arena *arena)
{
    size_t wanted = tracker->tallies[roster] < limit ? tracker->tallies[roster] : limit;
    struct text_list names = {ARENA_NEW(arena, const char *, wanted), 0};
    for (size_t i = 0; names.count < wanted; i++) {
        const struct node_record *record = node_store_at(remediation->nodes, i);
        if (tracker_lists(tracker, record, roster)) {
            names.items[names.count++] = record->node->name;
        }
    }
    return names;
}

struct status policy_status(const struct remediation *remediation, const struct tracker *tracker,
                            size_t list_limit, int64_t now_ms, struct arena *arena)
{
    const struct object *object = tracker->resource->object;
    const struct status *stored = &object->status;
    bool valid = tracker_problem(tracker, arena) == NULL;

    /* An invalid policy keeps its last lists: they still say which nodes it has tainted. */
    struct status status = {.lists_truncated = !valid && stored->lists_truncated};
    for (enum roster roster = 0; roster < ROSTER_COUNT; roster++) {
        const char *count = arena_format(arena, "%sCount", roster_name(roster));
        const char *list = arena_format(arena, "%sNodes", roster_name(roster));
        status_add_count(arena, &status, count,
                         valid ? (int64_t)tracker->tallies[roster] : status_count(stored, count));
        status_add_list(arena, &status, list,
                        valid ? roster_members(remediation, tracker, roster, list_limit, arena)
                              : status_list(stored, list));
        status.lists_truncated |= valid && tracker->tallies[roster] > list_limit;
    }

    repairs_describe(remediation, tracker, list_limit, arena, &status);

    struct status_condition conditions[] = {remediating(remediation, tracker, arena),
                                            signal_present(tracker, valid, arena)};
    conditions[0].type = CONDITION_REMEDIATING;
    conditions[1].type = "SignalPresent";
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        conditions[i].generation = object->generation;
        conditions[i].transition_ms = now_ms;
        status_add_condition(arena, &status, conditions[i], stored);
    }
    return status;
}
