#include "core/remediation/explain.h"

#include "core/model/duration.h"
#include "core/model/timestamp.h"
#include "core/remediation/waits.h"
#include "core/remediation/wording.h"

/* One policy and one node, and the explanation being written about them. */
struct inquiry {
    const struct remediation *remediation;
    const struct tracker *tracker;
    const struct policy *policy;
    const struct node_record *record;
    const struct episode *episode; /* May be NULL. */
    const struct line_places *places;
    int64_t now_ms;
    struct arena *arena;
    struct explanation *out;
};

static PRINTF_LIKE(3, 4) void say(const struct inquiry *inquiry, const char *topic,
                                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *sentence = arena_vformat(inquiry->arena, format, arguments);
    va_end(arguments);
    *ARENA_APPEND(inquiry->arena, &inquiry->out->facts) = (struct pair){topic, sentence};
}

static bool is_listed(const struct inquiry *inquiry, enum roster roster)
{
    return tracker_lists(inquiry->tracker, inquiry->record, roster);
}

static void explain_selector(const struct inquiry *inquiry)
{
    const char *selector = selector_describe(inquiry->arena, &inquiry->policy->selector);
    if (selector[0] == '\0') {
        say(inquiry, "selector", "selects every node");
    } else {
        say(inquiry, "selector", "%s %s this node", selector,
            is_listed(inquiry, ROSTER_SELECTED) ? "selects" : "does not select");
    }
}

static void explain_condition(const struct inquiry *inquiry)
{
    const char *type = inquiry->policy->condition.type;
    const char *triggers = wording_of_triggers(inquiry->policy, inquiry->arena);
    const struct node_condition *condition = node_condition(inquiry->record->node, type);
    if (condition == NULL) {
        say(inquiry, "condition", "the node does not report %s; the trigger is %s", type, triggers);
        return;
    }
    const char *since = "with no lastTransitionTime";
    if (condition->transition_ms != TIME_UNSET) {
        int64_t age_ms = inquiry->now_ms - condition->transition_ms;
        since = arena_format(inquiry->arena, "since %s (%s %s)",
                             timestamp_format(condition->transition_ms, 0).text,
                             wording_of_span(age_ms < 0 ? -age_ms : age_ms, inquiry->arena),
                             age_ms < 0 ? "ahead of our clock" : "ago");
    }
    say(inquiry, "condition", "%s is %s %s; the trigger is %s", type, truth_name(condition->status),
        since, triggers);
}

static void explain_debounce(const struct inquiry *inquiry)
{
    const struct policy *policy = inquiry->policy;
    say(inquiry, "debounce", "%s to enter, %s to exit",
        duration_format(policy->debounce.enter_ms).text,
        duration_format(policy->debounce.exit_ms).text);
    if (policy->debounce.flap_count > 0) {
        say(inquiry, "flap",
            "%lld entries within %s skip the wait; only a running operator can count them",
            (long long)policy->debounce.flap_count,
            duration_format(policy->debounce.flap_window_ms).text);
    }
}

static void explain_guard(const struct inquiry *inquiry)
{
    const struct guard_group *group =
        guard_group_of(&inquiry->tracker->guard, inquiry->policy, inquiry->record->node);
    if (guard_is_off(inquiry->policy)) {
        say(inquiry, "guard", "off");
    } else if (group == NULL) {
        say(inquiry, "guard", "open: no node of its group gives a signal");
    } else {
        say(inquiry, "guard", "%s: %s", group->tripped ? "tripped" : "open",
            guard_describe(group, inquiry->policy, inquiry->arena));
    }
}

static void explain_pacing(const struct inquiry *inquiry)
{
    const struct pool *pool = ledger_pool_of(&inquiry->remediation->ledger, inquiry->record);
    for (size_t i = 0; pool != NULL && i < pool->accounts.count; i++) {
        const struct account *account = pool->accounts.items[i];
        int64_t until_ms = account->allowance.until_ms;
        say(inquiry, "budget", "%s: %s%s%s", account->object->name,
            wording_of_usage(account, inquiry->arena),
            until_ms != TIME_NEVER ? "; a window opens or closes at " : "",
            until_ms != TIME_NEVER ? timestamp_format(until_ms, 0).text : "");
    }
    if (tracker_falls_back(inquiry->tracker, pool)) {
        const struct account *fallback = &inquiry->tracker->fallback;
        say(inquiry, "budget", "%s: %s", wording_of_account(fallback, inquiry->arena),
            wording_of_usage(fallback, inquiry->arena));
    }
    if (is_listed(inquiry, ROSTER_VETOED)) {
        say(inquiry, "veto", "the node is annotated %s=true", node_veto(inquiry->record->node));
    }
    if (inquiry->policy->paused) {
        say(inquiry, "pause", "the policy is paused; removals go on");
    }
}

static void explain_repair(const struct inquiry *inquiry)
{
    if (policy_escalates(inquiry->policy)) {
        say(inquiry, "steps", "%s", wording_of_steps(inquiry->policy, inquiry->arena));
    }
    const struct job *job = repairs_job_of(inquiry->remediation, inquiry->record);
    const struct tracker *owner =
        job != NULL ? repairs_tracker_of(inquiry->remediation, job) : NULL;
    if (owner == inquiry->tracker) {
        say(inquiry, "repair", "%s since %s%s%s", stage_name(job->record.stage),
            timestamp_format(job_since_ms(job), 0).text, job->message[0] != '\0' ? ": " : "",
            job->message);
    } else if (owner != NULL && policy_escalates(inquiry->policy)) {
        say(inquiry, "repair", "policy %s has the node, and one repair runs at a time",
            tracker_name(owner));
    }
}

static bool is_paced(const struct inquiry *inquiry)
{
    return ledger_pool_of(&inquiry->remediation->ledger, inquiry->record) != NULL ||
           policy_escalates(inquiry->policy);
}

/* Each of these says what happens next, and returns the summary. */

static const char *conclude_waiting(const struct inquiry *inquiry, const struct wait *wait)
{
    bool tainted = inquiry->episode->reading.tainted;
    if (wait->until_ms == TIME_NEVER) {
        say(inquiry, "next", "nothing changes for now: %s", wait->detail);
        return arena_format(inquiry->arena, "%s, held back (%s)",
                            tainted ? "tainted" : "not tainted", wait->reason);
    }
    say(inquiry, "next", "the taint is due to be %s at %s (in %s), if the condition holds%s",
        tainted ? "removed" : "added", timestamp_format(wait->until_ms, 0).text,
        wording_of_span(wait->until_ms - inquiry->now_ms + SECOND_MS - 1, inquiry->arena),
        !tainted && is_paced(inquiry) ? " and the budget has room" : "");
    return tainted ? "tainted, waiting to be released" : "waiting to be tainted";
}

static const char *conclude_steady(const struct inquiry *inquiry, bool tainted)
{
    const struct policy *policy = inquiry->policy;
    if (!is_listed(inquiry, ROSTER_SELECTED)) {
        say(inquiry, "next", "nothing, unless the node's labels change");
        return "not selected";
    }
    if (is_listed(inquiry, ROSTER_UNKNOWN)) {
        say(inquiry, "next", "nothing until the node reports %s: no signal is not recovery",
            policy->condition.type);
        return tainted ? "tainted, no signal" : "no signal";
    }
    if (!tainted && (policy->paused || is_listed(inquiry, ROSTER_VETOED))) {
        say(inquiry, "next", "no taint is added while the %s",
            policy->paused ? "policy is paused" : "node is vetoed");
        return "healthy";
    }
    say(inquiry, "next", "the taint is %s once %s has %s %s for %s", tainted ? "removed" : "added",
        policy->condition.type, tainted ? "stopped being" : "been",
        wording_of_triggers(policy, inquiry->arena),
        duration_format(tainted ? policy->debounce.exit_ms : policy->debounce.enter_ms).text);
    return tainted ? "tainted" : "healthy";
}

static const char *conclude(const struct inquiry *inquiry)
{
    const struct episode *episode = inquiry->episode;
    bool tainted = episode != NULL && episode->reading.tainted;
    bool releasing = inquiry->tracker->role == ROLE_RELEASING;
    if (releasing && !tainted) {
        say(inquiry, "next", "nothing: the policy is being removed");
        return "not tainted";
    }
    struct wait wait;
    if (episode != NULL &&
        episode_wait(episode, inquiry->places, inquiry->now_ms, inquiry->arena, &wait)) {
        return conclude_waiting(inquiry, &wait);
    }
    if (episode != NULL && (releasing || episode->decision.verdict != VERDICT_LEAVE)) {
        say(inquiry, "next", "the taint is %s %s: %s", tainted ? "removed" : "added",
            tainted && episode_is_pinned(episode) ? "once its remediation object is gone" : "now",
            wording_of_cause(episode, inquiry->now_ms, inquiry->arena));
        return tainted ? "due to be released" : "due to be tainted";
    }
    return conclude_steady(inquiry, tainted);
}

static const char *explain_policy(const struct inquiry *inquiry)
{
    const struct taint *present =
        taints_find(inquiry->record->node->taints, inquiry->policy->taint.key);
    const char *problem = tracker_problem(inquiry->tracker, inquiry->arena);
    if (problem != NULL) {
        say(inquiry, "problem", "%s", problem);
    } else {
        explain_selector(inquiry);
    }
    if (problem == NULL && is_listed(inquiry, ROSTER_SELECTED)) {
        explain_condition(inquiry);
        explain_debounce(inquiry);
        explain_guard(inquiry);
        explain_pacing(inquiry);
    }
    say(inquiry, "taint", "%s is %s the node",
        taint_describe(inquiry->arena, present != NULL ? present : &inquiry->policy->taint),
        present != NULL ? "on" : "not on");
    if (present != NULL || is_listed(inquiry, ROSTER_SELECTED)) {
        explain_repair(inquiry);
    }
    if (inquiry->tracker->role == ROLE_INVALID) {
        say(inquiry, "next", "nothing: an invalid policy changes no taints");
        return "invalid policy";
    }
    return conclude(inquiry);
}

void remediation_explain(const struct remediation *remediation, const struct node_record *record,
                         int64_t now_ms, struct arena *arena, struct explanations *explanations)
{
    CLEANUP(line_places_fini) struct line_places places;
    line_places_init(&places, remediation);
    for (size_t i = 0; i < remediation->trackers.count; i++) {
        const struct tracker *tracker = remediation->trackers.items[i];
        struct inquiry inquiry = {
            .remediation = remediation,
            .tracker = tracker,
            .policy = tracker_policy(tracker),
            .record = record,
            .episode = tracker_episode(tracker, record),
            .places = &places,
            .now_ms = now_ms,
            .arena = arena,
            .out = ARENA_APPEND(arena, explanations),
        };
        inquiry.out->by = resource_reference(tracker->resource);
        inquiry.out->summary = explain_policy(&inquiry);
    }
}
