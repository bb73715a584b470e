#include "core/trigger/trigger.h"

_Static_assert(TRIGGERS_MAX *TRIGGER_CONDITIONS_MAX <= 64, "each rule has a bit of a latch");

/* One evaluation under way. */
struct evaluation {
    const struct trigger *trigger;
    const struct node *node;
    int64_t now_ms;
    struct trigger_latches *latches;
    struct trigger_result result;

    /* Of the entry at hand. */
    enum suppression suppression;
    size_t suppressed_rule;
    bool reported;
};

int64_t trigger_max_heartbeat_age_ms(const struct trigger *trigger,
                                     const struct condition_rule *rule)
{
    /* The heartbeat of Ready stops with the kubelet, which is just when Ready matters. */
    if (string_equal(rule->type, NODE_READY) || trigger->ignores_heartbeats) {
        return 0;
    }
    return rule->max_heartbeat_age_ms != POLICY_ABSENT ? rule->max_heartbeat_age_ms
                                                       : trigger->default_max_heartbeat_age_ms;
}

static enum signal signal_of_status(const struct condition_rule *rule, enum condition_status status)
{
    if (status != CONDITION_INVALID && (rule->triggers & condition_status_bit(status)) != 0) {
        return SIGNAL_MATCHED;
    }
    bool healthy = status == CONDITION_TRUE ||
                   (status == CONDITION_FALSE && !string_equal(rule->type, NODE_READY));
    return healthy ? SIGNAL_CLEARED : SIGNAL_UNKNOWN;
}

static enum name_match match_patterns(const struct evaluation *evaluation,
                                      const struct condition_rule *rule)
{
    if (evaluation->trigger->patterns_off) {
        return NAME_MATCH_GAVE_UP;
    }
    struct condition_detail detail = node_condition_detail(evaluation->node, rule->type);
    enum name_match match = rule->reason_patterns.count > 0
                                ? name_patterns_match(rule->reason_patterns, detail.reason)
                                : NAME_MATCH_YES;
    return match == NAME_MATCH_YES && rule->message_pattern.count > 0
               ? name_patterns_match(rule->message_pattern, detail.message)
               : match;
}

/* Turns a rule that might match into no signal. */
static enum signal suppress(struct evaluation *evaluation, enum suppression suppression,
                            size_t number)
{
    evaluation->suppression = suppression;
    evaluation->suppressed_rule = number;
    return SIGNAL_UNKNOWN;
}

static enum signal signal_of_condition(struct evaluation *evaluation,
                                       const struct condition_rule *rule, size_t number,
                                       const struct node_condition *condition)
{
    enum signal signal = signal_of_status(rule, condition->status);
    /* A second fault overwrites the reason of the first, which has not gone away. */
    uint64_t latch = UINT64_C(1) << number;
    bool has_patterns = rule->reason_patterns.count + rule->message_pattern.count > 0;
    if (signal == SIGNAL_MATCHED && has_patterns && (evaluation->latches->patterns & latch) == 0) {
        enum name_match match = match_patterns(evaluation, rule);
        if (match == NAME_MATCH_GAVE_UP) {
            return suppress(evaluation, SUPPRESSED_TOO_COSTLY, number);
        }
        signal = match == NAME_MATCH_YES ? SIGNAL_MATCHED : SIGNAL_CLEARED;
        evaluation->latches->patterns |= match == NAME_MATCH_YES ? latch : 0;
    }

    int64_t max_age_ms = trigger_max_heartbeat_age_ms(evaluation->trigger, rule);
    if (max_age_ms == 0 || condition->heartbeat_s == 0) {
        return signal;
    }
    int64_t stale_ms = condition->heartbeat_s * SECOND_MS + max_age_ms + 1;
    if (evaluation->now_ms < stale_ms) {
        evaluation->result.deadline_ms = min_i64(evaluation->result.deadline_ms, stale_ms);
        return signal;
    }
    evaluation->result.stale = true;
    return signal == SIGNAL_MATCHED ? suppress(evaluation, SUPPRESSED_STALE, number)
                                    : SIGNAL_UNKNOWN;
}

static struct entry_result evaluate_rule(struct evaluation *evaluation,
                                         const struct condition_rule *rule, size_t number)
{
    static const enum signal ABSENT[] = {[WHEN_ABSENT_UNKNOWN] = SIGNAL_UNKNOWN,
                                         [WHEN_ABSENT_CLEARED] = SIGNAL_CLEARED,
                                         [WHEN_ABSENT_MATCHED] = SIGNAL_MATCHED};
    const struct node_condition *condition = node_condition(evaluation->node, rule->type);
    struct entry_result result = {ABSENT[rule->when_absent], .transition_ms = TIME_UNSET};
    if (condition != NULL) {
        result =
            (struct entry_result){signal_of_condition(evaluation, rule, number, condition),
                                  condition->transition_ms == TIME_UNSET, condition->transition_ms};
    }
    if (result.signal == SIGNAL_CLEARED) {
        evaluation->latches->patterns &= ~(UINT64_C(1) << number);
    }
    evaluation->reported |= condition != NULL || rule->when_absent != WHEN_ABSENT_UNKNOWN;
    return result;
}

static bool has_taint(const struct node *node, const struct key_rule *rule)
{
    for (size_t i = 0; i < node->taints.count; i++) {
        const struct taint *taint = &node->taints.items[i];
        if (string_equal(taint->key, rule->key) &&
            (!rule->has_value || string_equal(taint->value, rule->value)) &&
            (rule->effect[0] == '\0' || string_equal(taint->effect, rule->effect))) {
            return true;
        }
    }
    return false;
}

static bool has_keys(const struct trigger_entry *entry, const struct node *node)
{
    bool all = selector_matches(&entry->labels, node->labels);
    for (size_t i = 0; all && i < entry->annotations.count; i++) {
        const struct key_rule *rule = &entry->annotations.items[i];
        const char *value = string_map_get(node->annotations, rule->key);
        all = value != NULL && (!rule->has_value || string_equal(value, rule->value));
    }
    for (size_t i = 0; all && i < entry->taints.count; i++) {
        all = has_taint(node, &entry->taints.items[i]);
    }
    return all;
}

/* Takes in a part of a conjunction or a disjunction. The signal that ranks highest decides, and of
 * the parts that have it, the one that changed last gives the time. */
static void combine(struct entry_result *whole, struct entry_result part, const int *rank)
{
    if (rank[part.signal] > rank[whole->signal]) {
        *whole = part;
    } else if (part.signal == whole->signal) {
        whole->untimed |= part.untimed;
        whole->transition_ms = max_i64(whole->transition_ms, part.transition_ms);
    }
}

static struct entry_result evaluate_entry(struct evaluation *evaluation, size_t index)
{
    static const int ALL_OF[] = {[SIGNAL_MATCHED] = 1, [SIGNAL_UNKNOWN] = 2, [SIGNAL_CLEARED] = 3};
    struct trigger_entry entry = trigger_entry_at(evaluation->trigger->policy, index);
    evaluation->suppression = SUPPRESSED_NOT;
    evaluation->reported = entry.conditions.count == 0;
    struct entry_result whole = {has_keys(&entry, evaluation->node) ? SIGNAL_MATCHED
                                                                    : SIGNAL_CLEARED,
                                 .transition_ms = TIME_UNSET};
    for (size_t i = 0; i < entry.conditions.count; i++) {
        combine(&whole,
                evaluate_rule(evaluation, &entry.conditions.items[i],
                              index * TRIGGER_CONDITIONS_MAX + i),
                ALL_OF);
    }
    if (whole.signal == SIGNAL_UNKNOWN && evaluation->suppression != SUPPRESSED_NOT) {
        evaluation->result.suppression = (uint8_t)evaluation->suppression;
        evaluation->result.suppressed_rule = (uint8_t)evaluation->suppressed_rule;
    }
    evaluation->result.reported |= evaluation->reported;
    return whole;
}

static void check_startup(const struct trigger *trigger, const struct node *node, int64_t now_ms,
                          struct trigger_result *result)
{
    if (trigger->startup_ms == 0 || node->created_ms == TIME_UNSET || node_is_ready(node)) {
        return;
    }
    result->not_before_ms = node->created_ms + trigger->startup_ms;
    if (now_ms < result->not_before_ms) {
        result->suppression =
            result->signal == SIGNAL_MATCHED ? SUPPRESSED_STARTING : result->suppression;
        result->signal = SIGNAL_UNKNOWN;
        result->deadline_ms = min_i64(result->deadline_ms, result->not_before_ms);
    }
}

struct trigger_result trigger_evaluate_detail(const struct trigger *trigger,
                                              const struct node *node, int64_t now_ms,
                                              struct trigger_detail *detail)
{
    /* A tainted node needs each entry that called for the taint to clear, since silence is not
     * recovery. Any other is healthy if one detector says so, though the rest are not installed. */
    static const int TAINTED[] = {[SIGNAL_CLEARED] = 1, [SIGNAL_UNKNOWN] = 2, [SIGNAL_MATCHED] = 3};
    static const int UNTAINTED[] = {
        [SIGNAL_UNKNOWN] = 1, [SIGNAL_CLEARED] = 2, [SIGNAL_MATCHED] = 3};
    struct evaluation evaluation = {
        trigger, node, now_ms, &detail->latches,
        .result = {.not_before_ms = node->created_ms, .deadline_ms = TIME_NEVER}};
    uint32_t required = detail->tainted ? detail->latches.entries : 0;
    struct entry_result whole = {SIGNAL_UNSELECTED, .transition_ms = TIME_UNSET};
    detail->latches.entries = required;
    for (size_t i = 0; i < trigger_count(trigger->policy); i++) {
        struct entry_result entry = detail->entries[i] = evaluate_entry(&evaluation, i);
        bool matched = entry.signal == SIGNAL_MATCHED;
        detail->latches.entries |= matched ? 1U << i : 0;
        /* With no latch to go by, only the entries that are reported count. So a detector that is
         * not installed neither dilutes the guard nor holds a taint for ever. */
        bool counts = required != 0 ? (required >> i & 1U) != 0 : evaluation.reported;
        if (matched || counts) {
            combine(&whole, entry, detail->tainted ? TAINTED : UNTAINTED);
        }
    }
    struct trigger_result result = evaluation.result;
    result.signal = whole.signal != SIGNAL_UNSELECTED ? whole.signal : SIGNAL_UNKNOWN;
    result.suppression = result.signal == SIGNAL_MATCHED ? SUPPRESSED_NOT : result.suppression;
    result.untimed = whole.untimed;
    result.transition_ms = whole.transition_ms;
    check_startup(trigger, node, now_ms, &result);
    return result;
}
