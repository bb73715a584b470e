/* The verdict on a NodeConfig: its own spec, the policies' taint keys and its effect on nodes. */
#include "core/admission/review.h"

#include <inttypes.h>
#include <string.h>

#include "core/nodeconfig/guard.h"
#include "core/nodeconfig/ownership.h"
#include "core/nodeconfig/setting.h"
#include "core/nodeconfig/spec.h"
#include "core/remediation/policy_check.h"

/* Whether the key's prefix is this domain or one below it. */
static bool is_under(const char *key, const char *domain)
{
    const char *slash = strchr(key, '/');
    size_t length = strlen(domain);
    if (slash == NULL || (size_t)(slash - key) < length) {
        return false;
    }
    const char *start = slash - length;
    return strncmp(start, domain, length) == 0 && (start == key || start[-1] == '.');
}

/* As the NodeRestriction admission plugin has it. */
static bool kubelet_may_set(const char *label)
{
    static const char *const OWN[] = {
        "kubernetes.io/hostname",
        "kubernetes.io/os",
        "kubernetes.io/arch",
        "beta.kubernetes.io/os",
        "beta.kubernetes.io/arch",
        "beta.kubernetes.io/instance-type",
        "topology.kubernetes.io/zone",
        "topology.kubernetes.io/region",
        "failure-domain.beta.kubernetes.io/zone",
        "failure-domain.beta.kubernetes.io/region",
    };
    return string_list_contains((struct string_list){(const char **)OWN, COUNT_OF(OWN)}, label) ||
           is_under(label, "kubelet.kubernetes.io") || is_under(label, "node.kubernetes.io") ||
           !(is_under(label, "kubernetes.io") || is_under(label, "k8s.io"));
}

/* NULL if there is none. */
static const char *first_label(struct string_map labels, bool settable)
{
    for (size_t i = 0; i < labels.count; i++) {
        if (kubelet_may_set(labels.items[i].key) == settable) {
            return labels.items[i].key;
        }
    }
    return NULL;
}

static void warn_of_self_labelling(struct review *review)
{
    const struct node_config *config = review->object->spec.config;
    const struct selector *selector = &config->match.selector;
    const char *granted = first_label(config->labels, false);
    const char *settable_key = first_label(selector->labels, true);
    for (size_t i = 0; i < selector->expressions.count && settable_key == NULL; i++) {
        const char *key = selector->expressions.items[i].key;
        settable_key = kubelet_may_set(key) ? key : NULL;
    }
    if (granted != NULL && settable_key != NULL) {
        review_warn(review,
                    "a kubelet can give its own node the protected label %s, since it can set the "
                    "selector's label %s",
                    granted, settable_key);
    }
}

static bool selects(const struct node_config *config, const struct node *node)
{
    CLEANUP(arena_fini) struct arena scratch = {0};
    struct managed_keys keys;
    struct error ignored;
    return managed_keys_read(node, &scratch, &keys, &ignored) &&
           selector_matches(&config->match.selector,
                            managed_keys_bare_labels(keys, node, &scratch));
}

static void check_against_nodes(struct review *review)
{
    const struct node_config *config = review->object->spec.config;
    const struct snapshot *snapshot = review->snapshot;
    const char *example = NULL;
    const struct taint *first = NULL;
    bool evicts = missing_no_execute(config->taints, (struct taints){0}) != NULL;
    size_t matched = 0;
    size_t hit = 0;
    for (size_t i = 0; i < snapshot->nodes.count; i++) {
        const struct node *node = snapshot->nodes.items[i];
        enum name_match answer = config_fits_name(config, node->name);
        if (answer == NAME_MATCH_GAVE_UP) {
            review_deny(review,
                        "spec.match.nodeNamePatterns: a pattern takes too many steps on node %s",
                        node->name);
            return;
        }
        if (answer != NAME_MATCH_YES || !evicts || !selects(config, node)) {
            continue;
        }
        matched++;
        const struct taint *taint = missing_no_execute(config->taints, node->taints);
        if (taint != NULL && hit++ == 0) {
            example = node->name;
            first = taint;
        }
    }
    if (first != NULL && config_guard_is_exceeded(config, matched, snapshot->nodes.count)) {
        review_warn(review,
                    "the taint %s will be held back: the config matches %zu of %zu nodes, and "
                    "spec.guard.maxAffectedPercent is %" PRId64,
                    taint_describe(review->arena, first), matched, snapshot->nodes.count,
                    config->guard.max_percent);
    } else if (first != NULL) {
        review_warn(review,
                    "the taint %s will evict the pods that do not tolerate it from %zu node%s, "
                    "such as %s",
                    taint_describe(review->arena, first), hit, string_plural(hit), example);
    } else if (!snapshot->synced[KIND_NODE]) {
        review_warn(review,
                    "the config was not checked against the nodes: node-warden's list of them is "
                    "not current");
    }
}

void review_config(struct review *review)
{
    const struct node_config *config = review->object->spec.config;
    const struct snapshot *snapshot = review->snapshot;
    struct string_map policy_keys = {0};
    for (size_t i = 0; i < snapshot->objects[KIND_POLICY].count; i++) {
        policy_keys_add(review->arena, &policy_keys, snapshot->objects[KIND_POLICY].items[i]);
    }
    struct error error;
    if (config->problem != NULL) {
        review_deny(review, "%s", config->problem);
    } else if (!config_check_policy_keys(config, policy_keys, &error)) {
        review_deny(review, "%s", error.message);
    } else if (review->scope == SCOPE_CREATE && config->taints.count > 0 &&
               !snapshot->synced[KIND_POLICY]) {
        review_deny(review,
                    "cannot tell whether a policy uses one of the taint keys: node-warden's list "
                    "of policies is not current; try again");
        review->response.retriable = true;
    } else {
        check_against_nodes(review);
        warn_of_self_labelling(review);
    }
}
