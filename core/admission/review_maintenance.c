/* The verdict on a NodeMaintenance: its own spec, its nodes and the other maintenances. */
#include "core/admission/review.h"

#include "core/base/map.h"
#include "core/remediation/maintenance_spec.h"

static struct string_list unknown_names(struct string_list names, const struct snapshot *snapshot,
                                        struct arena *arena)
{
    CLEANUP(map_fini) struct map known = {0};
    for (size_t i = 0; i < snapshot->nodes.count; i++) {
        map_add(&known, snapshot->nodes.items[i]->name, (void *)snapshot->nodes.items[i]);
    }
    struct string_list unknown = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (map_get(&known, names.items[i]) == NULL) {
            *ARENA_APPEND(arena, &unknown) = names.items[i];
        }
    }
    return unknown;
}

/* NULL if there is none. One of the same name is left to the API server to refuse. */
static const struct object *find_overlapping(const struct object *proposed, const struct node *node,
                                             const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->objects[KIND_MAINTENANCE].count; i++) {
        const struct object *other = snapshot->objects[KIND_MAINTENANCE].items[i];
        struct error ignored;
        if (!string_equal(other->name, proposed->name) && maintenance_wants(other, node) &&
            maintenance_check(other, &ignored)) {
            return other;
        }
    }
    return NULL;
}

/* NULL if it may go ahead. */
static const char *find_refusal(const struct object *proposed, const struct snapshot *snapshot,
                                struct arena *arena)
{
    struct string_list unknown =
        unknown_names(proposed->spec.maintenance->node_names, snapshot, arena);
    if (unknown.count > 0) {
        return maintenance_describe_unknown(unknown, arena);
    }
    bool selects = false;
    for (size_t i = 0; i < snapshot->nodes.count; i++) {
        const struct node *node = snapshot->nodes.items[i];
        if (maintenance_signal(proposed, node) == SIGNAL_UNSELECTED) {
            continue;
        }
        const struct object *other = find_overlapping(proposed, node, snapshot);
        if (other != NULL) {
            return maintenance_describe_overlap(node->name, other, arena);
        }
        selects = true;
    }
    return selects ? NULL : MAINTENANCE_SELECTS_NOTHING;
}

void review_maintenance(struct review *review)
{
    struct error error;
    if (!maintenance_check(review->object, &error)) {
        review_deny(review, "%s", error.message);
    } else if (review->scope != SCOPE_CREATE) {
        return; /* The CRD lets no update change its nodes. */
    } else if (!review->snapshot->synced[KIND_NODE]) {
        review_warn(review, "its nodes were not checked: node-warden's list of them is not "
                            "current. Its status will say if it is refused");
    } else {
        review->response.denial = find_refusal(review->object, review->snapshot, review->arena);
    }
}
