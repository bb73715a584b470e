#include "core/remediation/repair_policy.h"

#include "core/model/annotations.h"
#include "core/remediation/blocker.h"
#include "core/remediation/maintenance.h"
#include "core/remediation/maintenance_spec.h"
#include "core/remediation/repair_tainted_at.h"
#include "core/repair/scheduler.h"
#include "core/repair/steps/reboot.h"
#include "core/repair/steps/table.h"

#define FNV_PRIME UINT64_C(0x100000001b3)

static struct remediation *remediation_of(const struct repair_host *host)
{
    return CONTAINER_OF(host, struct remediation, repairs.host);
}

static bool has_recovered(const struct policy_state *state, const struct cached_node *node)
{
    const struct node_state *node_state = policy_state_node(state, node);
    if (node_state != NULL && node_state->observation.released) {
        return true;
    }
    if (node_state != NULL && node_state->observation.tainted) {
        return node_state->decision.verdict == VERDICT_REMOVE;
    }
    return !policy_state_lists(state, node, NODE_SET_MATCHED) &&
           !policy_state_lists(state, node, NODE_SET_UNKNOWN);
}

static struct repair_claim eligibility_of(struct policy_state *state,
                                          const struct cached_node *node)
{
    bool planned = state->is_maintenance;
    if (state->role != ROLE_ACTIVE) {
        return (struct repair_claim){REPAIR_BLOCKED, .reason = planned
                                                                   ? "the maintenance is invalid"
                                                                   : "the policy is invalid"};
    }
    if (has_recovered(state, node)) {
        return (struct repair_claim){REPAIR_DONE, .reason = planned ? "its maintenance is over"
                                                                    : "the node has recovered"};
    }
    enum blocker blocker = blocker_of_steps(state, node);
    if (blocker != BLOCKER_NONE) {
        return (struct repair_claim){
            blocker_info(blocker)->cancels_repair ? REPAIR_BLOCKED : REPAIR_WAITING,
            blocker_summary(blocker, state), .guard_tripped = blocker == BLOCKER_GUARD};
    }
    if (!policy_state_lists(state, node, NODE_SET_MATCHED)) {
        return (struct repair_claim){REPAIR_WAITING,
                                     .reason = "the node does not match the condition now"};
    }
    if (!policy_state_lists(state, node, NODE_SET_REMEDIATED) ||
        !cached_object_has_finalizer(state->cached, POLICY_FINALIZER)) {
        return (struct repair_claim){
            REPAIR_WAITING, .reason = "the taint or the policy's finalizer is not in place"};
    }
    if (budget_set_first_closed(budget_steps_for(&state->budgets, node->node)) != NULL) {
        return (struct repair_claim){REPAIR_WAITING, "a budget allows no nodes now",
                                     .budget_closed = true};
    }
    return (struct repair_claim){REPAIR_ELIGIBLE, .reason = ""};
}

/* For a node whose signal is cleared. The time of evaluation bears only on the signal. */
static int64_t cleared_since_ms(const struct policy_state *state, const struct cached_node *node)
{
    const struct node_state *node_state = policy_state_node(state, node);
    return node_state != NULL
               ? node_state->debounce.clock.since_ms
               : trigger_evaluate(&state->limits.trigger, node->node, 0).transition_ms;
}

/* To a maintenance a node is healthy once it is Ready after its reboot, or is Ready and new. Any
 * node may turn out to replace a named one. */
static void judge_for_maintenance(const struct object *object, const struct node *node,
                                  struct repair_claim *claim)
{
    const struct maintenance *maintenance = object->spec.maintenance;
    claim->selected = selector_matches(&maintenance->policy.selector, node->labels) &&
                      !node_is_released(node, object->name);
    claim->healthy = maintenance->action != MAINTENANCE_HOLD && node_is_ready(node) &&
                     (maintenance_predates(object, node) || reboot_has_happened(node));
    if (claim->healthy) {
        claim->healthy_since_ms = node_condition(node, NODE_READY)->transition_ms;
    }
}

static struct repair_claim claim_of(const struct repair_owner *owner,
                                    const struct cached_node *node)
{
    struct policy_state *state = owner->cached->state;
    struct repair_claim claim = eligibility_of(state, node);
    claim.tainted = policy_state_lists(state, node, NODE_SET_REMEDIATED);
    if (claim.tainted) {
        claim.since_ms = node_state_tainted_since_ms(policy_state_node(state, node));
    }
    claim.halted =
        policy_state_spec(state)->paused || policy_state_lists(state, node, NODE_SET_VETOED);
    if (owner->planned) {
        judge_for_maintenance(owner->cached->object, node->node, &claim);
        return claim;
    }
    claim.selected = policy_state_lists(state, node, NODE_SET_SELECTED) &&
                     !node_is_released(node->node, policy_state_name(state));
    claim.faulty = policy_state_lists(state, node, NODE_SET_MATCHED);
    claim.healthy = state->role == ROLE_ACTIVE && claim.selected && !claim.faulty &&
                    !policy_state_lists(state, node, NODE_SET_UNKNOWN) && node_is_ready(node->node);
    if (claim.healthy) {
        claim.healthy_since_ms = max_i64(cleared_since_ms(state, node),
                                         node_condition(node->node, NODE_READY)->transition_ms);
    }
    return claim;
}

/* The condition must have been clear for `exit`. A detector that has not reported is not health. */
static bool is_healthy(const struct repair_owner *owner, const struct node *node, int64_t now_ms)
{
    if (owner->planned) {
        return node_is_ready(node);
    }
    const struct policy_state *state = owner->cached->state;
    struct trigger_result result = trigger_evaluate(&state->limits.trigger, node, now_ms);
    int64_t exit_ms = policy_state_spec(state)->debounce.exit_ms;
    return result.signal == SIGNAL_CLEARED &&
           (exit_ms == 0 || (!result.untimed &&
                             now_ms - exit_ms >= max_i64(result.transition_ms, node->created_ms)));
}

static struct repair_owner owner_at(const struct repair_host *host, size_t index)
{
    const struct vector *policy_states = &remediation_of(host)->policy_states;
    if (index >= policy_states->count) {
        return (struct repair_owner){0};
    }
    const struct policy_state *state = policy_states->items[index];
    return (struct repair_owner){
        .cached = state->cached,
        .noun = policy_state_noun(state),
        .planned = state->is_maintenance,
        .valid = state->role == ROLE_ACTIVE,
        .steps = &policy_state_spec(state)->steps,
        .taint = &policy_state_spec(state)->taint,
        .head_start_ms = -queue_key(0, state->rank),
        .claim = claim_of,
        .is_healthy = is_healthy,
    };
}

/* A repair whose policy is gone still takes up room while it is being undone. */
static const struct budget_set *budgets_of(const struct repair_host *host,
                                           const struct repair_owner *owner,
                                           const struct cached_node *node)
{
    struct policy_state *state = owner->cached != NULL ? owner->cached->state : NULL;
    return budget_steps_for(state != NULL ? &state->budgets : &host->budget_tracker->ownerless,
                            node->node);
}

static void plan_tainted_at(const struct repair_host *host, const struct cached_node *node,
                            int64_t now_ms, struct patch_builder *builder)
{
    if (!maintenance_is_unsynced(remediation_of(host), node->node)) {
        tainted_at_plan(&remediation_of(host)->policy_states, node, now_ms, builder);
    }
}

static bool is_unsynced(const struct repair_host *host, const struct repair_owner *owner,
                        const struct cached_node *node)
{
    const struct remediation *remediation = remediation_of(host);
    if (owner->cached != NULL) {
        return owner->planned && !remediation->sync.maintenances;
    }
    return node != NULL && maintenance_is_unsynced(remediation, node->node);
}

void repairs_init(struct remediation *remediation, bool abandon)
{
    remediation->repairs.host = (struct repair_host){STEP_TYPES,
                                                     remediation->nodes,
                                                     &remediation->budget_tracker,
                                                     remediation->undo_all,
                                                     abandon,
                                                     owner_at,
                                                     budgets_of,
                                                     plan_tainted_at,
                                                     is_unsynced};
}

void repairs_on_node(struct remediation *remediation, struct engine_context *ctx,
                     struct cached_node *node)
{
    bool claimed = false;
    for (size_t i = 0; !claimed && i < remediation->policy_states.count; i++) {
        const struct policy_state *state = remediation->policy_states.items[i];
        claimed = policy_state_lists(state, node, NODE_SET_REMEDIATED) &&
                  repair_steps_any(&policy_state_spec(state)->steps);
    }
    repair_set_on_node(&remediation->repairs, ctx, node, claimed);
}

void repairs_on_policies(struct remediation *remediation, struct engine_context *ctx)
{
    bool any_steps = false;
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        any_steps |=
            repair_steps_any(&policy_state_spec(remediation->policy_states.items[i])->steps);
    }
    for (size_t i = 0; any_steps && i < remediation->nodes->entries.count; i++) {
        repairs_on_node(remediation, ctx, node_store_at(remediation->nodes, i));
    }
    repair_set_on_owners(&remediation->repairs);
    scheduler_recount(&remediation->repairs); /* Before any taint is queued for the same room. */
}

/* A limit can change a repair although its node has not changed. A change that this
 * misses only delays the repair until its next poll: every turn looks at the claim afresh. */
static uint64_t revision_of(const struct remediation *remediation)
{
    uint64_t revision = remediation->budget_tracker.revision;
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        const struct policy_state *state = remediation->policy_states.items[i];
        if (repair_steps_any(&policy_state_spec(state)->steps)) {
            revision = (revision ^ budget_usage_limit(&state->budgets.own)) * FNV_PRIME + 1;
        }
    }
    return revision;
}

void repairs_tick(struct remediation *remediation, struct engine_context *ctx, bool may_act)
{
    scheduler_tick(&remediation->repairs, ctx, may_act, revision_of(remediation));
}

struct policy_state *repairs_policy_state_of(const struct remediation *remediation,
                                             const struct repair *repair)
{
    const struct cached_object *owner =
        repair_owner_find(&remediation->repairs.host, repair_works_for(repair)).cached;
    return owner != NULL ? owner->state : NULL;
}

bool node_state_is_pinned(const struct node_state *node_state)
{
    const struct node *node = node_state->cached->node;
    CLEANUP(arena_fini) struct arena arena = {0};
    struct repair_state repair;
    return repair_state_parse(STEP_TYPES, string_map_get(node->annotations, ANNOTATION_REPAIR),
                              &arena, &repair) &&
           (repair.phase->keeps_taint || repair_fields_need_verifying(repair.fields)) &&
           string_equal(repair.node_uid, node->uid) &&
           string_equal(repair.owner_uid, node_state->policy_state->cached->object->uid);
}
