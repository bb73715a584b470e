#include "core/nodeconfig/nodeconfig.h"

#include "core/model/annotations.h"
#include "core/node/writer.h"
#include "core/nodeconfig/patch.h"
#include "core/nodeconfig/setting.h"
#include "core/nodeconfig/spec.h"

enum {
    /* A pattern within its step limit can still take seconds over all nodes, and taints wait. */
    TRIES_PER_TICK = 512
};

void nodeconfig_fini(struct nodeconfig *nodeconfig)
{
    assert(nodeconfig->rules.ranked.count == 0);
    vector_fini(&nodeconfig->rules.ranked);
    rollout_fini(&nodeconfig->rollout);
    arena_fini(&nodeconfig->policy_keys);
    arena_fini(&nodeconfig->scratch);
}

static void forget_names(const struct nodeconfig *nodeconfig, struct config *config)
{
    for (size_t i = 0; i < nodeconfig->nodes->records.count; i++) {
        const struct node_record *record = node_store_at(nodeconfig->nodes, i);
        config_set_marks(config, record, config_marks(config, record) & ~(unsigned)MARKS_OF_NAME);
    }
}

bool nodeconfig_on_config(struct nodeconfig *nodeconfig, struct resource *resource,
                          const struct object *before)
{
    const struct object *object = resource->object;
    if (before == NULL) {
        resource->state = config_new(resource);
        vector_append(&nodeconfig->rules.ranked, resource->state);
    } else if (!object_spec_is_new(object, before)) {
        nodeconfig->stale |= before->deleting != object->deleting ||
                             !text_list_equal(before->finalizers, object->finalizers);
        return false;
    }
    nodeconfig->stale = true;
    forget_names(nodeconfig, resource->state);

    const struct node_config *spec = object->spec.config;
    bool sets = spec->problem == NULL && !object->deleting && !nodeconfig->undo_all;
    bool lacking = false;
    for (size_t i = 0; sets && i < spec->annotations.count; i++) {
        lacking |= node_store_need_annotation(nodeconfig->nodes, spec->annotations.items[i].key);
    }
    return lacking;
}

void nodeconfig_forget_config(struct nodeconfig *nodeconfig, struct resource *resource)
{
    vector_remove(&nodeconfig->rules.ranked, resource->state);
    config_free(resource->state);
    nodeconfig->stale = true;
}

void nodeconfig_set_policy_keys(struct nodeconfig *nodeconfig, struct pairs policy_keys)
{
    if (!pairs_equal(policy_keys, nodeconfig->rules.policy_keys)) {
        arena_reset(&nodeconfig->policy_keys);
        nodeconfig->rules.policy_keys = pairs_copy(&nodeconfig->policy_keys, policy_keys);
        nodeconfig->stale = true;
    }
}

void nodeconfig_prepare_store(struct nodeconfig *nodeconfig, const struct node *observed)
{
    const char *record = pairs_get(observed->annotations, ANNOTATION_OWNERSHIP);
    if (record == NULL) {
        return;
    }
    /* This runs for every heartbeat, so the record is searched and not read. */
    for (size_t i = 0; i < observed->annotations.count; i++) {
        const char *key = observed->annotations.items[i].key;
        if (claims_may_cover_annotation(record, key)) {
            node_store_admit_annotation(nodeconfig->nodes, key);
        }
    }
}

static struct resolution resolve_afresh(struct nodeconfig *nodeconfig,
                                        const struct node_record *record)
{
    arena_reset(&nodeconfig->scratch);
    return resolve(&nodeconfig->rules, record, &nodeconfig->scratch);
}

/* The node waits for all its configs, so that it gets one patch and never a loser's value. */
static bool awaits_finalizer(const struct rulebook *rules, const struct resolution *resolution)
{
    for (size_t i = 0; i < rules->ranked.count; i++) {
        const struct config *config = rules->ranked.items[i];
        if ((resolution->marks[i] & MARK_MATCHED) != 0 &&
            !resource_has_finalizer(config->resource, CONFIG_FINALIZER)) {
            return true;
        }
    }
    return false;
}

static void name_contested_key(struct setback *setback, const struct resolution *resolution,
                               struct arena *arena)
{
    for (size_t i = 0; i < resolution->rulings.count; i++) {
        const struct ruling *ruling = &resolution->rulings.items[i];
        if (!setting_agrees(&ruling->current, &ruling->wanted)) {
            text_replace(&setback->detail, setting_name(&ruling->wanted, arena));
            return;
        }
    }
}

static void mark(struct config *config, const struct node_record *record,
                 const struct resolution *resolution, bool set_back)
{
    unsigned marks = resolution->marks[config->rank];
    /* A write in doubt may yet put a claim on the node. A contest outlasts each of our writes. */
    unsigned lasting =
        MARKS_OF_NAME | (node_is_in_doubt(record) ? MARK_CLAIMED : 0) | (set_back ? MARK_STUCK : 0);
    bool held = resolution->damage != NULL || (set_back && node_is_writable(record));
    if (held && (marks & MARK_PENDING) != 0) {
        marks |= MARK_STUCK;
    }
    config_set_marks(config, record, marks | (config_marks(config, record) & lasting));
}

/* Returns false if the node's name has to wait for the next tick. */
static bool try_name(struct nodeconfig *nodeconfig, const struct node_record *record)
{
    bool may_try = nodeconfig->tries < TRIES_PER_TICK;
    for (size_t i = 0; i < nodeconfig->rules.ranked.count; i++) {
        struct config *config = nodeconfig->rules.ranked.items[i];
        if (config_awaits_name(config, record)) {
            size_t patterns = config_spec(config)->names.count;
            if (patterns > 0 && !may_try) {
                return false;
            }
            nodeconfig->tries += patterns;
            config_try_name(config, record);
        }
    }
    return true;
}

void nodeconfig_on_node(struct nodeconfig *nodeconfig, struct node_record *record)
{
    const struct vector *configs = &nodeconfig->rules.ranked;
    if (nodeconfig->stale) {
        return;
    }
    if (configs->count == 0 && !pairs_find(record->node->annotations, ANNOTATION_OWNERSHIP)) {
        rollout_forget(&nodeconfig->rollout, record);
        return;
    }
    if (!try_name(nodeconfig, record)) {
        nodeconfig->stale = true;
        return;
    }
    struct resolution resolution = resolve_afresh(nodeconfig, record);
    rollout_update(&nodeconfig->rollout, record,
                   resolution.needs_write && !awaits_finalizer(&nodeconfig->rules, &resolution),
                   resolution.goal);

    struct setback *setback = rollout_setback(&nodeconfig->rollout, record);
    if (setback != NULL && setback->cause == SETBACK_CONTESTED) {
        name_contested_key(setback, &resolution, &nodeconfig->scratch);
    }
    for (size_t i = 0; i < configs->count; i++) {
        mark(configs->items[i], record, &resolution, setback != NULL);
    }
}

void nodeconfig_forget_node(struct nodeconfig *nodeconfig, const struct node_record *record)
{
    for (size_t i = 0; i < nodeconfig->rules.ranked.count; i++) {
        config_set_marks(nodeconfig->rules.ranked.items[i], record, 0);
    }
    rollout_forget(&nodeconfig->rollout, record);
}

static int compare_ranks(const void *left, const void *right)
{
    const struct object *a = (*(const struct config *const *)left)->resource->object;
    const struct object *b = (*(const struct config *const *)right)->resource->object;
    return (int)config_outranks(b, a) - (int)config_outranks(a, b);
}

/* Put off until the tick, so that a list of 200 configs costs one pass and not 200. */
static void reconfigure(struct nodeconfig *nodeconfig)
{
    struct vector *ranked = &nodeconfig->rules.ranked;
    if (ranked->count > 1) {
        qsort((void *)ranked->items, ranked->count, sizeof *ranked->items, compare_ranks);
    }
    for (size_t i = 0; i < ranked->count; i++) {
        struct config *config = ranked->items[i];
        config->rank = i;
        config_assign_role(config, nodeconfig->rules.policy_keys, nodeconfig->undo_all);
        config->resource->status_stale = true;
    }
    for (; nodeconfig->next_index < nodeconfig->nodes->records.count; nodeconfig->next_index++) {
        if (!try_name(nodeconfig, node_store_at(nodeconfig->nodes, nodeconfig->next_index))) {
            return;
        }
    }
    /* A name missed because nodes or configs changed meanwhile may start another round below. */
    nodeconfig->next_index = 0;
    nodeconfig->stale = false;
    rollout_on_configs(&nodeconfig->rollout);
    for (size_t i = 0; i < nodeconfig->nodes->records.count; i++) {
        nodeconfig_on_node(nodeconfig, node_store_at(nodeconfig->nodes, i));
    }
}

void nodeconfig_tick(struct nodeconfig *nodeconfig, const struct step *step, bool sees_all,
                     bool listing_nodes)
{
    nodeconfig->stale |= sees_all && !nodeconfig->sees_all;
    nodeconfig->sees_all = sees_all;
    nodeconfig->tries = 0;
    if (nodeconfig->stale && !listing_nodes) {
        reconfigure(nodeconfig);
    }
    nodeconfig->tries = 0;
    for (struct node_record *record; (record = rollout_wake(&nodeconfig->rollout, step)) != NULL;) {
        nodeconfig_on_node(nodeconfig, record);
    }
    nodeconfig->busy = nodeconfig->stale && !listing_nodes;
}

int64_t nodeconfig_deadline_ms(const struct nodeconfig *nodeconfig)
{
    return heap_first_key(&nodeconfig->rollout.timers);
}

size_t nodeconfig_backlog(const struct nodeconfig *nodeconfig)
{
    return nodeconfig->sees_all ? nodeconfig->rollout.queued : 0;
}

static bool is_decided(const struct nodeconfig *nodeconfig)
{
    return nodeconfig->sees_all && !nodeconfig->stale;
}

struct node_record *nodeconfig_next(struct nodeconfig *nodeconfig)
{
    return is_decided(nodeconfig) ? rollout_next(&nodeconfig->rollout) : NULL;
}

bool nodeconfig_intend(struct nodeconfig *nodeconfig, struct node_record *record,
                       struct intent *intent)
{
    if (!is_decided(nodeconfig) ||
        !rollout_is_due(&nodeconfig->rollout, record, !intent_is_empty(intent))) {
        return false;
    }
    struct resolution resolution = resolve_afresh(nodeconfig, record);
    patch_intend(&resolution, record->node, intent);
    for (size_t i = 0; i < resolution.rulings.count; i++) {
        const struct ruling *ruling = &resolution.rulings.items[i];
        if (ruling->fate == FATE_SET) {
            struct config *config = nodeconfig->rules.ranked.items[ruling->config->rank];
            config_set_marks(config, record, config_marks(config, record) | MARK_CLAIMED);
        }
    }
    return true;
}
