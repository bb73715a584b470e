/* NodeConfigs that overlap, change, break and vanish, and people who edit the same keys. */
#include <string.h>

#include "core/model/annotations.h"
#include "core/nodeconfig/spec.h"
#include "test/sim/check.h"
#include "test/sim/config_keys.h"
#include "test/sim/workload.h"
#include "test/support/cluster_driver.h"
#include "test/support/node_edit.h"

static const char *const NAMES[] = {"config-a", "config-b", "config-c"};

/* Few values, so that a config often finds its own there already. */
static void set_key(struct world *world, struct config_key key, struct node *node)
{
    static const char *const VALUES[] = {"x", "y", ""};
    static const char *const TEXTS[] = {"x", "", "-", "=1 %41:\nlabel é\t"};
    struct arena *arena = &world->arena;
    if (key.type == CHANGE_LABEL) {
        node_set_pair(arena, &node->labels.pairs, key.name, WORLD_PICK(world, VALUES));
    } else if (key.type == CHANGE_ANNOTATION) {
        node_set_pair(arena, &node->annotations, key.name, WORLD_PICK(world, TEXTS));
    }
    for (bool more = key.type == CHANGE_TAINT; more; more = world_chance(world, 30)) {
        struct taint taint = {.key = key.name, .value = WORLD_PICK(world, VALUES)};
        taint.effect = workload_effect(world);
        taint.added_ms = world_chance(world, 50) ? world_serial(world) * SECOND_MS : TIME_UNSET;
        node_set_taint(arena, node, taint);
    }
}

static void submit(struct world *world, const char *name, struct node_config *config)
{
    struct arena *scratch = &world->scratch;
    config_prepare(&world->arena, config);
    TRACE(world, "user: %s gives %s {%s} labels %s, annotations %s, taints %s%s", name,
          config->match.by_name ? config->match.patterns.items[0] : "",
          selector_describe(scratch, &config->match.selector),
          node_describe_pairs(scratch, config->labels),
          node_describe_pairs(scratch, config->annotations),
          node_describe_taints(scratch, config->taints), config->problem != NULL ? " (bad)" : "");
    workload_apply(world,
                   (struct object){.kind = KIND_CONFIG, .name = name, .spec.config = config});
}

/* The oracle reads only this form of pattern. */
static void apply(struct world *world, const char *name)
{
    static const char *const PATTERNS[] = {"n[0-9]", "n[0-9]", "n[0-3]", "n[2-6]"};
    static const int64_t LIMITS[] = {CONFIG_DEFAULT_MAX_PERCENT, CONFIG_DEFAULT_MAX_PERCENT, 50,
                                     100};
    struct node_config *config = ARENA_NEW(&world->arena, struct node_config, 1);
    config->priority = world_between(world, 0, 1);
    config->guard.max_percent = WORLD_PICK(world, LIMITS);
    config->match.by_name = world_chance(world, 60);
    config->match.by_label = world_chance(world, 60);
    if (config->match.by_name) {
        *ARENA_APPEND(&world->arena, &config->match.patterns) =
            world_chance(world, 5) ? "n[" : WORLD_PICK(world, PATTERNS);
    }
    if (config->match.by_label) {
        config->match.selector = workload_selector(world);
    }
    if (config->match.by_label && world_chance(world, 30)) { /* On what configs themselves set. */
        *ARENA_APPEND(&world->arena, &config->match.selector.expressions) = (struct requirement){
            CONFIG_KEYS[0].name, .operator= world_chance(world, 50) ? "Exists" : "DoesNotExist"};
    }
    struct node wishes = node_named(name);
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        if (world_chance(world, 40)) {
            set_key(world, CONFIG_KEYS[i], &wishes);
        }
    }
    config->labels = wishes.labels.pairs;
    config->annotations = wishes.annotations;
    config->taints = wishes.taints;
    submit(world, name, config);
}

static void apply_keeper(struct world *world)
{
    struct node_config *config = ARENA_NEW(&world->arena, struct node_config, 1);
    config->match.by_label = true;
    config->on_delete = ON_DELETE_KEEP;
    string_map_put(&world->arena, &config->labels, KEPT_LABEL, "true");
    submit(world, KEEPER, config);
}

/* An edit to a key that a config holds is drift. Any other is the node's own new state. */
static void edit_node(struct world *world)
{
    const struct node *found = workload_node(world);
    if (found == NULL) {
        return;
    }
    struct arena *arena = &world->scratch;
    struct node node = *found;
    struct config_key key = WORLD_PICK(world, CONFIG_KEYS);
    if (world_chance(world, 70)) {
        set_key(world, key, &node);
    } else if (key.type == CHANGE_TAINT) {
        node_drop_taints(arena, &node, key.name);
    } else {
        node_set_pair(arena, key.type == CHANGE_LABEL ? &node.labels.pairs : &node.annotations,
                      key.name, NULL);
    }
    const char *record = string_map_get(node.annotations, ANNOTATION_OWNERSHIP);
    const char *line = arena_format(arena, "\n%s %s ", change_type_name(key.type), key.name);
    if (record != NULL && strstr(record, line) != NULL) {
        world_reach(world, "edits to a key that a config holds");
    } else {
        config_key_rebase(key, &node, arena);
    }
    memory_cluster_put_node(world->cluster, &node);
}

static void populate(struct world *world)
{
    for (size_t i = world_below(world, 20); i-- > 0;) {
        edit_node(world);
    }
    for (size_t i = world_below(world, COUNT_OF(NAMES) + 1); i-- > 0;) {
        apply(world, NAMES[i]);
    }
    if (world_chance(world, 30)) {
        apply_keeper(world);
    }
}

static void disturb(struct world *world)
{
    if (world_chance(world, 50)) {
        edit_node(world);
        return;
    }
    const char *name = world_chance(world, 10) ? KEEPER : WORLD_PICK(world, NAMES);
    struct object *object = memory_cluster_object(world->cluster, KIND_CONFIG, name);
    if (object != NULL && world_chance(world, 15)) {
        memory_cluster_remove(world->cluster, KIND_CONFIG, name);
        world_reach(world, "configs removed past their finalizer");
    } else if (object != NULL && world_chance(world, 35)) {
        workload_delete_or_hold(world, object);
    } else if (!string_equal(name, KEEPER)) {
        apply(world, name);
    }
}

/* An invalid config's leftovers on the nodes depend on history, so none outlives the chaos. */
static void conclude(struct world *world)
{
    bool deletes_all = world_chance(world, 50);
    for (size_t i = memory_cluster_count(world->cluster, KIND_CONFIG); i-- > 0;) {
        const struct object *object = memory_cluster_object_at(world->cluster, KIND_CONFIG, i);
        if (deletes_all || object->spec.config->problem != NULL) {
            memory_cluster_delete(world->cluster, KIND_CONFIG,
                                  arena_string(&world->scratch, object->name));
        }
    }
}

const struct check CONFIG_WORKLOAD = {
    .populate = populate,
    .disturb = disturb,
    .weight = 14,
    .conclude = conclude,
    .milestones = {"edits to a key that a config holds", "configs removed past their finalizer"},
};
