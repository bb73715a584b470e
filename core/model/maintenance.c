#include "core/model/maintenance.h"

const char *const MAINTENANCE_ACTIONS[] = {[MAINTENANCE_HOLD] = "Hold",
                                           [MAINTENANCE_REBOOT] = "Reboot",
                                           [MAINTENANCE_REPLACE] = "Replace",
                                           NULL};

void maintenance_prepare(struct maintenance *maintenance, const char *name)
{
    string_list_sort(maintenance->node_names);
    struct policy *policy = &maintenance->policy;
    policy->taint = (struct taint){.key = MAINTENANCE_TAINT_KEY,
                                   .value = name,
                                   .effect = TAINT_NO_SCHEDULE,
                                   .added_ms = TIME_UNSET};
    policy->condition.type = "";
    policy->guard.max_percent = 100; /* The guard is against faulty detectors, and none is used. */
    policy->guard.topology_key = "";

    struct repair_steps *steps = &policy->steps;
    steps->drain.present = true;
    steps->reboot.present = maintenance->action == MAINTENANCE_REBOOT;
    steps->reboot.limits.attempts = POLICY_ATTEMPTS_MAX; /* Earlier repairs do not hold it back. */
    steps->replace.present = maintenance->action == MAINTENANCE_REPLACE;
    steps->replace.timeout_ms = steps->reboot.limits.timeout_ms;
}

const char *maintenance_describe(const struct maintenance *maintenance, struct arena *arena)
{
    const char *action = MAINTENANCE_ACTIONS[maintenance->action];
    return maintenance->reason[0] != '\0'
               ? arena_format(arena, "planned %s (%s)", action, maintenance->reason)
               : arena_format(arena, "planned %s", action);
}

bool maintenance_asks_the_same(const struct maintenance *a, const struct maintenance *b)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    return a->action == b->action && string_list_equal(a->node_names, b->node_names) &&
           string_equal(selector_describe(&arena, &a->policy.selector),
                        selector_describe(&arena, &b->policy.selector));
}
