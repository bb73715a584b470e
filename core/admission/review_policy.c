/* The verdict on a policy: denies what would be InvalidSpec, and warns of what is seldom meant. */
#include "core/admission/review.h"

#include <string.h>

#include "core/remediation/guard.h"
#include "core/remediation/policy_check.h"
#include "core/repair/steps/table.h"

/* The oldest policy that would keep the key from the proposed one, or NULL. */
static const struct object *key_owner(const struct review *review)
{
    const struct snapshot *snapshot = review->snapshot;
    const struct object *proposed = review->object;
    const struct object *owner = NULL;
    for (size_t i = 0; i < snapshot->objects[KIND_POLICY].count; i++) {
        const struct object *other = snapshot->objects[KIND_POLICY].items[i];
        bool shares_key =
            !string_equal(other->name, proposed->name) && object_displaces(proposed, other);
        /* Ages are whole seconds, so a newcomer could otherwise win on its name. */
        bool came_first = review->scope == SCOPE_CREATE || object_is_older_than(other, proposed);
        if (shares_key && came_first && (owner == NULL || object_is_older_than(other, owner))) {
            owner = other;
        }
    }
    return owner;
}

static void check_key(struct review *review)
{
    const char *key = review->object->spec.policy->taint.key;
    const struct object *owner = key_owner(review);
    if (owner != NULL) {
        review_deny(review,
                    "spec.remediations.taint.key: %s is already used by "
                    "NodeRemediationPolicy \"%s\"%s",
                    key, owner->name,
                    owner->deleting ? ", which is being deleted; try again once it is gone" : "");
        review->response.retriable = owner->deleting;
    } else if (review->scope == SCOPE_CREATE && !review->snapshot->synced[KIND_POLICY]) {
        review_deny(review,
                    "cannot tell whether another policy uses the taint key %s: node-warden's list "
                    "of policies is not current; try again",
                    key);
        review->response.retriable = true;
    }
}

/* A stale list of configs denies no policy, since the policy wins any clash. */
static void check_against_configs(struct review *review)
{
    const char *key = review->object->spec.policy->taint.key;
    for (size_t i = 0; i < review->snapshot->objects[KIND_CONFIG].count; i++) {
        const struct object *config = review->snapshot->objects[KIND_CONFIG].items[i];
        if (taints_find(config->spec.config->taints, key) != NULL) {
            review_deny(review,
                        "spec.remediations.taint.key: %s is already used by NodeConfig \"%s\"", key,
                        config->name);
        }
    }
}

static void warn_if_all_match(struct review *review)
{
    const struct policy *policy = review->object->spec.policy;
    /* With no ages, since a webhook has no clock and must not read heartbeat times. */
    const struct trigger trigger = {.policy = policy, .ignores_heartbeats = true};
    size_t selected = 0;
    for (size_t i = 0; i < review->snapshot->nodes.count; i++) {
        const struct node *node = review->snapshot->nodes.items[i];
        if (!selector_matches(&policy->selector, node->labels)) {
            continue;
        }
        if (trigger_evaluate(&trigger, node, 0).signal != SIGNAL_MATCHED) {
            return;
        }
        selected++;
    }
    if (selected > 0) {
        review_warn(review, "the condition matches every selected node (%zu); check %s", selected,
                    trigger_is_plain(policy) ? "spec.condition.status" : "its triggers");
    }
}

static void warn_of_existing_taints(struct review *review)
{
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < review->snapshot->nodes.count; i++) {
        const struct node *node = review->snapshot->nodes.items[i];
        if (taints_find_same(node->taints, &review->object->spec.policy->taint) != NULL) {
            first = count++ == 0 || strcmp(node->name, first) < 0 ? node->name : first;
        }
    }
    if (count > 0) {
        review_warn(review,
                    "the taint is already on %zu node%s, such as %s; this policy takes it over "
                    "and may remove it",
                    count, string_plural(count), first);
    }
}

static void warn(struct review *review)
{
    const struct policy *policy = review->object->spec.policy;
    if (review->scope == SCOPE_CREATE && review->snapshot->synced[KIND_NODE]) {
        warn_if_all_match(review);
        warn_of_existing_taints(review);
    } else if (review->scope == SCOPE_CREATE) {
        review_warn(review,
                    "the policy was not checked against the nodes: node-warden's list of them is "
                    "not current");
    }
    struct policy_limits limits = policy_limits(policy);
    if (limits.evicts && guard_is_off(&limits.guard) && !limits.limited) {
        review_warn(review,
                    "NoExecute has no guard: a faulty detector could empty every selected node; "
                    "lower spec.guard.maxAffectedPercent, or remove it");
    }
    if (limits.evicts) {
        review_warn(review,
                    "NoExecute evicts pods %signoring PodDisruptionBudgets; use NoSchedule%s",
                    repair_steps_evict(&policy->steps) ? "before the drain does, " : "at once, ",
                    repair_steps_evict(&policy->steps) ? "" : " with a drain to respect them");
    }
}

void review_policy(struct review *review)
{
    struct error error;
    if (!policy_check(review->object->spec.policy, &error)) {
        review_deny(review, "%s", error.message);
        return;
    }
    check_key(review);
    if (review->scope == SCOPE_CREATE) {
        check_against_configs(review);
    }
    if (review->response.denial == NULL) {
        warn(review);
    }
}
