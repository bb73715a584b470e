#include "core/placement/violations.h"

#include "core/base/buffer.h"

static bool is_platform_key(const char *key)
{
    return string_equal(key, "kubernetes.io/os") || string_equal(key, "kubernetes.io/arch");
}

static bool sets_label(const struct placement *policy, const char *key, const char *value)
{
    return policy != NULL && (string_equal(string_map_get(policy->selector.enforced, key), value) ||
                              string_equal(string_map_get(policy->selector.defaults, key), value));
}

static bool allows_label(const struct placement_check *check, const char *key, const char *value)
{
    struct allowed_labels allowed = check->policy->selector.allowed;
    for (size_t i = 0; i < allowed.count; i++) {
        if (string_equal(allowed.items[i].key, key) &&
            (string_list_contains(allowed.items[i].values, PLACEMENT_ANY) ||
             string_list_contains(allowed.items[i].values, value))) {
            return true;
        }
    }
    return !check->policy->selector.limited || is_platform_key(key) ||
           sets_label(check->policy, key, value) || sets_label(check->editor, key, value);
}

static void list_labels(struct buffer *out, struct string_map labels)
{
    for (size_t i = 0; i < labels.count; i++) {
        buffer_format(out, "%s=%s, ", labels.items[i].key, labels.items[i].value);
    }
}

static const char *allowed_labels_text(const struct placement_check *check)
{
    const struct placement *policy = check->policy;
    CLEANUP(buffer_fini) struct buffer out = {0};
    for (size_t i = 0; i < policy->selector.allowed.count; i++) {
        const struct allowed_label *label = &policy->selector.allowed.items[i];
        buffer_format(&out, "%s in (%s), ", label->key,
                      arena_join(check->arena, label->values, ","));
    }
    list_labels(&out, policy->selector.enforced);
    list_labels(&out, policy->selector.defaults);
    return arena_format(check->arena, "%skubernetes.io/os, kubernetes.io/arch",
                        buffer_string(&out));
}

static const char *against_label(const struct placement_check *check, struct pair label)
{
    const struct placement *policy = check->policy;
    const char *enforced = string_map_get(policy->selector.enforced, label.key);
    if (enforced != NULL && !string_equal(enforced, label.value) &&
        check->request->origin != POD_OF_DAEMON_SET) {
        return arena_format(check->arena, "nodeSelector %s=%s is not allowed; allowed: %s=%s",
                            label.key, label.value, label.key, enforced);
    }
    const char *annotated = string_map_get(check->namespace->node_selector, label.key);
    if (policy->reads_annotations && enforced == NULL && annotated != NULL &&
        !string_equal(annotated, label.value)) {
        return arena_format(check->arena,
                            "nodeSelector %s=%s conflicts with the namespace's "
                            "annotation " NAMESPACE_NODE_SELECTOR "; allowed: %s=%s",
                            label.key, label.value, label.key, annotated);
    }
    if (!allows_label(check, label.key, label.value)) {
        return arena_format(check->arena, "nodeSelector %s=%s is not allowed; allowed: %s",
                            label.key, label.value, allowed_labels_text(check));
    }
    return NULL;
}

/* Only if the mutating hook was not called, or a later one undid its work. */
static const char *against_omission(const struct placement_check *check, struct string_map required)
{
    for (size_t i = 0; i < required.count; i++) {
        if (string_map_find(check->request->pod.selector, required.items[i].key) == NULL) {
            return arena_format(check->arena, "nodeSelector must have %s=%s", required.items[i].key,
                                required.items[i].value);
        }
    }
    return NULL;
}

static const char *against_selector(const struct placement_check *check)
{
    const struct placement_request *request = check->request;
    const char *violation = NULL;
    for (size_t i = 0; violation == NULL && i < request->pod.selector.count; i++) {
        struct pair label = request->pod.selector.items[i];
        if (request->before == NULL ||
            !string_equal(string_map_get(request->before->selector, label.key), label.value)) {
            violation = against_label(check, label);
        }
    }
    if (violation != NULL || request->before != NULL || request->origin == POD_OF_DAEMON_SET) {
        return violation;
    }
    violation = against_omission(check, check->policy->selector.enforced);
    if (violation == NULL && check->policy->reads_annotations) {
        violation = against_omission(check, check->namespace->node_selector);
    }
    return violation;
}

static bool allows_requirement(const struct placement_check *check,
                               const struct requirement *requirement, struct requirements old)
{
    bool allowed = string_equal(requirement->operator, "In");
    for (size_t i = 0; allowed && i < requirement->values.count; i++) {
        allowed = allows_label(check, requirement->key, requirement->values.items[i]);
    }
    for (size_t i = 0; !allowed && i < old.count; i++) {
        allowed = pod_requirement_equal(requirement, &old.items[i]);
    }
    return allowed || is_platform_key(requirement->key);
}

static const char *against_requirements(const struct placement_check *check,
                                        struct requirements requirements, struct requirements old)
{
    for (size_t i = 0; i < requirements.count; i++) {
        if (!allows_requirement(check, &requirements.items[i], old)) {
            struct selector alone = {.expressions = {&requirements.items[i], 1}};
            return arena_format(
                check->arena,
                "required node affinity \"%s\" is not allowed; allowed, with operator In: %s",
                selector_describe(check->arena, &alone), allowed_labels_text(check));
        }
    }
    return NULL;
}

static const char *against_affinity(const struct placement_check *check)
{
    const struct placement_request *request = check->request;
    if (!check->policy->selector.limited) {
        return NULL;
    }
    struct pod_placement before =
        request->before != NULL ? *request->before : (struct pod_placement){0};
    const char *violation = against_requirements(check, request->pod.affinity, before.affinity);
    /* A field is how the DaemonSet controller ties each pod to its node. */
    if (violation == NULL && request->origin != POD_OF_DAEMON_SET) {
        violation =
            against_requirements(check, request->pod.affinity_fields, before.affinity_fields);
    }
    return violation;
}

static void list_tolerations(struct arena *arena, struct buffer *out, struct tolerations list)
{
    for (size_t i = 0; i < list.count; i++) {
        buffer_format(out, "%s, ", toleration_describe(arena, &list.items[i]));
    }
}

static const char *refuse_toleration(const struct placement_check *check,
                                     const struct toleration *toleration, const char *by,
                                     struct tolerations allowed)
{
    CLEANUP(buffer_fini) struct buffer out = {0};
    list_tolerations(check->arena, &out, allowed);
    list_tolerations(check->arena, &out, check->policy->tolerations.defaults);
    return arena_format(check->arena,
                        "toleration %s is not allowed%s; allowed: %sthose that Kubernetes adds",
                        toleration_describe(check->arena, toleration), by, buffer_string(&out));
}

static bool is_always_allowed(const struct placement_check *check,
                              const struct toleration *toleration)
{
    const struct pod_placement *before = check->request->before;
    return (before != NULL && tolerations_cover(before->tolerations, toleration)) ||
           pod_is_given_toleration(check->request, toleration) ||
           tolerations_cover(check->policy->tolerations.defaults, toleration) ||
           (check->editor != NULL &&
            tolerations_contain(check->editor->tolerations.defaults, toleration));
}

static const char *against_tolerations(const struct placement_check *check)
{
    const struct placement *policy = check->policy;
    struct tolerations whitelist = check->namespace->whitelist;
    for (size_t i = 0; i < check->request->pod.tolerations.count; i++) {
        const struct toleration *toleration = &check->request->pod.tolerations.items[i];
        if (is_always_allowed(check, toleration)) {
            continue;
        }
        if (policy->tolerations.limited &&
            !tolerations_cover(policy->tolerations.allowed, toleration)) {
            return refuse_toleration(check, toleration, "", policy->tolerations.allowed);
        }
        if (policy->reads_annotations && whitelist.count > 0 &&
            !tolerations_cover(whitelist, toleration)) {
            return refuse_toleration(check, toleration,
                                     " by the namespace's annotation " NAMESPACE_WHITELIST,
                                     whitelist);
        }
    }
    return NULL;
}

static const char *against_node_name(const struct placement_check *check)
{
    const char *node = check->request->pod.node_name;
    if (check->request->before != NULL || node[0] == '\0' || !check->policy->tolerations.limited ||
        check->policy->allows_node_name) {
        return NULL;
    }
    return arena_format(check->arena,
                        "nodeName %s is not allowed, since it would skip the node's taints; "
                        "allowed: leaving the choice to the scheduler",
                        node);
}

const char *placement_violation(const struct placement_check *check)
{
    const char *violation = against_selector(check);
    violation = violation != NULL ? violation : against_affinity(check);
    violation = violation != NULL ? violation : against_tolerations(check);
    const char *runtime_class = check->request->pod.runtime_class;
    if (violation != NULL && runtime_class[0] != '\0') {
        return arena_format(check->arena, "%s (the entries of RuntimeClass %s count as the pod's)",
                            violation, runtime_class);
    }
    return violation != NULL ? violation : against_node_name(check);
}
