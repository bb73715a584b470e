#include "core/remediation/repair/standing.h"

#include "core/remediation/remediation.h"
#include "core/remediation/repair/taint_clock.h"

static enum standing because(enum standing standing, const char *why, const char **objection)
{
    *objection = why;
    return standing;
}

static bool has_recovered(const struct tracker *tracker, const struct node_record *node)
{
    const struct episode *episode = tracker_episode(tracker, node);
    if (episode != NULL && episode->reading.tainted) {
        return episode->decision.verdict == VERDICT_REMOVE;
    }
    return !tracker_lists(tracker, node, ROSTER_MATCHED) &&
           !tracker_lists(tracker, node, ROSTER_UNKNOWN);
}

enum standing standing_of(const struct remediation *remediation, const struct tracker *tracker,
                          const struct node_record *node, const char **objection)
{
    static const char *const OBSTACLES[] = {
        [OBSTACLE_PAUSED] = "the policy is paused",
        [OBSTACLE_VETOED] = "the node is vetoed",
        [OBSTACLE_GUARD] = "the guard is tripped",
    };
    if (node == NULL) {
        return because(STANDING_OVER, "the node is gone", objection);
    }
    if (tracker == NULL || tracker->resource->object->deleting || remediation->undo_all) {
        return because(STANDING_OVER, "the policy is being removed", objection);
    }
    if (tracker->role != ROLE_ACTIVE) {
        return because(STANDING_STOPPED, "the policy is invalid", objection);
    }
    if (has_recovered(tracker, node)) {
        return because(STANDING_OVER, "the node has recovered", objection);
    }
    enum obstacle obstacle = tracker_obstacle(tracker, node);
    if (obstacle != OBSTACLE_NONE) {
        return because(STANDING_STOPPED, OBSTACLES[obstacle], objection);
    }
    if (!tracker_lists(tracker, node, ROSTER_MATCHED)) {
        return because(STANDING_UNSURE, "the node does not match the condition now", objection);
    }
    if (!tracker_lists(tracker, node, ROSTER_REMEDIATED) ||
        !resource_has_finalizer(tracker->resource, POLICY_FINALIZER)) {
        return because(STANDING_UNSURE, "the taint or the policy's finalizer is not in place",
                       objection);
    }
    if (pool_full_account(ledger_pool_of(&remediation->ledger, node), true) != NULL) {
        return because(STANDING_UNSURE, "a budget allows no nodes now", objection);
    }
    return because(STANDING_CLEAR, "", objection);
}

int64_t standing_first_due_ms(const struct episode *episode)
{
    return episode_tainted_since_ms(episode) +
           policy_first_step_after_ms(tracker_policy(episode->tracker));
}

struct tracker *standing_candidate(const struct remediation *remediation,
                                   const struct node_record *node, bool must_repair)
{
    struct tracker *best = NULL;
    enum standing best_standing = STANDING_OVER;
    int64_t best_due_ms = INT64_MIN;
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        struct tracker *tracker = remediation->trackers.items[i];
        const struct policy *policy = tracker_policy(tracker);
        bool fits = must_repair ? policy->external.present || policy->replace.present
                                : policy_escalates(policy);
        if (!fits || tracker->role != ROLE_ACTIVE ||
            !tracker_lists(tracker, node, ROSTER_REMEDIATED)) {
            continue;
        }
        const char *objection = NULL;
        enum standing standing = standing_of(remediation, tracker, node, &objection);
        int64_t due_ms = standing_first_due_ms(tracker_episode(tracker, node));
        if (standing < best_standing || (standing == best_standing && due_ms < best_due_ms)) {
            best = tracker;
            best_standing = standing;
            best_due_ms = due_ms;
        }
    }
    return best;
}
