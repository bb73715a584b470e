/* Policies with every field in play, applied, edited and deleted while the operator works. */
#include <inttypes.h>

#include "test/sim/check.h"
#include "test/sim/workload.h"

static const char *const NAMES[] = {"policy-a", "policy-b", "policy-c"};

static void choose_condition(struct world *world, struct policy *policy)
{
    policy->condition.type = workload_condition_type(world);
    policy->condition.triggers =
        condition_status_bit(world_chance(world, 80) ? CONDITION_TRUE : CONDITION_FALSE);
    if (world_chance(world, 25)) {
        policy->condition.triggers |= condition_status_bit(CONDITION_UNKNOWN);
    }
    if (world_chance(world, 15)) {
        unsigned no = condition_status_bit(CONDITION_FALSE);
        unsigned unknown = condition_status_bit(CONDITION_UNKNOWN);
        const unsigned triggers[] = {no, unknown, no | unknown, no | unknown,
                                     policy->condition.triggers};
        policy->condition.type = "Ready";
        policy->condition.triggers = WORLD_PICK(world, triggers);
    }
}

static void choose_ages(struct world *world, struct policy *policy)
{
    static const int64_t AGES_MS[] = {
        POLICY_ABSENT,  POLICY_ABSENT, POLICY_ABSENT, POLICY_ABSENT, 0,
        45 * SECOND_MS, 2 * MINUTE_MS};
    policy->debounce.startup_ms = WORLD_PICK(world, AGES_MS);
    policy->condition.max_heartbeat_age_ms = WORLD_PICK(world, AGES_MS);
}

static void choose_debounce(struct world *world, struct policy *policy)
{
    static const int64_t WAITS_MS[] = {0, 0, 500, 5 * SECOND_MS, 20 * SECOND_MS, MINUTE_MS};
    policy->debounce.enter_ms = WORLD_PICK(world, WAITS_MS);
    policy->debounce.exit_ms = WORLD_PICK(world, WAITS_MS);
    bool flaps = world_chance(world, 25);
    policy->debounce.flap_count = flaps ? world_between(world, 2, 3) : 0;
    policy->debounce.flap_window_ms = flaps ? world_between(world, 1, 4) * 30 * SECOND_MS : 0;
}

static void choose_guard(struct world *world, struct policy *policy)
{
    static const int64_t PERCENTS[] = {
        POLICY_ABSENT, POLICY_ABSENT, POLICY_ABSENT, POLICY_ABSENT, 100, 75, 50, 50, 20, 0};
    static const int64_t FLOORS[] = {POLICY_ABSENT, POLICY_ABSENT, 0, 1, 2};
    policy->guard.max_percent = WORLD_PICK(world, PERCENTS);
    policy->guard.always_allow = WORLD_PICK(world, FLOORS);
    policy->guard.topology_key = world_chance(world, 30) ? "zone" : "";
}

static void choose_pacing(struct world *world, struct policy *policy)
{
    policy->priority = 10 * world_between(world, 0, 2);
    policy->paused = world_chance(world, 10);
}

static void choose_selector(struct world *world, struct policy *policy)
{
    policy->selector = workload_selector(world);
}

static void (*const CHOICES[])(struct world *, struct policy *) = {
    choose_condition, choose_ages, choose_debounce, choose_guard, choose_pacing, choose_selector,
};

static void apply(struct world *world, const char *name, const struct policy *policy)
{
    struct arena *arena = &world->scratch;
    TRACE(world,
          "user: %s taints %s on {%s} when %s is in set %u; enter %" PRId64 " exit %" PRId64
          " flap %" PRId64 "/%" PRId64 "; guard %" PRId64 "%% floor %" PRId64 " by \"%s\"%s",
          name, taint_describe(arena, &policy->taint), selector_describe(arena, &policy->selector),
          policy->condition.type, policy->condition.triggers, policy->debounce.enter_ms,
          policy->debounce.exit_ms, policy->debounce.flap_count, policy->debounce.flap_window_ms,
          policy->guard.max_percent, policy->guard.always_allow, policy->guard.topology_key,
          policy->paused ? "; paused" : "");
    TRACE(world, "user:   startup %" PRId64 ", heartbeats of up to %" PRId64,
          policy->debounce.startup_ms, policy->condition.max_heartbeat_age_ms);
    workload_apply(world,
                   (struct object){.kind = KIND_POLICY, .name = name, .spec.policy = policy});
}

static void create(struct world *world, const char *name)
{
    struct policy *policy = ARENA_NEW(&world->arena, struct policy, 1);
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++) {
        CHOICES[i](world, policy);
    }
    policy->taint.key = world_chance(world, 4) ? KUBERNETES_KEY : workload_policy_key(world);
    policy->taint.value = arena_format(&world->arena, "v%" PRId64, world_serial(world));
    policy->taint.effect = world_chance(world, 30) ? TAINT_NO_EXECUTE : workload_effect(world);
    policy->taint.added_ms = TIME_UNSET;
    apply(world, name, policy);
}

static void populate(struct world *world)
{
    for (size_t i = 1 + world_below(world, COUNT_OF(NAMES)); i-- > 0;) {
        create(world, NAMES[i]);
    }
}

static void disturb(struct world *world)
{
    const char *name = WORLD_PICK(world, NAMES);
    struct object *object = memory_cluster_object(world->cluster, KIND_POLICY, name);
    if (object == NULL) {
        create(world, name);
    } else if (world_chance(world, 40)) {
        workload_delete_or_hold(world, object);
    } else {
        struct policy *policy = ARENA_NEW(&world->arena, struct policy, 1);
        *policy = *object->spec.policy;
        WORLD_PICK(world, CHOICES)(world, policy);
        apply(world, name, policy);
    }
}

const struct check POLICY_WORKLOAD = {
    .populate = populate,
    .disturb = disturb,
    .weight = 7,

};
