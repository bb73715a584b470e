/* Escalating policies, and pods, remediations and Machines that behave well and badly. */
#include <inttypes.h>

#include "test/sim/repair_agent.h"
#include "test/sim/repair_log.h"
#include "test/sim/workload.h"
#include "test/support/node_edit.h"

#define FOREIGN_MARK "by-another"

static const char *const NAMES[] = {"policy-a", "policy-b"};
static const char *const KEYS[] = {POLICY_KEY_PREFIX "a", POLICY_KEY_PREFIX "b"};
static const int64_t WAITS_MS[] = {0, 0, 0, 2 * SECOND_MS, 10 * SECOND_MS};

static void choose_limits(struct world *world, struct policy *policy)
{
    static const int64_t PERCENTS[] = {POLICY_ABSENT, 50, 100, 100, 100};
    policy->guard.max_percent = WORLD_PICK(world, PERCENTS);
    policy->selector = world_chance(world, 30) ? workload_selector(world) : (struct selector){0};
    policy->paused = world_chance(world, 10);
}

static void choose_waits(struct world *world, struct policy *policy)
{
    policy->debounce.enter_ms = WORLD_PICK(world, WAITS_MS);
    policy->debounce.exit_ms = WORLD_PICK(world, WAITS_MS);
    policy->debounce.flap_count = world_chance(world, 35) ? 2 : 0;
    policy->debounce.flap_window_ms = policy->debounce.flap_count * 15 * SECOND_MS;
    policy->steps.drain.after_ms = WORLD_PICK(world, WAITS_MS);
    policy->steps.external.after_ms = policy->steps.replace.after_ms = WORLD_PICK(world, WAITS_MS);
}

static void choose_drain(struct world *world, struct policy *policy)
{
    policy->steps.drain.present = world_chance(world, 70);
    policy->steps.drain.on_timeout = policy->steps.drain.present && world_chance(world, 50)
                                         ? ON_TIMEOUT_DELETE
                                         : ON_TIMEOUT_HOLD;
}

/* The machine steps are never edited, since the operator finds what a deleted node left behind only
 * through the steps that its policy still has. */
static void edit_policy(struct world *world, size_t index)
{
    static void (*const CHOICES[])(struct world *, struct policy *) = {choose_limits, choose_waits,
                                                                       choose_drain};
    struct object *object = memory_cluster_object(world->cluster, KIND_POLICY, NAMES[index]);
    struct policy *policy = repair_policy_new(world, KEYS[index]);
    if (object == NULL) {
        policy->condition.type = index == 0 ? "Sick" : workload_condition_type(world);
        policy->steps.reboot.present = world_chance(world, 30);
        policy->steps.external.present = world_chance(world, 30);
        policy->steps.replace.present = world_chance(world, 50);
        policy->steps.replace.strategy =
            world_chance(world, 25) ? REPLACE_DELETE_FIRST : REPLACE_SURGE_FIRST;
        for (size_t i = 0; i < COUNT_OF(CHOICES); i++) {
            CHOICES[i](world, policy);
        }
    } else if (world_chance(world, 35)) {
        workload_delete_or_hold(world, object);
        return;
    } else {
        *policy = *object->spec.policy;
        WORLD_PICK(world, CHOICES)(world, policy);
    }
    repair_policy_apply(world, NAMES[index], policy);
}

static void edit_any_policy(struct world *world)
{
    edit_policy(world, world_below(world, COUNT_OF(NAMES)));
}

/* NULL if there is none. */
static struct fake_object *any_object(struct world *world, enum fake_kind kind)
{
    const struct vector *objects = &world->fake->objects[kind];
    return objects->count > 0 ? objects->items[world_below(world, objects->count)] : NULL;
}

/* A scheduler avoids the policies' taints, but a pod that names its node does not. */
static void schedule_pod(struct world *world)
{
    static const int64_t GRACES_S[] = {0, 2, 2, 5, PARTIAL_OBJECT_ABSENT, 3600};
    const struct node *node = workload_node(world);
    bool tainted = node != NULL && (taints_find(node->taints, KEYS[0]) != NULL ||
                                    taints_find(node->taints, KEYS[1]) != NULL);
    if (node == NULL || (tainted && world_chance(world, 70))) {
        return;
    }
    struct fake_object *pod = fake_objects_add(
        world->fake, FAKE_POD, arena_format(&world->scratch, "pod%" PRId64, world_serial(world)));
    pod->item.node_name = arena_string(&world->arena, node->name);
    pod->item.grace_s = WORLD_PICK(world, GRACES_S);
    pod->guarded = world_chance(world, tainted ? 50 : 10);
    pod->stuck = world_chance(world, 15);
    if (world_chance(world, 15)) {
        *ARENA_APPEND(&world->arena, &pod->item.owners) =
            (struct owner){"apps/v1", "DaemonSet", "agent", "agent"};
        pod->item.controller_kind = "DaemonSet";
    }
}

/* Nodes come without a bootID, as if their kubelet had not reported yet. */
static void run_agents(struct world *world)
{
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        struct node node = *memory_cluster_node_at(world->cluster, i);
        if (node.boot_id == NULL) {
            node.boot_id = FIRST_BOOT;
            memory_cluster_put_node(world->cluster, &node);
        } else {
            repair_agent_run(world, arena_string(&world->scratch, node.name),
                             world_chance(world, 70));
        }
    }
}

/* As an admin would, without mending anything. */
static void release_failed_nodes(struct world *world)
{
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        struct node node = *memory_cluster_node_at(world->cluster, i);
        if (repair_log_record(world, &node).phase == PHASE_FAILED) {
            node_drop_taints(&world->scratch, &node, KEYS[0]);
            node_drop_taints(&world->scratch, &node, KEYS[1]);
            memory_cluster_put_node(world->cluster, &node);
        }
    }
}

static void change_new_machines(struct world *world)
{
    static const enum new_machine NEW_MACHINES[] = {NEW_MACHINE_HEALTHY, NEW_MACHINE_HEALTHY,
                                                    NEW_MACHINE_HEALTHY, NEW_MACHINE_SICK,
                                                    NEW_MACHINE_SILENT,  NEW_MACHINE_NEVER};
    world->fake->new_machine = WORLD_PICK(world, NEW_MACHINES);
}

static void flip_readiness(struct world *world)
{
    const struct node *found = workload_node(world);
    if (found != NULL) {
        struct node node = *found;
        workload_report(world, &node, "Ready", world_chance(world, 50));
        memory_cluster_put_node(world->cluster, &node);
    }
}

/* A node that was made again names its Machine, and a rogue one names another's. */
static void name_machine(struct world *world)
{
    const struct fake_object *machine = any_object(world, FAKE_MACHINE);
    const struct node *found = world_chance(world, 20)
                                   ? workload_node(world)
                                   : memory_cluster_node(world->cluster, machine->item.node_name);
    if (found != NULL) {
        struct node node = *found;
        fake_objects_link(world->fake, &node, &machine->item);
        memory_cluster_put_node(world->cluster, &node);
    }
}

/* As from a backup: a new uid, but the old records. */
static void restore_node(struct world *world)
{
    const struct node *found = workload_node(world);
    if (found != NULL && repair_log_record(world, found).phase != PHASE_WAITING) {
        struct node node = node_copy(&world->scratch, found);
        node.uid = "";
        node.taints = (struct taints){0};
        memory_cluster_remove(world->cluster, KIND_NODE, node.name);
        memory_cluster_put_node(world->cluster, &node);
        world_reach(world, "nodes restored with another's record");
    }
}

/* Not during a scale-down, when the operator cannot keep Cluster API from taking another Machine.
 */
static void scale_up_or_delete_machine(struct world *world)
{
    const struct vector *machines = &world->fake->objects[FAKE_MACHINE];
    struct fake_object *deployment = any_object(world, FAKE_DEPLOYMENT);
    bool is_steady = (int64_t)machines->count == deployment->item.replicas;
    for (size_t i = 0; i < machines->count; i++) {
        const struct partial_object *machine =
            &((const struct fake_object *)machines->items[i])->item;
        is_steady =
            is_steady && string_map_find(machine->annotations, FAKE_OBJECTS_DELETE_MACHINE) == NULL;
    }
    if (is_steady && world_chance(world, 50)) {
        TRACE(world, "user: one more replica");
        deployment->item.replicas++;
        deployment->item.generation++;
        world->repair_log->replicas++;
    } else if (is_steady) {
        struct fake_object *machine = any_object(world, FAKE_MACHINE);
        TRACE(world, "user: deletes Machine %s", machine->item.name);
        fake_objects_delete(world->fake, machine, 0);
    }
    fake_objects_touch(world->fake, deployment);
}

/* As an autoscaler does to a Machine that it means to remove. Only before a scale-down can be under
 * way, since the operator could not see the mark in time. */
static void mark_foreign_machine(struct world *world)
{
    struct replacement_state replacement;
    if (!repair_log_replacement(world, &replacement)) {
        return;
    }
    struct repair_record record =
        repair_log_record(world, memory_cluster_node(world->cluster, replacement.node_name));
    struct fake_object *machine = any_object(world, FAKE_MACHINE);
    if ((record.phase == PHASE_PROVISIONING || record.phase == PHASE_VACATING) &&
        string_equal(record.node_uid, replacement.node_uid) &&
        string_list_contains(replacement.machines_before, machine->item.name) &&
        !string_equal(machine->item.name, replacement.old_machine)) {
        TRACE(world, "user: marks Machine %s", machine->item.name);
        fake_objects_annotate(world->fake, machine, FAKE_OBJECTS_DELETE_MACHINE, FOREIGN_MARK);
        world_reach(world, "Machines marked by another");
    }
}

static void unmark_foreign_machines(struct world *world)
{
    const struct vector *machines = &world->fake->objects[FAKE_MACHINE];
    for (size_t i = 0; i < machines->count; i++) {
        struct fake_object *machine = machines->items[i];
        if (string_equal(string_map_get(machine->item.annotations, FAKE_OBJECTS_DELETE_MACHINE),
                         FOREIGN_MARK)) {
            TRACE(world, "user: unmarks Machine %s", machine->item.name);
            fake_objects_annotate(world->fake, machine, FAKE_OBJECTS_DELETE_MACHINE, NULL);
        }
    }
}

/* A RollingUpdate deletes healthy Machines by design, so the scenarios have those. */
static void change_template(struct world *world)
{
    if (any_object(world, FAKE_DEPLOYMENT)->item.custom.rolls_out_on_delete &&
        world->fake->template_changes < 9) {
        TRACE(world, "user: changes the template");
        fake_objects_change_template(world->fake);
    }
}

static void populate(struct world *world)
{
    repair_log_open(world);
    world->fake->page_size = world_chance(world, 30) ? 3 : 100;
    if (world_chance(world, 30)) {
        world->fake->machine_api = "cluster.x-k8s.io/v1beta1";
    }
    world->fake->lease_namespace_exists = world_chance(world, 50);
    any_object(world, FAKE_DEPLOYMENT)->item.custom.rolls_out_on_delete = world_chance(world, 50);
    change_template(world);
    change_new_machines(world);
    run_agents(world);
    for (size_t i = 0; i < 2 * memory_cluster_count(world->cluster, KIND_NODE); i++) {
        schedule_pod(world);
    }
    for (size_t i = 1 + world_below(world, COUNT_OF(NAMES)); i-- > 0;) {
        edit_policy(world, i);
    }
}

static void disturb(struct world *world)
{
    static void (*const ACTIONS[])(struct world *) = {
        edit_any_policy,
        edit_any_policy,
        schedule_pod,
        schedule_pod,
        schedule_pod,
        schedule_pod,
        change_new_machines,
        flip_readiness,
        flip_readiness,
        name_machine,
        name_machine,
        name_machine,
        restore_node,
        scale_up_or_delete_machine,
        run_agents,
        run_agents,
        run_agents,
        release_failed_nodes,
        change_template,
        mark_foreign_machine,
        unmark_foreign_machines,
    };
    WORLD_PICK(world, ACTIONS)(world);
}

const struct check REPAIR_WORKLOAD = {
    .populate = populate,
    .disturb = disturb,
    .weight = 50,
    .conclude = unmark_foreign_machines,
    .milestones = {"nodes restored with another's record", "Machines marked by another"},
};
