#include "core/remediation/explain.h"

#include "core/budget/explain.h"
#include "core/model/duration.h"
#include "core/model/timestamp.h"
#include "core/remediation/maintenance_spec.h"
#include "core/remediation/messages.h"
#include "core/remediation/repair_policy.h"
#include "core/remediation/waits.h"
#include "core/repair/steps/table.h"
#include "core/trigger/explain.h"

/* One policy and one node, and the explanation being written about them. */
struct explain_context {
    const struct remediation *remediation;
    struct policy_state *state;
    const struct policy *policy;
    const struct cached_node *cached;
    const struct node_state *node_state; /* May be NULL. */
    struct queue_positions *positions;
    int64_t now_ms;
    struct arena *arena;
    struct explanation *out;
};

static PRINTF_LIKE(3, 4) void say(const struct explain_context *query, const char *topic,
                                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *sentence = arena_vformat(query->arena, format, arguments);
    va_end(arguments);
    *ARENA_APPEND(query->arena, &query->out->facts) = (struct pair){topic, sentence};
}

static bool is_listed(const struct explain_context *query, enum node_set node_set)
{
    return policy_state_lists(query->state, query->cached, node_set);
}

static void explain_selector(const struct explain_context *query)
{
    const char *selector = selector_describe(query->arena, &query->policy->selector);
    if (selector[0] == '\0') {
        say(query, "selector", "selects every node");
    } else {
        say(query, "selector", "%s %s this node", selector,
            is_listed(query, NODE_SET_SELECTED) ? "selects" : "does not select");
    }
}

static void explain_condition(const struct explain_context *query)
{
    for (size_t i = 0; i < trigger_count(query->policy); i++) {
        say(query, "condition", "%s",
            trigger_explain(&query->state->limits.trigger, i, query->cached->node, query->now_ms,
                            query->arena));
    }
    const struct node_state *node_state = query->node_state;
    if (!trigger_is_plain(query->policy) && is_listed(query, NODE_SET_MATCHED) &&
        !node_state->debounce.awaits_reboot) {
        say(query, "match", "%s%s", message_of_cause(node_state, query->now_ms, query->arena),
            node_state->debounce.latches.patterns != 0
                ? "; a reason or message that has matched counts while the status holds"
                : "");
    }
}

static void explain_debounce(const struct explain_context *query)
{
    const struct policy *policy = query->policy;
    say(query, "debounce", "%s to enter, %s to exit",
        duration_format(policy->debounce.enter_ms).text,
        duration_format(policy->debounce.exit_ms).text);
    const struct debounce_state *debounce =
        query->node_state != NULL ? &query->node_state->debounce : &(struct debounce_state){0};
    if (policy->debounce.flap_count > 0) {
        say(query, "flap", "%lld entries within %s skip the wait; %d so far%s",
            (long long)policy->debounce.flap_count,
            duration_format(policy->debounce.flap_window_ms).text, debounce->flap_count,
            debounce->flapping ? ", and the node is flapping" : "");
    }
}

static void explain_guard(const struct explain_context *query)
{
    const struct guard_group *group = guard_group_of(&query->state->guard, query->cached->node);
    if (guard_is_off(&query->state->limits.guard)) {
        say(query, "guard", "off");
    } else if (group == NULL) {
        say(query, "guard", "open: no node of its group gives a signal");
    } else {
        say(query, "guard", "%s: %s", group->tripped ? "tripped" : "open",
            guard_describe(&query->state->guard, group, query->arena));
    }
}

static void explain_pacing(const struct explain_context *query)
{
    struct string_list budgets =
        budget_explain(&query->state->budgets, query->cached->node,
                       repair_steps_any(&query->policy->steps), query->arena);
    for (size_t i = 0; i < budgets.count; i++) {
        say(query, "budget", "%s", budgets.items[i]);
    }
    if (is_listed(query, NODE_SET_VETOED)) {
        say(query, "veto", "the node is annotated %s=true", node_veto(query->cached->node));
    }
    if (query->policy->paused) {
        say(query, "pause", "the %s is paused; removals go on", policy_state_noun(query->state));
    }
    if (!query->state->is_maintenance && node_maintenance(query->cached->node) != NULL) {
        say(query, "maintenance", "no policy acts on the node while it is under NodeMaintenance %s",
            node_maintenance(query->cached->node));
    }
}

static void explain_repair(const struct explain_context *query)
{
    if (repair_steps_any(&query->policy->steps)) {
        say(query, "steps", "%s",
            repair_steps_describe(&query->policy->steps, query->state->is_maintenance,
                                  query->arena));
    }
    const struct repair *repair =
        map_get(&query->remediation->repairs.by_node, query->cached->node->name);
    const struct policy_state *owner =
        repair != NULL ? repairs_policy_state_of(query->remediation, repair) : NULL;
    if (owner == query->state) {
        say(query, "repair", "%s since %s%s%s", phase_name(repair->state.phase),
            timestamp_format(repair_since_ms(repair), 0).text,
            repair->message[0] != '\0' ? ": " : "", repair->message);
    } else if (owner != NULL && repair_steps_any(&query->policy->steps)) {
        say(query, "repair", "%s %s has the node, and one repair runs at a time",
            policy_state_noun(owner), policy_state_name(owner));
    }
}

/* Each conclude function says what happens next, and returns the summary. */

static const char *conclude_waiting(const struct explain_context *query, const struct wait *wait)
{
    bool tainted = query->node_state->observation.tainted;
    if (wait->until_ms == TIME_NEVER || (tainted && query->node_state->blocker != BLOCKER_NONE)) {
        say(query, "next", "nothing changes for now: %s", wait->detail);
        return arena_format(query->arena, "%s, held back (%s)", tainted ? "tainted" : "not tainted",
                            wait->reason);
    }
    if (query->node_state->blocker != BLOCKER_NONE) {
        say(query, "wait", "%s", wait->detail);
    }
    bool limited =
        !tainted && budget_set_for(&query->state->budgets, query->cached)->limits.count > 0;
    say(query, "next", "the taint is due to be %s at %s (in %s), if the condition holds%s",
        tainted ? "removed" : "added", timestamp_format(wait->until_ms, 0).text,
        duration_format_seconds(wait->until_ms - query->now_ms + SECOND_MS - 1).text,
        limited ? " and the budget has room" : "");
    return tainted ? "tainted, waiting to be released" : "waiting to be tainted";
}

static const char *conclude_steady(const struct explain_context *query, bool tainted)
{
    const struct policy *policy = query->policy;
    if (!is_listed(query, NODE_SET_SELECTED)) {
        say(query, "next", "nothing, unless the node's labels change");
        return "not selected";
    }
    if (is_listed(query, NODE_SET_UNKNOWN)) {
        say(query, "next", "nothing until the node reports %s: no signal is not recovery",
            trigger_name(policy, query->arena));
        return tainted ? "tainted, no signal" : "no signal";
    }
    if (!tainted && (policy->paused || is_listed(query, NODE_SET_VETOED))) {
        say(query, "next", "no taint is added while the %s",
            policy->paused ? "policy is paused" : "node is vetoed");
    } else if (!tainted && node_maintenance(query->cached->node) != NULL) {
        say(query, "next", "no taint is added while the node is under maintenance");
    } else {
        say(query, "next", "%s",
            trigger_explain_next(&query->state->limits.trigger, tainted, query->arena));
    }
    return tainted ? "tainted" : "healthy";
}

static const char *conclude(const struct explain_context *query)
{
    const struct node_state *node_state = query->node_state;
    bool tainted = node_state != NULL && node_state->observation.tainted;
    bool releasing = query->state->role == ROLE_RELEASING;
    if (releasing && !tainted) {
        say(query, "next", "nothing: the policy is being removed");
        return "not tainted";
    }
    struct wait wait;
    if (node_state != NULL &&
        node_state_wait(node_state, query->positions, query->now_ms, query->arena, &wait)) {
        return conclude_waiting(query, &wait);
    }
    if (node_state != NULL && (releasing || node_state->decision.verdict != VERDICT_LEAVE)) {
        say(query, "next", "the taint is %s %s: %s", tainted ? "removed" : "added",
            tainted && node_state_is_pinned(node_state) ? "once its remediation object is gone"
                                                        : "now",
            message_of_cause(node_state, query->now_ms, query->arena));
        return tainted ? "due to be released" : "due to be tainted";
    }
    return conclude_steady(query, tainted);
}

static const char *explain_policy(const struct explain_context *query)
{
    const struct taint *present =
        taints_find_same(query->cached->node->taints, &query->policy->taint);
    const struct taint *other = node_key_use(query->cached, &query->policy->taint).clashing;
    const char *problem = policy_state_problem(query->state, query->arena);
    if (problem != NULL) {
        say(query, "problem", "%s", problem);
    } else {
        explain_selector(query);
    }
    if (problem == NULL && is_listed(query, NODE_SET_SELECTED)) {
        explain_condition(query);
        explain_debounce(query);
        explain_guard(query);
        explain_pacing(query);
    }
    say(query, "taint", "%s is %s the node", taint_describe(query->arena, &query->policy->taint),
        present != NULL ? "on" : "not on");
    if (other != NULL) {
        say(query, "clash", "%s has the same key, and is left as it is",
            taint_describe(query->arena, other));
    }
    if (present != NULL || is_listed(query, NODE_SET_SELECTED)) {
        explain_repair(query);
    }
    if (query->state->role == ROLE_INVALID) {
        say(query, "next", "nothing: an invalid policy changes no taints");
        return "invalid policy";
    }
    return conclude(query);
}

static const char *explain_maintenance(const struct explain_context *query)
{
    const struct object *object = query->state->cached->object;
    const struct node_state *node_state = query->node_state;
    if (query->state->spec_problem != NULL) {
        say(query, "problem", "%s", query->state->spec_problem);
        return "invalid maintenance";
    }
    say(query, "request", "%s", maintenance_describe(object->spec.maintenance, query->arena));
    bool released = node_is_released(query->cached->node, object->name);
    if (node_state == NULL || (released && !node_state->observation.tainted)) {
        say(query, "next", "nothing");
        return released ? "released" : "done";
    }
    explain_pacing(query);
    explain_repair(query);
    struct wait wait;
    if (node_state_wait(node_state, query->positions, query->now_ms, query->arena, &wait)) {
        say(query, "next", "it waits: %s", wait.detail);
        return arena_format(query->arena, "held back (%s)", wait.reason);
    }
    if (query->state->role == ROLE_RELEASING || node_state->decision.verdict == VERDICT_REMOVE) {
        say(query, "next", "the node is given back: %s",
            message_of_cause(node_state, query->now_ms, query->arena));
        return "due to be released";
    }
    if (!node_state->observation.tainted) {
        say(query, "next", "its turn has come");
        return "due to start";
    }
    say(query, "next", "it ends when %s",
        object->spec.maintenance->action == MAINTENANCE_HOLD ? "the maintenance is deleted"
                                                             : "the result is verified");
    return "under maintenance";
}

void remediation_explain(const struct remediation *remediation, const struct cached_node *cached,
                         int64_t now_ms, struct arena *arena, struct explanations *explanations)
{
    CLEANUP(queue_positions_fini) struct queue_positions positions = {.queue = &remediation->queue};
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        struct policy_state *state = remediation->policy_states.items[i];
        if (state->is_maintenance && !policy_state_lists(state, cached, NODE_SET_SELECTED) &&
            policy_state_node(state, cached) == NULL) {
            continue;
        }
        struct explain_context query = {
            .remediation = remediation,
            .state = state,
            .policy = policy_state_spec(state),
            .cached = cached,
            .node_state = policy_state_node(state, cached),
            .positions = &positions,
            .now_ms = now_ms,
            .arena = arena,
            .out = ARENA_APPEND(arena, explanations),
        };
        query.out->by = cached_object_reference(state->cached);
        query.out->summary =
            state->is_maintenance ? explain_maintenance(&query) : explain_policy(&query);
    }
}
