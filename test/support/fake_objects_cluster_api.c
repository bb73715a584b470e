/* Stand-ins for Cluster API's topology, MachineDeployment, MachineSet and Machine controllers. */
#include <inttypes.h>

#include "core/model/annotations.h"
#include "test/support/fake_objects.h"
#include "test/support/node_edit.h"

#define BOOT_MS (5 * SECOND_MS)

static struct fake_object *deployment_of(const struct fake_objects *fake)
{
    return fake_objects_find(fake, FAKE_DEPLOYMENT, FAKE_OBJECTS_DEPLOYMENT);
}

/* The oldest comes first. */
static struct fake_object *set_at(const struct fake_objects *fake, size_t index)
{
    return fake->objects[FAKE_MACHINE_SET].items[index];
}

static struct fake_object *newest_set(const struct fake_objects *fake)
{
    return set_at(fake, fake->objects[FAKE_MACHINE_SET].count - 1);
}

static struct fake_object *add_member(struct fake_objects *fake, enum fake_kind kind,
                                      const char *name)
{
    struct fake_object *member = fake_objects_add(fake, kind, name);
    string_map_put(&fake->arena, &member->item.labels, CLUSTER_API_PREFIX "deployment-name",
                   FAKE_OBJECTS_DEPLOYMENT);
    string_map_put(&fake->arena, &member->item.labels, CLUSTER_API_PREFIX "cluster-name",
                   FAKE_OBJECTS_CLUSTER);
    return member;
}

static void add_set(struct fake_objects *fake)
{
    const char *name =
        arena_format(&fake->arena, "set%02zu", fake->objects[FAKE_MACHINE_SET].count + 1);
    add_member(fake, FAKE_MACHINE_SET, name)->item.replicas = 0;
}

static struct fake_object *add_machine(struct fake_objects *fake, const struct fake_object *set,
                                       const char *name)
{
    struct fake_object *machine = add_member(fake, FAKE_MACHINE, name);
    *ARENA_APPEND(&fake->arena, &machine->item.owners) =
        (struct owner){fake->machine_api, "MachineSet", set->item.name, set->item.uid};
    machine->item.provider_id = arena_format(&fake->arena, "test://%s", name);
    fake_objects_set_condition(fake, machine, CONDITION_AVAILABLE, "False");
    return machine;
}

static void set_number(struct fake_objects *fake, struct fake_object *object, int64_t *field,
                       int64_t number)
{
    if (*field != number) {
        *field = number;
        fake_objects_touch(fake, object);
    }
}

static void scale_by(struct fake_objects *fake, struct fake_object *object, int64_t change)
{
    set_number(fake, object, &object->item.replicas, object->item.replicas + change);
}

void fake_objects_link(struct fake_objects *fake, struct node *node,
                       const struct partial_object *machine)
{
    node->provider_id = machine->provider_id;
    node_set_pair(&fake->arena, &node->annotations, ANNOTATION_MACHINE, machine->name);
    node_set_pair(&fake->arena, &node->annotations, ANNOTATION_MACHINE_NAMESPACE,
                  FAKE_OBJECTS_NAMESPACE);
}

static void join(struct fake_objects *fake, struct fake_object *machine, struct node node)
{
    machine->item.node_name = arena_string(&fake->arena, node.name);
    fake_objects_touch(fake, machine);
    fake_objects_set_condition(fake, machine, CONDITION_AVAILABLE, "True");
    fake_objects_link(fake, &node, &machine->item);
    memory_cluster_put_node(fake->cluster, &node);
}

void fake_objects_add_machine(struct fake_objects *fake, const char *node_name)
{
    struct fake_object *deployment = deployment_of(fake);
    if (deployment == NULL) {
        deployment = fake_objects_add(fake, FAKE_DEPLOYMENT, FAKE_OBJECTS_DEPLOYMENT);
        deployment->item.replicas = 0;
        deployment->item.generation = deployment->item.observed_generation = 1;
        string_map_put(&fake->arena, &deployment->item.labels, CLUSTER_API_PREFIX "cluster-name",
                       FAKE_OBJECTS_CLUSTER);
        fake_objects_add(fake, FAKE_CLUSTER, FAKE_OBJECTS_CLUSTER);
        add_set(fake);
    }
    scale_by(fake, deployment, 1);
    scale_by(fake, newest_set(fake), 1);
    join(fake, add_machine(fake, newest_set(fake), arena_format(&fake->arena, "m-%s", node_name)),
         *memory_cluster_node(fake->cluster, node_name));
}

void fake_objects_change_template(struct fake_objects *fake)
{
    fake->template_changes++;
    deployment_of(fake)->item.generation++;
    fake_objects_touch(fake, deployment_of(fake));
}

void fake_objects_set_topology(struct fake_objects *fake, int64_t replicas)
{
    struct fake_object *cluster = fake_objects_find(fake, FAKE_CLUSTER, FAKE_OBJECTS_CLUSTER);
    struct string_map *labels = &deployment_of(fake)->item.labels;
    cluster->item.custom = (struct custom_fields){0};
    *ARENA_APPEND(&fake->arena, &cluster->item.custom.topology) =
        (struct topology_entry){"another", 7};
    *ARENA_APPEND(&fake->arena, &cluster->item.custom.topology) =
        (struct topology_entry){"entry", replicas};
    node_set_pair(&fake->arena, labels, "topology." CLUSTER_API_PREFIX "owned", "");
    node_set_pair(&fake->arena, labels, "topology." CLUSTER_API_PREFIX "deployment-name", "entry");
    fake_objects_touch(fake, cluster);
    fake_objects_touch(fake, deployment_of(fake));
}

static void boot(struct fake_objects *fake, struct fake_object *machine)
{
    int64_t now_ms = fake->clock->now.wall_ms;
    struct node node = node_named(machine->item.name);
    node.created_ms = now_ms / SECOND_MS * SECOND_MS;
    node.unschedulable = fake->new_machine == NEW_MACHINE_CORDONED;
    node_report(&fake->arena, &node, "Ready", true, now_ms);
    if (fake->new_machine != NEW_MACHINE_SILENT) {
        node_report(&fake->arena, &node, "Sick", fake->new_machine == NEW_MACHINE_SICK, now_ms);
    }
    if (fake->new_machine == NEW_MACHINE_TAINTED) {
        *ARENA_APPEND(&fake->arena, &node.taints) = (struct taint){
            "node." CLUSTER_API_PREFIX "uninitialized", "", TAINT_NO_SCHEDULE, TIME_UNSET};
    }
    join(fake, machine, node);
    if (fake->new_machine == NEW_MACHINE_UNAVAILABLE) {
        fake_objects_set_condition(fake, machine, CONDITION_AVAILABLE, "False");
    }
    fake_objects_report(fake, "node %s joins", node.name);
}

static bool is_in(const struct fake_object *machine, const struct fake_object *set)
{
    return machine->item.owners.count > 0 &&
           string_equal(machine->item.owners.items[0].name, set->item.name);
}

/* A Machine that is being deleted still counts, but is not available. */
static int64_t count_in(const struct fake_objects *fake, const struct fake_object *set,
                        bool only_available)
{
    int64_t count = 0;
    for (size_t i = 0; i < fake->objects[FAKE_MACHINE].count; i++) {
        const struct fake_object *machine = fake->objects[FAKE_MACHINE].items[i];
        count += is_in(machine, set) &&
                 (!only_available ||
                  (!partial_object_is_deleting(&machine->item) &&
                   custom_fields_has(&machine->item.custom, CONDITION_AVAILABLE, "True")));
    }
    return count;
}

/* A MachineSet that shrinks takes the highest first, and breaks ties by name. */
static int deletion_priority(const struct partial_object *machine)
{
    if (partial_object_is_deleting(machine)) {
        return 3;
    }
    if (string_map_find(machine->annotations, FAKE_OBJECTS_DELETE_MACHINE) != NULL) {
        return 2;
    }
    return machine->node_name[0] == '\0' ? 1 : 0;
}

static void scale_down(struct fake_objects *fake, const struct fake_object *set, int64_t surplus)
{
    const struct vector *machines = &fake->objects[FAKE_MACHINE];
    for (int level = 3; level >= 0; level--) {
        for (size_t i = 0; i < machines->count && surplus > 0; i++) {
            struct fake_object *machine = machines->items[i];
            if (!is_in(machine, set) || deletion_priority(&machine->item) != level) {
                continue;
            }
            surplus--;
            if (!partial_object_is_deleting(&machine->item)) {
                fake_objects_report(fake, "Machine %s is scaled away", machine->item.name);
                if (fake->observer.on_scale_down != NULL) {
                    fake->observer.on_scale_down(fake->observer.context, &machine->item);
                }
                fake_objects_delete(fake, machine, 0);
            }
        }
    }
}

static void reconcile_set(struct fake_objects *fake, const struct fake_object *set)
{
    bool may_create =
        set == newest_set(fake) || !deployment_of(fake)->item.custom.rolls_out_on_delete;
    while (may_create && count_in(fake, set, false) < set->item.replicas) {
        add_machine(fake, set, arena_format(&fake->arena, "new%" PRId64, ++fake->new_machines));
    }
    scale_down(fake, set, count_in(fake, set, false) - set->item.replicas);
}

/* The oldest set shrinks first, whichever holds a marked Machine. */
static void shrink_old_sets(struct fake_objects *fake, int64_t surplus)
{
    for (size_t i = 0; surplus > 0 && set_at(fake, i) != newest_set(fake); i++) {
        int64_t step = min_i64(surplus, set_at(fake, i)->item.replicas);
        scale_by(fake, set_at(fake, i), -step);
        surplus -= step;
    }
}

static void reconcile_deployment(struct fake_objects *fake, struct fake_object *deployment)
{
    bool on_delete = deployment->item.custom.rolls_out_on_delete;
    int64_t wanted = deployment->item.replicas;
    while (!deployment->item.paused &&
           fake->objects[FAKE_MACHINE_SET].count <= fake->template_changes) {
        add_set(fake);
    }
    struct fake_object *newest = newest_set(fake);
    int64_t asked = 0;
    int64_t present = 0;
    for (size_t i = 0; i < fake->objects[FAKE_MACHINE_SET].count; i++) {
        struct fake_object *set = set_at(fake, i);
        int64_t count = count_in(fake, set, false);
        if (on_delete && set != newest && count < set->item.replicas) {
            scale_by(fake, set, count - set->item.replicas);
        }
        asked += set->item.replicas;
        present += max_i64(set->item.replicas, count);
    }
    int64_t room = max_i64(wanted + !on_delete - present, 0);
    int64_t change = min_i64(room, wanted - newest->item.replicas);
    scale_by(fake, newest, change);
    int64_t starting = max_i64(newest->item.replicas - count_in(fake, newest, true), 0);
    shrink_old_sets(fake, asked + change - wanted - (on_delete ? 0 : starting + present - asked));
    set_number(fake, deployment, &deployment->item.observed_generation,
               deployment->item.generation);
}

void fake_objects_tick_cluster_api(struct fake_objects *fake)
{
    struct fake_object *deployment = deployment_of(fake);
    const struct fake_object *cluster = fake_objects_find(fake, FAKE_CLUSTER, FAKE_OBJECTS_CLUSTER);
    if (deployment == NULL || cluster == NULL) {
        return;
    }
    bool is_paused = cluster->item.paused || string_map_find(deployment->item.annotations,
                                                             CLUSTER_API_PREFIX "paused") != NULL;
    fake_objects_set_condition(fake, deployment, CONDITION_PAUSED, is_paused ? "True" : "False");
    if (cluster->item.paused) {
        return;
    }
    if (cluster->item.custom.topology.count > 0 &&
        cluster->item.custom.topology.items[1].replicas >= 0) {
        int64_t replicas = cluster->item.custom.topology.items[1].replicas;
        deployment->item.generation += deployment->item.replicas != replicas;
        set_number(fake, deployment, &deployment->item.replicas, replicas);
    }
    if (!is_paused) {
        reconcile_deployment(fake, deployment);
    }
    for (size_t i = 0; i < fake->objects[FAKE_MACHINE_SET].count; i++) {
        reconcile_set(fake, set_at(fake, i));
    }
    const struct vector *machines = &fake->objects[FAKE_MACHINE];
    if (!is_paused) {
        set_number(fake, deployment, &deployment->item.running_replicas, (int64_t)machines->count);
        set_number(fake, deployment, &deployment->item.current_replicas,
                   count_in(fake, newest_set(fake), false));
        int64_t available = 0;
        for (size_t i = 0; i < fake->objects[FAKE_MACHINE_SET].count; i++) {
            available += count_in(fake, set_at(fake, i), true);
        }
        set_number(fake, deployment, &fake->available_replicas, available);
    }
    for (size_t i = 0; i < machines->count && fake->new_machine != NEW_MACHINE_NEVER; i++) {
        struct fake_object *machine = machines->items[i];
        if (machine->item.node_name[0] == '\0' && !partial_object_is_deleting(&machine->item) &&
            fake->clock->now.wall_ms >= machine->created_ms + BOOT_MS) {
            boot(fake, machine);
        }
    }
}
