#include "core/remediation/blocker.h"

#include "core/model/annotations.h"
#include "core/remediation/maintenance.h"
#include "core/remediation/maintenance_spec.h"
#include "core/repair/steps/drain_cordon.h"
#include "core/trigger/explain.h"

static bool is_under_repair(const struct node *node)
{
    return string_map_find(node->annotations, ANNOTATION_REPAIR) != NULL;
}

/* Why the node is someone else's to work on, or NULL. */
static const char *others_maintenance(const struct policy_state *state, const struct node *node)
{
    if (node->deleting) {
        return "the node is being deleted";
    }
    if (taints_find(node->taints, "ToBeDeletedByClusterAutoscaler") != NULL) {
        return "the cluster autoscaler is removing the node";
    }
    if (taints_find(node->taints, "karpenter.sh/disrupted") != NULL) {
        return "Karpenter is disrupting the node";
    }
    if (string_map_find(node->annotations, ANNOTATION_KURED_REBOOT) != NULL) {
        return "kured is rebooting the node";
    }
    if (string_equal(labels_get(node->labels, "remediation.medik8s.io/exclude-from-remediation"),
                     "true")) {
        return "the node is labelled remediation.medik8s.io/exclude-from-remediation=true";
    }
    if (state->is_maintenance &&
        state->cached->object->spec.maintenance->action == MAINTENANCE_HOLD) {
        return NULL; /* A person who cordons a node and has it drained wants both. */
    }
    /* Once a repair has begun, a cordon may be our own or our remediator's. */
    bool is_others = node->unschedulable && !is_under_repair(node) && !cordon_is_ours(node);
    return is_others ? "someone else has cordoned the node" : NULL;
}

static enum blocker blocker_of(const struct policy_state *state, const struct cached_node *cached,
                               bool disrupts)
{
    const struct guard_group *group = guard_group_of(&state->guard, cached->node);
    bool limited = state->limits.limited;
    if (policy_state_spec(state)->paused) {
        return BLOCKER_PAUSED;
    }
    if (policy_state_lists(state, cached, NODE_SET_VETOED)) {
        return BLOCKER_VETOED;
    }
    if (node_maintenance(cached->node) != NULL &&
        !(state->is_maintenance && policy_state_lists(state, cached, NODE_SET_REMEDIATED))) {
        return BLOCKER_MAINTENANCE;
    }
    if (group != NULL && group->tripped) {
        return BLOCKER_GUARD;
    }
    if (limited && disrupts && others_maintenance(state, cached->node) != NULL) {
        return BLOCKER_OTHERS_MAINTENANCE;
    }
    if (limited && budget_tracker_unready_peers(state->budgets.tracker, cached->node) > 0) {
        return BLOCKER_CONTROL_PLANE;
    }
    if (group != NULL && group->reopening) {
        return BLOCKER_GUARD_REOPENED;
    }
    return state->settles_ms != TIME_NEVER ? BLOCKER_NEW_SPEC : BLOCKER_NONE;
}

static enum blocker blocker_of_maintenance(const struct policy_state *maintenance,
                                           const struct cached_node *cached)
{
    enum blocker gate = maintenance_gate(maintenance, cached);
    if (gate == BLOCKER_REFUSED || gate == BLOCKER_STOPPED) {
        return gate;
    }
    enum blocker blocker = blocker_of(maintenance, cached, true);
    if (blocker != BLOCKER_NONE) {
        return blocker;
    }
    return is_under_repair(cached->node) || maintenance_find_repairer(maintenance, cached) != NULL
               ? BLOCKER_UNDER_REPAIR
               : gate;
}

enum blocker blocker_of_taint(const struct policy_state *state, const struct cached_node *cached)
{
    if (state->is_maintenance) {
        return blocker_of_maintenance(state, cached);
    }
    /* The API server refuses a second taint with the same key and effect. */
    if (taints_find_peer(cached->node->taints, &policy_state_spec(state)->taint) != NULL) {
        return BLOCKER_TAINT_CLASH;
    }
    return blocker_of(state, cached, state->limits.evicts);
}

enum blocker blocker_of_steps(const struct policy_state *state, const struct cached_node *cached)
{
    return blocker_of(state, cached, true);
}

enum blocker blocker_of_node_state(const struct node_state *node_state)
{
    static const enum blocker SUPPRESSIONS[] = {[SUPPRESSED_STARTING] = BLOCKER_STARTING,
                                                [SUPPRESSED_STALE] = BLOCKER_STALE,
                                                [SUPPRESSED_TOO_COSTLY] = BLOCKER_TOO_COSTLY};
    const struct policy_state *state = node_state->policy_state;
    const struct observation *observation = &node_state->observation;
    if (state->role != ROLE_ACTIVE) {
        return BLOCKER_NONE;
    }
    if (observation->released) {
        return observation->trigger.signal == SIGNAL_MATCHED && !observation->tainted &&
                       !state->is_maintenance
                   ? BLOCKER_RELEASED
                   : BLOCKER_NONE;
    }
    if (observation->trigger.suppression != SUPPRESSED_NOT) {
        return SUPPRESSIONS[observation->trigger.suppression];
    }
    if (observation->tainted && observation->trigger.signal == SIGNAL_CLEARED &&
        node_state->decision.verdict == VERDICT_LEAVE) {
        return BLOCKER_MANUAL_RELEASE;
    }
    if (node_state->decision.verdict == VERDICT_ADD) {
        return blocker_of_taint(state, node_state->cached);
    }
    bool awaits_repair = observation->tainted && observation->trigger.signal == SIGNAL_MATCHED &&
                         repair_steps_any(&policy_state_spec(state)->steps) &&
                         !is_under_repair(node_state->cached->node);
    return awaits_repair ? blocker_of_steps(state, node_state->cached) : BLOCKER_NONE;
}

static const struct blocker_info INFO[BLOCKER_COUNT] = {
    [BLOCKER_NONE] = {"", "", REASON_COUNT, false},
    [BLOCKER_PAUSED] = {"Paused", "the policy is paused", REASON_COUNT, true},
    [BLOCKER_VETOED] = {"Vetoed", "the node is vetoed", REASON_COUNT, true},
    [BLOCKER_GUARD] = {"GuardTripped", "the guard is tripped", REASON_COUNT, true},
    [BLOCKER_TAINT_CLASH] = {"TaintClash", "another taint has the key", REASON_COUNT, false},
    [BLOCKER_MAINTENANCE] = {NULL, "the node is under maintenance", REASON_UNDER_MAINTENANCE,
                             false},
    [BLOCKER_OTHERS_MAINTENANCE] = {NULL, "someone else is working on the node",
                                    REASON_OTHERS_MAINTENANCE, false},
    [BLOCKER_CONTROL_PLANE] = {NULL, "another control-plane node is not Ready",
                               REASON_CONTROL_PLANE_NOT_READY, false},
    [BLOCKER_RELEASED] =
        {NULL, "a person has released the node, so its fault is ignored until it has cleared once",
         REASON_NODE_RELEASED, false},
    [BLOCKER_MANUAL_RELEASE] =
        {NULL, "the node has recovered, and keeps its taint until a person releases it",
         REASON_AWAITING_RELEASE, false},
    [BLOCKER_TOO_COSTLY] = {NULL, "a pattern is too costly", REASON_PATTERN_TOO_COSTLY, false},
    [BLOCKER_STALE] = {NULL, "the condition has no recent heartbeat", REASON_STALE_CONDITION,
                       false},
    [BLOCKER_STARTING] = {NULL, "the node may still be joining", REASON_NODE_STARTING, false},
    [BLOCKER_GUARD_REOPENED] = {NULL,
                                "the guard has just reopened, so the node's wait starts again",
                                REASON_GUARD_REOPENED, false},
    [BLOCKER_NEW_SPEC] =
        {NULL, "the policy's spec is new, and waits a moment for budgets applied with it",
         REASON_NEW_SPEC, false},
    [BLOCKER_REFUSED] = {"Refused", "the maintenance is refused", REASON_COUNT, false},
    [BLOCKER_STOPPED] = {"Stopped", "the maintenance has stopped at a failure", REASON_COUNT,
                         false},
    [BLOCKER_UNDER_REPAIR] = {"UnderRepair", "the node is under repair", REASON_COUNT, false},
    [BLOCKER_ONE_AT_A_TIME] = {"OneAtATime", "the maintenance has another node under way",
                               REASON_COUNT, false},
};

const struct blocker_info *blocker_info(enum blocker blocker)
{
    return &INFO[blocker];
}

const char *blocker_name(enum blocker blocker)
{
    return INFO[blocker].name != NULL ? INFO[blocker].name : reason_name(INFO[blocker].reason);
}

enum blocker blocker_with_reason(enum reason reason)
{
    for (enum blocker blocker = 0; blocker < BLOCKER_COUNT; blocker++) {
        if (INFO[blocker].reason == reason) {
            return blocker;
        }
    }
    return BLOCKER_NONE;
}

const char *blocker_summary(enum blocker blocker, const struct policy_state *state)
{
    if (state->is_maintenance && blocker == BLOCKER_PAUSED) {
        return "the maintenance is paused";
    }
    if (state->is_maintenance && blocker == BLOCKER_NEW_SPEC) {
        return "the maintenance's spec is new, and waits a moment for budgets applied with it";
    }
    return INFO[blocker].summary;
}

static const char *describe_repairer(const struct policy_state *maintenance,
                                     const struct cached_node *cached, struct arena *arena)
{
    const struct policy_state *repairer = maintenance_find_repairer(maintenance, cached);
    return repairer == NULL
               ? INFO[BLOCKER_UNDER_REPAIR].summary
               : arena_format(arena, "policy %s has the node under repair; release it to go ahead",
                              policy_state_name(repairer));
}

const char *blocker_describe(enum blocker blocker, const struct policy_state *state,
                             const struct cached_node *cached, struct arena *arena)
{
    const struct node *node = cached->node;
    const struct guard *guard = &state->guard;
    switch (blocker) {
    case BLOCKER_VETOED:
        return arena_format(arena, "the node is annotated %s=true", node_veto(node));
    case BLOCKER_GUARD:
        return guard_describe(guard, guard_group_of(guard, node), arena);
    case BLOCKER_TAINT_CLASH:
        return arena_format(
            arena, "the node has the taint %s, which is not this policy's",
            taint_describe(arena,
                           taints_find_peer(node->taints, &policy_state_spec(state)->taint)));
    case BLOCKER_OTHERS_MAINTENANCE:
        return others_maintenance(state, node);
    case BLOCKER_MAINTENANCE:
        return arena_format(arena, "the node is under NodeMaintenance %s", node_maintenance(node));
    case BLOCKER_REFUSED:
        return state->planned.refusal;
    case BLOCKER_UNDER_REPAIR:
        return describe_repairer(state, cached, arena);
    case BLOCKER_TOO_COSTLY:
    case BLOCKER_STALE:
    case BLOCKER_STARTING:
        return trigger_explain_suppression(&state->limits.trigger, node,
                                           &policy_state_node(state, cached)->observation.trigger,
                                           arena);
    default:
        return blocker_summary(blocker, state);
    }
}

int64_t blocker_until_ms(enum blocker blocker, const struct node_state *node_state)
{
    const struct policy_state *state = node_state->policy_state;
    if (blocker == BLOCKER_GUARD_REOPENED) {
        return guard_group_of(&state->guard, node_state->cached->node)->until_ms;
    }
    return blocker == BLOCKER_NEW_SPEC ? state->settles_ms : TIME_NEVER;
}
