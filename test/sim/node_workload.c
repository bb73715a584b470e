/* Nodes that fall sick, recover, come and go, and have their taints edited by others. */
#include "test/sim/check.h"
#include "test/sim/workload.h"
#include "test/support/node_edit.h"

static const char *const NAMES[] = {"n0", "n1", "n2", "n3",  "n4",  "n5", "n6",
                                    "n7", "n8", "n9", "n10", "n11", "n12"};

/* Only past ten nodes is 10% more than one. Such runs are slow, so they are few. */
static size_t name_count(const struct world *world)
{
    return world->seed % 8 == 0 ? COUNT_OF(NAMES) : 10;
}

static void relabel(struct world *world, struct node *node)
{
    static const char *const POOLS[] = {"a", "a", "a", "b", NULL};
    static const char *const ZONES[] = {"x", "x", "y", "z", NULL};
    node_set_pair(&world->scratch, &node->labels.pairs, "pool", WORLD_PICK(world, POOLS));
    node_set_pair(&world->scratch, &node->labels.pairs, "zone", WORLD_PICK(world, ZONES));
    if (workload_has(world, TRAIT_ZONES)) {
        node_set_pair(&world->scratch, &node->labels.pairs, ZONE_LABEL, WORLD_PICK(world, ZONES));
    }
}

/* Mostly the truth, but detectors also leave it out, and have clocks of their own. */
static int64_t transition_ms(struct world *world)
{
    static const int64_t ERRORS_MS[] = {-HOUR_MS, -20 * SECOND_MS, 30 * SECOND_MS, DAY_MS};
    int64_t now_ms = world->clock.now.wall_ms - world->clock.now.wall_ms % SECOND_MS;
    if (world_chance(world, 5)) {
        return TIME_UNSET;
    }
    return now_ms + (world_chance(world, 20) ? WORLD_PICK(world, ERRORS_MS) : 0);
}

/* The second age is one that passes the default limit within the chaos. */
static uint32_t heartbeat_s(struct world *world)
{
    static const int64_t AGES_MS[] = {0, DAY_MS - MINUTE_MS, 2 * DAY_MS, 0, 0, 0};
    if (!workload_has(world, TRAIT_HEARTBEATS) || world_chance(world, 10)) {
        return 0;
    }
    return (uint32_t)((world->clock.now.wall_ms - WORLD_PICK(world, AGES_MS)) / SECOND_MS);
}

static void report(struct world *world, struct node *node, const char *type,
                   enum condition_status status)
{
    struct node_condition condition = {.type = type, .status = status};
    condition.transition_ms = transition_ms(world);
    condition.heartbeat_s = heartbeat_s(world);
    node_set_condition(&world->scratch, node, condition);
}

static void change_readiness(struct world *world, struct node *node)
{
    static const enum condition_status UNREADY[] = {CONDITION_FALSE, CONDITION_UNKNOWN};
    report(world, node, "Ready",
           world_chance(world, 70) ? CONDITION_TRUE : WORLD_PICK(world, UNREADY));
}

/* Nothing changes but the version and, where there are any, the heartbeat times. */
static void send_heartbeat(struct world *world, const struct node *found)
{
    struct node node = node_copy(&world->scratch, found);
    for (size_t i = 0; i < node.conditions.count; i++) {
        node.conditions.items[i].heartbeat_s = heartbeat_s(world);
    }
    if (workload_has(world, TRAIT_HEARTBEATS)) {
        memory_cluster_put_node(world->cluster, &node);
    } else {
        memory_cluster_touch_node(world->cluster, node.name);
    }
}

static void change_condition(struct world *world, struct node *node)
{
    static const enum condition_status STATUSES[] = {
        CONDITION_TRUE,  CONDITION_TRUE,  CONDITION_TRUE,   CONDITION_FALSE,
        CONDITION_FALSE, CONDITION_FALSE, CONDITION_UNKNOWN};
    const char *type = workload_condition_type(world);
    if (world_chance(world, 5)) {
        node_drop_condition(&world->scratch, node, type);
    } else {
        report(world, node, type, WORLD_PICK(world, STATUSES));
    }
}

static void edit_foreign_taint(struct world *world, struct node *node)
{
    static const char *const KEYS[] = {FOREIGN_KEY_PREFIX "a", FOREIGN_KEY_PREFIX "b",
                                       KUBERNETES_KEY};
    struct taint taint = {.key = WORLD_PICK(world, KEYS), .value = ""};
    taint.effect = workload_effect(world);
    taint.added_ms = transition_ms(world);
    if (world_chance(world, 65)) {
        node_set_taint(&world->scratch, node, taint);
    } else {
        node_drop_taints(&world->scratch, node, taint.key);
    }
}

static void edit_policy_taint(struct world *world, struct node *node)
{
    const char *key = workload_policy_key(world);
    size_t policies = memory_cluster_count(world->cluster, KIND_POLICY);
    if (world_chance(world, 10)) {
        node_set_pair(&world->scratch, &node->labels.pairs, TAINTED_LABEL,
                      world_chance(world, 50) ? "true" : NULL);
    } else if (policies > 0 && world_chance(world, 15)) {
        struct taint copy =
            memory_cluster_object_at(world->cluster, KIND_POLICY, world_below(world, policies))
                ->spec.policy->taint;
        copy.added_ms = world->clock.now.wall_ms;
        node_set_taint(&world->scratch, node, copy);
    } else if (world_chance(world, 35)) {
        node_set_taint(&world->scratch, node,
                       (struct taint){key, BY_HAND, workload_effect(world), TIME_UNSET});
    } else {
        node_drop_taints(&world->scratch, node, key);
    }
}

static void edit_veto(struct world *world, struct node *node)
{
    static const char *const KEYS[] = {"warden.scality.com/do-not-repair",
                                       "karpenter.sh/do-not-repair", "karpenter.sh/do-not-disrupt"};
    static const char *const VALUES[] = {"true", "false", NULL};
    const char *key = WORLD_PICK(world, KEYS);
    node_set_pair(&world->scratch, &node->annotations, key, WORLD_PICK(world, VALUES));
}

static void start_maintenance(struct world *world, struct node *node)
{
    struct arena *arena = &world->scratch;
    switch (world_below(world, 7)) {
    case 0:
        node_set_taint(arena, node,
                       (struct taint){AUTOSCALER_KEY, "1", TAINT_NO_SCHEDULE, TIME_UNSET});
        break;
    case 1:
        node_set_taint(arena, node,
                       (struct taint){KARPENTER_KEY, "", TAINT_NO_SCHEDULE, TIME_UNSET});
        break;
    case 2:
        node_set_pair(arena, &node->annotations, KURED_ANNOTATION, "soon");
        break;
    case 3:
        node_set_pair(arena, &node->labels.pairs, MEDIK8S_LABEL,
                      world_chance(world, 70) ? "true" : "false");
        break;
    case 4:
        node->deleting = true;
        break;
    default:
        node->unschedulable = true;
    }
}

static void edit_maintenance(struct world *world, struct node *node)
{
    struct arena *arena = &world->scratch;
    if (workload_has(world, TRAIT_MAINTENANCE) && world_chance(world, 50)) {
        start_maintenance(world, node);
        return;
    }
    node_drop_taints(arena, node, AUTOSCALER_KEY);
    node_drop_taints(arena, node, KARPENTER_KEY);
    node_set_pair(arena, &node->annotations, KURED_ANNOTATION, NULL);
    node_set_pair(arena, &node->labels.pairs, MEDIK8S_LABEL, NULL);
    node->unschedulable = false;
}

/* The default `startup` ends within a minute or else after the run, never while the run settles. */
static int64_t created_ms(struct world *world)
{
    int64_t age_ms = DAY_MS;
    if (workload_has(world, TRAIT_YOUNG_NODES) && world_chance(world, 70)) {
        age_ms = world_now_ms(world) > MINUTE_MS ? 0 : 14 * MINUTE_MS;
    }
    return world->clock.now.wall_ms - age_ms;
}

static void create(struct world *world, const char *name)
{
    struct node node = node_named(name);
    node.created_ms = created_ms(world);
    relabel(world, &node);
    if (workload_has(world, TRAIT_CONTROL_PLANE) && world_chance(world, 40)) {
        node_set_pair(&world->scratch, &node.labels.pairs, CONTROL_PLANE_LABEL, "");
    }
    change_readiness(world, &node);
    report(world, &node, "Sick", world_chance(world, 30) ? CONDITION_TRUE : CONDITION_FALSE);
    change_condition(world, &node);
    memory_cluster_put_node(world->cluster, &node);
}

static void populate(struct world *world)
{
    size_t count = name_count(world) > 10 ? name_count(world) : 2 + world_below(world, 9);
    for (size_t i = count; i-- > 0;) {
        create(world, NAMES[i]);
    }
}

/* Many nodes at once, which is what guards and budgets are for. */
static void change_many(struct world *world)
{
    const char *type = workload_condition_type(world);
    enum condition_status status = world_chance(world, 55) ? CONDITION_TRUE : CONDITION_FALSE;
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        struct node node = *memory_cluster_node_at(world->cluster, i);
        if (world_chance(world, 60)) {
            report(world, &node, type, status);
            memory_cluster_put_node(world->cluster, &node);
        }
    }
}

/* Often one that the operator is writing to, since that is where the races are. */
static const char *choose_name(struct world *world)
{
    if (world->inflight.count > 0 && world_chance(world, 40)) {
        const struct inflight_request *sent =
            world->inflight.items[world_below(world, world->inflight.count)];
        if (sent->request.type == REQUEST_PATCH_NODE) {
            return sent->request.target.name;
        }
    }
    return NAMES[world_below(world, name_count(world))];
}

static void disturb(struct world *world)
{
    static void (*const EDITS[])(struct world *, struct node *) = {
        change_condition,   change_condition,
        change_condition,   change_condition,
        change_condition,   edit_foreign_taint,
        edit_foreign_taint, edit_policy_taint,
        edit_veto,          relabel,
        change_readiness,   edit_maintenance,
    };
    const char *name = choose_name(world);
    const struct node *found = memory_cluster_node(world->cluster, name);
    if (found == NULL) {
        if (world_chance(world, 30)) {
            create(world, name);
        }
    } else if (world_chance(world, 5)) {
        memory_cluster_remove(world->cluster, KIND_NODE, name);
        if (world_chance(world, 60)) {
            create(world, name);
            world_reach(world, "nodes deleted and made again");
        }
    } else if (world_chance(world, 10)) {
        change_many(world);
    } else if (world_chance(world, 15)) {
        send_heartbeat(world, found);
    } else {
        struct node node = *found;
        WORLD_PICK(world, EDITS)(world, &node);
        memory_cluster_put_node(world->cluster, &node);
    }
}

/* Detectors come back, and nothing but a heartbeat says so. */
static void conclude(struct world *world)
{
    bool renews = workload_has(world, TRAIT_HEARTBEATS) && world_chance(world, 50);
    uint32_t now_s = (uint32_t)(world->clock.now.wall_ms / SECOND_MS);
    for (size_t i = 0; renews && i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        struct node node = node_copy(&world->scratch, memory_cluster_node_at(world->cluster, i));
        for (size_t j = 0; j < node.conditions.count; j++) {
            uint32_t *heartbeat = &node.conditions.items[j].heartbeat_s;
            if (*heartbeat != 0 && (now_s - *heartbeat) * SECOND_MS > DAY_MS) {
                world_reach(world, "stale heartbeats renewed");
            }
            *heartbeat = *heartbeat != 0 ? now_s : 0;
        }
        memory_cluster_put_node(world->cluster, &node);
    }
}

const struct check NODE_WORKLOAD = {
    .populate = populate,
    .disturb = disturb,
    .weight = 60,
    .conclude = conclude,
    .milestones = {"nodes deleted and made again", "stale heartbeats renewed"},
};
