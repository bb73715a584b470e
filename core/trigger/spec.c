#include "core/trigger/spec.h"

#include <string.h>

#include "core/model/node.h"

enum {
    PROBE_BYTES = 48
};

size_t trigger_count(const struct policy *policy)
{
    return policy->triggers.count > 0 ? policy->triggers.count : 1;
}

struct trigger_entry trigger_entry_at(const struct policy *policy, size_t index)
{
    struct trigger_entry entry = {.conditions = {(struct condition_rule *)&policy->condition, 1},
                                  .enter_ms = POLICY_ABSENT};
    entry = policy->triggers.count > 0 ? policy->triggers.items[index] : entry;
    entry.enter_ms = entry.enter_ms != POLICY_ABSENT ? entry.enter_ms : policy->debounce.enter_ms;
    return entry;
}

const char *trigger_rule_path(const struct policy *policy, size_t entry, size_t rule,
                              struct arena *arena)
{
    return policy->triggers.count > 0
               ? arena_format(arena, "spec.triggers[%zu].conditions[%zu]", entry, rule)
               : "spec.condition";
}

/* Catches a pattern that backtracks without bound, such as "(a+)+$", by trying it on short runs of
 * each character. One that slips through is stopped by the step limit when it meets a node. */
static bool check_cost(struct name_patterns pattern, const char *source, struct error *error)
{
    char probe[PROBE_BYTES + 2] = {[PROBE_BYTES] = '\x01'};
    for (int character = ' '; character <= '~'; character++) {
        if (strchr(source, character) == NULL && strchr("a0 ", character) == NULL) {
            continue;
        }
        memset(probe, character, PROBE_BYTES);
        if (name_patterns_match(pattern, probe) == NAME_MATCH_GAVE_UP) {
            return error_set(
                error, "pattern \"%.80s\" is too costly; avoid a repeat inside a repeat", source);
        }
    }
    return true;
}

static bool compile_one(struct arena *arena, const char *source, struct name_patterns *pattern,
                        struct error *error)
{
    return name_patterns_compile(arena, (struct string_list){&source, 1}, pattern, error);
}

static bool prepare_rule(struct arena *arena, struct condition_rule *rule, struct error *error)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    struct name_patterns alone;
    for (size_t i = 0; i < rule->reasons.count; i++) {
        const char *source = rule->reasons.items[i];
        if (!compile_one(&scratch, source, &alone, error) || !check_cost(alone, source, error)) {
            return error_wrap(error, "reasons[%zu]", i);
        }
    }
    if (!name_patterns_compile(arena, rule->reasons, &rule->reason_patterns, error)) {
        return error_wrap(error, "reasons");
    }
    /* Alone first, so that "a)(b" cannot undo the text around it. As one anchored pattern, the step
     * limit holds for the whole message, and not for each offset in it. */
    const char *anywhere = arena_format(&scratch, "(?s:.*?)(?:%s)(?s:.*)", rule->message);
    return rule->message[0] == '\0' ||
           (compile_one(&scratch, rule->message, &alone, error) &&
            compile_one(arena, anywhere, &rule->message_pattern, error) &&
            check_cost(rule->message_pattern, rule->message, error)) ||
           error_wrap(error, "message");
}

bool trigger_prepare(struct arena *arena, struct policy *policy, struct error *error)
{
    for (size_t i = 0; i < trigger_count(policy); i++) {
        struct trigger_entry entry = trigger_entry_at(policy, i);
        for (size_t k = 0; k < entry.conditions.count; k++) {
            struct error cause;
            if (!prepare_rule(arena, &entry.conditions.items[k], &cause)) {
                return error_set(error, "%s.%s", trigger_rule_path(policy, i, k, arena),
                                 cause.message);
            }
        }
    }
    return true;
}

/* Beside another condition, Ready being True only narrows the entry. */
static bool matches_healthy_nodes(const struct trigger_entry *entry)
{
    bool all = entry->conditions.count > 0;
    for (size_t i = 0; i < entry->conditions.count; i++) {
        const struct condition_rule *rule = &entry->conditions.items[i];
        all &= string_equal(rule->type, NODE_READY) &&
               (rule->triggers & condition_status_bit(CONDITION_TRUE)) != 0;
    }
    return all;
}

static bool check_entry(const struct policy *policy, size_t index, struct arena *arena,
                        struct error *error)
{
    struct trigger_entry entry = trigger_entry_at(policy, index);
    if (entry.conditions.count + entry.annotations.count + entry.taints.count == 0 &&
        selector_is_empty(&entry.labels)) {
        return error_set(error, "spec.triggers[%zu]: is empty, so it would match every node",
                         index);
    }
    if (matches_healthy_nodes(&entry)) {
        return error_set(error,
                         "%s: Ready is True on a healthy node, and \"True\" is the default status; "
                         "use statuses: [\"False\", Unknown]",
                         trigger_rule_path(policy, index, 0, arena));
    }
    if (!selector_check(&entry.labels, error)) {
        return error_wrap(error, "spec.triggers[%zu].labels", index);
    }
    for (size_t i = 0; i < entry.taints.count; i++) {
        if (string_equal(entry.taints.items[i].key, policy->taint.key)) {
            return error_set(error,
                             "spec.triggers[%zu].taints[%zu]: is the policy's own taint, so it "
                             "could never clear",
                             index, i);
        }
    }
    return true;
}

bool trigger_check(const struct policy *policy, struct error *error)
{
    if ((policy->condition.type[0] != '\0') == (policy->triggers.count > 0)) {
        return error_set(error, "spec: needs exactly one of condition and triggers");
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    for (size_t i = 0; i < trigger_count(policy); i++) {
        if (!check_entry(policy, i, &arena, error)) {
            return false;
        }
    }
    return true;
}

bool trigger_is_plain(const struct policy *policy)
{
    const struct condition_rule *rule = &policy->condition;
    return policy->triggers.count == 0 && rule->when_absent == WHEN_ABSENT_UNKNOWN &&
           rule->reason_patterns.count + rule->message_pattern.count == 0;
}

/* Stored in ANNOTATION_TRIGGERS, so a change to the description's words resets those records. */
int64_t trigger_hash(const struct policy *policy)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    uint64_t hash = 0;
    for (size_t i = 0; i < trigger_count(policy); i++) {
        struct trigger_entry entry = trigger_entry_at(policy, i);
        hash = hash * 31 + string_hash(trigger_entry_describe(&entry, &arena));
    }
    return (int64_t)(hash % 1000000000);
}

const char *trigger_name(const struct policy *policy, struct arena *arena)
{
    struct string_list types = {0};
    for (size_t i = 0; i < trigger_count(policy); i++) {
        struct trigger_entry entry = trigger_entry_at(policy, i);
        for (size_t k = 0; k < entry.conditions.count; k++) {
            const char *type = entry.conditions.items[k].type;
            if (!string_list_contains(types, type)) {
                *ARENA_APPEND(arena, &types) = type;
            }
        }
    }
    return types.count > 0 ? arena_join(arena, types, " or ") : "what the triggers look at";
}

const char *trigger_rule_statuses(const struct condition_rule *rule, struct arena *arena)
{
    static const enum condition_status ORDER[] = {CONDITION_TRUE, CONDITION_FALSE,
                                                  CONDITION_UNKNOWN};
    struct string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(ORDER); i++) {
        if ((rule->triggers & condition_status_bit(ORDER[i])) != 0) {
            *ARENA_APPEND(arena, &names) = condition_status_name(ORDER[i]);
        }
    }
    return arena_join(arena, names, " or ");
}

static const char *describe_rule(const struct condition_rule *rule, struct arena *arena)
{
    static const char *const ABSENT[] = {[WHEN_ABSENT_UNKNOWN] = "",
                                         [WHEN_ABSENT_CLEARED] = " (absent is cleared)",
                                         [WHEN_ABSENT_MATCHED] = " or absent"};
    const char *text =
        arena_format(arena, "%s is %s", rule->type, trigger_rule_statuses(rule, arena));
    if (rule->reasons.count > 0) {
        text = arena_format(arena, "%s with the reason %s", text,
                            arena_join(arena, rule->reasons, " or "));
    }
    if (rule->message_pattern.count > 0) {
        text = arena_format(arena, "%s with \"%s\" in its message", text, rule->message);
    }
    return arena_format(arena, "%s%s", text, ABSENT[rule->when_absent]);
}

static void describe_keys(struct string_list *parts, const char *noun, struct key_rules rules,
                          struct arena *arena)
{
    for (size_t i = 0; i < rules.count; i++) {
        const struct key_rule *rule = &rules.items[i];
        const char *effect = string_or_empty(rule->effect);
        *ARENA_APPEND(arena, parts) = arena_format(
            arena, "the node has the %s %s%s%s%s%s", noun, rule->key, rule->has_value ? "=" : "",
            rule->value, effect[0] != '\0' ? ":" : "", effect);
    }
}

const char *trigger_entry_describe(const struct trigger_entry *entry, struct arena *arena)
{
    struct string_list parts = {0};
    for (size_t i = 0; i < entry->conditions.count; i++) {
        *ARENA_APPEND(arena, &parts) = describe_rule(&entry->conditions.items[i], arena);
    }
    if (!selector_is_empty(&entry->labels)) {
        *ARENA_APPEND(arena, &parts) =
            arena_format(arena, "the labels match %s", selector_describe(arena, &entry->labels));
    }
    describe_keys(&parts, "annotation", entry->annotations, arena);
    describe_keys(&parts, "taint", entry->taints, arena);
    return arena_join(arena, parts, ", and ");
}
