#include "core/remediation/policy_problems.h"

#include <string.h>

#include "core/remediation/blocker.h"
#include "core/repair/slow_start.h"

const char *nodes_that(size_t count, const char *one, const char *many, struct arena *arena)
{
    return arena_format(arena, "%zu node%s %s", count, string_plural(count),
                        count == 1 ? one : many);
}

bool policy_has_problem(const struct policy_state *state, enum reason reason)
{
    if (!policy_state_is_valid(state) || state->role != ROLE_ACTIVE) {
        return reason == REASON_INVALID_SPEC && !policy_state_is_valid(state);
    }
    switch (reason) {
    case REASON_GUARD_TRIPPED:
        return state->guard.tripped_count > 0;
    case REASON_GUARD_TOO_TIGHT:
        return state->guard.too_tight_count > 0;
    case REASON_MISSING_TRANSITION_TIME:
        return state->tallies[NODE_SET_HELD] > 0;
    case REASON_BUDGET_EXHAUSTED:
        return state->out_of_budget;
    case REASON_TAINT_CLASH:
        return state->tallies[TALLY_CLASHING] > 0;
    case REASON_REPAIRS_STALLED:
        return slow_start_is_stalled(&state->cached->object->status);
    default:
        return state->blocked[blocker_with_reason(reason)] > 0;
    }
}

static const char *budget_message(const struct queue *queue, const struct policy_state *state,
                                  struct arena *arena)
{
    const struct budget_usage *first = NULL;
    size_t waiting = 0;
    for (size_t i = 0; i < queue->subqueues.count; i++) {
        const struct subqueue *subqueue = queue->subqueues.items[i];
        const struct budget_usage *full = subqueue_first_full(subqueue);
        if (subqueue->owner != state || full == NULL) {
            continue;
        }
        waiting += subqueue->entries.entries.count;
        if (first == NULL ||
            strcmp(budget_usage_name(full, arena), budget_usage_name(first, arena)) < 0) {
            first = full;
        }
    }
    if (first == NULL) {
        return NULL;
    }
    return arena_format(arena, "%s for room; %s: %s", nodes_that(waiting, "waits", "wait", arena),
                        budget_usage_name(first, arena), budget_usage_describe(first, arena));
}

static const char *and_more(size_t count, struct arena *arena)
{
    return count > 1 ? arena_format(arena, " (and %zu more)", count - 1) : "";
}

static const char *clash_message(const struct node_store *nodes, const struct policy_state *state,
                                 struct arena *arena)
{
    const struct taint *taint = &policy_state_spec(state)->taint;
    for (size_t i = 0; i < nodes->entries.count; i++) {
        const struct cached_node *cached = node_store_at(nodes, i);
        const struct taint *other = node_key_use(cached, taint).clashing;
        if (other != NULL) {
            return arena_format(
                arena,
                "node %s%s has the taint %s, which has this policy's key; it is left "
                "as it is, and %s cannot be added beside one with the same effect",
                cached->node->name, and_more(state->tallies[TALLY_CLASHING], arena),
                taint_describe(arena, other), taint_describe(arena, taint));
        }
    }
    panic("a clash that no node has");
}

static const char *blocker_message(const struct policy_state *state, enum blocker blocker,
                                   struct arena *arena)
{
    const struct cached_node *first = NULL;
    size_t cursor = 0;
    for (const struct node_state *node_state;
         (node_state = map_next(&state->node_states, &cursor)) != NULL;) {
        const struct cached_node *cached = node_state->cached;
        if (node_state->blocker == blocker &&
            (first == NULL || strcmp(cached->node->name, first->node->name) < 0)) {
            first = cached;
        }
    }
    assert(first != NULL);
    return arena_format(arena, "node %s%s is held back: %s", first->node->name,
                        and_more(state->blocked[blocker], arena),
                        blocker_describe(blocker, state, first, arena));
}

const char *policy_problem_message(const struct remediation *remediation,
                                   const struct policy_state *state, enum reason reason,
                                   struct arena *arena)
{
    if (!policy_has_problem(state, reason)) {
        return NULL;
    }
    switch (reason) {
    case REASON_INVALID_SPEC:
        return policy_state_problem(state, arena);
    case REASON_GUARD_TRIPPED:
        return guard_describe_tripped(&state->guard, arena);
    case REASON_GUARD_TOO_TIGHT:
        return guard_describe_too_tight(&state->guard, arena);
    case REASON_MISSING_TRANSITION_TIME:
        return arena_format(arena, "%s %s without a lastTransitionTime, so no wait can be measured",
                            nodes_that(state->tallies[NODE_SET_HELD], "reports", "report", arena),
                            trigger_name(policy_state_spec(state), arena));
    case REASON_BUDGET_EXHAUSTED:
        return budget_message(&remediation->queue, state, arena);
    case REASON_TAINT_CLASH:
        return clash_message(remediation->nodes, state, arena);
    case REASON_REPAIRS_STALLED:
        return slow_start_stall_message(state->cached->object, arena);
    default:
        return blocker_message(state, blocker_with_reason(reason), arena);
    }
}
