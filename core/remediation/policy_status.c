#include "core/remediation/policy_status.h"

#include "core/remediation/blocker.h"
#include "core/remediation/policy_problems.h"
#include "core/repair/slow_start_status.h"

/* The first reason that applies. */
static struct verdict remediating(const struct remediation *remediation,
                                  const struct policy_state *state, struct arena *arena)
{
    const size_t *tallies = state->tallies;
    const char *type = trigger_name(policy_state_spec(state), arena);
    const char *problem = policy_state_problem(state, arena);
    const char *guard = policy_problem_message(remediation, state, REASON_GUARD_TRIPPED, arena);
    const char *budget = policy_problem_message(remediation, state, REASON_BUDGET_EXHAUSTED, arena);
    const char *untimed =
        policy_problem_message(remediation, state, REASON_MISSING_TRANSITION_TIME, arena);

    if (problem != NULL) {
        return verdict_false("InvalidSpec", problem);
    }
    if (policy_state_spec(state)->paused) {
        return verdict_false(STATUS_REASON_PAUSED,
                             arena_format(arena, "no taint is added while paused; %s",
                                          nodes_that(tallies[NODE_SET_PENDING], "is pending",
                                                     "are pending", arena)));
    }
    if (guard != NULL) {
        return verdict_false("GuardTripped", guard);
    }
    if (tallies[NODE_SET_REMEDIATED] > 0) {
        return verdict_true("NodesRemediated",
                            arena_format(arena, "%zu of %zu selected nodes tainted%s%s",
                                         tallies[NODE_SET_REMEDIATED], tallies[NODE_SET_SELECTED],
                                         budget != NULL ? "; " : "", string_or_empty(budget)));
    }
    if (budget != NULL) {
        return verdict_false("BudgetExhausted", budget);
    }
    if (tallies[NODE_SET_PENDING] > 0) {
        return verdict_false("Pending",
                             nodes_that(tallies[NODE_SET_PENDING], "matches and is not tainted yet",
                                        "match and are not tainted yet", arena));
    }
    if (untimed != NULL) {
        return verdict_false("Held", untimed);
    }
    if (tallies[NODE_SET_UNKNOWN] > 0) {
        return verdict_false(
            "Held",
            arena_format(arena, "%s no signal for %s",
                         nodes_that(tallies[NODE_SET_UNKNOWN], "gives", "give", arena), type));
    }
    return verdict_false("NoRemediation", arena_format(arena, "0 of %zu selected nodes match",
                                                       tallies[NODE_SET_SELECTED]));
}

static struct verdict signal_present(const struct policy_state *state, bool valid,
                                     struct arena *arena)
{
    const char *type = trigger_name(policy_state_spec(state), arena);
    size_t selected = state->tallies[NODE_SET_SELECTED];
    if (!valid) {
        return (struct verdict){CONDITION_UNKNOWN, "InvalidSpec", "the policy is not evaluated",
                                false};
    }
    const char *tally = arena_format(arena, "%zu of %zu selected nodes report %s",
                                     state->tallies[TALLY_REPORTING], selected, type);
    if (!policy_state_has_signal(state)) {
        return verdict_false(
            "NoSignal",
            arena_format(arena, "%s: check its spelling, and that its detector runs", tally));
    }
    return verdict_true(selected > 0 ? "Reported" : "NoNodesSelected", tally);
}

/* A policy that holds nodes back works as it is meant to, and so is ready. */
static struct verdict ready(const struct remediation *remediation, const struct policy_state *state,
                            struct arena *arena)
{
    static const enum reason UNREADY[] = {REASON_INVALID_SPEC, REASON_REPAIRS_STALLED,
                                          REASON_GUARD_TOO_TIGHT, REASON_PATTERN_TOO_COSTLY};
    for (size_t i = 0; i < COUNT_OF(UNREADY); i++) {
        const char *message = policy_problem_message(remediation, state, UNREADY[i], arena);
        if (message != NULL) {
            return verdict_stalled(UNREADY[i], message);
        }
    }
    return verdict_true(policy_state_spec(state)->paused ? STATUS_REASON_PAUSED : "Active",
                        state->limits.disruptive ? "the policy disrupts the nodes that it acts on"
                                                 : "the policy only marks nodes");
}

/* Has the first blocker's reason and every blocker's message. Without any, the message is NULL. */
static struct verdict held_back(const struct remediation *remediation,
                                const struct policy_state *state, struct arena *arena)
{
    struct verdict condition = {.status = CONDITION_TRUE};
    for (enum blocker blocker = 0; blocker < BLOCKER_COUNT; blocker++) {
        enum reason reason = blocker_info(blocker)->reason;
        const char *message = policy_problem_message(remediation, state, reason, arena);
        if (message != NULL && condition.message == NULL) {
            condition.reason = reason_name(reason);
            condition.message = message;
        } else if (message != NULL) {
            condition.message = arena_format(arena, "%s; %s", condition.message, message);
        }
    }
    return condition;
}

static struct string_list node_set_members(const struct remediation *remediation,
                                           const struct policy_state *state, enum node_set node_set,
                                           size_t limit, struct arena *arena)
{
    size_t wanted = state->tallies[node_set] < limit ? state->tallies[node_set] : limit;
    struct string_list names = {ARENA_NEW(arena, const char *, wanted), 0};
    for (size_t i = 0; names.count < wanted; i++) {
        const struct cached_node *cached = node_store_at(remediation->nodes, i);
        if (policy_state_lists(state, cached, node_set)) {
            names.items[names.count++] = cached->node->name;
        }
    }
    return names;
}

void policy_status(const struct remediation *remediation, struct status_draft *draft)
{
    const struct policy_state *state = draft->cached->state;
    const struct status *stored = &draft->cached->object->status;
    struct status *status = &draft->status;
    struct arena *arena = draft->arena;
    bool valid = policy_state_problem(state, arena) == NULL;

    /* An invalid policy keeps its last lists: they still say which nodes it has tainted. */
    status->lists_truncated = !valid && stored->lists_truncated;
    for (enum node_set node_set = 0; node_set < NODE_SET_COUNT; node_set++) {
        const char *count = arena_format(arena, "%sCount", node_set_name(node_set));
        const char *list = arena_format(arena, "%sNodes", node_set_name(node_set));
        status_add_count(arena, status, count,
                         valid ? (int64_t)state->tallies[node_set] : status_count(stored, count));
        status_add_list(
            arena, status, list,
            valid ? node_set_members(remediation, state, node_set, draft->list_limit, arena)
                  : status_list(stored, list));
        status->lists_truncated |= valid && state->tallies[node_set] > draft->list_limit;
    }
    repair_set_describe(&remediation->repairs, draft);
    slow_start_describe(&remediation->repairs, draft);

    const char *clash = reason_name(REASON_TAINT_CLASH);
    status_draft_condition(draft, STATUS_REMEDIATING, remediating(remediation, state, arena));
    status_draft_condition(draft, STATUS_SIGNAL_PRESENT, signal_present(state, valid, arena));
    status_draft_condition(draft, STATUS_HELD_BACK, held_back(remediation, state, arena));
    status_draft_condition(
        draft, clash,
        verdict_true(clash, policy_problem_message(remediation, state, REASON_TAINT_CLASH, arena)));
    status_draft_ready(draft, ready(remediation, state, arena));
}
