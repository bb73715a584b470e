#include "core/model/node.h"

#include "core/base/instant.h"

uint32_t node_heartbeat_of(int64_t time_ms)
{
    return time_ms == TIME_UNSET ? 0
                                 : (uint32_t)max_i64(1, min_i64(time_ms / SECOND_MS, UINT32_MAX));
}

const struct node_condition *node_condition(const struct node *node, const char *type)
{
    for (size_t i = 0; i < node->conditions.count; i++) {
        if (string_equal(node->conditions.items[i].type, type)) {
            return &node->conditions.items[i];
        }
    }
    return NULL;
}

struct condition_detail node_condition_detail(const struct node *node, const char *type)
{
    for (size_t i = 0; i < node->details.count; i++) {
        if (string_equal(node->details.items[i].type, type)) {
            return node->details.items[i];
        }
    }
    return (struct condition_detail){type, "", ""};
}

int64_t node_boot_hash(const struct node *node)
{
    return NODE_BOOT_UNKNOWN +
           (node->boot_id != NULL ? 1 + (int64_t)(string_hash(node->boot_id) >> 16U) : 0);
}

bool node_is_ready(const struct node *node)
{
    const struct node_condition *ready = node_condition(node, NODE_READY);
    return ready != NULL && ready->status == CONDITION_TRUE;
}

bool node_is_control_plane(const struct node *node)
{
    return labels_get(node->labels, "node-role.kubernetes.io/control-plane") != NULL ||
           labels_get(node->labels, "node-role.kubernetes.io/master") != NULL;
}

const char *node_value(const struct node *node, enum change_type type, const char *key)
{
    assert(type == CHANGE_LABEL || type == CHANGE_ANNOTATION);
    return type == CHANGE_LABEL ? labels_get(node->labels, key)
                                : string_map_get(node->annotations, key);
}

static bool conditions_equal(struct node_conditions a, struct node_conditions b)
{
    if (a.count != b.count) {
        return false;
    }
    for (size_t i = 0; i < a.count; i++) {
        if (a.items[i].status != b.items[i].status ||
            a.items[i].transition_ms != b.items[i].transition_ms ||
            !string_equal(a.items[i].type, b.items[i].type)) {
            return false;
        }
    }
    return true;
}

static bool details_equal(struct condition_details a, struct condition_details b)
{
    bool equal = a.count == b.count;
    for (size_t i = 0; equal && i < a.count; i++) {
        equal = string_equal(a.items[i].type, b.items[i].type) &&
                string_equal(a.items[i].reason, b.items[i].reason) &&
                string_equal(a.items[i].message, b.items[i].message);
    }
    return equal;
}

bool node_equal(const struct node *a, const struct node *b)
{
    return string_equal(a->name, b->name) && string_equal(a->uid, b->uid) &&
           string_equal(a->provider_id, b->provider_id) && a->created_ms == b->created_ms &&
           string_equal(a->boot_id, b->boot_id) && details_equal(a->details, b->details) &&
           a->deleting == b->deleting && a->unschedulable == b->unschedulable &&
           conditions_equal(a->conditions, b->conditions) && taints_equal(a->taints, b->taints) &&
           labels_equal(a->labels, b->labels) && string_map_equal(a->annotations, b->annotations);
}

struct node node_copy(struct arena *arena, const struct node *node)
{
    struct node copy = *node;
    ARENA_COPY_STRINGS(arena, &copy.name, &copy.uid, &copy.resource_version, &copy.provider_id,
                       &copy.boot_id);
    copy.labels = labels_of(string_map_copy(arena, labels_to_string_map(arena, node->labels)));
    copy.annotations = string_map_copy(arena, node->annotations);
    copy.taints = taints_copy(arena, node->taints);
    copy.conditions = (struct node_conditions){0};
    for (size_t i = 0; i < node->conditions.count; i++) {
        struct node_condition own = node->conditions.items[i];
        own.type = arena_string(arena, own.type);
        *ARENA_APPEND(arena, &copy.conditions) = own;
    }
    copy.details = (struct condition_details){0};
    for (size_t i = 0; i < node->details.count; i++) {
        struct condition_detail own = node->details.items[i];
        ARENA_COPY_STRINGS(arena, &own.type, &own.reason, &own.message);
        *ARENA_APPEND(arena, &copy.details) = own;
    }
    return copy;
}
