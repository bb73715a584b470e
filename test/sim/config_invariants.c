/* A settled node has what the strongest matching config says, and otherwise what it began with. So
 * deleting every config leaves each node as it began, whatever came before. The exceptions are a
 * NoExecute taint that a guard holds back, and the keys of a config that matches no node. */
#include <string.h>

#include "core/model/annotations.h"
#include "test/sim/check.h"
#include "test/sim/config_keys.h"
#include "test/sim/oracle.h"
#include "test/support/node_edit.h"

static const char *shown(const char *text)
{
    return text != NULL ? text : "(nothing)";
}

/* Every pattern is of the form n[A-B]. */
static bool is_in_range(const char *pattern, const char *name)
{
    return name[1] >= pattern[2] && name[1] <= pattern[4] && name[2] == '\0';
}

static bool matches(struct world *world, const struct object *object, const struct node *node)
{
    const struct node_config *config = object->spec.config;
    struct node unconfigured = *node;
    node_set_pair(&world->scratch, &unconfigured.labels.pairs, CONFIG_KEYS[0].name,
                  config_key_baseline(CONFIG_KEYS[0], node, &world->scratch));
    return !object->deleting && (config->match.by_name || config->match.by_label) &&
           (!config->match.by_name || is_in_range(config->match.patterns.items[0], node->name)) &&
           oracle_selects(&config->match.selector, &unconfigured);
}

static bool is_stronger(const struct object *a, const struct object *b)
{
    if (a->spec.config->priority != b->spec.config->priority) {
        return a->spec.config->priority > b->spec.config->priority;
    }
    return a->created_ms != b->created_ms ? a->created_ms < b->created_ms
                                          : strcmp(a->name, b->name) < 0;
}

static const char *wish_of(struct world *world, const struct object *object, struct config_key key)
{
    const struct node_config *config = object->spec.config;
    struct node wishes = {.labels.pairs = config->labels,
                          .annotations = config->annotations,
                          .taints = config->taints};
    return config_key_read(key, &wishes, false, &world->scratch);
}

static size_t count_matches(struct world *world, const struct object *object)
{
    size_t matched = 0;
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        matched += matches(world, object, memory_cluster_node_at(world->cluster, i));
    }
    return matched;
}

static bool has_reason(const struct object *object, const char *reason)
{
    const struct status_condition *ready = status_condition(&object->status, "Ready");
    return ready != NULL && string_equal(ready->reason, reason);
}

static bool holds_key(struct world *world, const struct object *object, const struct node *node,
                      struct config_key key)
{
    const char *record = string_map_get(node->annotations, ANNOTATION_OWNERSHIP);
    return record != NULL &&
           strstr(record, arena_format(&world->scratch, "\n%s %s %s ", change_type_name(key.type),
                                       key.name, object->name)) != NULL;
}

/* The config's NoExecute taint under this key, or NULL. */
static const struct taint *no_execute_of(const struct object *object, struct config_key key)
{
    struct taint sought = {.key = key.name, .effect = TAINT_NO_EXECUTE};
    return key.type == CHANGE_TAINT ? taints_find_peer(object->spec.config->taints, &sought) : NULL;
}

static bool lacks(const struct node *node, const struct taint *taint)
{
    const struct taint *peer = taint != NULL ? taints_find_peer(node->taints, taint) : NULL;
    return taint != NULL && (peer == NULL || !string_equal(peer->value, taint->value));
}

static bool exceeds(const struct object *object, size_t affected, size_t nodes)
{
    return affected > 1 &&
           (int64_t)affected * 100 > object->spec.config->guard.max_percent * (int64_t)nodes;
}

/* Whether the nodes that configs with this one's limit want to evict from are more than it allows.
 */
static bool is_over_limit(struct world *world, const struct object *object)
{
    int64_t limit = object->spec.config->guard.max_percent;
    size_t nodes = memory_cluster_count(world->cluster, KIND_NODE);
    size_t affected = 0;
    for (size_t n = 0; n < nodes; n++) {
        const struct node *node = memory_cluster_node_at(world->cluster, n);
        bool hit = false;
        for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_CONFIG); i++) {
            const struct object *other = memory_cluster_object_at(world->cluster, KIND_CONFIG, i);
            for (size_t k = 0; k < CONFIG_KEY_COUNT; k++) {
                const struct taint *taint = no_execute_of(other, CONFIG_KEYS[k]);
                hit |= taint != NULL && other->spec.config->guard.max_percent == limit &&
                       matches(world, other, node);
            }
        }
        affected += hit;
    }
    return exceeds(object, affected, nodes);
}

static void judge_key(struct world *world, const struct node *node, struct config_key key)
{
    const struct object *winner = NULL;
    const struct object *keeper = NULL; /* It leaves the key as history had it. */
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_CONFIG); i++) {
        const struct object *object = memory_cluster_object_at(world->cluster, KIND_CONFIG, i);
        bool wants = matches(world, object, node) && wish_of(world, object, key) != NULL;
        bool held =
            wants && has_reason(object, "GuardTripped") && lacks(node, no_execute_of(object, key));
        if (holds_key(world, object, node, key) && (held || has_reason(object, "NoNodesMatched"))) {
            keeper = object;
        }
        if (!wants || held) {
            continue;
        }
        if (winner != NULL) {
            world_reach(world, "keys that two configs want");
        }
        winner = winner == NULL || is_stronger(object, winner) ? object : winner;
    }
    if (keeper != NULL && (winner == NULL || is_stronger(keeper, winner))) {
        world_reach(world, "keys that a held or unmatched config keeps");
        return;
    }
    const char *expected = winner != NULL ? wish_of(world, winner, key)
                                          : config_key_baseline(key, node, &world->scratch);
    const char *actual = config_key_read(key, node, winner == NULL, &world->scratch);
    if (!string_equal(actual, expected)) {
        world_fail(world, "%s %s of %s is %s, and should be %s, as %s", change_type_name(key.type),
                   key.name, node->name, shown(actual), shown(expected),
                   winner != NULL ? winner->name : "it began");
    }
}

/* Returns whether it is still in force. */
static bool judge_config(struct world *world, const struct object *object)
{
    if (string_list_contains(object->finalizers, CONFIG_FINALIZER) == object->deleting) {
        world_fail(world, "the finalizer of %s is not as it should be", object->name);
    }
    if (object->deleting) {
        return false;
    }
    int64_t matched = (int64_t)count_matches(world, object);
    bool held = has_reason(object, "GuardTripped");
    if (held) {
        world_reach(world, "configs held by their guard");
    }
    if (held && !is_over_limit(world, object)) {
        world_fail(world, "%s is held although it is within its limit", object->name);
    }
    const struct status_condition *ready = status_condition(&object->status, "Ready");
    const struct status_condition *conflict = status_condition(&object->status, "Conflict");
    if (ready == NULL || conflict == NULL ||
        (ready->status == CONDITION_TRUE) != (matched > 0 && !held) ||
        has_reason(object, "NoNodesMatched") != (matched == 0) ||
        status_count(&object->status, "observedGeneration") != object->generation ||
        status_count(&object->status, "matchedCount") != matched ||
        (status_count(&object->status, "appliedCount") < matched) !=
            (held || conflict->status == CONDITION_TRUE)) {
        world_fail(world, "the status of %s is not as it should be", object->name);
    }
    return true;
}

static void judge_settled(struct world *world)
{
    size_t in_force = 0;
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_CONFIG); i++) {
        in_force += judge_config(world, memory_cluster_object_at(world->cluster, KIND_CONFIG, i));
    }
    for (size_t i = 0; i < memory_cluster_count(world->cluster, KIND_NODE); i++) {
        const struct node *node = memory_cluster_node_at(world->cluster, i);
        for (size_t j = 0; j < CONFIG_KEY_COUNT; j++) {
            judge_key(world, node, CONFIG_KEYS[j]);
        }
        if (in_force == 0 && string_map_find(node->annotations, ANNOTATION_OWNERSHIP) != NULL) {
            world_fail(world, "%s keeps a record although every config is deleted", node->name);
        }
    }
    if (in_force == 0) {
        world_reach(world, "clusters left as they began once every config was deleted");
    }
}

static void judge_write(struct world *world, const struct inflight_request *sent,
                        const struct node *before)
{
    if (before == NULL) {
        return;
    }
    const struct node *after = memory_cluster_node(world->cluster, before->name);
    if (labels_get(before->labels, KEPT_LABEL) != NULL &&
        labels_get(after->labels, KEPT_LABEL) == NULL) {
        world_fail(world, "%s loses a label that was to be kept", before->name);
    }
    if (string_map_find(sent->request.patch.annotations, ANNOTATION_OWNERSHIP) != NULL) {
        world_reach(world, "patches for configs");
    }
}

/* A config gives a settled node a new NoExecute key only if, for all that the operator knows, its
 * taints then stay within its limit. */
static void judge_spread(struct world *world, const struct memory_cluster *known,
                         const struct object *object, const struct request *request)
{
    const struct node *before = memory_cluster_node(known, request->target.name);
    struct node after = {.taints = request->patch.taints,
                         .annotations = request->patch.annotations};
    bool spreads = false;
    for (size_t k = 0; k < CONFIG_KEY_COUNT; k++) {
        const struct taint *taint = no_execute_of(object, CONFIG_KEYS[k]);
        spreads |= lacks(before, taint) && !lacks(&after, taint) &&
                   !holds_key(world, object, before, CONFIG_KEYS[k]) &&
                   holds_key(world, object, &after, CONFIG_KEYS[k]);
    }
    if (!spreads || before->created_ms > object->created_ms) {
        return;
    }
    world_reach(world, "NoExecute taints that a guard lets through");
    size_t nodes = memory_cluster_count(known, KIND_NODE);
    size_t affected = 0;
    for (size_t n = 0; n < nodes; n++) {
        const struct node *node = memory_cluster_node_at(known, n);
        bool hit = node == before;
        for (size_t k = 0; k < CONFIG_KEY_COUNT; k++) {
            const struct taint *taint = no_execute_of(object, CONFIG_KEYS[k]);
            hit |= taint != NULL && !lacks(node, taint) && matches(world, object, node);
        }
        affected += hit;
    }
    if (exceeds(object, affected, nodes)) {
        world_fail(world, "%s evicts from %zu of %zu nodes", object->name, affected, nodes);
    }
}

static void judge_request(struct world *world, const struct inflight_request *sent)
{
    const struct request *request = &sent->request;
    if (request->type == REQUEST_PATCH_NODE && !sent->sender->observed_state.synced[KIND_CONFIG] &&
        string_map_find(request->patch.annotations, ANNOTATION_OWNERSHIP) != NULL) {
        world_fail(world, "%s is configured while the watch of configs is down",
                   request->target.name);
    }
    const struct memory_cluster *known = sent->sender->observed_state.cluster;
    bool taints = request->type == REQUEST_PATCH_NODE && request->patch.sets_taints;
    for (size_t i = 0; taints && i < memory_cluster_count(known, KIND_CONFIG); i++) {
        judge_spread(world, known, memory_cluster_object_at(known, KIND_CONFIG, i), request);
    }
}

const struct check CONFIG_INVARIANTS = {
    .judge_request = judge_request,
    .judge_write = judge_write,
    .judge_settled = judge_settled,
    .milestones = {"patches for configs", "NoExecute taints that a guard lets through",
                   "keys that two configs want", "configs held by their guard",
                   "keys that a held or unmatched config keeps",
                   "clusters left as they began once every config was deleted"},
};
