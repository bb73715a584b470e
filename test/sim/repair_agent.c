#include "test/sim/repair_agent.h"

#include <inttypes.h>

#include "test/sim/repair_log.h"
#include "test/sim/workload.h"

bool repair_agent_is_asked(struct world *world, const struct node *node)
{
    return node->boot_id != NULL &&
           string_equal(string_map_get(node->annotations, "warden.scality.com/reboot"),
                        arena_format(&world->scratch, "v1;boot=%s", node->boot_id));
}

void repair_agent_reboot(struct world *world, const struct node *node, bool cures)
{
    TRACE(world, "agent: reboots %s", node->name);
    world->repair_log->reboots++;
    struct node next = *node;
    next.boot_id = arena_format(&world->scratch, "boot%" PRId64, world_serial(world));
    if (cures) {
        workload_report(world, &next, "Sick", false);
    }
    memory_cluster_put_node(world->cluster, &next);
}

void repair_agent_run(struct world *world, const char *node_name, bool cures)
{
    const struct node *node = memory_cluster_node(world->cluster, node_name);
    if (node != NULL && repair_agent_is_asked(world, node)) {
        repair_log_count_attempt(world, "reboot", node->uid);
        repair_agent_reboot(world, node, cures);
    }
}
