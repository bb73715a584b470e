#include "core/remediation/waits.h"

#include "core/model/duration.h"
#include "core/remediation/blocker.h"
#include "core/remediation/messages.h"

static bool waits_because(struct wait *wait, const char *reason, const char *detail,
                          int64_t until_ms)
{
    wait->reason = reason;
    wait->detail = detail;
    wait->until_ms = until_ms;
    return true;
}

bool node_state_wait(const struct node_state *node_state, struct queue_positions *positions,
                     int64_t now_ms, struct arena *arena, struct wait *wait)
{
    const struct policy_state *state = node_state->policy_state;
    const struct decision *decision = &node_state->decision;
    bool tainted = node_state->observation.tainted;
    *wait = (struct wait){.node = node_state->cached->node->name,
                          .by = cached_object_reference(state->cached)};
    if (state->role != ROLE_ACTIVE) {
        return false;
    }
    if (decision->verdict == VERDICT_HOLD) {
        return waits_because(wait, reason_name(REASON_MISSING_TRANSITION_TIME),
                             arena_format(arena, "%s has no lastTransitionTime to measure from",
                                          trigger_name(policy_state_spec(state), arena)),
                             TIME_NEVER);
    }
    /* A blocker that outlasts the debounce comes first, or its end would promise a taint. */
    bool debouncing = decision->verdict == VERDICT_WAIT;
    enum blocker blocker =
        debouncing && !tainted ? blocker_of_taint(state, node_state->cached) : node_state->blocker;
    int64_t until_ms = blocker_until_ms(blocker, node_state);
    if (blocker != BLOCKER_NONE && (!debouncing || until_ms > decision->due_ms)) {
        return waits_because(wait, blocker_name(blocker),
                             blocker_describe(blocker, state, node_state->cached, arena), until_ms);
    }
    if (debouncing) {
        return waits_because(
            wait, tainted ? "ExitDebounce" : "EnterDebounce",
            arena_format(
                arena, "%s, of %s", message_of_cause(node_state, now_ms, arena),
                duration_format(decision->due_ms - node_state->debounce.clock.since_ms).text),
            decision->due_ms);
    }
    if (node_state->debounce.awaits_reboot && decision->verdict == VERDICT_LEAVE) {
        return waits_because(wait, "AwaitingReboot", message_of_cause(node_state, now_ms, arena),
                             TIME_NEVER);
    }
    struct queue_position position;
    return queue_position_of(positions, &node_state->addition, &position) &&
           waits_because(wait, reason_name(REASON_BUDGET_EXHAUSTED),
                         arena_string(arena, position.phrase), position.until_ms);
}

struct waits remediation_waits(const struct remediation *remediation, int64_t now_ms,
                               struct arena *arena)
{
    CLEANUP(queue_positions_fini) struct queue_positions positions = {.queue = &remediation->queue};
    struct waits waits = {0};
    for (size_t i = 0; i < remediation->nodes->entries.count; i++) {
        for (size_t k = 0; k < remediation->policy_states.count; k++) {
            const struct node_state *node_state = policy_state_node(
                remediation->policy_states.items[k], node_store_at(remediation->nodes, i));
            struct wait wait;
            if (node_state != NULL &&
                node_state_wait(node_state, &positions, now_ms, arena, &wait)) {
                *ARENA_APPEND(arena, &waits) = wait;
            }
        }
    }
    return waits;
}
