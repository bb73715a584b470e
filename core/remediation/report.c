#include "core/remediation/report.h"

#include "core/remediation/budget_status.h"
#include "core/remediation/policy_status.h"

enum warning {
    WARNING_INVALID,
    WARNING_GUARD,
    WARNING_HELD,
    WARNING_BUDGET,
    WARNING_COUNT
};

static const char *const REASONS[WARNING_COUNT] = {
    [WARNING_INVALID] = "InvalidSpec",
    [WARNING_GUARD] = "GuardTripped",
    [WARNING_HELD] = "MissingTransitionTime",
    [WARNING_BUDGET] = "BudgetExhausted",
};

void report_refresh(struct remediation *remediation, bool leading)
{
    const struct vector *trackers = &remediation->trackers;
    for (size_t i = 0; i < trackers->count && !leading; i++) {
        ((struct tracker *)trackers->items[i])->warnings_known = false;
    }
    if (!remediation->ledger.changed && !remediation->queue.changed) {
        return;
    }
    remediation->ledger.changed = remediation->queue.changed = false;

    for (size_t i = 0; i < remediation->budgets->resources.count; i++) {
        resource_set_at(remediation->budgets, i)->status_stale = true;
    }
    for (size_t i = 0; i < trackers->count; i++) {
        struct tracker *tracker = trackers->items[i];
        tracker->resource->status_stale |= tracker->out_of_budget;
        tracker->out_of_budget = false;
    }
    for (size_t i = 0; i < remediation->queue.lanes.count; i++) {
        const struct lane *lane = remediation->queue.lanes.items[i];
        if (!lane_has_room(lane, true)) {
            lane->tracker->out_of_budget = true;
            lane->tracker->resource->status_stale = true;
        }
    }
}

/* The warnings that an earlier leader gave, as far as the status that it left shows. */
static unsigned warnings_in(const struct object *object)
{
    const struct status_condition *condition =
        status_condition(&object->status, CONDITION_REMEDIATING);
    unsigned warnings = status_count(&object->status, "heldCount") > 0 ? 1U << WARNING_HELD : 0;
    for (unsigned warning = 0; condition != NULL && warning < WARNING_COUNT; warning++) {
        warnings |= text_equal(condition->reason, REASONS[warning]) ? 1U << warning : 0;
    }
    return warnings;
}

static void warn(const struct remediation *remediation, struct step *step, struct tracker *tracker)
{
    struct arena *arena = &step->arena;
    const char *messages[WARNING_COUNT] = {[WARNING_INVALID] = tracker_problem(tracker, arena)};
    if (tracker->role == ROLE_ACTIVE) {
        messages[WARNING_GUARD] = policy_guard_message(tracker, arena);
        messages[WARNING_HELD] = policy_held_message(tracker, arena);
        messages[WARNING_BUDGET] = policy_budget_message(remediation, tracker, arena);
    }
    unsigned given =
        tracker->warnings_known ? tracker->warnings : warnings_in(tracker->resource->object);
    tracker->warnings_known = true;
    tracker->warnings = 0;
    for (unsigned warning = 0; warning < WARNING_COUNT; warning++) {
        if (messages[warning] == NULL) {
            continue;
        }
        tracker->warnings |= 1U << warning;
        if ((given & 1U << warning) == 0) {
            resource_warn(tracker->resource, step, REASONS[warning], messages[warning]);
        }
    }
}

/* Whether every taint that the policy may have added is gone, or is another's to remove. */
static bool has_let_go(const struct tracker *tracker)
{
    const struct tracker *owner = tracker->key_owner;
    return tracker->charged == 0 || (owner != NULL && owner != tracker &&
                                     resource_has_finalizer(owner->resource, POLICY_FINALIZER));
}

static void tend_finalizer(const struct remediation *remediation, struct step *step,
                           const struct tracker *tracker, bool may_release)
{
    struct resource *resource = tracker->resource;
    if (resource->object->deleting || remediation->undo_all) {
        if (may_release && has_let_go(tracker) && !repairs_are_open(remediation, tracker)) {
            resource_set_finalizer(resource, step, POLICY_FINALIZER, false);
        }
    } else if (tracker->key_owner == tracker) {
        resource_set_finalizer(resource, step, POLICY_FINALIZER, true);
    }
}

static void report_budget(const struct remediation *remediation, struct step *step,
                          struct resource *resource)
{
    struct status status =
        budget_status(remediation, resource->object, step->now.wall_ms, &step->arena);
    const struct status_condition *ready = status_condition(&status, "Ready");
    if (ready->status == TRUTH_FALSE && resource_condition_is_news(resource, ready)) {
        resource_warn(resource, step, ready->reason, ready->message);
    }
    resource_report(resource, step, &status);
}

void report_write(struct remediation *remediation, struct step *step, size_t list_limit,
                  bool may_release)
{
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        tend_finalizer(remediation, step, remediation->trackers.items[i], may_release);
    }
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        struct tracker *tracker = remediation->trackers.items[i];
        if (remediation->undo_all) {
            tracker->resource->status_stale = false;
        } else if (tracker->resource->status_stale) {
            warn(remediation, step, tracker);
        }
        if (resource_status_is_due(tracker->resource, step)) {
            struct status status =
                policy_status(remediation, tracker, list_limit, step->now.wall_ms, &step->arena);
            resource_report(tracker->resource, step, &status);
        }
    }
    for (size_t i = 0; i < remediation->budgets->resources.count; i++) {
        struct resource *resource = resource_set_at(remediation->budgets, i);
        resource->status_stale &= !remediation->undo_all;
        if (resource_status_is_due(resource, step)) {
            report_budget(remediation, step, resource);
        }
    }
}

static bool has_heir(const struct remediation *remediation, const struct tracker *tracker)
{
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        const struct tracker *other = remediation->trackers.items[i];
        if (other != tracker &&
            text_equal(tracker_policy(other)->taint.key, tracker_policy(tracker)->taint.key)) {
            return true;
        }
    }
    return false;
}

void report_departure(const struct remediation *remediation, struct step *step,
                      const struct tracker *tracker)
{
    /* A standby may see the policy go before it sees the leader's removals. */
    if (step_is_leading(step) && tracker->charged > 0 && !has_heir(remediation, tracker)) {
        STEP_LOG(step, LOG_WARNING, "a policy is gone, but nodes still carry its taint",
                 {"policy", tracker_name(tracker)}, {"key", tracker_policy(tracker)->taint.key},
                 {"nodes", arena_format(&step->arena, "%zu", tracker->charged)},
                 {"remedy", "apply the policy again, or remove the taint with kubectl taint"});
    }
}
