#include "core/remediation/policy_limits.h"

#define DEFAULT_MAX_PERCENT 20
#define DEFAULT_TOPOLOGY_KEY "topology.kubernetes.io/zone"
#define DEFAULT_STARTUP_MS (15 * MINUTE_MS)
#define DEFAULT_MAX_HEARTBEAT_AGE_MS DAY_MS
#define SETTLE_MS (5 * SECOND_MS)

static int64_t stated_or(int64_t stated, int64_t otherwise)
{
    return stated != POLICY_ABSENT ? stated : otherwise;
}

static int64_t longest_enter_ms(const struct policy *policy)
{
    int64_t longest_ms = policy->debounce.enter_ms;
    for (size_t i = 0; i < trigger_count(policy); i++) {
        longest_ms = max_i64(longest_ms, trigger_entry_at(policy, i).enter_ms);
    }
    return longest_ms;
}

struct policy_limits policy_limits(const struct policy *policy)
{
    bool has_steps = repair_steps_any(&policy->steps);
    bool evicts = string_equal(policy->taint.effect, TAINT_NO_EXECUTE);
    bool states_percent = policy->guard.max_percent != POLICY_ABSENT;
    bool disruptive = has_steps || evicts;
    bool limited = has_steps || (evicts && !states_percent);
    bool by_zone = disruptive && !states_percent && policy->guard.topology_key[0] == '\0';
    return (struct policy_limits){
        .evicts = evicts,
        .disruptive = disruptive,
        .limited = limited,
        .guard.max_percent =
            (size_t)stated_or(policy->guard.max_percent, disruptive ? DEFAULT_MAX_PERCENT : 100),
        .guard.always_allow = (size_t)stated_or(policy->guard.always_allow, limited ? 1 : 0),
        .guard.topology_key = by_zone ? DEFAULT_TOPOLOGY_KEY : policy->guard.topology_key,
        .guard.reopen_wait_ms = disruptive ? longest_enter_ms(policy) : 0,
        .trigger.policy = policy,
        .trigger.startup_ms =
            stated_or(policy->debounce.startup_ms, limited ? DEFAULT_STARTUP_MS : 0),
        .trigger.default_max_heartbeat_age_ms = limited ? DEFAULT_MAX_HEARTBEAT_AGE_MS : 0,
        .settle_ms = disruptive ? SETTLE_MS : 0,
    };
}
