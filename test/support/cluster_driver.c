#include "test/support/cluster_driver.h"

bool memory_cluster_delete(struct memory_cluster *cluster, enum kind kind, const char *name)
{
    struct object *object = kind != KIND_NODE ? memory_cluster_object(cluster, kind, name) : NULL;
    if (kind == KIND_NODE ? memory_cluster_node(cluster, name) == NULL : object == NULL) {
        return false;
    }
    if (object == NULL || object->finalizers.count == 0) {
        memory_cluster_remove(cluster, kind, name);
    } else if (!object->deleting) {
        struct object *marked = object_revise(object);
        marked->deleting = true;
        marked->generation++;
        memory_cluster_put_object(cluster, marked);
        object_release(marked);
    }
    return true;
}

void simulation_run_until(struct simulation *simulation, int64_t wall_ms)
{
    struct memory_clock *clock = &simulation->clock;
    int64_t end_ms = instant_monotonic_at(clock->now, wall_ms);
    simulation_drain(simulation);
    while (clock->now.monotonic_ms < end_ms) {
        memory_clock_advance_to(clock, min_i64(loop_deadline_ms(simulation->loop), end_ms));
        simulation_drain(simulation);
    }
}
