/* Budgets that overlap, shrink, grow, open and close on a schedule, pick policies, hold for each
 * zone or for steps only, and fail to parse. */
#include "test/sim/check.h"
#include "test/sim/oracle.h"
#include "test/sim/workload.h"

static const char *const NAMES[] = {"budget-a", "budget-b"};

/* The oracle reads only this form of schedule, and only durations in seconds. */
static struct budget_window choose_window(struct world *world)
{
    static const char *const SCHEDULES[] = {"*/2 * * * *", "*/3 * * * *", "*/7 * * * *"};
    static const char *const DURATIONS[] = {"30s", "60s", "90s", "300s"};
    struct budget_window window = {.schedule = WORLD_PICK(world, SCHEDULES), .time_zone = ""};
    window.duration = WORLD_PICK(world, DURATIONS);
    if (world_chance(world, 40)) {
        window.time_zone = world_chance(world, 95) ? ORACLE_ZONE : "Nowhere";
    }
    return window;
}

static struct budget_entry choose_entry(struct world *world)
{
    static const char *const LIMITS[] = {"1", "1", "2", "2", "3", "10%", "25%", "50%", "0"};
    struct budget_entry entry = {WORLD_PICK(world, LIMITS), {"", "", ""}};
    if (world_chance(world, 25)) {
        entry.window = choose_window(world);
    }
    if (world_chance(world, 3)) {
        entry.nodes = "several";
    }
    return entry;
}

static void choose_scope(struct world *world, struct budget *budget)
{
    budget->topology_key = world_chance(world, 30) ? "zone" : "";
    budget->applies_to = world_chance(world, 25) ? BUDGET_APPLIES_TO_STEPS : BUDGET_APPLIES_TO_ALL;
    if (world_chance(world, 30)) {
        struct requirement *requirement =
            ARENA_APPEND(&world->arena, &budget->policy_selector.expressions);
        requirement->key = "team";
        requirement->operator= world_chance(world, 50) ? "Exists" : "DoesNotExist";
        requirement->operator= world_chance(world, 5) ? BAD_OPERATOR : requirement->operator;
    }
    TRACE(world, "user:   policies {%s} by \"%s\"%s",
          selector_describe(&world->scratch, &budget->policy_selector), budget->topology_key,
          budget->applies_to == BUDGET_APPLIES_TO_STEPS ? ", steps only" : "");
    while (world_chance(world, 15)) {
        struct budget_window window = choose_window(world);
        *ARENA_APPEND(&world->arena, &budget->windows) = window;
        TRACE(world, "user:   window %s %s %s", window.schedule, window.duration, window.time_zone);
    }
}

static void apply(struct world *world, const char *name)
{
    struct budget *budget = ARENA_NEW(&world->arena, struct budget, 1);
    string_map_put(&world->arena, &budget->zone_rules, ORACLE_ZONE, ORACLE_ZONE_RULES);
    budget->selector = workload_selector(world);
    TRACE(world, "user: %s covers {%s}", name,
          selector_describe(&world->scratch, &budget->selector));
    choose_scope(world, budget);
    do {
        struct budget_entry entry = choose_entry(world);
        *ARENA_APPEND(&world->arena, &budget->entries) = entry;
        TRACE(world, "user:   %s nodes %s %s %s", entry.nodes, entry.window.schedule,
              entry.window.duration, entry.window.time_zone);
    } while (world_chance(world, 25));

    workload_apply(world,
                   (struct object){.kind = KIND_BUDGET, .name = name, .spec.budget = budget});
}

/* As on a server, the policy's generation stays. */
static void relabel_any_policy(struct world *world)
{
    size_t count = memory_cluster_count(world->cluster, KIND_POLICY);
    if (count == 0) {
        return;
    }
    struct object *policy = object_revise(
        memory_cluster_object_at(world->cluster, KIND_POLICY, world_below(world, count)));
    bool had_label = policy->labels.count > 0;
    policy->labels = (struct string_map){0};
    if (!had_label) {
        string_map_put(&policy->arena, &policy->labels, "team", "a");
    }
    TRACE(world, "user: %s %s the label team", policy->name, had_label ? "loses" : "gains");
    memory_cluster_put_object(world->cluster, policy);
    object_release(policy);
}

static void populate(struct world *world)
{
    relabel_any_policy(world);
    for (size_t i = world_below(world, COUNT_OF(NAMES) + 1); i-- > 0;) {
        apply(world, NAMES[i]);
    }
}

static void disturb(struct world *world)
{
    const char *name = WORLD_PICK(world, NAMES);
    struct object *object = memory_cluster_object(world->cluster, KIND_BUDGET, name);
    if (world_chance(world, 25)) {
        relabel_any_policy(world);
    } else if (object != NULL && world_chance(world, 50)) {
        workload_delete_or_hold(world, object);
    } else {
        apply(world, name);
    }
}

const struct check BUDGET_WORKLOAD = {.populate = populate, .disturb = disturb, .weight = 2};
