#include "core/agent/kernel_check.h"

/* A lost line may have been a lasting fault. But doubt until the next boot would keep the taint of
 * every passing fault that came with a flood. */
#define DOUBT_MS (10 * MINUTE_MS)

static const struct finding NO_VERDICT = {0};
static const struct finding HEALTHY = {CONDITION_FALSE, "Healthy", "the kernel log shows no fault"};
static const struct finding LINES_LOST = {
    CONDITION_UNKNOWN, "LinesLost",
    "lines of the kernel log may have been overwritten or cleared before they were read"};
static const struct finding HEALTHY_AFTER_LOSS = {
    CONDITION_FALSE, "Healthy",
    "the kernel log shows no fault, but lines of it may have been lost"};

struct rule_counter {
    int64_t *times_ms; /* Of the rule's last `count` lines, in a ring. */
    int64_t lines;
    struct finding passing; /* Keeps the first line, so that a flood changes nothing. */
    int64_t until_ms;       /* By the log's clock. */
};

void kernel_check_init(struct kernel_check *check, const struct rule_set *rules,
                       struct arena *arena)
{
    *check = (struct kernel_check){
        .rules = rules,
        .counters = ARENA_NEW(arena, struct rule_counter, rules->rules.count),
        .doubt_until_ms = TIME_NEVER,
    };
    for (size_t i = 0; i < rules->rules.count; i++) {
        check->counters[i].times_ms =
            ARENA_NEW(arena, int64_t, (size_t)rules->rules.items[i].count);
    }
}

/* Says whether the rule has enough lines with this one. */
static bool count_line(struct rule_counter *counter, const struct kernel_rule *rule,
                       int64_t time_ms)
{
    counter->times_ms[counter->lines++ % rule->count] = time_ms;
    int64_t oldest_ms = counter->times_ms[counter->lines % rule->count];
    return counter->lines >= rule->count &&
           (rule->window_ms == 0 || time_ms - oldest_ms < rule->window_ms);
}

bool kernel_check_on_line(struct kernel_check *check, const struct kernel_line *line,
                          struct instant now)
{
    if (line->time_ms != TIME_UNSET) {
        check->clock_offset_ms = line->time_ms - now.monotonic_ms;
    } else if (!check->has_reached_end) {
        check->clock_offset_ms += DAY_MS; /* Old lines of unknown age make no rate. */
    }
    int64_t time_ms = now.monotonic_ms + check->clock_offset_ms;
    uint64_t matched = rule_set_match(check->rules, line->text);
    bool has_set = false;
    for (size_t i = 0; matched != 0; i++, matched >>= 1) {
        const struct kernel_rule *rule = &check->rules->rules.items[i];
        struct rule_counter *counter = &check->counters[i];
        if ((matched & 1) == 0 || !count_line(counter, rule, time_ms)) {
            continue;
        }
        struct finding *finding =
            rule->window_ms == 0 ? &check->lasting[rule->type] : &counter->passing;
        counter->until_ms = time_ms + rule->window_ms;
        if (!finding_exists(finding)) {
            *finding = finding_make(CONDITION_TRUE, rule->reason, line->text);
            has_set = true;
        }
    }
    return has_set;
}

void kernel_check_on_end(struct kernel_check *check, int64_t log_time_ms, struct instant now)
{
    if (log_time_ms != TIME_UNSET && !check->has_reached_end) {
        check->clock_offset_ms = log_time_ms - now.monotonic_ms;
    }
    check->has_reached_end = true;
    check->failure = (struct finding){0};
}

void kernel_check_on_failure(struct kernel_check *check, const char *cause)
{
    check->failure = finding_make(CONDITION_UNKNOWN, "CannotCheck", cause);
}

void kernel_check_on_loss(struct kernel_check *check, struct instant now)
{
    check->has_lost_lines = true;
    check->doubt_until_ms = now.monotonic_ms + DOUBT_MS;
}

int64_t kernel_check_expire(struct kernel_check *check, struct instant now)
{
    if (now.monotonic_ms >= check->doubt_until_ms) {
        check->doubt_until_ms = TIME_NEVER;
    }
    int64_t next_ms = check->doubt_until_ms;
    for (size_t i = 0; i < check->rules->rules.count; i++) {
        struct rule_counter *counter = &check->counters[i];
        int64_t until_ms = counter->until_ms - check->clock_offset_ms;
        if (now.monotonic_ms >= until_ms) {
            counter->passing = (struct finding){0};
        } else if (finding_exists(&counter->passing)) {
            next_ms = min_i64(next_ms, until_ms);
        }
    }
    return next_ms;
}

const struct finding *kernel_check_finding(const struct kernel_check *check, enum fault_type type)
{
    if (finding_exists(&check->lasting[type])) {
        return &check->lasting[type];
    }
    /* Before the end of the log, a passing fault may yet turn out to be long over. */
    for (size_t i = 0; i < check->rules->rules.count && check->has_reached_end; i++) {
        if (check->rules->rules.items[i].type == type &&
            finding_exists(&check->counters[i].passing)) {
            return &check->counters[i].passing;
        }
    }
    if (finding_exists(&check->failure)) {
        return &check->failure;
    }
    if (check->doubt_until_ms != TIME_NEVER) {
        return &LINES_LOST;
    }
    if (!check->has_reached_end) {
        return &NO_VERDICT;
    }
    return check->has_lost_lines ? &HEALTHY_AFTER_LOSS : &HEALTHY;
}
