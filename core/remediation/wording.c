#include "core/remediation/wording.h"

#include "core/model/duration.h"

const char *wording_of_span(int64_t span_ms, struct arena *arena)
{
    int64_t whole_ms = time_later(span_ms, 0) / SECOND_MS * SECOND_MS;
    return arena_text(arena, duration_format(whole_ms).text);
}

const char *wording_of_triggers(const struct policy *policy, struct arena *arena)
{
    static const enum truth ORDER[] = {TRUTH_TRUE, TRUTH_FALSE, TRUTH_UNKNOWN};
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(ORDER); i++) {
        if ((policy->condition.triggers & truth_bit(ORDER[i])) != 0) {
            text = arena_format(arena, "%s%s%s", text, text[0] != '\0' ? " or " : "",
                                truth_name(ORDER[i]));
        }
    }
    return text;
}

const char *wording_of_cause(const struct episode *episode, int64_t now_ms, struct arena *arena)
{
    const struct policy *policy = tracker_policy(episode->tracker);
    const struct reading *reading = &episode->reading;
    if (episode->tracker->role == ROLE_RELEASING) {
        return "the policy is being removed";
    }
    if (reading->signal == SIGNAL_UNSELECTED) {
        return "the policy does not select the node";
    }
    const char *type = policy->condition.type;
    if (reading->signal == SIGNAL_MATCHED && episode->history.flapping) {
        return arena_format(arena, "%s is flapping: it turned %s %lld times within %s", type,
                            wording_of_triggers(policy, arena),
                            (long long)policy->debounce.flap_count,
                            duration_format(policy->debounce.flap_window_ms).text);
    }
    const char *status = reading->signal == SIGNAL_MATCHED
                             ? wording_of_triggers(policy, arena)
                             : truth_name(node_condition(episode->record->node, type)->status);
    if (reading->transition_ms == TIME_UNSET) {
        return arena_format(arena, "%s is %s", type, status);
    }
    return arena_format(arena, "%s has been %s for %s", type, status,
                        wording_of_span(now_ms - episode->history.since_ms, arena));
}

const char *wording_of_steps(const struct policy *policy, struct arena *arena)
{
    const char *drain = arena_format(
        arena, "drain %s after the taint (%s after %s)",
        duration_format(policy->drain.after_ms).text,
        policy->drain.on_timeout == ON_TIMEOUT_DELETE ? "pods are deleted" : "it keeps trying",
        duration_format(policy->drain.timeout_ms).text);
    if (policy->replace.present) {
        return arena_format(arena,
                            "add a Machine %s after the taint (it has %s to become healthy), then "
                            "%s, then remove the original",
                            duration_format(policy->replace.after_ms).text,
                            duration_format(policy->replace.timeout_ms).text, drain);
    }
    if (!policy->external.present) {
        return drain;
    }
    return arena_format(arena, "%s%srequest a repair from %s %s/%s %s after the taint",
                        policy->drain.present ? drain : "", policy->drain.present ? ", then " : "",
                        policy->external.kind, policy->external.namespace, policy->external.name,
                        duration_format(policy->external.after_ms).text);
}

const char *wording_of_account(const struct account *account, struct arena *arena)
{
    return account->object != NULL ? arena_format(arena, "budget %s", account->object->name)
                                   : arena_format(arena, "the policy's own budget of %zu%%",
                                                  account->allowance.percent);
}

const char *wording_of_usage(const struct account *account, struct arena *arena)
{
    size_t limit = account_limit(account);
    if (account->problem != NULL) {
        return "invalid, so it allows nothing";
    }
    if (limit == BUDGET_UNLIMITED) {
        return arena_format(arena, "%zu in use, and no entry is active", account->used);
    }
    return arena_format(arena, "%zu of %zu in use", account->used, limit);
}

const char *wording_of_position(size_t position, struct arena *arena)
{
    static const char *const WORDS[] = {"first", "second",  "third",  "fourth", "fifth",
                                        "sixth", "seventh", "eighth", "ninth",  "tenth"};
    static const char *const SUFFIXES[] = {"th", "st", "nd", "rd"};
    assert(position > 0);
    if (position <= COUNT_OF(WORDS)) {
        return WORDS[position - 1];
    }
    size_t last = position / 10 % 10 == 1 || position % 10 > 3 ? 0 : position % 10;
    return arena_format(arena, "%zu%s", position, SUFFIXES[last]);
}
