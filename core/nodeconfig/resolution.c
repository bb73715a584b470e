#include "core/nodeconfig/resolution.h"

#include <string.h>

#include "core/model/annotations.h"
#include "core/nodeconfig/setting.h"
#include "core/nodeconfig/spec.h"

/* The index at which the ruling on this key is, or would be inserted. */
static size_t rank_of(const struct resolution *resolution, const struct setting *setting)
{
    size_t low = 0;
    for (size_t high = resolution->rulings.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (setting_compare_keys(&resolution->rulings.items[middle].current, setting) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const struct ruling *resolution_find(const struct resolution *resolution,
                                     const struct setting *setting)
{
    size_t index = rank_of(resolution, setting);
    bool found = index < resolution->rulings.count &&
                 setting_compare_keys(&resolution->rulings.items[index].current, setting) == 0;
    return found ? &resolution->rulings.items[index] : NULL;
}

/* What becomes of a claim, unless a config turns out to want the key. */
static enum fate fate_of(const struct rulebook *rules, const struct claim *claim,
                         const struct config *config, const struct node_record *record)
{
    bool leaving = config != NULL ? config->role == CONFIG_LEAVING : !rules->incomplete;
    if (!leaving && (config == NULL || config->role == CONFIG_INVALID ||
                     (config_marks(config, record) & MARK_NAME_IN_DOUBT) != 0)) {
        return FATE_FROZEN;
    }
    enum on_delete on_delete = config != NULL ? config_spec(config)->on_delete : claim->on_delete;
    bool is_a_policys_now = claim->original.type == CHANGE_TAINT &&
                            pairs_find(rules->policy_keys, claim->original.key) != NULL;
    return is_a_policys_now || (leaving && on_delete == ON_DELETE_KEEP) ? FATE_ABANDONED
                                                                        : FATE_RESTORED;
}

static void rule_on_claims(struct resolution *resolution, const struct rulebook *rules,
                           struct claims claims, const struct node_record *record,
                           struct arena *arena)
{
    struct claims standing = {0};
    for (size_t i = 0; i < claims.count; i++) {
        const struct claim *claim = &claims.items[i];
        const struct resource *resource = resource_set_find(rules->by_name, claim->config);
        struct ruling *ruling = ARENA_APPEND(arena, &resolution->rulings);
        ruling->claim = *claim;
        ruling->config = resource != NULL ? resource->state : NULL;
        ruling->fate = fate_of(rules, claim, ruling->config, record);
        ruling->current =
            setting_on(record->node, claim->original.type, claim->original.key, arena);
        ruling->wanted = ruling->fate == FATE_RESTORED ? claim->original : ruling->current;
        if (ruling->config != NULL) {
            resolution->marks[ruling->config->rank] |= MARK_CLAIMED;
        }
        if (ruling->fate != FATE_ABANDONED) {
            *ARENA_APPEND(arena, &standing) = *claim;
        }
    }
    resolution->bare_labels = claims_bare_labels(standing, record->node, arena);
}

/* A key without a ruling is the node's own, just like one that was abandoned. */
static struct ruling *ruling_for(struct resolution *resolution, const struct setting *setting,
                                 const struct node *node, struct arena *arena)
{
    size_t index = rank_of(resolution, setting);
    if (resolution_find(resolution, setting) == NULL) {
        (void)ARENA_APPEND(arena, &resolution->rulings);
        struct ruling *place = &resolution->rulings.items[index];
        memmove(place + 1, place, (resolution->rulings.count - 1 - index) * sizeof *place);
        *place = (struct ruling){.fate = FATE_ABANDONED,
                                 .current = setting_on(node, setting->type, setting->key, arena)};
    }
    return &resolution->rulings.items[index];
}

/* Configs bid in order of rank. Returns the marks that the bid earns. */
static unsigned bid(struct resolution *resolution, const struct config *config,
                    const struct setting *setting, struct ruling *ruling)
{
    unsigned marks = setting_agrees(&ruling->current, setting) ? 0 : MARK_PENDING;
    bool is_held = ruling->fate == FATE_SET || ruling->fate == FATE_FROZEN;
    if (is_held && ruling->config != NULL && ruling->config->rank < config->rank) {
        return setting_agrees(&ruling->wanted, setting) ? marks : MARK_OUTRANKED;
    }
    enum on_delete on_delete = config_spec(config)->on_delete;
    if (ruling->config != config || ruling->claim.on_delete != on_delete) {
        marks |= MARK_PENDING;
    }
    if (ruling->config != NULL && ruling->config->role == CONFIG_LEAVING) {
        resolution->marks[ruling->config->rank] |= MARK_PENDING;
    }
    struct setting original =
        ruling->fate == FATE_ABANDONED ? ruling->current : ruling->claim.original;
    ruling->fate = FATE_SET;
    ruling->claim = (struct claim){original, config_name(config), on_delete};
    ruling->config = config;
    ruling->wanted = *setting;
    return marks;
}

static void rule_on_config(struct resolution *resolution, const struct config *config,
                           const struct node_record *record, struct arena *arena)
{
    const struct node_config *spec = config_spec(config);
    if (config->role != CONFIG_ACTIVE || (config_marks(config, record) & MARK_NAME_FITS) == 0 ||
        !config_fits_labels(spec, resolution->bare_labels)) {
        return;
    }
    unsigned marks = MARK_MATCHED | (resolution->damage != NULL ? MARK_PENDING : 0);
    for (size_t i = 0; i < spec->settings.count && resolution->damage == NULL; i++) {
        const struct setting *setting = &spec->settings.items[i];
        marks |=
            bid(resolution, config, setting, ruling_for(resolution, setting, record->node, arena));
    }
    resolution->marks[config->rank] |= (uint8_t)marks;
}

static uint32_t mix(uint32_t hash, const char *text)
{
    return hash * 31 + (text != NULL ? (uint32_t)text_hash(text) : 0);
}

static uint32_t mix_goal(uint32_t goal, const struct ruling *ruling)
{
    const struct setting *wanted = &ruling->wanted;
    goal = mix(goal + (uint32_t)ruling->claim.on_delete, ruling->claim.config);
    goal = mix(mix(goal + (uint32_t)wanted->type, wanted->key), wanted->text);
    for (size_t i = 0; i < wanted->taints.count; i++) {
        goal = mix(mix(goal, wanted->taints.items[i].value), wanted->taints.items[i].effect);
    }
    return goal;
}

static void conclude(struct resolution *resolution, const struct node *node, struct arena *arena)
{
    struct claims claims = {0};
    for (size_t i = 0; i < resolution->rulings.count; i++) {
        const struct ruling *ruling = &resolution->rulings.items[i];
        resolution->needs_write |= !setting_agrees(&ruling->current, &ruling->wanted);
        if (ruling->fate == FATE_SET) {
            resolution->goal = mix_goal(resolution->goal, ruling);
        }
        if (ruling->fate == FATE_SET || ruling->fate == FATE_FROZEN) {
            *ARENA_APPEND(arena, &claims) = ruling->claim;
        } else if (ruling->config != NULL) {
            resolution->marks[ruling->config->rank] |= MARK_PENDING;
        }
    }
    resolution->record = claims_format(claims, arena);
    resolution->needs_write |=
        !text_equal(resolution->record, pairs_get(node->annotations, ANNOTATION_OWNERSHIP));
}

struct resolution resolve(const struct rulebook *rules, const struct node_record *record,
                          struct arena *arena)
{
    struct resolution resolution = {.marks = ARENA_NEW(arena, uint8_t, rules->ranked.count + 1)};
    struct claims claims;
    struct error error;
    if (!claims_read(record->node, arena, &claims, &error)) {
        resolution.damage = arena_text(arena, error.message);
    }
    rule_on_claims(&resolution, rules, claims, record, arena);
    for (size_t i = 0; i < rules->ranked.count; i++) {
        rule_on_config(&resolution, rules->ranked.items[i], record, arena);
    }
    if (resolution.damage == NULL) {
        conclude(&resolution, record->node, arena);
    }
    return resolution;
}
