#include "test/sim/workload.h"

#include "test/support/cluster_driver.h"
#include "test/support/node_edit.h"

bool workload_has(const struct world *world, enum workload_trait trait)
{
    struct random random = {~world->seed};
    return (random_next(&random) >> trait & 1) != 0;
}

bool workload_is_by_hand(const struct taint *taint)
{
    return string_equal(taint->value, BY_HAND) || taint->added_ms != TIME_UNSET;
}

const char *workload_condition_type(struct world *world)
{
    return world_chance(world, 70) ? "Sick" : "Slow";
}

const char *workload_policy_key(struct world *world)
{
    static const char *const KEYS[] = {POLICY_KEY_PREFIX "a", POLICY_KEY_PREFIX "b",
                                       POLICY_KEY_PREFIX "c", POLICY_KEY_PREFIX "d"};
    return WORLD_PICK(world, KEYS);
}

const char *workload_effect(struct world *world)
{
    static const char *const EFFECTS[] = {TAINT_NO_SCHEDULE, TAINT_PREFER_NO_SCHEDULE,
                                          TAINT_NO_EXECUTE};
    return WORLD_PICK(world, EFFECTS);
}

const struct node *workload_node(struct world *world)
{
    size_t count = memory_cluster_count(world->cluster, KIND_NODE);
    return count > 0 ? memory_cluster_node_at(world->cluster, world_below(world, count)) : NULL;
}

struct selector workload_selector(struct world *world)
{
    static const char *const OPERATORS[] = {"In", "NotIn", "Exists", "DoesNotExist"};
    struct selector selector = {0};
    if (world_chance(world, 30)) {
        string_map_put(&world->arena, &selector.labels, "pool",
                       world_chance(world, 70) ? "a" : "b");
    }
    if (world_chance(world, 25)) {
        struct requirement *requirement = ARENA_APPEND(&world->arena, &selector.expressions);
        size_t choice = world_below(world, COUNT_OF(OPERATORS));
        requirement->key = "zone";
        requirement->operator= world_chance(world, 20) ? BAD_OPERATOR : OPERATORS[choice];
        if (choice < 2) {
            *ARENA_APPEND(&world->arena, &requirement->values) = "x";
            *ARENA_APPEND(&world->arena, &requirement->values) = "y";
        }
    }
    return selector;
}

void workload_report(struct world *world, struct node *node, const char *type, bool holds)
{
    node_report(&world->scratch, node, type, holds, world->clock.now.wall_ms);
}

void workload_put_node(struct world *world, const char *name, bool sick, int64_t created_ms)
{
    struct node node = node_named(name);
    node.boot_id = FIRST_BOOT;
    node.created_ms = created_ms;
    workload_report(world, &node, "Ready", true);
    workload_report(world, &node, "Sick", sick);
    memory_cluster_put_node(world->cluster, &node);
}

/* The initial objects are equally old. Each later one is younger than all before it. */
void workload_apply(struct world *world, struct object manifest)
{
    struct object *object = object_new(manifest.kind);
    object->name = manifest.name;
    object->spec = manifest.spec;
    object->created_ms =
        world_now_ms(world) > 0 ? world->clock.now.wall_ms + world_serial(world) : 0;
    memory_cluster_apply_object(world->cluster, object);
    object_release(object);
}

void workload_apply_budget(struct world *world, const char *nodes)
{
    struct budget *budget = ARENA_NEW(&world->arena, struct budget, 1);
    budget->topology_key = "";
    *ARENA_APPEND(&world->arena, &budget->entries) = (struct budget_entry){nodes, {"", "", ""}};
    workload_apply(world,
                   (struct object){.kind = KIND_BUDGET, .name = "all", .spec.budget = budget});
}

/* The finalizer is never left to block a deletion, so whatever stays is the operator's fault. */
static void delete_or_hold(struct world *world, struct object *object, bool deletes)
{
    struct object *next = object_revise(object);
    next->finalizers = (struct string_list){0};
    for (size_t i = 0; i < object->finalizers.count; i++) {
        if (!string_equal(object->finalizers.items[i], FOREIGN_FINALIZER)) {
            *ARENA_APPEND(&next->arena, &next->finalizers) = object->finalizers.items[i];
        }
    }
    if (!deletes && !object->deleting) {
        *ARENA_APPEND(&next->arena, &next->finalizers) = FOREIGN_FINALIZER;
    }
    if (next->finalizers.count != object->finalizers.count) {
        memory_cluster_put_object(world->cluster, next);
    }
    if (deletes) {
        memory_cluster_delete(world->cluster, next->kind, next->name);
    }
    object_release(next);
}

void workload_delete_or_hold(struct world *world, struct object *object)
{
    delete_or_hold(world, object, world_chance(world, 70));
}

void workload_delete(struct world *world, struct object *object)
{
    delete_or_hold(world, object, true);
}
