#include "core/preview/plan.h"

#include <string.h>

#include "core/model/timestamp.h"
#include "core/view.h"

void plan_note_effects(struct plan *plan, struct effects effects, struct arena *arena)
{
    for (size_t i = 0; i < effects.count; i++) {
        if (effects.items[i].type == EFFECT_CHANGED) {
            *ARENA_APPEND(arena, &plan->changes) = change_copy(arena, &effects.items[i].change);
        }
    }
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    int order = strcmp(a->node.name, b->node.name);
    order = order != 0 ? order : (int)a->type - (int)b->type;
    order = order != 0 ? order : strcmp(a->key, b->key);
    order = order != 0 ? order : (int)b->action - (int)a->action; /* Removals first. */
    return order != 0 ? order : strcmp(a->effect, b->effect);
}

/* By Kubernetes' convention a condition is True when something is amiss, and these are not. */
static bool is_warning(enum kind kind, const struct status_condition *condition)
{
    if (string_equal(condition->type, STATUS_READY)) {
        /* A maintenance is not ready for as long as it has work to do. */
        return condition->status != CONDITION_TRUE && !kind_names(kind)->planned;
    }
    if (string_equal(condition->type, STATUS_SIGNAL_PRESENT)) {
        return condition->status == CONDITION_FALSE;
    }
    if (string_equal(condition->type, STATUS_REMEDIATING)) {
        return string_equal(condition->reason, reason_name(REASON_INVALID_SPEC)) ||
               string_equal(condition->reason, reason_name(REASON_GUARD_TRIPPED));
    }
    return condition->status == CONDITION_TRUE;
}

/* Several conditions may give one reason, and the first of them speaks for all. */
static void collect_warnings(struct plan_object *object, struct arena *arena)
{
    struct string_list reasons = {0};
    for (size_t i = 0; i < object->status.conditions.count; i++) {
        const struct status_condition *condition = &object->status.conditions.items[i];
        if (is_warning(object->reference.kind, condition) &&
            !string_list_contains(reasons, condition->reason)) {
            *ARENA_APPEND(arena, &reasons) = condition->reason;
            object->no_signal |= string_equal(condition->type, STATUS_SIGNAL_PRESENT);
            *ARENA_APPEND(arena, &object->warnings) =
                (struct pair){condition->reason, condition->message};
        }
    }
    object->invalid = string_list_contains(reasons, reason_name(REASON_INVALID_SPEC));
}

void plan_conclude(struct plan *plan, const struct engine *engine, struct arena *arena)
{
    LIST_SORT(plan->changes, compare_changes);
    plan->node_count = view_count(engine, KIND_NODE);
    plan->waits = view_waits(engine, arena);
    plan->drains = drain_previews_find(engine, plan->now_ms, arena);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; kind_is_custom(kind) && i < view_count(engine, kind); i++) {
            const struct object *object = view_object(engine, kind, i);
            struct plan_object planned = {.reference = object_reference(object),
                                          .status = view_status(engine, kind, i, SIZE_MAX, arena)};
            collect_warnings(&planned, arena);
            *ARENA_APPEND(arena, &plan->objects) = planned;
        }
    }
}

static const struct wait *find_wait(struct waits waits, const char *node, struct reference by)
{
    for (size_t i = 0; i < waits.count; i++) {
        const struct wait *wait = &waits.items[i];
        if (string_equal(wait->node, node) && reference_equal(wait->by, by)) {
            return wait;
        }
    }
    return NULL;
}

static bool waits_for_room(const struct wait *wait)
{
    return wait != NULL && string_equal(wait->reason, reason_name(REASON_BUDGET_EXHAUSTED));
}

static void replace_conclusion(struct explanation *explanation, const char *summary,
                               const char *next)
{
    explanation->summary = summary;
    for (size_t i = 0; i < explanation->facts.count; i++) {
        struct pair *fact = &explanation->facts.items[i];
        fact->value = string_equal(fact->key, "next") ? next : fact->value;
    }
}

void plan_amend_explanations(struct explanations explanations, const char *node,
                             struct waits before, struct waits after, struct arena *arena)
{
    for (size_t i = 0; i < explanations.count; i++) {
        struct explanation *explanation = &explanations.items[i];
        const struct wait *was = find_wait(before, node, explanation->by);
        const struct wait *wait = find_wait(after, node, explanation->by);
        if (waits_for_room(was) && wait == NULL) {
            replace_conclusion(explanation, "due to be tainted",
                               "the taint is added now, since other nodes are released");
        } else if (waits_for_room(wait) &&
                   (was == NULL || !string_equal(was->detail, wait->detail))) {
            bool timed = wait->until_ms != TIME_NEVER;
            replace_conclusion(explanation, "not tainted, held back (BudgetExhausted)",
                               arena_format(arena, "after what is due now it is %s%s%s",
                                            wait->detail,
                                            timed ? "; the schedule makes room at " : "",
                                            timed ? timestamp_format(wait->until_ms, 0).text : ""));
        }
    }
}

bool plan_check_update(const struct object *current, const struct object *next, struct error *error)
{
    if (current->kind == KIND_MAINTENANCE &&
        !maintenance_asks_the_same(current->spec.maintenance, next->spec.maintenance)) {
        return error_set(error,
                         "the nodes and the action of maintenance %s cannot be changed; create "
                         "another maintenance",
                         current->name);
    }
    if (current->kind != KIND_POLICY ||
        taint_equal(&current->spec.policy->taint, &next->spec.policy->taint)) {
        return true;
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    return error_set(error,
                     "spec.remediations.taint: policy %s already has the taint %s, which cannot be "
                     "changed; delete the policy and create it again",
                     current->name, taint_describe(&arena, &current->spec.policy->taint));
}

bool plan_check_count(enum kind kind, size_t count, struct error *error)
{
    size_t limit = kind_names(kind)->limit;
    return count <= limit || error_set(error, "more than %zu %s, which is the limit", limit,
                                       kind_names(kind)->plural);
}
