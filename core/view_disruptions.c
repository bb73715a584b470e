#include "core/view_disruptions.h"

#include "core/engine_state.h"
#include "core/remediation/maintenance.h"
#include "core/remediation/messages.h"
#include "core/remediation/repair_tainted_at.h"
#include "core/repair/slow_start.h"

bool view_is_current(const struct engine *engine)
{
    return context_is_leading(&engine->ctx) && engine_is_synced(engine) && !engine->handing_over &&
           !engine->has_news;
}

/* NULL if it is gone, or is neither a policy nor a maintenance. */
static const struct policy_state *find_policy(const struct engine *engine, const char *name,
                                              const char *uid)
{
    for (enum kind kind = 0; name != NULL && kind < KIND_COUNT; kind++) {
        const struct cached_object *cached = kind_names(kind)->runs_as_policy
                                                 ? object_cache_find(&engine->objects[kind], name)
                                                 : NULL;
        if (cached != NULL && string_equal(cached->object->uid, uid)) {
            return cached->state;
        }
    }
    return NULL;
}

/* NULL if it is gone, even if another has its name. */
static const struct cached_node *find_node(const struct engine *engine, const char *name,
                                           const char *uid)
{
    const struct cached_node *cached = node_store_find(&engine->nodes, name);
    return cached != NULL && string_equal(cached->node->uid, uid) ? cached : NULL;
}

bool view_is_disruptive(const struct engine *engine, struct reference owner)
{
    const struct policy_state *policy_state = find_policy(engine, owner.name, owner.uid);
    return policy_state != NULL && policy_state->limits.disruptive;
}

static void add_tainted(const struct policy_state *policy_state, struct arena *arena,
                        struct disruptions *disruptions)
{
    size_t cursor = 0;
    for (const struct node_state *node_state;
         (node_state = map_next(&policy_state->node_states, &cursor)) != NULL;) {
        const struct node *node = node_state->cached->node;
        if (node_state->observation.tainted) {
            *ARENA_APPEND(arena, disruptions) =
                (struct disruption){.node = {KIND_NODE, node->name, node->uid},
                                    .owner = cached_object_reference(policy_state->cached)};
        }
    }
}

static struct disruption disruption_of(const struct repair *repair)
{
    const struct cached_object *owner =
        repair_owner_find(repair->host, repair->state.owner_uid).cached;
    return (struct disruption){
        .node = {KIND_NODE, repair->node_name, repair->node_uid},
        .owner = owner != NULL ? cached_object_reference(owner)
                               : (struct reference){.uid = repair->state.owner_uid},
        .phase = repair->state.phase->name,
        .phase_since_ms = repair->state.since_ms,
        .message = repair->message,
    };
}

struct disruptions view_disruptions(const struct engine *engine, struct arena *arena)
{
    const struct remediation *remediation = &engine->remediation;
    struct disruptions disruptions = {0};
    for (size_t i = 0; i < remediation->policy_states.count; i++) {
        const struct policy_state *policy_state = remediation->policy_states.items[i];
        if (policy_state->limits.disruptive) {
            add_tainted(policy_state, arena, &disruptions);
        }
    }
    for (size_t i = 0; i < remediation->repairs.all.count; i++) {
        const struct repair *repair = remediation->repairs.all.items[i];
        if (repair->state.phase != NULL) {
            *ARENA_APPEND(arena, &disruptions) = disruption_of(repair);
        }
    }
    return disruptions;
}

struct disruption_origin view_disruption_origin(const struct engine *engine,
                                                const struct disruption *disruption,
                                                struct arena *arena)
{
    const struct policy_state *policy_state =
        find_policy(engine, disruption->owner.name, disruption->owner.uid);
    const struct cached_node *cached =
        find_node(engine, disruption->node.name, disruption->node.uid);
    const struct node_state *node_state =
        policy_state != NULL && cached != NULL ? policy_state_node(policy_state, cached) : NULL;
    if (node_state == NULL || !node_state->observation.tainted) {
        return (struct disruption_origin){disruption->phase_since_ms, .cause = ""};
    }
    int64_t now_ms = engine->ctx.now.wall_ms;
    int64_t recorded_ms = tainted_at_read(cached->node, policy_state_spec(policy_state)->taint.key);
    bool is_matched = policy_state_lists(policy_state, cached, NODE_SET_MATCHED);
    return (struct disruption_origin){
        .since_ms =
            recorded_ms != TIME_UNSET ? recorded_ms : min_i64(node_state->tainted_ms, now_ms),
        .is_recorded = recorded_ms != TIME_UNSET,
        .is_taint = true,
        .cause = is_matched ? message_of_cause(node_state, now_ms, arena) : "",
    };
}

static bool awaits_successor(const struct policy_state *policy_state, const char *node_uid)
{
    const struct status_machine_repair *entry =
        policy_state != NULL
            ? slow_start_find(policy_state->cached->object->status.machine_repairs, node_uid)
            : NULL;
    return entry != NULL && machine_repair_is_open(entry);
}

enum node_repair_outcome view_disruption_ending(const struct engine *engine,
                                                const struct node_repair *episode)
{
    const struct cached_node *cached = find_node(engine, episode->node_name, episode->node_uid);
    const struct policy_state *policy_state =
        find_policy(engine, episode->owner_name, episode->owner_uid);
    if (!engine->remediation.sync.maintenances &&
        string_equal(episode->owner_kind, kind_names(KIND_MAINTENANCE)->kind) &&
        (cached == NULL || maintenance_is_unsynced(&engine->remediation, cached->node))) {
        return NODE_REPAIR_IN_PROGRESS;
    }
    if (cached == NULL) {
        return awaits_successor(policy_state, episode->node_uid) ? NODE_REPAIR_IN_PROGRESS
                                                                 : NODE_REPAIR_NODE_DELETED;
    }
    if (policy_state == NULL) {
        return NODE_REPAIR_CANCELLED;
    }
    const struct node_state *node_state = policy_state_node(policy_state, cached);
    if ((node_state != NULL && node_state->adding) ||
        taints_find_same(cached->node->taints, &policy_state_spec(policy_state)->taint) != NULL) {
        return NODE_REPAIR_IN_PROGRESS;
    }
    bool is_healthy = policy_state->role == ROLE_ACTIVE &&
                      policy_state_lists(policy_state, cached, NODE_SET_SELECTED) &&
                      !policy_state_lists(policy_state, cached, NODE_SET_MATCHED) &&
                      !policy_state_lists(policy_state, cached, NODE_SET_UNKNOWN);
    return is_healthy ? NODE_REPAIR_RECOVERED : NODE_REPAIR_CANCELLED;
}
