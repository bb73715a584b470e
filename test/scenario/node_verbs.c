/* Commands that change nodes as detectors, admins and other controllers would. */
#include <string.h>

#include "core/model/duration.h"
#include "test/scenario/verbs.h"
#include "test/support/node_edit.h"

/* "key=value", "key" or, with a NULL value, "key-". */
static struct pair parse_pair(struct arena *arena, const char *word)
{
    size_t length = strcspn(word, "=");
    if (word[length] == '\0' && word[length - 1] == '-') {
        return (struct pair){arena_string_sized(arena, word, length - 1), NULL};
    }
    const char *value = word[length] == '=' ? word + length + 1 : "";
    return (struct pair){arena_string_sized(arena, word, length), value};
}

static void set_pairs(struct arena *arena, struct string_map *pairs, struct string_list words)
{
    for (size_t i = 0; i < words.count; i++) {
        struct pair pair = parse_pair(arena, words.items[i]);
        node_set_pair(arena, pairs, pair.key, pair.value);
    }
}

static bool edit_labels(struct scenario_env *env, struct node *node, struct string_list words,
                        struct error *error)
{
    (void)error;
    set_pairs(&env->arena, &node->labels.pairs, words);
    return true;
}

static bool edit_annotations(struct scenario_env *env, struct node *node, struct string_list words,
                             struct error *error)
{
    (void)error;
    set_pairs(&env->arena, &node->annotations, words);
    return true;
}

static bool edit_taints(struct scenario_env *env, struct node *node, struct string_list words,
                        struct error *error)
{
    struct arena *arena = &env->arena;
    for (size_t i = 0; i < words.count; i++) {
        struct string_list parts = words_split(arena, words.items[i], ":");
        struct pair pair = parse_pair(arena, parts.count > 0 ? parts.items[0] : "-");
        if (pair.value == NULL) {
            node_drop_taints(arena, node, pair.key);
            continue;
        }
        struct taint taint = {pair.key, pair.value, parts.count > 1 ? parts.items[1] : "",
                              TIME_UNSET};
        if (!taint_check(&taint, error)) {
            return false;
        }
        node_set_taint(arena, node, taint);
    }
    return true;
}

static bool parse_transition(const struct scenario_env *env, struct string_list words,
                             int64_t *time_ms, struct error *error)
{
    *time_ms = scenario_env_now_ms(env);
    if (words.count == 0) {
        return true;
    }
    if (words.count == 1 && string_equal(words.items[0], "untimed")) {
        *time_ms = TIME_UNSET;
        return true;
    }
    bool ago = words.count == 2 && string_equal(words.items[1], "ago");
    if (!ago && !(words.count == 2 && string_equal(words.items[1], "ahead"))) {
        return error_set(error, "expected \"untimed\", \"DURATION ago\" or \"DURATION ahead\"");
    }
    int64_t distance_ms = 0;
    if (!duration_parse(words.items[0], &distance_ms, error)) {
        return false;
    }
    *time_ms += ago ? -distance_ms : distance_ms;
    return true;
}

static bool edit_condition(struct scenario_env *env, struct node *node, struct string_list words,
                           struct error *error)
{
    struct pair pair = parse_pair(&env->arena, words.items[0]);
    if (pair.value == NULL) {
        node_drop_condition(&env->arena, node, pair.key);
        return true;
    }
    struct node_condition condition = {.type = pair.key,
                                       .status = condition_status_parse(pair.value)};
    if (!parse_transition(env, words_after(words, 1), &condition.transition_ms, error)) {
        return false;
    }
    node_set_condition(&env->arena, node, condition);
    return true;
}

static bool edit_heartbeat(struct scenario_env *env, struct node *node, struct string_list words,
                           struct error *error)
{
    *node = node_copy(&env->arena, node);
    const struct node_condition *found = node_condition(node, words.items[0]);
    int64_t time_ms = 0;
    if (found == NULL) {
        return error_set(error, "%s does not report %s", node->name, words.items[0]);
    }
    if (!parse_transition(env, words_after(words, 1), &time_ms, error)) {
        return false;
    }
    node->conditions.items[found - node->conditions.items].heartbeat_s = node_heartbeat_of(time_ms);
    return true;
}

static bool edit_reason(struct scenario_env *env, struct node *node, struct string_list words,
                        struct error *error)
{
    (void)error;
    struct condition_details details = {0};
    for (size_t i = 0; i < node->details.count; i++) {
        if (!string_equal(node->details.items[i].type, words.items[0])) {
            *ARENA_APPEND(&env->arena, &details) = node->details.items[i];
        }
    }
    *ARENA_APPEND(&env->arena, &details) = (struct condition_detail){
        words.items[0], words.items[1], words_join(&env->arena, words_after(words, 2), " ")};
    node->details = details;
    return true;
}

static bool edit_state(struct scenario_env *env, struct node *node, struct string_list words,
                       struct error *error)
{
    const char *word = words.items[0];
    if (string_equal(word, "created")) {
        return parse_transition(env, words_after(words, 1), &node->created_ms, error);
    }
    if (string_starts_with(word, "boot=")) {
        node->boot_id = word + strlen("boot=");
        return true;
    }
    if (string_equal(word, "deleting")) {
        node->deleting = true;
        return true;
    }
    node->unschedulable = string_equal(word, "cordoned");
    return node->unschedulable || string_equal(word, "uncordoned") ||
           error_set(error, "a node cannot be \"%s\"", word);
}

static bool show_node(struct scenario_env *env, struct node *node, struct string_list words,
                      struct error *error)
{
    (void)words, (void)error;
    struct arena *arena = &env->arena;
    scenario_env_say(env, "%s taints: %s; labels: %s; annotations: %s", node->name,
                     node_describe_taints(arena, node->taints),
                     node_describe_pairs(arena, node->labels.pairs),
                     node_describe_pairs(arena, node->annotations));
    return true;
}

static bool run_nodes(struct scenario_env *env, struct string_list words, struct error *error)
{
    struct string_list names = names_expand(&env->arena, words.items[0]);
    for (size_t i = 0; i < names.count; i++) {
        if (memory_cluster_node(env->simulation.cluster, names.items[i]) != NULL) {
            return error_set(error, "there is a node %s already", names.items[i]);
        }
        struct node node = node_named(names.items[i]);
        set_pairs(&env->arena, &node.labels.pairs, words_after(words, 1));
        memory_cluster_put_node(env->simulation.cluster, &node);
    }
    return true;
}

const struct scenario_verb NODE_VERBS[] = {
    {"nodes", "NODES [LABEL=VALUE...]", 1, .run = run_nodes},
    {"condition", "NODES TYPE=STATUS|TYPE- [untimed|DURATION ago|DURATION ahead]", 2,
     .edit = edit_condition},
    {"heartbeat", "NODES TYPE [DURATION ago]", 2, .edit = edit_heartbeat},
    {"reason", "NODES TYPE REASON [MESSAGE...]", 3, .edit = edit_reason},
    {"node", "NODES created [DURATION ago]|boot=ID|cordoned|uncordoned|deleting", 2,
     .edit = edit_state},
    {"taint", "NODES KEY[=VALUE]:EFFECT|KEY-...", 2, .edit = edit_taints},
    {"label", "NODES KEY=VALUE|KEY-...", 2, .edit = edit_labels},
    {"annotate", "NODES KEY=VALUE|KEY-...", 2, .edit = edit_annotations},
    {"show", "NODES", 1, .edit = show_node},
    {0},
};
