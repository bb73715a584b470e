#include "core/nodeconfig/resolution.h"

#include <string.h>

#include "core/model/annotations.h"
#include "core/nodeconfig/setting.h"
#include "core/nodeconfig/spec.h"

/* The index at which the decision on this key is, or would be inserted. */
static size_t rank_of(const struct resolution *resolution, const struct setting *setting)
{
    size_t low = 0;
    for (size_t high = resolution->decisions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (setting_compare_keys(&resolution->decisions.items[middle].current, setting) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const struct key_decision *resolution_find(const struct resolution *resolution,
                                           const struct setting *setting)
{
    size_t index = rank_of(resolution, setting);
    bool found = index < resolution->decisions.count &&
                 setting_compare_keys(&resolution->decisions.items[index].current, setting) == 0;
    return found ? &resolution->decisions.items[index] : NULL;
}

/* The action for a managed key, unless a config turns out to want it. */
static enum key_action action_of(const struct config_set *rules, const struct managed_key *entry,
                                 const struct config *config, const struct cached_node *cached)
{
    bool leaving = config != NULL ? config->role == CONFIG_LEAVING : !rules->incomplete;
    if (!leaving &&
        (config == NULL || config->role == CONFIG_INVALID || config_suspends_undo(config) ||
         (config_marks(config, cached) & MARK_NAME_UNDECIDED) != 0)) {
        return KEY_FREEZE;
    }
    enum on_delete on_delete = config != NULL ? config_spec(config)->on_delete : entry->on_delete;
    bool owned_by_policy = entry->original.type == CHANGE_TAINT &&
                           string_map_find(rules->policy_keys, entry->original.key) != NULL;
    return owned_by_policy || (leaving && on_delete == ON_DELETE_KEEP) ? KEY_ABANDON : KEY_RESTORE;
}

static void decide_managed_keys(struct resolution *resolution, const struct config_set *rules,
                                struct managed_keys keys, const struct cached_node *cached,
                                struct arena *arena)
{
    struct managed_keys kept = {0};
    for (size_t i = 0; i < keys.count; i++) {
        const struct managed_key *entry = &keys.items[i];
        const struct cached_object *owner = object_cache_find(rules->by_name, entry->config);
        struct key_decision *decision = ARENA_APPEND(arena, &resolution->decisions);
        decision->entry = *entry;
        decision->config = owner != NULL ? owner->state : NULL;
        decision->action = action_of(rules, entry, decision->config, cached);
        decision->current =
            setting_on(cached->node, entry->original.type, entry->original.key, arena);
        decision->wanted = decision->action == KEY_RESTORE ? entry->original : decision->current;
        if (decision->config != NULL) {
            resolution->marks[decision->config->rank] |= MARK_MANAGED;
        }
        if (decision->action != KEY_ABANDON) {
            *ARENA_APPEND(arena, &kept) = *entry;
        }
    }
    resolution->bare_labels = managed_keys_bare_labels(kept, cached->node, arena);
}

/* A key without a decision is the node's own, just like one that was abandoned. */
static struct key_decision *decision_for(struct resolution *resolution,
                                         const struct setting *setting, const struct node *node,
                                         struct arena *arena)
{
    size_t index = rank_of(resolution, setting);
    if (resolution_find(resolution, setting) == NULL) {
        (void)ARENA_APPEND(arena, &resolution->decisions);
        struct key_decision *added = &resolution->decisions.items[index];
        memmove(added + 1, added, (resolution->decisions.count - 1 - index) * sizeof *added);
        *added = (struct key_decision){
            .action = KEY_ABANDON, .current = setting_on(node, setting->type, setting->key, arena)};
        added->wanted = added->current;
    }
    return &resolution->decisions.items[index];
}

/* The guard holds the taint back. A key that the config has already keeps its present taints, and
 * any other is decided as if the config did not want it. */
static void withhold(const struct config *config, struct key_decision *decision)
{
    if (decision->config == config) {
        decision->action = KEY_FREEZE;
        decision->wanted = decision->current;
        decision->entry.on_delete = config_spec(config)->on_delete;
    }
}

/* Configs bid in order of rank. Returns the marks that the bid earns. */
static unsigned bid(struct resolution *resolution, const struct config *config,
                    const struct setting *setting, struct key_decision *decision)
{
    unsigned marks = setting_agrees(&decision->current, setting) ? 0 : MARK_PENDING;
    bool is_held = decision->action == KEY_SET || decision->action == KEY_FREEZE;
    if (is_held && decision->config != NULL && decision->config->rank < config->rank) {
        return setting_agrees(&decision->wanted, setting) ? marks : MARK_OUTRANKED;
    }
    if (missing_no_execute(setting->taints, decision->current.taints) != NULL) {
        marks |= MARK_LACKS_NO_EXECUTE | (decision->config != config ? MARK_NEW_TAINT_KEY : 0);
        if (config->guard.tripped) {
            withhold(config, decision);
            return (marks & ~(unsigned)MARK_PENDING) | MARK_GUARDED;
        }
    }
    enum on_delete on_delete = config_spec(config)->on_delete;
    if (decision->config != config || decision->entry.on_delete != on_delete) {
        marks |= MARK_PENDING;
    }
    if (decision->config != NULL && decision->config->role == CONFIG_LEAVING) {
        resolution->marks[decision->config->rank] |= MARK_PENDING;
    }
    struct setting original =
        decision->action == KEY_ABANDON ? decision->current : decision->entry.original;
    decision->action = KEY_SET;
    decision->entry = (struct managed_key){original, config->cached->object->name, on_delete};
    decision->config = config;
    decision->wanted = *setting;
    return marks;
}

static bool has_no_execute(const struct node *node, struct taints taints)
{
    for (size_t i = 0; i < taints.count; i++) {
        if (string_equal(taints.items[i].effect, TAINT_NO_EXECUTE) &&
            taints_find_peer(node->taints, &taints.items[i]) != NULL) {
            return true;
        }
    }
    return false;
}

static void apply_config(struct resolution *resolution, const struct config *config,
                         const struct cached_node *cached, struct arena *arena)
{
    const struct node_config *spec = config_spec(config);
    if (config->role != CONFIG_ACTIVE || (config_marks(config, cached) & MARK_NAME_FITS) == 0 ||
        !selector_matches(&spec->match.selector, resolution->bare_labels)) {
        return;
    }
    unsigned marks = MARK_MATCHED | (resolution->damage != NULL ? MARK_PENDING : 0) |
                     (has_no_execute(cached->node, spec->taints) ? MARK_HAS_NO_EXECUTE : 0);
    for (size_t i = 0; i < spec->settings.count && resolution->damage == NULL; i++) {
        const struct setting *setting = &spec->settings.items[i];
        marks |= bid(resolution, config, setting,
                     decision_for(resolution, setting, cached->node, arena));
    }
    resolution->marks[config->rank] |= (uint16_t)marks;
}

static uint32_t mix(uint32_t hash, const char *text)
{
    return hash * 31 + (text != NULL ? (uint32_t)string_hash(text) : 0);
}

static uint32_t mix_goal(uint32_t goal, const struct key_decision *decision)
{
    const struct setting *wanted = &decision->wanted;
    goal = mix(goal + (uint32_t)decision->entry.on_delete, decision->entry.config);
    goal = mix(mix(goal + (uint32_t)wanted->type, wanted->key), wanted->text);
    for (size_t i = 0; i < wanted->taints.count; i++) {
        goal = mix(mix(goal, wanted->taints.items[i].value), wanted->taints.items[i].effect);
    }
    return goal;
}

static void conclude(struct resolution *resolution, const struct node *node, struct arena *arena)
{
    struct managed_keys keys = {0};
    for (size_t i = 0; i < resolution->decisions.count; i++) {
        const struct key_decision *decision = &resolution->decisions.items[i];
        resolution->needs_write |= !setting_agrees(&decision->current, &decision->wanted);
        if (decision->action == KEY_SET) {
            resolution->goal = mix_goal(resolution->goal, decision);
        }
        if (decision->action == KEY_SET || decision->action == KEY_FREEZE) {
            *ARENA_APPEND(arena, &keys) = decision->entry;
        } else if (decision->config != NULL) {
            resolution->marks[decision->config->rank] |= MARK_PENDING;
        }
    }
    resolution->record = managed_keys_format(keys, arena);
    resolution->needs_write |=
        !string_equal(resolution->record, string_map_get(node->annotations, ANNOTATION_OWNERSHIP));
}

struct resolution resolve(const struct config_set *rules, const struct cached_node *cached,
                          struct arena *arena)
{
    struct resolution resolution = {.marks = ARENA_NEW(arena, uint16_t, rules->ranked.count + 1)};
    struct managed_keys keys;
    struct error error;
    if (!managed_keys_read(cached->node, arena, &keys, &error)) {
        resolution.damage = arena_string(arena, error.message);
    }
    decide_managed_keys(&resolution, rules, keys, cached, arena);
    for (size_t i = 0; i < rules->ranked.count; i++) {
        apply_config(&resolution, rules->ranked.items[i], cached, arena);
    }
    if (resolution.damage == NULL) {
        conclude(&resolution, cached->node, arena);
    }
    return resolution;
}
