#include "core/overview/release.h"

#include "core/io/reason.h"
#include "core/model/annotations.h"
#include "core/remediation/decision.h"
#include "core/repair/state.h"
#include "core/repair/steps/table.h"
#include "core/view.h"

static bool holds(const struct overview *overview, const struct object *object,
                  const struct node *node)
{
    for (size_t i = 0; i < overview->nodes.count; i++) {
        const struct overview_node *row = &overview->nodes.items[i];
        /* Planned work that still waits for the node is no part of its present trouble. */
        bool counts = !kind_names(object->kind)->planned || row->in_step;
        if (counts && string_equal(row->name, node->name) &&
            reference_equal(row->by, object_reference(object))) {
            return true;
        }
    }
    return taints_find_same(node->taints, &object->spec.policy->taint) != NULL;
}

static bool is_invalid(const struct overview *overview, const struct object *object)
{
    for (size_t i = 0; i < overview->objects.count; i++) {
        const struct overview_object *summary = &overview->objects.items[i];
        if (string_equal(summary->reference.uid, object->uid)) {
            return string_equal(summary->state, reason_name(REASON_INVALID_SPEC));
        }
    }
    return false;
}

struct release_request release_request_for(const struct engine *observer,
                                           const struct overview *overview, const struct node *node,
                                           struct arena *arena)
{
    struct release_request request = {0};
    struct string_list names = {0};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; kind_names(kind)->runs_as_policy && i < view_count(observer, kind);
             i++) {
            const struct object *object = view_object(observer, kind, i);
            bool is_holder = holds(overview, object, node);
            if (is_holder) {
                *ARENA_APPEND(arena, &request.holders) = object;
                request.invalid = is_invalid(overview, object) ? object->name : request.invalid;
            }
            if (is_holder || node_is_released(node, object->name)) {
                *ARENA_APPEND(arena, &names) = object->name;
            }
        }
    }
    request.annotation = names.count > 0 ? arena_join(arena, names, ",") : NULL;
    return request;
}

/* Such as a maintenance that was waiting for the node. The cordon is then that one's too. */
static bool is_repaired_by_another(const struct release_request *request, const struct node *node,
                                   struct arena *arena)
{
    struct repair_state state;
    bool is_others = repair_state_parse(
        STEP_TYPES, string_map_get(node->annotations, ANNOTATION_REPAIR), arena, &state);
    for (size_t i = 0; is_others && i < request->holders.count; i++) {
        is_others = !string_equal(state.owner_uid, request->holders.items[i]->uid);
    }
    return is_others;
}

struct string_list release_remains(const struct release_request *request, const struct node *node,
                                   struct arena *arena)
{
    struct string_list remains = {0};
    for (size_t i = 0; i < request->holders.count; i++) {
        const struct taint *taint = &request->holders.items[i]->spec.policy->taint;
        if (taints_find_same(node->taints, taint) != NULL) {
            *ARENA_APPEND(arena, &remains) =
                arena_format(arena, "the taint %s", taint_describe(arena, taint));
        }
    }
    if (is_repaired_by_another(request, node, arena)) {
        return remains;
    }
    if (string_map_get(node->annotations, ANNOTATION_CORDONED) != NULL) {
        *ARENA_APPEND(arena, &remains) = "the cordon";
    }
    if (string_map_get(node->annotations, ANNOTATION_REPAIR) != NULL) {
        *ARENA_APPEND(arena, &remains) = "the repair";
    }
    return remains;
}
