/* Each answer is the longest wait that a process could claim, by either of its clocks. */
#include "test/sim/oracle.h"

#include <stdio.h>
#include <string.h>

#include "core/model/annotations.h"

static int64_t age_of(struct instant then, struct instant now)
{
    return max_i64(now.wall_ms - then.wall_ms, now.monotonic_ms - then.monotonic_ms);
}

/* The longest that the versions from `first` on, which all give one signal, say it has lasted. */
static int64_t claimed_age_ms(const struct policy *policy, struct seen_versions versions,
                              size_t first, struct instant now)
{
    int64_t age_ms = -1;
    for (size_t i = first; i < versions.count; i++) {
        const struct node *node = versions.items[i].node;
        if (oracle_has_transition_time(policy, node)) {
            int64_t since_ms = node_condition(node, policy->condition.type)->transition_ms;
            age_ms = max_i64(max_i64(age_ms, now.wall_ms - since_ms),
                             age_of(versions.items[first].when, now));
        }
    }
    return age_ms;
}

/* The text after `field=` for this policy in a node's annotation, or NULL. */
static const char *recorded(const char *annotation, const struct policy *policy, const char *field)
{
    char name[128];
    (void)snprintf(name, sizeof name, ";%s:%s=", policy->taint.key, field);
    const char *found = annotation != NULL ? strstr(annotation, name) : NULL;
    return found != NULL ? found + strlen(name) : NULL;
}

int64_t oracle_recorded_since_ms(const char *annotation, const struct policy *policy,
                                 const struct node *node)
{
    const char *text = recorded(
        annotation, policy, oracle_signal(policy, node) == ORACLE_MATCHED ? "since.0" : "cleared");
    return text != NULL ? strtoll(text, NULL, 10) : TIME_NEVER;
}

static const char *triggers_on(const struct node *node)
{
    return string_map_get(node->annotations, ANNOTATION_TRIGGERS);
}

static bool stays_selected(const struct policy *policy, struct seen_versions versions, size_t first)
{
    bool selected = true;
    for (size_t i = first; i < versions.count; i++) {
        selected = selected && oracle_selects(&policy->selector, versions.items[i].node);
    }
    return selected;
}

bool oracle_has_waited(const struct observed_state *observed_state, const struct object *policy,
                       const struct node *node, int64_t wait_ms, struct instant now)
{
    const struct policy *spec = policy->spec.policy;
    struct seen_versions versions = observed_state_versions(observed_state, node->name);
    size_t first = versions.count - 1;
    while (first > 0 &&
           oracle_signal(spec, versions.items[first - 1].node) == oracle_signal(spec, node)) {
        first--;
    }
    const struct seen_version *change = &versions.items[first];
    int64_t age_ms = claimed_age_ms(spec, versions, first, now);
    if (node->created_ms != TIME_UNSET) {
        age_ms =
            min_i64(age_ms, max_i64(now.wall_ms - node->created_ms, age_of(change->when, now)));
    }
    /* The other state counts only if it was judged under this spec and the node has been selected
     * since, and a recovery only if there was a taint to remove. A live watch shows the other state
     * up to the very change, and one with a gap until it was last current. */
    const struct seen_version *other = first > 0 ? change - 1 : NULL;
    const struct seen_spec *seen = observed_state_spec(observed_state, policy);
    bool followed = oracle_signal(spec, node) == ORACLE_MATCHED ||
                    oracle_own_taint(spec, change->node->taints) != NULL;
    if (other != NULL && followed && stays_selected(spec, versions, first - 1) &&
        seen->when.monotonic_ms < other->when.monotonic_ms &&
        seen->judged_ms < change->when.monotonic_ms) {
        int64_t other_age_ms =
            change->live ? age_of(change->when, now) : now.monotonic_ms - change->current_ms;
        /* Transition times are in whole seconds, so a true one may be up to a second earlier. */
        if (change->live || observed_state_clock_is_steady(observed_state, now)) {
            age_ms = min_i64(age_ms, other_age_ms + SECOND_MS);
        }
    }
    /* An earlier process's first sight, which was judged when that process recorded it. */
    for (size_t i = first; i < versions.count; i++) {
        int64_t since_ms =
            oracle_recorded_since_ms(triggers_on(versions.items[i].node), spec, node);
        age_ms = since_ms != TIME_NEVER
                     ? max_i64(age_ms, max_i64(now.wall_ms - since_ms,
                                               versions.items[i].when.wall_ms - since_ms +
                                                   age_of(versions.items[i].when, now)))
                     : age_ms;
    }
    return wait_ms == 0 || age_ms >= wait_ms;
}

/* Under some spec, such a node leaves the condition and enters it again as time passes. */
static bool depends_on_age(const struct policy *policy, const struct seen_version *seen)
{
    const struct node *node = seen->node;
    const struct node_condition *condition = node_condition(node, policy->condition.type);
    return (condition != NULL && condition->heartbeat_s != 0) ||
           (node->created_ms != TIME_UNSET && !oracle_is_ready(node) &&
            seen->when.wall_ms - node->created_ms < HOUR_MS);
}

bool oracle_may_be_flapping(const struct policy *policy, struct seen_versions versions)
{
    int64_t entries = 0;
    bool was_matched = false;
    for (size_t i = 0; i < versions.count; i++) {
        bool matched = oracle_signal(policy, versions.items[i].node) == ORACLE_MATCHED;
        entries += matched && !was_matched;
        entries +=
            matched && depends_on_age(policy, &versions.items[i]) ? POLICY_FLAP_COUNT_MAX : 0;
        was_matched = matched;
        const char *flaps = recorded(triggers_on(versions.items[i].node), policy, "flaps");
        int64_t earlier = flaps != NULL ? 1 : 0;
        for (; flaps != NULL && *flaps != ';' && *flaps != '\0'; flaps++) {
            earlier += *flaps == ',';
        }
        entries = max_i64(entries, earlier + (i == 0 && matched));
    }
    return policy->debounce.flap_count > 0 && entries >= policy->debounce.flap_count;
}

bool oracle_spec_is_new(const struct observed_state *observed_state, const struct object *policy,
                        struct instant now)
{
    const struct seen_spec *seen = observed_state_spec(observed_state, policy);
    int64_t age_ms = age_of(seen->when, now);
    if (!seen->edited) {
        age_ms = max_i64(age_ms, now.wall_ms - policy->created_ms);
    }
    return oracle_is_disruptive(policy->spec.policy) && age_ms < 5 * SECOND_MS &&
           observed_state_clock_is_steady(observed_state, now);
}
