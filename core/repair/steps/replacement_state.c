#include "core/repair/steps/replacement_state.h"

#include <inttypes.h>

#include "core/repair/record.h"

bool replacement_state_parse(const char *text, struct arena *arena, struct replacement_state *state)
{
    struct record fields = {text};
    *state = (struct replacement_state){
        .node_name = record_get(fields, "nodeName", arena),
        .node_uid = record_get(fields, "node", arena),
        .policy_uid = record_get(fields, "policy", arena),
        .old_machine = record_get(fields, "machine", arena),
        .set_replicas = record_number(fields, "setReplicas", 0),
        .machines_before = arena_split(arena, record_get(fields, "before", arena), ','),
    };
    return state->node_uid[0] != '\0' && state->old_machine[0] != '\0' &&
           string_list_contains(state->machines_before, state->old_machine) &&
           record_get_number(fields, "replicas", &state->replicas) && state->replicas > 0 &&
           record_get_number(fields, "since", &state->since_ms);
}

const char *replacement_state_format(const struct replacement_state *state, struct arena *arena)
{
    const char *sets = state->set_replicas > 0
                           ? arena_format(arena, ";setReplicas=%" PRId64, state->set_replicas)
                           : "";
    return arena_format(arena,
                        "v1;nodeName=%s;node=%s;policy=%s;machine=%s;replicas=%" PRId64
                        ";since=%" PRId64 "%s;before=%s",
                        state->node_name, state->node_uid, state->policy_uid, state->old_machine,
                        state->replicas, state->since_ms, sets,
                        arena_join(arena, state->machines_before, ","));
}
