#include "core/budget/tracker.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

/* So that deleting a file of budgets and policies is safe in any order. */
#define DELETED_BUDGET_LIFE_MS MINUTE_MS

enum {
    SPARE_GROUPS = 64
};

enum node_role {
    ROLE_WORKER = 'w',
    ROLE_CONTROL_PLANE = 'c',
    ROLE_CONTROL_PLANE_UNREADY = 'u',
};

struct budget_group {
    struct vector usages;
    char *key; /* The node's role, then its topology value in each budget that selects it. */
};

static void group_free(void *value)
{
    struct budget_group *group = value;
    vector_fini(&group->usages);
    free(group->key);
    free(group);
}

void budget_tracker_fini(struct budget_tracker *tracker)
{
    budget_consumer_reset(&tracker->ownerless);
    map_fini_with(&tracker->groups, group_free);
    free((void *)tracker->members);
    budget_usage_clear_repairs(&tracker->shared);
    budget_usage_clear_repairs(&tracker->control_plane);
    vector_fini(&tracker->with_repairs);
    for (size_t i = 0; i < tracker->budgets.count; i++) {
        struct declared_budget *budget = tracker->budgets.items[i];
        for (size_t k = 0; k < budget->usages.count; k++) {
            budget_usage_free(budget->usages.items[k]);
        }
        declared_budget_free(budget);
    }
    vector_fini(&tracker->budgets);
}

static const char *value_of(const void *usage)
{
    return ((const struct budget_usage *)usage)->value;
}

static struct budget_usage *usage_for(struct declared_budget *budget, const char *value)
{
    struct vector *usages = &budget->usages;
    size_t index = vector_rank(usages, value, value_of);
    if (index == usages->count || !string_equal(value_of(usages->items[index]), value)) {
        vector_insert(usages, index, budget_usage_new(budget, value));
    }
    return usages->items[index];
}

static void add_budget(struct budget_tracker *tracker, struct object *object, int64_t expires_ms,
                       int64_t now_ms)
{
    struct declared_budget *budget = declared_budget_new(object, expires_ms, now_ms);
    vector_append(&tracker->budgets, budget);
    if (budget->topology_key[0] == '\0') {
        usage_for(budget, ""); /* The status shows the limit even with no node. */
    }
    tracker->until_ms = min_i64(tracker->until_ms, min_i64(budget->limit.until_ms, expires_ms));
}

void budget_tracker_rebuild(struct budget_tracker *tracker, const struct object_cache *budgets,
                            const struct node_store *nodes, int64_t now_ms)
{
    CLEANUP(budget_tracker_fini) struct budget_tracker before = *tracker;
    *tracker = (struct budget_tracker){
        .policies = before.policies,
        .shared = budget_usage_builtin(BUDGET_SHARED),
        .control_plane = budget_usage_builtin(BUDGET_CONTROL_PLANE),
        .ownerless = budget_consumer_of(tracker),
        .until_ms = TIME_NEVER,
        .changed = true,
        .revision = before.revision + 1,
    };
    tracker->ownerless.disruptive = true;
    for (size_t i = 0; i < budgets->entries.count; i++) {
        add_budget(tracker, object_cache_at(budgets, i)->object, TIME_NEVER, now_ms);
    }
    for (size_t i = 0; i < before.budgets.count; i++) {
        const struct declared_budget *old = before.budgets.items[i];
        if (now_ms < old->expires_ms && object_cache_find(budgets, old->object->name) == NULL) {
            add_budget(tracker, old->object,
                       min_i64(old->expires_ms, now_ms + DELETED_BUDGET_LIFE_MS), now_ms);
        }
    }
    for (size_t i = 0; i < nodes->entries.count; i++) {
        budget_tracker_add_node(tracker, node_store_at(nodes, i));
    }
}

bool budget_tracker_is_outdated(const struct budget_tracker *tracker, int64_t now_ms)
{
    bool outdated = now_ms >= tracker->until_ms ||
                    tracker->groups.count > 2 * tracker->shared.selected + SPARE_GROUPS;
    for (size_t i = 0; i < tracker->budgets.count; i++) {
        const struct declared_budget *budget = tracker->budgets.items[i];
        outdated |= now_ms < budget->limit.from_ms; /* The wall clock has stepped back. */
    }
    return outdated;
}

static enum node_role role_of(const struct node *node)
{
    if (!node_is_control_plane(node)) {
        return ROLE_WORKER;
    }
    return node_is_ready(node) ? ROLE_CONTROL_PLANE : ROLE_CONTROL_PLANE_UNREADY;
}

static const struct budget_group *group_for(struct budget_tracker *tracker, const struct node *node)
{
    CLEANUP(buffer_fini) struct buffer key = {0};
    struct vector usages = {0};
    buffer_format(&key, "%c", role_of(node));
    for (size_t i = 0; i < tracker->budgets.count; i++) {
        const char *value = declared_budget_value(tracker->budgets.items[i], node);
        if (value != NULL) {
            buffer_format(&key, " %zu,%zu,%s", i, strlen(value), value);
            vector_append(&usages, usage_for(tracker->budgets.items[i], value));
        }
    }
    struct budget_group *group = map_get(&tracker->groups, buffer_string(&key));
    if (group != NULL) {
        vector_fini(&usages);
        return group;
    }
    group = memory_new(sizeof *group);
    *group = (struct budget_group){usages, string_copy(buffer_string(&key))};
    map_add(&tracker->groups, group->key, group);
    return group;
}

static void tally(size_t *count, bool joined)
{
    *count = joined ? *count + 1 : *count - 1;
}

static void tally_member(struct budget_tracker *tracker, const struct budget_group *group,
                         bool joined)
{
    if (group == NULL) {
        return;
    }
    for (size_t i = 0; i < group->usages.count; i++) {
        tally(&((struct budget_usage *)group->usages.items[i])->selected, joined);
    }
    tally(&tracker->shared.selected, joined);
    if (group->key[0] == ROLE_CONTROL_PLANE_UNREADY) {
        tally(&tracker->control_plane_unready, joined);
    }
    tracker->changed = true;
    tracker->revision++;
}

static void move_to(struct budget_tracker *tracker, const struct cached_node *cached,
                    const struct budget_group *group)
{
    tracker->members = memory_reach((void *)tracker->members, &tracker->member_capacity,
                                    cached->slot, sizeof(const struct budget_group *));
    if (tracker->members[cached->slot] != group) {
        tally_member(tracker, tracker->members[cached->slot], false);
        tracker->members[cached->slot] = group;
        tally_member(tracker, group, true);
    }
}

void budget_tracker_add_node(struct budget_tracker *tracker, const struct cached_node *cached)
{
    move_to(tracker, cached, group_for(tracker, cached->node));
}

void budget_tracker_remove_node(struct budget_tracker *tracker, const struct cached_node *cached)
{
    move_to(tracker, cached, NULL);
}

const struct declared_budget *budget_tracker_find(const struct budget_tracker *tracker,
                                                  const char *name)
{
    for (size_t i = 0; i < tracker->budgets.count; i++) {
        const struct declared_budget *budget = tracker->budgets.items[i];
        if (string_equal(budget->object->name, name)) {
            return budget;
        }
    }
    return NULL;
}

size_t budget_tracker_unready_peers(const struct budget_tracker *tracker, const struct node *node)
{
    enum node_role role = tracker->control_plane_unready > 0 ? role_of(node) : ROLE_WORKER;
    return role == ROLE_WORKER
               ? 0
               : tracker->control_plane_unready - (role == ROLE_CONTROL_PLANE_UNREADY ? 1 : 0);
}

struct budget_consumer budget_consumer_of(struct budget_tracker *tracker)
{
    return (struct budget_consumer){.tracker = tracker, .own = budget_usage_builtin(BUDGET_OWN)};
}

static void set_free(void *value)
{
    struct budget_set *set = value;
    vector_fini(&set->limits);
    vector_fini(&set->counted);
    free(set);
}

void budget_consumer_reset(struct budget_consumer *consumer)
{
    map_fini_with(&consumer->taint_sets, set_free);
    map_fini_with(&consumer->step_sets, set_free);
    if (consumer->own.repairs > 0) {
        vector_remove(&consumer->tracker->with_repairs, &consumer->own);
        budget_usage_clear_repairs(&consumer->own);
    }
}

static void include(struct budget_set *set, struct budget_usage *usage, bool limits)
{
    vector_append(&set->counted, usage);
    if (limits) {
        vector_append(&set->limits, usage);
    }
}

static struct budget_set *set_new(struct budget_consumer *consumer,
                                  const struct budget_group *group, bool moves_pods)
{
    struct budget_set *set = memory_new(sizeof *set);
    set->tracker = consumer->tracker;
    if (consumer->disruptive && group->key[0] != ROLE_WORKER) {
        include(set, &consumer->tracker->control_plane, consumer->limited);
    }
    bool declared = false;
    for (size_t i = 0; i < group->usages.count; i++) {
        struct budget_usage *usage = group->usages.items[i];
        if (!declared_budget_selects(usage->declared, consumer->labels)) {
            continue;
        }
        if (moves_pods || !usage->declared->steps_only) {
            include(set, usage, true);
        }
        /* A budget for steps lifts the default from a harmless taint too, to leave it free. */
        declared |= declared_budget_replaces_default(usage->declared);
    }
    if (consumer->limited && !consumer->planned && !declared) {
        include(set, &consumer->own, true);
    }
    if (consumer->disruptive && !declared) {
        include(set, &consumer->tracker->shared, consumer->limited);
    }
    return set;
}

static const struct budget_set *set_for(struct budget_consumer *consumer,
                                        const struct budget_group *group, bool steps)
{
    struct map *sets = steps ? &consumer->step_sets : &consumer->taint_sets;
    struct budget_set *set = map_get(sets, group->key);
    if (set == NULL) {
        set = set_new(consumer, group, steps || consumer->evicts);
        map_add(sets, group->key, set);
    }
    return set;
}

const struct budget_set *budget_set_for(struct budget_consumer *consumer,
                                        const struct cached_node *cached)
{
    return set_for(consumer, consumer->tracker->members[cached->slot], false);
}

const struct budget_set *budget_steps_for(struct budget_consumer *consumer, const struct node *node)
{
    return set_for(consumer, group_for(consumer->tracker, node), true);
}

void budget_set_count(const struct budget_set *set, const char *node, bool counted)
{
    for (size_t i = 0; i < set->counted.count; i++) {
        budget_usage_count(set->counted.items[i], node, counted);
        set->tracker->changed = true;
        set->tracker->revision += budget_usage_is_steps_only(set->counted.items[i]) ? 1 : 0;
    }
}

const struct budget_usage *budget_set_first_closed(const struct budget_set *set)
{
    for (size_t i = 0; i < set->limits.count; i++) {
        if (budget_usage_limit(set->limits.items[i]) == 0) {
            return set->limits.items[i];
        }
    }
    return NULL;
}
