#include "core/placement/objection.h"

#include "core/base/buffer.h"

static bool is_platform_key(const char *key)
{
    return text_equal(key, "kubernetes.io/os") || text_equal(key, "kubernetes.io/arch");
}

static bool sets_label(const struct placement *policy, const char *key, const char *value)
{
    return policy != NULL && (text_equal(pairs_get(policy->selector.enforced, key), value) ||
                              text_equal(pairs_get(policy->selector.defaults, key), value));
}

static bool allows_label(const struct placement_trial *trial, const char *key, const char *value)
{
    struct allowed_labels allowed = trial->policy->selector.allowed;
    for (size_t i = 0; i < allowed.count; i++) {
        if (text_equal(allowed.items[i].key, key) &&
            (text_list_contains(allowed.items[i].values, PLACEMENT_ANY) ||
             text_list_contains(allowed.items[i].values, value))) {
            return true;
        }
    }
    return !trial->policy->selector.limited || is_platform_key(key) ||
           sets_label(trial->policy, key, value) || sets_label(trial->editor, key, value);
}

static void list_labels(struct buffer *out, struct pairs labels)
{
    for (size_t i = 0; i < labels.count; i++) {
        buffer_format(out, "%s=%s, ", labels.items[i].key, labels.items[i].value);
    }
}

static const char *allowed_labels_text(const struct placement_trial *trial)
{
    CLEANUP(buffer_fini) struct buffer out = {0};
    for (size_t i = 0; i < trial->policy->selector.allowed.count; i++) {
        const struct allowed_label *label = &trial->policy->selector.allowed.items[i];
        buffer_format(&out, "%s in (", label->key);
        for (size_t k = 0; k < label->values.count; k++) {
            buffer_format(&out, "%s%s", k > 0 ? "," : "", label->values.items[k]);
        }
        buffer_append_text(&out, "), ");
    }
    list_labels(&out, trial->policy->selector.enforced);
    list_labels(&out, trial->policy->selector.defaults);
    return arena_format(trial->arena, "%skubernetes.io/os, kubernetes.io/arch", buffer_text(&out));
}

static const char *against_label(const struct placement_trial *trial, struct pair label)
{
    const struct placement *policy = trial->policy;
    const char *enforced = pairs_get(policy->selector.enforced, label.key);
    if (enforced != NULL && !text_equal(enforced, label.value) &&
        trial->request->origin != POD_OF_DAEMON_SET) {
        return arena_format(trial->arena, "nodeSelector %s=%s is not allowed; allowed: %s=%s",
                            label.key, label.value, label.key, enforced);
    }
    const char *annotated = pairs_get(trial->space->node_selector, label.key);
    if (policy->reads_annotations && enforced == NULL && annotated != NULL &&
        !text_equal(annotated, label.value)) {
        return arena_format(trial->arena,
                            "nodeSelector %s=%s conflicts with the namespace's "
                            "annotation " NAMESPACE_NODE_SELECTOR "; allowed: %s=%s",
                            label.key, label.value, label.key, annotated);
    }
    if (!allows_label(trial, label.key, label.value)) {
        return arena_format(trial->arena, "nodeSelector %s=%s is not allowed; allowed: %s",
                            label.key, label.value, allowed_labels_text(trial));
    }
    return NULL;
}

/* Only if the mutating hook was not called, or a later one undid its work. */
static const char *against_omission(const struct placement_trial *trial, struct pairs required)
{
    for (size_t i = 0; i < required.count; i++) {
        if (pairs_find(trial->request->pod.selector, required.items[i].key) == NULL) {
            return arena_format(trial->arena, "nodeSelector must have %s=%s", required.items[i].key,
                                required.items[i].value);
        }
    }
    return NULL;
}

static const char *against_selector(const struct placement_trial *trial)
{
    const struct placement_request *request = trial->request;
    const char *objection = NULL;
    for (size_t i = 0; objection == NULL && i < request->pod.selector.count; i++) {
        struct pair label = request->pod.selector.items[i];
        if (request->before == NULL ||
            !text_equal(pairs_get(request->before->selector, label.key), label.value)) {
            objection = against_label(trial, label);
        }
    }
    if (objection != NULL || request->before != NULL || request->origin == POD_OF_DAEMON_SET) {
        return objection;
    }
    objection = against_omission(trial, trial->policy->selector.enforced);
    if (objection == NULL && trial->policy->reads_annotations) {
        objection = against_omission(trial, trial->space->node_selector);
    }
    return objection;
}

static bool allows_requirement(const struct placement_trial *trial,
                               const struct requirement *requirement, struct requirements old)
{
    bool allowed = text_equal(requirement->operator, "In");
    for (size_t i = 0; allowed && i < requirement->values.count; i++) {
        allowed = allows_label(trial, requirement->key, requirement->values.items[i]);
    }
    for (size_t i = 0; !allowed && i < old.count; i++) {
        allowed = pod_requirement_equal(requirement, &old.items[i]);
    }
    return allowed || is_platform_key(requirement->key);
}

static const char *against_requirements(const struct placement_trial *trial,
                                        struct requirements requirements, struct requirements old)
{
    for (size_t i = 0; i < requirements.count; i++) {
        if (!allows_requirement(trial, &requirements.items[i], old)) {
            struct selector alone = {.expressions = {&requirements.items[i], 1}};
            return arena_format(
                trial->arena,
                "required node affinity \"%s\" is not allowed; allowed, with operator In: %s",
                selector_describe(trial->arena, &alone), allowed_labels_text(trial));
        }
    }
    return NULL;
}

static const char *against_affinity(const struct placement_trial *trial)
{
    const struct placement_request *request = trial->request;
    if (!trial->policy->selector.limited) {
        return NULL;
    }
    struct pod_placement before =
        request->before != NULL ? *request->before : (struct pod_placement){0};
    const char *objection = against_requirements(trial, request->pod.affinity, before.affinity);
    /* A field is how the DaemonSet controller ties each pod to its node. */
    if (objection == NULL && request->origin != POD_OF_DAEMON_SET) {
        objection =
            against_requirements(trial, request->pod.affinity_fields, before.affinity_fields);
    }
    return objection;
}

static void list_tolerations(struct arena *arena, struct buffer *out, struct tolerations list)
{
    for (size_t i = 0; i < list.count; i++) {
        buffer_format(out, "%s, ", toleration_describe(arena, &list.items[i]));
    }
}

static const char *refuse_toleration(const struct placement_trial *trial,
                                     const struct toleration *toleration, const char *by,
                                     struct tolerations allowed)
{
    CLEANUP(buffer_fini) struct buffer out = {0};
    list_tolerations(trial->arena, &out, allowed);
    list_tolerations(trial->arena, &out, trial->policy->tolerations.defaults);
    return arena_format(trial->arena,
                        "toleration %s is not allowed%s; allowed: %sthose that Kubernetes adds",
                        toleration_describe(trial->arena, toleration), by, buffer_text(&out));
}

static bool is_beyond_question(const struct placement_trial *trial,
                               const struct toleration *toleration)
{
    const struct pod_placement *before = trial->request->before;
    return (before != NULL && tolerations_cover(before->tolerations, toleration)) ||
           pod_is_given_toleration(trial->request, toleration) ||
           tolerations_cover(trial->policy->tolerations.defaults, toleration) ||
           (trial->editor != NULL &&
            tolerations_contain(trial->editor->tolerations.defaults, toleration));
}

static const char *against_tolerations(const struct placement_trial *trial)
{
    const struct placement *policy = trial->policy;
    struct tolerations whitelist = trial->space->whitelist;
    for (size_t i = 0; i < trial->request->pod.tolerations.count; i++) {
        const struct toleration *toleration = &trial->request->pod.tolerations.items[i];
        if (is_beyond_question(trial, toleration)) {
            continue;
        }
        if (policy->tolerations.limited &&
            !tolerations_cover(policy->tolerations.allowed, toleration)) {
            return refuse_toleration(trial, toleration, "", policy->tolerations.allowed);
        }
        if (policy->reads_annotations && whitelist.count > 0 &&
            !tolerations_cover(whitelist, toleration)) {
            return refuse_toleration(trial, toleration,
                                     " by the namespace's annotation " NAMESPACE_WHITELIST,
                                     whitelist);
        }
    }
    return NULL;
}

static const char *against_node_name(const struct placement_trial *trial)
{
    const char *node = trial->request->pod.node_name;
    if (trial->request->before != NULL || node[0] == '\0' || !trial->policy->tolerations.limited ||
        trial->policy->allows_node_name) {
        return NULL;
    }
    return arena_format(trial->arena,
                        "nodeName %s is not allowed, since it would skip the node's taints; "
                        "allowed: leaving the choice to the scheduler",
                        node);
}

const char *placement_objection(const struct placement_trial *trial)
{
    const char *objection = against_selector(trial);
    objection = objection != NULL ? objection : against_affinity(trial);
    objection = objection != NULL ? objection : against_tolerations(trial);
    const char *runtime_class = trial->request->pod.runtime_class;
    if (objection != NULL && runtime_class[0] != '\0') {
        return arena_format(trial->arena, "%s (the entries of RuntimeClass %s count as the pod's)",
                            objection, runtime_class);
    }
    return objection != NULL ? objection : against_node_name(trial);
}
