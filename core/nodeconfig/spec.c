#include "core/nodeconfig/spec.h"

#include <string.h>

#include "core/base/instant.h"
#include "core/model/syntax.h"
#include "core/nodeconfig/setting.h"

/* Kubernetes' limit on all the annotations of one object. */
#define ANNOTATIONS_BYTES_MAX ((size_t)256 * 1024)

static bool check_pairs(enum change_type type, struct string_map pairs, struct error *error)
{
    size_t bytes = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        const struct pair *pair = &pairs.items[i];
        if (!setting_check_key(type, pair->key, error)) {
            return false;
        }
        if (type == CHANGE_LABEL && !syntax_check_label_value(pair->value, error)) {
            return error_wrap(error, "%s", pair->key);
        }
        bytes += strlen(pair->key) + strlen(pair->value);
    }
    return bytes <= ANNOTATIONS_BYTES_MAX ||
           error_set(error, "%zu bytes, and a node has room for %zu", bytes, ANNOTATIONS_BYTES_MAX);
}

static bool check_taint(struct taints taints, const struct taint *taint, struct error *error)
{
    if (!taint_check(taint, error)) {
        return false;
    }
    if (!setting_check_key(CHANGE_TAINT, taint->key, error)) {
        return error_wrap(error, "key");
    }
    return taints_find_peer(taints, taint) == taint ||
           error_set(error, "an earlier taint has the same key and effect");
}

static bool check(struct arena *arena, struct node_config *config, struct error *error)
{
    if (!name_patterns_compile(arena, config->match.patterns, &config->names, error)) {
        return error_wrap(error, "spec.match.nodeNamePatterns");
    }
    if (!selector_check(&config->match.selector, error)) {
        return error_wrap(error, "spec.match.nodeSelector");
    }
    if (!check_pairs(CHANGE_LABEL, config->labels, error)) {
        return error_wrap(error, "spec.merge.labels");
    }
    if (!check_pairs(CHANGE_ANNOTATION, config->annotations, error)) {
        return error_wrap(error, "spec.merge.annotations");
    }
    for (size_t i = 0; i < config->taints.count; i++) {
        if (!check_taint(config->taints, &config->taints.items[i], error)) {
            return error_wrap(error, "spec.merge.taints[%zu]", i);
        }
    }
    return true;
}

static void add_pairs(struct arena *arena, struct settings *settings, enum change_type type,
                      struct string_map pairs)
{
    for (size_t i = 0; i < pairs.count; i++) {
        *ARENA_APPEND(arena, settings) =
            (struct setting){type, pairs.items[i].key, .text = pairs.items[i].value};
    }
}

void config_prepare(struct arena *arena, struct node_config *config)
{
    struct error error;
    if (config->problem == NULL && !check(arena, config, &error)) {
        config->problem = arena_string(arena, error.message);
    }
    if (config->problem != NULL) {
        return;
    }
    add_pairs(arena, &config->settings, CHANGE_LABEL, config->labels);
    add_pairs(arena, &config->settings, CHANGE_ANNOTATION, config->annotations);
    for (size_t i = 0; i < config->taints.count; i++) {
        config->taints.items[i].added_ms = TIME_UNSET;
    }
    for (size_t i = 0; i < config->taints.count; i++) {
        const char *key = config->taints.items[i].key;
        if (taints_find(config->taints, key) == &config->taints.items[i]) {
            *ARENA_APPEND(arena, &config->settings) = (struct setting){
                CHANGE_TAINT, key, .taints = taints_with_key(arena, config->taints, key)};
        }
    }
}

enum name_match config_fits_name(const struct node_config *config, const char *name)
{
    if (config->match.by_name) {
        return name_patterns_match(config->names, name);
    }
    return config->match.by_label ? NAME_MATCH_YES : NAME_MATCH_NO;
}

bool config_outranks(const struct object *config, const struct object *other)
{
    if (config->spec.config->priority != other->spec.config->priority) {
        return config->spec.config->priority > other->spec.config->priority;
    }
    return object_is_older_than(config, other);
}

bool config_check_policy_keys(const struct node_config *config, struct string_map policy_keys,
                              struct error *error)
{
    for (size_t i = 0; i < config->taints.count; i++) {
        const struct pair *owned = string_map_find(policy_keys, config->taints.items[i].key);
        if (owned != NULL) {
            return error_set(
                error, "spec.merge.taints[%zu]: key: %s is used by NodeRemediationPolicy \"%s\"", i,
                owned->key, owned->value);
        }
    }
    return true;
}
