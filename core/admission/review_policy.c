#include "core/admission/review_policy.h"

#include "core/admission/census.h"
#include "core/admission/review_config.h"
#include "core/remediation/policy_check.h"

/* The oldest policy that would keep the key from the proposed one, or NULL. */
static const struct object *key_owner(struct proposal proposal, const struct snapshot *snapshot)
{
    const struct object *proposed = proposal.object;
    const struct object *owner = NULL;
    for (size_t i = 0; i < snapshot->objects[KIND_POLICY].count; i++) {
        const struct object *other = snapshot->objects[KIND_POLICY].items[i];
        bool is_rival = !text_equal(other->name, proposed->name) &&
                        text_equal(other->spec.policy->taint.key, proposed->spec.policy->taint.key);
        /* Ages are whole seconds, so a newcomer could otherwise win on its name. */
        bool came_first = proposal.reach == PROPOSAL_NEW || object_is_senior_to(other, proposed);
        if (is_rival && came_first && (owner == NULL || object_is_senior_to(other, owner))) {
            owner = other;
        }
    }
    return owner;
}

static void check_key(struct proposal proposal, const struct snapshot *snapshot,
                      struct arena *arena, struct verdict *verdict)
{
    const char *key = proposal.object->spec.policy->taint.key;
    const struct object *owner = key_owner(proposal, snapshot);
    if (owner != NULL) {
        verdict_deny(arena, verdict,
                     "spec.remediations.taint.key: %s is already used by "
                     "NodeRemediationPolicy \"%s\"%s",
                     key, owner->name,
                     owner->deleting ? ", which is being deleted; try again once it is gone" : "");
        verdict->retriable = owner->deleting;
    } else if (proposal.reach == PROPOSAL_NEW && !snapshot->synced[KIND_POLICY]) {
        verdict_deny(arena, verdict,
                     "cannot tell whether another policy uses the taint key %s: node-warden's list "
                     "of policies is not current; try again",
                     key);
        verdict->retriable = true;
    }
}

static void warn_about_nodes(const struct census *census, struct arena *arena,
                             struct verdict *verdict)
{
    if (census->selected > 0 && census->matched == census->selected) {
        verdict_warn(arena, verdict,
                     "the condition matches every selected node (%zu); check spec.condition.status",
                     census->selected);
    }
    if (census->tainted > 0) {
        verdict_warn(
            arena, verdict,
            "the taint key is already on %zu node%s, such as %s; this policy takes it over "
            "and may remove it",
            census->tainted, text_plural(census->tainted), census->first_tainted);
    }
}

static void warn(struct proposal proposal, const struct snapshot *snapshot, struct arena *arena,
                 struct verdict *verdict)
{
    const struct policy *policy = proposal.object->spec.policy;
    struct census census = census_take(policy, snapshot);
    if (proposal.reach == PROPOSAL_NEW && snapshot->synced[KIND_NODE]) {
        warn_about_nodes(&census, arena, verdict);
    } else if (proposal.reach == PROPOSAL_NEW) {
        verdict_warn(arena, verdict,
                     "the policy was not checked against the nodes: node-warden's list of them is "
                     "not current");
    }
    if (census.unguarded && text_equal(policy->taint.effect, TAINT_NO_EXECUTE)) {
        verdict_warn(arena, verdict,
                     "NoExecute has no guard: a faulty detector could empty every selected node; "
                     "set spec.guard.maxAffectedPercent");
    }
    if ((policy->drain.present || policy->replace.present) &&
        text_equal(policy->taint.effect, TAINT_NO_EXECUTE)) {
        verdict_warn(arena, verdict,
                     "NoExecute evicts pods before the drain does, ignoring PodDisruptionBudgets; "
                     "use NoSchedule");
    }
}

void review_policy(struct proposal proposal, const struct snapshot *snapshot, struct arena *arena,
                   struct verdict *verdict)
{
    struct error error;
    if (!policy_check(proposal.object->spec.policy, &error)) {
        verdict_deny(arena, verdict, "%s", error.message);
        return;
    }
    check_key(proposal, snapshot, arena, verdict);
    review_policy_against_configs(proposal, snapshot, arena, verdict);
    if (verdict->denial == NULL) {
        warn(proposal, snapshot, arena, verdict);
    }
}
