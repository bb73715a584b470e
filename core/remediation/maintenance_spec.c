#include "core/remediation/maintenance_spec.h"

#include "core/model/syntax.h"
#include "core/remediation/decision.h"

enum {
    NAMES_SHOWN = 3
};

bool maintenance_check(const struct object *object, struct error *error)
{
    const struct maintenance *maintenance = object->spec.maintenance;
    const struct selector *selector = &maintenance->policy.selector;
    if (!syntax_check_label_value(object->name, error)) {
        return error_wrap(error, "metadata.name, which is also the value of its taint");
    }
    if ((maintenance->node_names.count > 0) == maintenance->has_selector) {
        return error_set(error, "spec: needs exactly one of nodeNames and nodeSelector");
    }
    if (maintenance->has_selector && selector_is_empty(selector)) {
        return error_set(error, "spec.nodeSelector: must not be empty. To take every node, select "
                                "those where kubernetes.io/hostname exists");
    }
    if (!selector_check(selector, error)) {
        return error_wrap(error, "spec.nodeSelector");
    }
    return maintenance->policy.steps.reboot.limits.timeout_ms != 0 ||
           error_set(error, "spec.timeout: must be longer than 0s");
}

const char *node_maintenance(const struct node *node)
{
    const struct taint *taint = taints_find(node->taints, MAINTENANCE_TAINT_KEY);
    return taint != NULL ? taint->value : NULL;
}

bool maintenance_predates(const struct object *object, const struct node *node)
{
    return object->created_ms != TIME_UNSET && node->created_ms > object->created_ms;
}

bool maintenance_is_done_with(const struct object *object, const char *node_name)
{
    return object->spec.maintenance->action != MAINTENANCE_HOLD &&
           string_list_search(status_list(&object->status, STATUS_DONE_NODES), node_name);
}

enum signal maintenance_signal(const struct object *object, const struct node *node)
{
    const struct maintenance *maintenance = object->spec.maintenance;
    bool is_new = maintenance_predates(object, node);
    if (maintenance->has_selector
            ? is_new || !selector_matches(&maintenance->policy.selector, node->labels)
            : !string_list_search(maintenance->node_names, node->name)) {
        return SIGNAL_UNSELECTED;
    }
    /* A named node that registers anew is held again, but needs no reboot or replacement. */
    bool is_through = (is_new && maintenance->action != MAINTENANCE_HOLD) ||
                      maintenance_is_done_with(object, node->name);
    return is_through ? SIGNAL_CLEARED : SIGNAL_MATCHED;
}

bool maintenance_wants(const struct object *object, const struct node *node)
{
    return object->problem == NULL && !object->deleting &&
           maintenance_signal(object, node) == SIGNAL_MATCHED &&
           !node_is_released(node, object->name);
}

const char *maintenance_describe_unknown(struct string_list names, struct arena *arena)
{
    return arena_format(arena, "spec.nodeNames: there is no node %s",
                        node_names_describe(names, arena));
}

const char *maintenance_describe_overlap(const char *node_name, const struct object *other,
                                         struct arena *arena)
{
    return arena_format(arena, "node %s is already in NodeMaintenance %s", node_name, other->name);
}

const char *node_names_describe(struct string_list names, struct arena *arena)
{
    if (names.count <= NAMES_SHOWN) {
        return arena_join(arena, names, ", ");
    }
    struct string_list shown = {names.items, NAMES_SHOWN};
    return arena_format(arena, "%s and %zu more", arena_join(arena, shown, ", "),
                        names.count - NAMES_SHOWN);
}
