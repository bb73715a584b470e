#include "core/remediation/policy_check.h"

#include "core/model/maintenance.h"
#include "core/model/syntax.h"
#include "core/repair/steps/table.h"
#include "core/trigger/spec.h"

/* Who else the key belongs to, as the end of a sentence, or NULL. */
static const char *reservation_of(const char *key)
{
    if (taint_key_is_reserved(key) || string_starts_with(key, "node-role.kubernetes.io/")) {
        return "is reserved by Kubernetes";
    }
    return string_equal(key, MAINTENANCE_TAINT_KEY) ? "belongs to NodeMaintenance" : NULL;
}

bool policy_key_is_usable(const struct policy *policy)
{
    struct error ignored;
    return syntax_check_qualified_name(policy->taint.key, &ignored) &&
           reservation_of(policy->taint.key) == NULL;
}

void policy_keys_add(struct arena *arena, struct string_map *keys, const struct object *policy)
{
    if (policy_key_is_usable(policy->spec.policy)) {
        string_map_put(arena, keys, policy->spec.policy->taint.key, policy->name);
    }
}

bool policy_check(const struct policy *policy, struct error *error)
{
    if (!taint_check(&policy->taint, error)) {
        return error_wrap(error, "spec.remediations.taint");
    }
    const char *reservation = reservation_of(policy->taint.key);
    if (reservation != NULL) {
        return error_set(error, "spec.remediations.taint.key: %s %s", policy->taint.key,
                         reservation);
    }
    if (!selector_check(&policy->selector, error)) {
        return error_wrap(error, "spec.nodeSelector");
    }
    if (!trigger_check(policy, error)) {
        return false;
    }
    if (policy->guard.topology_key[0] != '\0' &&
        !syntax_check_qualified_name(policy->guard.topology_key, error)) {
        return error_wrap(error, "spec.guard.topologyKey");
    }
    if (policy->debounce.flap_count != 0 && policy->debounce.flap_window_ms == 0) {
        return error_set(error, "spec.debounce.flap.window: must be longer than 0s");
    }
    return repair_steps_check(&policy->steps, "spec.remediations", policy->taint.effect, error);
}
