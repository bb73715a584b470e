#include "core/remediation/messages.h"

#include "core/trigger/explain.h"

const char *message_of_cause(const struct node_state *node_state, int64_t now_ms,
                             struct arena *arena)
{
    const struct policy_state *state = node_state->policy_state;
    const struct trigger_result *result = &node_state->observation.trigger;
    if (state->role == ROLE_RELEASING) {
        return arena_format(arena, "the %s is being removed", policy_state_noun(state));
    }
    if (node_state->observation.released &&
        (state->is_maintenance || result->signal != SIGNAL_UNSELECTED)) {
        return "a person has released the node";
    }
    if (result->signal == SIGNAL_UNSELECTED) {
        return arena_format(arena, "the %s does not select the node", policy_state_noun(state));
    }
    if (state->is_maintenance) {
        return result->signal == SIGNAL_MATCHED
                   ? maintenance_describe(state->cached->object->spec.maintenance, arena)
                   : "its maintenance is done";
    }
    return trigger_explain_cause(&state->limits.trigger, node_state->cached->node, result,
                                 &node_state->debounce, now_ms, arena);
}
