#include "core/nodeconfig/nodeconfig.h"

#include "core/cache/node_writer.h"
#include "core/model/annotations.h"
#include "core/nodeconfig/guard.h"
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
    for (size_t i = 0; i < nodeconfig->nodes->entries.count; i++) {
        const struct cached_node *cached = node_store_at(nodeconfig->nodes, i);
        config_set_marks(config, cached, config_marks(config, cached) & ~(unsigned)MARKS_OF_NAME);
    }
}

/* The last matching node may have been relabelled while no operator ran. */
static bool status_shows_a_match(const struct object *object)
{
    const struct status_condition *ready = status_condition(&object->status, STATUS_READY);
    return ready != NULL && ready->generation == object->generation &&
           status_count(&object->status, "matchedCount") > 0;
}

bool nodeconfig_on_config(struct nodeconfig *nodeconfig, struct cached_object *cached,
                          const struct object *before)
{
    const struct object *object = cached->object;
    if (before == NULL) {
        cached->state = config_new(cached);
        vector_append(&nodeconfig->rules.ranked, cached->state);
    } else if (!object_spec_is_new(object, before)) {
        nodeconfig->stale |= before->deleting != object->deleting ||
                             !string_list_equal(before->finalizers, object->finalizers);
        return false;
    }
    nodeconfig->stale = true;
    struct config *config = cached->state;
    config->has_matched = before == NULL && status_shows_a_match(object);
    forget_names(nodeconfig, config);

    const struct node_config *spec = object->spec.config;
    bool sets = spec->problem == NULL && !object->deleting && !nodeconfig->undo_all;
    bool lacking = false;
    for (size_t i = 0; sets && i < spec->annotations.count; i++) {
        lacking |= node_store_need_annotation(nodeconfig->nodes, spec->annotations.items[i].key);
    }
    return lacking;
}

void nodeconfig_forget_config(struct nodeconfig *nodeconfig, struct cached_object *cached)
{
    vector_remove(&nodeconfig->rules.ranked, cached->state);
    config_free(cached->state);
    nodeconfig->stale = true;
}

void nodeconfig_set_policy_keys(struct nodeconfig *nodeconfig, struct string_map policy_keys)
{
    if (!string_map_equal(policy_keys, nodeconfig->rules.policy_keys)) {
        arena_reset(&nodeconfig->policy_keys);
        nodeconfig->rules.policy_keys = string_map_copy(&nodeconfig->policy_keys, policy_keys);
        nodeconfig->stale = true;
    }
}

void nodeconfig_prepare_store(struct nodeconfig *nodeconfig, const struct node *observed)
{
    const char *record = string_map_get(observed->annotations, ANNOTATION_OWNERSHIP);
    if (record == NULL) {
        return;
    }
    /* This runs for every heartbeat, so the record is searched and not read. */
    for (size_t i = 0; i < observed->annotations.count; i++) {
        const char *key = observed->annotations.items[i].key;
        if (managed_keys_may_cover_annotation(record, key)) {
            node_store_admit_annotation(nodeconfig->nodes, key);
        }
    }
}

static struct resolution resolve_in_scratch(struct nodeconfig *nodeconfig,
                                            const struct cached_node *cached)
{
    arena_reset(&nodeconfig->scratch);
    return resolve(&nodeconfig->rules, cached, &nodeconfig->scratch);
}

/* The node waits for all its configs, so that it gets one patch and never a loser's value. */
static bool awaits_finalizer(const struct config_set *rules, const struct resolution *resolution)
{
    for (size_t i = 0; i < rules->ranked.count; i++) {
        const struct config *config = rules->ranked.items[i];
        if ((resolution->marks[i] & MARK_MATCHED) != 0 &&
            !cached_object_has_finalizer(config->cached, CONFIG_FINALIZER)) {
            return true;
        }
    }
    return false;
}

static void name_contested_key(struct backoff *backoff, const struct resolution *resolution,
                               struct arena *arena)
{
    for (size_t i = 0; i < resolution->decisions.count; i++) {
        const struct key_decision *decision = &resolution->decisions.items[i];
        if (!setting_agrees(&decision->current, &decision->wanted)) {
            string_replace(&backoff->detail, setting_name(&decision->wanted, arena));
            return;
        }
    }
}

static void mark(struct config *config, const struct cached_node *cached,
                 const struct resolution *resolution, bool backing_off)
{
    unsigned marks = resolution->marks[config->rank];
    /* An unconfirmed write may yet add a managed key or a taint. A back-off outlasts a write. */
    unsigned lasting = MARKS_OF_NAME |
                       (node_is_unconfirmed(cached) ? MARK_MANAGED | MARK_HAS_NO_EXECUTE : 0) |
                       (backing_off ? MARK_STUCK : 0);
    bool held = resolution->damage != NULL || (backing_off && node_is_writable(cached));
    if (held && (marks & MARK_PENDING) != 0) {
        marks |= MARK_STUCK;
    }
    config_set_marks(config, cached, marks | (config_marks(config, cached) & lasting));
}

/* Returns false if the node's name has to wait for the next tick. */
static bool try_name(struct nodeconfig *nodeconfig, const struct cached_node *cached)
{
    bool may_try = nodeconfig->tries < TRIES_PER_TICK;
    for (size_t i = 0; i < nodeconfig->rules.ranked.count; i++) {
        struct config *config = nodeconfig->rules.ranked.items[i];
        if (config_awaits_name(config, cached)) {
            size_t patterns = config_spec(config)->names.count;
            if (patterns > 0 && !may_try) {
                return false;
            }
            nodeconfig->tries += patterns;
            config_try_name(config, cached);
        }
    }
    return true;
}

void nodeconfig_on_node(struct nodeconfig *nodeconfig, struct cached_node *cached)
{
    const struct vector *configs = &nodeconfig->rules.ranked;
    if (nodeconfig->stale) {
        return;
    }
    if (configs->count == 0 && !string_map_find(cached->node->annotations, ANNOTATION_OWNERSHIP)) {
        rollout_forget(&nodeconfig->rollout, cached);
        return;
    }
    if (!try_name(nodeconfig, cached)) {
        nodeconfig->stale = true;
        return;
    }
    struct resolution resolution = resolve_in_scratch(nodeconfig, cached);
    rollout_update(&nodeconfig->rollout, cached,
                   resolution.needs_write && !awaits_finalizer(&nodeconfig->rules, &resolution),
                   resolution.goal);

    struct backoff *backoff = rollout_backoff(&nodeconfig->rollout, cached);
    if (backoff != NULL && backoff->cause == BACKOFF_CONTESTED) {
        name_contested_key(backoff, &resolution, &nodeconfig->scratch);
    }
    for (size_t i = 0; i < configs->count; i++) {
        mark(configs->items[i], cached, &resolution, backoff != NULL);
    }
}

void nodeconfig_forget_node(struct nodeconfig *nodeconfig, const struct cached_node *cached)
{
    for (size_t i = 0; i < nodeconfig->rules.ranked.count; i++) {
        config_set_marks(nodeconfig->rules.ranked.items[i], cached, 0);
    }
    rollout_forget(&nodeconfig->rollout, cached);
}

static int compare_ranks(const void *left, const void *right)
{
    const struct object *a = (*(const struct config *const *)left)->cached->object;
    const struct object *b = (*(const struct config *const *)right)->cached->object;
    return (int)config_outranks(b, a) - (int)config_outranks(a, b);
}

static void resolve_all(struct nodeconfig *nodeconfig)
{
    rollout_on_configs(&nodeconfig->rollout);
    for (size_t i = 0; i < nodeconfig->nodes->entries.count; i++) {
        nodeconfig_on_node(nodeconfig, node_store_at(nodeconfig->nodes, i));
    }
}

/* Returns whether a config may now undo what it could not before. */
static bool note_first_matches(const struct vector *ranked)
{
    bool resumed = false;
    for (size_t i = 0; i < ranked->count; i++) {
        struct config *config = ranked->items[i];
        if (!config->has_matched && config->gauges.matched > 0) {
            config->has_matched = true;
            resumed |= config->managed > 0;
        }
    }
    return resumed;
}

/* Settles what depends on all the nodes together. A guard depends only on the guards of stronger
 * configs, so each round settles at least one more. */
static void apply_safeguards(struct nodeconfig *nodeconfig, int64_t now_ms)
{
    const struct vector *ranked = &nodeconfig->rules.ranked;
    if (note_first_matches(ranked)) {
        resolve_all(nodeconfig);
    }
    arena_reset(&nodeconfig->scratch);
    while (config_guards_update(ranked, nodeconfig->nodes, now_ms, &nodeconfig->scratch)) {
        resolve_all(nodeconfig);
    }
}

/* Put off until the tick, so that a list of 200 configs costs one pass and not 200. */
static void reconfigure(struct nodeconfig *nodeconfig)
{
    struct vector *ranked = &nodeconfig->rules.ranked;
    LIST_SORT(*ranked, compare_ranks);
    for (size_t i = 0; i < ranked->count; i++) {
        struct config *config = ranked->items[i];
        config->rank = i;
        config_assign_role(config, nodeconfig->rules.policy_keys, nodeconfig->undo_all);
        config->cached->status_stale = true;
    }
    for (; nodeconfig->next_index < nodeconfig->nodes->entries.count; nodeconfig->next_index++) {
        if (!try_name(nodeconfig, node_store_at(nodeconfig->nodes, nodeconfig->next_index))) {
            return;
        }
    }
    /* A name missed because nodes or configs changed meanwhile may start another round below. */
    nodeconfig->next_index = 0;
    nodeconfig->stale = false;
    resolve_all(nodeconfig);
}

bool nodeconfig_tick(struct nodeconfig *nodeconfig, const struct engine_context *ctx, bool sees_all,
                     bool listing_nodes)
{
    nodeconfig->stale |= sees_all && !nodeconfig->sees_all;
    nodeconfig->sees_all = sees_all;
    nodeconfig->tries = 0;
    if (nodeconfig->stale && !listing_nodes) {
        reconfigure(nodeconfig);
    }
    nodeconfig->tries = 0;
    for (struct cached_node *cached; (cached = rollout_wake(&nodeconfig->rollout, ctx)) != NULL;) {
        nodeconfig_on_node(nodeconfig, cached);
    }
    if (!nodeconfig->stale && !listing_nodes) {
        apply_safeguards(nodeconfig, ctx->now.wall_ms);
    }
    return nodeconfig->stale && !listing_nodes;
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

struct cached_node *nodeconfig_next(struct nodeconfig *nodeconfig)
{
    return is_decided(nodeconfig) ? rollout_next(&nodeconfig->rollout) : NULL;
}

bool nodeconfig_plan(struct nodeconfig *nodeconfig, struct cached_node *cached,
                     struct patch_builder *builder)
{
    if (!is_decided(nodeconfig) ||
        !rollout_is_due(&nodeconfig->rollout, cached, !patch_builder_is_empty(builder))) {
        return false;
    }
    struct resolution resolution = resolve_in_scratch(nodeconfig, cached);
    config_patch_build(&resolution, cached->node, builder);
    for (size_t i = 0; i < resolution.decisions.count; i++) {
        const struct key_decision *decision = &resolution.decisions.items[i];
        if (decision->action == KEY_SET) {
            struct config *config = nodeconfig->rules.ranked.items[decision->config->rank];
            bool evicts =
                missing_no_execute(decision->wanted.taints, decision->current.taints) != NULL;
            config_set_marks(config, cached,
                             config_marks(config, cached) | MARK_MANAGED |
                                 (evicts ? MARK_HAS_NO_EXECUTE : 0));
        }
    }
    return true;
}
