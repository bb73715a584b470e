#include "core/remediation/maintenance.h"

#include "core/remediation/maintenance_spec.h"
#include "core/repair/slow_start.h"

enum blocker maintenance_gate(const struct policy_state *maintenance,
                              const struct cached_node *cached)
{
    const struct object *object = maintenance->cached->object;
    if (maintenance->planned.refusal != NULL) {
        return BLOCKER_REFUSED;
    }
    if (object->spec.maintenance->action == MAINTENANCE_HOLD) {
        return BLOCKER_NONE;
    }
    if (status_count(&object->status, STATUS_FAILED_REPAIRS) > 0) {
        return BLOCKER_STOPPED;
    }
    const struct node_state *own = cached != NULL ? policy_state_node(maintenance, cached) : NULL;
    size_t others = maintenance->counted - (own != NULL && own->counted_in != NULL ? 1 : 0);
    /* An open entry outlasts a replaced node, until its successor is verified. */
    return others > 0 || slow_start_count_open(object->status.machine_repairs) > 0
               ? BLOCKER_ONE_AT_A_TIME
               : BLOCKER_NONE;
}

const struct policy_state *maintenance_find_repairer(const struct policy_state *maintenance,
                                                     const struct cached_node *cached)
{
    const struct vector *peers = maintenance->planned.peers;
    for (size_t i = 0; i < peers->count; i++) {
        const struct policy_state *peer = peers->items[i];
        const struct node_state *node_state = policy_state_node(peer, cached);
        if (!peer->is_maintenance && node_state != NULL &&
            (node_state->observation.tainted || node_state->adding) &&
            repair_steps_any(&policy_state_spec(peer)->steps)) {
            return peer;
        }
    }
    return NULL;
}

/* The finalizer records the acceptance, so a node that goes later does not stop the rest. */
static bool is_accepted(const struct policy_state *maintenance)
{
    return cached_object_has_finalizer(maintenance->cached, POLICY_FINALIZER);
}

static const struct object *find_overlapping(const struct policy_state *maintenance,
                                             const struct node *node)
{
    const struct vector *peers = maintenance->planned.peers;
    for (size_t i = 0; i < peers->count; i++) {
        const struct policy_state *peer = peers->items[i];
        const struct object *other = peer->cached->object;
        if (peer->is_maintenance && peer->role == ROLE_ACTIVE &&
            (is_accepted(peer) || object_is_older_than(other, maintenance->cached->object)) &&
            maintenance_wants(other, node)) {
            return other;
        }
    }
    return NULL;
}

static struct problem find_refusal(const struct node_store *nodes,
                                   const struct policy_state *maintenance, struct arena *arena)
{
    const struct object *object = maintenance->cached->object;
    struct string_list names = object->spec.maintenance->node_names;
    struct string_list unknown = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (node_store_find(nodes, names.items[i]) == NULL &&
            !maintenance_is_done_with(object, names.items[i])) {
            *ARENA_APPEND(arena, &unknown) = names.items[i];
        }
    }
    if (unknown.count > 0) {
        return (struct problem){REASON_UNKNOWN_NODE, maintenance_describe_unknown(unknown, arena)};
    }
    if (maintenance->tallies[NODE_SET_SELECTED] == 0 &&
        status_list(&object->status, STATUS_DONE_NODES).count == 0) {
        return (struct problem){REASON_NO_NODES_SELECTED, MAINTENANCE_SELECTS_NOTHING};
    }
    for (size_t i = 0; i < nodes->entries.count; i++) {
        const struct cached_node *cached = node_store_at(nodes, i);
        const struct object *other = policy_state_lists(maintenance, cached, NODE_SET_MATCHED)
                                         ? find_overlapping(maintenance, cached->node)
                                         : NULL;
        if (other != NULL) {
            return (struct problem){REASON_ALREADY_REQUESTED,
                                    maintenance_describe_overlap(cached->node->name, other, arena)};
        }
    }
    return (struct problem){0};
}

bool maintenance_judge(const struct remediation *remediation, struct policy_state *maintenance)
{
    struct maintenance_state *planned = &maintenance->planned;
    CLEANUP(arena_fini) struct arena arena = {0};
    struct problem refusal = maintenance->role == ROLE_ACTIVE && !is_accepted(maintenance)
                                 ? find_refusal(remediation->nodes, maintenance, &arena)
                                 : (struct problem){0};
    maintenance->cached->status_stale |= !string_equal(refusal.message, planned->refusal);
    string_replace(&planned->refusal, refusal.message);
    planned->refusal_reason = refusal.reason;

    enum blocker before = planned->gate;
    planned->gate = maintenance_gate(maintenance, NULL);
    /* The gate may have closed and opened again since the last tick. */
    return planned->gate != before ||
           (planned->gate == BLOCKER_NONE && maintenance->blocked[BLOCKER_ONE_AT_A_TIME] > 0);
}

bool maintenance_is_unsynced(const struct remediation *remediation, const struct node *node)
{
    return !remediation->sync.maintenances && node_maintenance(node) != NULL;
}
