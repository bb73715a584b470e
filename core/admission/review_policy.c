#include "core/admission/review_policy.h"

#include "core/admission/match_preview.h"
#include "core/admission/review_config.h"
#include "core/remediation/guard.h"
#include "core/remediation/policy_check.h"
#include "core/repair/steps/table.h"

/* The oldest policy that would keep the key from the proposed one, or NULL. */
static const struct object *key_owner(struct admission_object submitted,
                                      const struct snapshot *snapshot)
{
    const struct object *proposed = submitted.object;
    const struct object *owner = NULL;
    for (size_t i = 0; i < snapshot->objects[KIND_POLICY].count; i++) {
        const struct object *other = snapshot->objects[KIND_POLICY].items[i];
        bool shares_key =
            !string_equal(other->name, proposed->name) &&
            string_equal(other->spec.policy->taint.key, proposed->spec.policy->taint.key);
        /* Ages are whole seconds, so a newcomer could otherwise win on its name. */
        bool came_first = submitted.scope == SCOPE_CREATE || object_is_older_than(other, proposed);
        if (shares_key && came_first && (owner == NULL || object_is_older_than(other, owner))) {
            owner = other;
        }
    }
    return owner;
}

static void check_key(struct admission_object submitted, const struct snapshot *snapshot,
                      struct arena *arena, struct admission_response *response)
{
    const char *key = submitted.object->spec.policy->taint.key;
    const struct object *owner = key_owner(submitted, snapshot);
    if (owner != NULL) {
        admission_response_deny(
            arena, response,
            "spec.remediations.taint.key: %s is already used by "
            "NodeRemediationPolicy \"%s\"%s",
            key, owner->name,
            owner->deleting ? ", which is being deleted; try again once it is gone" : "");
        response->retriable = owner->deleting;
    } else if (submitted.scope == SCOPE_CREATE && !snapshot->synced[KIND_POLICY]) {
        admission_response_deny(
            arena, response,
            "cannot tell whether another policy uses the taint key %s: node-warden's list "
            "of policies is not current; try again",
            key);
        response->retriable = true;
    }
}

static void warn_about_nodes(const struct policy *policy, const struct match_preview *preview,
                             struct arena *arena, struct admission_response *response)
{
    if (preview->selected > 0 && preview->matched == preview->selected) {
        admission_response_warn(
            arena, response, "the condition matches every selected node (%zu); check %s",
            preview->selected, trigger_is_plain(policy) ? "spec.condition.status" : "its triggers");
    }
    if (preview->tainted > 0) {
        admission_response_warn(
            arena, response,
            "the taint is already on %zu node%s, such as %s; this policy takes it over "
            "and may remove it",
            preview->tainted, string_plural(preview->tainted), preview->first_tainted);
    }
}

static void warn(struct admission_object submitted, const struct snapshot *snapshot,
                 struct arena *arena, struct admission_response *response)
{
    const struct policy *policy = submitted.object->spec.policy;
    struct match_preview preview = match_preview_take(policy, snapshot);
    if (submitted.scope == SCOPE_CREATE && snapshot->synced[KIND_NODE]) {
        warn_about_nodes(policy, &preview, arena, response);
    } else if (submitted.scope == SCOPE_CREATE) {
        admission_response_warn(
            arena, response,
            "the policy was not checked against the nodes: node-warden's list of them is "
            "not current");
    }
    struct policy_limits limits = policy_limits(policy);
    if (limits.evicts && guard_is_off(&limits.guard) && !limits.limited) {
        admission_response_warn(
            arena, response,
            "NoExecute has no guard: a faulty detector could empty every selected node; "
            "lower spec.guard.maxAffectedPercent, or remove it");
    }
    if (limits.evicts) {
        admission_response_warn(
            arena, response,
            "NoExecute evicts pods %signoring PodDisruptionBudgets; use NoSchedule%s",
            repair_steps_evict(&policy->steps) ? "before the drain does, " : "at once, ",
            repair_steps_evict(&policy->steps) ? "" : " with a drain to respect them");
    }
}

void review_policy(struct admission_object submitted, const struct snapshot *snapshot,
                   struct arena *arena, struct admission_response *response)
{
    struct error error;
    if (!policy_check(submitted.object->spec.policy, &error)) {
        admission_response_deny(arena, response, "%s", error.message);
        return;
    }
    check_key(submitted, snapshot, arena, response);
    review_policy_against_configs(submitted, snapshot, arena, response);
    if (response->denial == NULL) {
        warn(submitted, snapshot, arena, response);
    }
}
