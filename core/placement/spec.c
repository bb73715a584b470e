#include "core/placement/spec.h"

#include <string.h>

#include "core/model/syntax.h"
#include "core/placement/pod.h"

static bool check_each_or_any(struct string_list texts, bool (*check)(const char *, struct error *),
                              struct error *error)
{
    for (size_t i = 0; i < texts.count; i++) {
        if (!string_equal(texts.items[i], PLACEMENT_ANY) && !check(texts.items[i], error)) {
            return false;
        }
    }
    return true;
}

static bool check_selector_rules(const struct placement *placement, struct error *error)
{
    if (!check_each_or_any(placement->selector.removed, syntax_check_qualified_name, error)) {
        return error_wrap(error, "nodeSelector.remove");
    }
    if (!selector_check_labels(placement->selector.defaults, error)) {
        return error_wrap(error, "nodeSelector.default");
    }
    if (!selector_check_labels(placement->selector.enforced, error)) {
        return error_wrap(error, "nodeSelector.enforce");
    }
    for (size_t i = 0; i < placement->selector.allowed.count; i++) {
        const struct allowed_label *label = &placement->selector.allowed.items[i];
        if (!syntax_check_qualified_name(label->key, error) ||
            !check_each_or_any(label->values, syntax_check_label_value, error)) {
            return error_wrap(error, "nodeSelector.allowed");
        }
    }
    return true;
}

static bool check_tolerations(struct tolerations tolerations, const char *field,
                              struct error *error)
{
    for (size_t i = 0; i < tolerations.count; i++) {
        if (!toleration_check(&tolerations.items[i], error)) {
            return error_wrap(error, "tolerations.%s[%zu]", field, i);
        }
    }
    return true;
}

static bool compile_match(struct arena *arena, struct placement *placement, struct error *error)
{
    if (!name_patterns_compile(arena, placement->match.patterns, &placement->compiled, error)) {
        return error_wrap(error, "match.namespaceNamePatterns");
    }
    return selector_check(&placement->match.selector, error) ||
           error_wrap(error, "match.namespaceSelector");
}

void placement_prepare(struct arena *arena, struct placement *placement)
{
    struct error error;
    bool compiled = compile_match(arena, placement, &error);
    bool valid = compiled && check_selector_rules(placement, &error) &&
                 check_tolerations(placement->tolerations.defaults, "default", &error) &&
                 check_tolerations(placement->tolerations.allowed, "allowed", &error);
    placement->matches_nothing |= !compiled;
    if (!valid && placement->problem == NULL) {
        placement->problem = arena_string(arena, error.message);
    }
}

bool placement_reads_namespaces(const struct placement *placement)
{
    return !placement->matches_nothing &&
           (placement->reads_annotations || !selector_is_empty(&placement->match.selector));
}

bool placement_check_standalone(const struct placement *placement, struct error *error)
{
    if (placement->problem != NULL) {
        return error_set(error, "InvalidSpec: %s", placement->problem);
    }
    return !placement_reads_namespaces(placement) ||
           error_set(error, "%s needs a cluster, to read namespaces from",
                     placement->reads_annotations ? "spec.namespaceAnnotations"
                                                  : "spec.match.namespaceSelector");
}

bool namespace_is_system(const struct namespace_facts *namespace)
{
    return string_equal(namespace->name, "kube-system") ||
           string_equal(string_map_get(namespace->labels, NAMESPACE_PLACEMENT_LABEL), "fail-open");
}

static enum name_match match_patterns(const struct placement *placement, const char *name)
{
    if (placement->matches_nothing) {
        return NAME_MATCH_NO;
    }
    return placement->compiled.count > 0 ? name_patterns_match(placement->compiled, name)
                                         : NAME_MATCH_YES;
}

enum name_match placement_matches_name(const struct placement *placement,
                                       const struct namespace_facts *namespace)
{
    return namespace_is_system(namespace) &&
                   !string_list_contains(placement->match.patterns, namespace->name)
               ? NAME_MATCH_NO
               : match_patterns(placement, namespace->name);
}

enum name_match placement_matches(const struct placement *placement,
                                  const struct namespace_facts *namespace)
{
    return selector_matches(&placement->match.selector, labels_of(namespace->labels))
               ? placement_matches_name(placement, namespace)
               : NAME_MATCH_NO;
}

bool placement_spares(const struct placement *placement, const struct namespace_facts *namespace)
{
    return namespace_is_system(namespace) &&
           placement_matches_name(placement, namespace) == NAME_MATCH_NO &&
           selector_matches(&placement->match.selector, labels_of(namespace->labels)) &&
           match_patterns(placement, namespace->name) == NAME_MATCH_YES;
}

bool placement_outranks(const struct placement *placement, const struct placement *other)
{
    if (placement->priority != other->priority) {
        return placement->priority > other->priority;
    }
    return strcmp(placement->name, other->name) < 0;
}

bool placement_parse_node_selector(struct arena *arena, const char *text,
                                   struct string_map *selector, struct error *error)
{
    *selector = (struct string_map){0};
    for (bool more = text[0] != '\0'; more;) {
        const char *end = text + strcspn(text, ",");
        const char *equals = memchr(text, '=', (size_t)(end - text));
        if (equals == NULL) {
            const char *entry = arena_string_trimmed(arena, text, end);
            return error_set(error, "\"%.*s\" is not key=value", (int)string_fit(entry, 80), entry);
        }
        struct pair label = {arena_string_trimmed(arena, text, equals),
                             arena_string_trimmed(arena, equals + 1, end)};
        if (!selector_check_labels((struct string_map){&label, 1}, error)) {
            return false;
        }
        string_map_put(arena, selector, label.key, label.value);
        if (selector->count > PLACEMENT_ENTRIES_MAX) {
            return error_set(error, "more than %d entries", PLACEMENT_ENTRIES_MAX);
        }
        more = *end == ',';
        text = end + 1;
    }
    return true;
}
