#include "core/overview/overview.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/map.h"
#include "core/io/reason.h"
#include "core/model/duration.h"
#include "core/overview/control.h"
#include "core/repair/state.h"
#include "core/repair/steps/drain.h"
#include "core/view.h"

static const struct lease *last_renewed(struct leases leases)
{
    const struct lease *last = NULL;
    for (const struct lease *lease = leases.items; lease < leases.items + leases.count; lease++) {
        if (lease->holder[0] != '\0' && lease->renewed_ms != TIME_UNSET &&
            (last == NULL || lease->renewed_ms > last->renewed_ms)) {
            last = lease;
        }
    }
    return last;
}

struct leader leader_of(struct leases leases, int64_t now_ms, struct arena *arena)
{
    if (leases.count == 0) {
        return (struct leader){LEADER_NO_LEASE, "",
                               "there is no Lease, so no operator runs with --leader-elect"};
    }
    const struct lease *lease = last_renewed(leases);
    if (lease == NULL) {
        return (struct leader){LEADER_RELEASED, "",
                               arena_format(arena,
                                            "no operator holds the Lease in %s, so nothing is "
                                            "tainted, repaired or released",
                                            leases.items[0].namespace)};
    }
    int64_t age_ms = now_ms - lease->renewed_ms;
    if (age_ms / SECOND_MS <= lease->duration_s) {
        return (struct leader){LEADER_LIVE, lease->holder,
                               arena_format(arena, "%s leads", lease->holder)};
    }
    return (struct leader){LEADER_EXPIRED, lease->holder,
                           arena_format(arena,
                                        "%s last renewed the Lease in %s %s ago, so nothing is "
                                        "tainted, repaired or released",
                                        lease->holder, lease->namespace,
                                        duration_format_seconds(age_ms).text)};
}

/* The nodes of one object, while they are collected. */
struct rows {
    struct reference by;
    struct map by_name;
};

static struct overview_node *row_for(struct rows *rows, const char *name)
{
    struct overview_node *row = map_entry(&rows->by_name, name, sizeof *row);
    if (row->name == NULL) {
        *row = (struct overview_node){
            name, rows->by, "Due", "", TIME_UNSET, TIME_NEVER, .urgency = URGENCY_NONE};
    }
    return row;
}

static void add_listed(struct rows *rows, const struct status *status)
{
    struct string_list pending = status_list(status, "pendingNodes");
    for (size_t i = 0; i < pending.count; i++) {
        row_for(rows, pending.items[i])->message = "the taint is due now";
    }
    struct string_list waiting = status_list(status, "waitingNodes");
    for (size_t i = 0; i < waiting.count; i++) {
        row_for(rows, waiting.items[i])->message = "its turn has come";
    }
    struct string_list tainted = status_list(status, "remediatedNodes");
    for (size_t i = 0; i < tainted.count; i++) {
        struct overview_node *row = row_for(rows, tainted.items[i]);
        row->tainted = true;
        row->state = "Tainted";
        row->message = "until it has recovered";
    }
}

static void add_waits(struct rows *rows, struct waits waits)
{
    for (const struct wait *wait = waits.items; wait < waits.items + waits.count; wait++) {
        if (reference_equal(wait->by, rows->by)) {
            struct overview_node *row = row_for(rows, wait->node);
            row->state = wait->reason;
            row->message = wait->detail;
            row->until_ms = wait->until_ms;
            if (string_equal(wait->reason, reason_name(REASON_AWAITING_RELEASE))) {
                row->urgency = URGENCY_OTHER;
            }
        }
    }
}

/* The node's own record gives the step. What the step waits for is known only to the operator that
 * runs it, which says so in the stored status. */
static void add_repairs(struct rows *rows, const struct status *status, const struct status *stored)
{
    for (size_t i = 0; i < status->repairs.count; i++) {
        const struct status_repair *repair = &status->repairs.items[i];
        struct overview_node *row = row_for(rows, repair->node);
        row->in_step = !status_repair_is_waiting(repair);
        row->tainted |= kind_names(rows->by.kind)->planned; /* No remediatedNodes lists it. */
        if (row->in_step || string_equal(row->state, "Tainted") ||
            string_equal(row->state, "Due")) {
            row->state = repair->step;
            row->message = repair->message;
            row->since_ms = row->in_step ? repair->since_ms : TIME_UNSET;
            row->until_ms = TIME_NEVER;
        }
        if (string_equal(repair->step, PHASE_FAILED.name)) {
            row->urgency = URGENCY_REPAIR_FAILED;
        }
    }
    for (size_t i = 0; i < stored->repairs.count; i++) {
        const struct status_repair *report = &stored->repairs.items[i];
        struct overview_node *row = map_get(&rows->by_name, report->node);
        if (row != NULL && string_equal(row->state, report->step) && report->message[0] != '\0') {
            row->message = report->message;
            row->is_reported = true;
            row->urgency = report->blocked ? URGENCY_REPAIR_BLOCKED : row->urgency;
        }
    }
}

static void add_nodes(struct overview *overview, const struct plan_object *object,
                      const struct status *stored, struct waits waits, struct arena *arena)
{
    struct rows rows = {.by = object->reference};
    add_listed(&rows, &object->status);
    add_waits(&rows, waits);
    add_repairs(&rows, &object->status, stored);
    size_t cursor = 0; /* The caller sorts them. */
    for (const struct overview_node *row; (row = map_next(&rows.by_name, &cursor)) != NULL;) {
        *ARENA_APPEND(arena, &overview->nodes) = *row;
    }
    map_free_entries(&rows.by_name);
}

/* A node that is held back is the policy at work, and has a row of its own. */
static enum urgency urgency_of(const struct plan_object *object, const char *reason)
{
    if (status_gives_reason(&object->status, STATUS_STALLED, reason)) {
        return URGENCY_STALLED;
    }
    if (string_equal(reason, reason_name(REASON_GUARD_TRIPPED))) {
        return URGENCY_GUARD_TRIPPED;
    }
    return status_gives_reason(&object->status, STATUS_HELD_BACK, reason) ? URGENCY_NONE
                                                                          : URGENCY_OTHER;
}

static struct overview_object summarise(const struct plan_object *object, bool paused,
                                        struct arena *arena)
{
    const struct status *status = &object->status;
    const struct status_condition *ready = status_condition(status, STATUS_READY);
    struct overview_object summary = {object->reference, ready != NULL ? ready->reason : "Unknown",
                                      ready != NULL ? ready->message : "", .paused = paused};
    if (object->reference.kind == KIND_POLICY && !object->invalid) {
        if (status_gives_reason(status, STATUS_REMEDIATING, reason_name(REASON_GUARD_TRIPPED))) {
            summary.state = reason_name(REASON_GUARD_TRIPPED);
        }
        summary.message = arena_format(
            arena, "%" PRId64 " selected, %" PRId64 " matched, %" PRId64 " tainted",
            status_count(status, "selectedCount"), status_count(status, "matchedCount"),
            status_count(status, "remediatedCount"));
        int64_t silent = status_count(status, "unknownCount");
        if (silent > 0) {
            summary.message =
                arena_format(arena, "%s, %" PRId64 " with no signal", summary.message, silent);
        }
    }
    return summary;
}

const char *overview_object_state(const struct overview_object *object, struct arena *arena)
{
    return object->paused && !string_equal(object->state, STATUS_REASON_PAUSED)
               ? arena_format(arena, STATUS_REASON_PAUSED ",%s", object->state)
               : object->state;
}

static void add_object(struct overview *overview, const struct plan_object *object,
                       const struct object *stored, struct arena *arena)
{
    struct overview_object summary = summarise(object, control_is_paused(stored), arena);
    for (size_t i = 0; i < object->warnings.count; i++) {
        const struct pair *warning = &object->warnings.items[i];
        enum urgency urgency = urgency_of(object, warning->key);
        if (urgency != URGENCY_NONE) {
            summary.has_problem = true;
            *ARENA_APPEND(arena, &overview->problems) = (struct overview_problem){
                urgency, warning->key, NULL, object->reference, warning->value};
        }
    }
    *ARENA_APPEND(arena, &overview->objects) = summary;
}

static int rank_of(const struct overview_node *node)
{
    int progress = node->in_step ? 0 : 2 - (int)node->tainted;
    return (int)node->urgency * 3 + progress;
}

static int compare_nodes(const void *left, const void *right)
{
    const struct overview_node *a = left;
    const struct overview_node *b = right;
    int order = rank_of(a) - rank_of(b);
    order = order != 0 ? order : strcmp(a->name, b->name);
    order = order != 0 ? order : (int)a->by.kind - (int)b->by.kind;
    return order != 0 ? order : strcmp(a->by.name, b->by.name);
}

static void add_node_problems(struct overview *overview, struct arena *arena)
{
    for (size_t i = 0; i < overview->nodes.count; i++) {
        const struct overview_node *node = &overview->nodes.items[i];
        const char *reason = node->state;
        if (node->urgency == URGENCY_REPAIR_FAILED) {
            reason = reason_name(REASON_REPAIR_FAILED);
        } else if (node->urgency == URGENCY_REPAIR_BLOCKED) {
            bool drains = string_equal(node->state, DRAIN_DRAINING);
            reason = reason_name(drains ? REASON_DRAIN_BLOCKED : REASON_REPAIR_BLOCKED);
        }
        if (node->urgency != URGENCY_NONE) {
            *ARENA_APPEND(arena, &overview->problems) = (struct overview_problem){
                node->urgency, reason, node->name, node->by, node->message};
        }
    }
}

static void order_problems(struct overview_problems *problems, struct arena *arena)
{
    struct overview_problems firsts = {0};
    struct overview_problems repeats = {0};
    struct string_list reasons = {0};
    for (enum urgency urgency = 0; urgency < URGENCY_NONE; urgency++) {
        for (size_t i = 0; i < problems->count; i++) {
            const struct overview_problem *problem = &problems->items[i];
            if (problem->urgency == urgency && string_list_contains(reasons, problem->reason)) {
                *ARENA_APPEND(arena, &repeats) = *problem;
            } else if (problem->urgency == urgency) {
                *ARENA_APPEND(arena, &reasons) = problem->reason;
                *ARENA_APPEND(arena, &firsts) = *problem;
            }
        }
    }
    for (size_t i = 0; i < repeats.count; i++) {
        *ARENA_APPEND(arena, &firsts) = repeats.items[i];
    }
    *problems = firsts;
}

/* A pause of everything is for an incident, and is easily forgotten after it. */
static bool are_all_policies_paused(const struct engine *observer)
{
    size_t count = view_count(observer, KIND_POLICY);
    bool all = count > 0;
    for (size_t i = 0; i < count; i++) {
        all &= control_is_paused(view_object(observer, KIND_POLICY, i));
    }
    return all;
}

struct overview overview_of(const struct engine *observer, struct leader leader, int64_t now_ms,
                            struct arena *arena)
{
    struct plan plan = {.now_ms = now_ms};
    plan_conclude(&plan, observer, arena);
    struct overview overview = {now_ms, plan.node_count, .leader = leader};
    if (leader.state != LEADER_LIVE && leader.state != LEADER_UNKNOWN) {
        *ARENA_APPEND(arena, &overview.problems) =
            (struct overview_problem){URGENCY_NO_LEADER, "NoLeader", .message = leader.message};
    }
    if (are_all_policies_paused(observer)) {
        *ARENA_APPEND(arena, &overview.problems) =
            (struct overview_problem){URGENCY_OTHER, "AllPaused",
                                      .message = "every policy is paused, so no new fault is acted "
                                                 "on until `kubectl warden resume`"};
    }
    size_t next[KIND_COUNT] = {0}; /* The plan has each kind's objects in the view's order. */
    for (size_t i = 0; i < plan.objects.count; i++) {
        const struct plan_object *object = &plan.objects.items[i];
        enum kind kind = object->reference.kind;
        const struct object *stored = view_object(observer, kind, next[kind]++);
        add_object(&overview, object, stored, arena);
        if (kind_names(kind)->runs_as_policy) {
            add_nodes(&overview, object, &stored->status, plan.waits, arena);
        }
    }
    LIST_SORT(overview.nodes, compare_nodes);
    add_node_problems(&overview, arena);
    order_problems(&overview.problems, arena);
    return overview;
}

void overview_amend_explanations(const struct overview *overview, const char *node,
                                 struct explanations explanations, struct arena *arena)
{
    for (size_t i = 0; i < overview->nodes.count; i++) {
        const struct overview_node *row = &overview->nodes.items[i];
        if (!row->is_reported || !string_equal(row->name, node)) {
            continue;
        }
        for (size_t j = 0; j < explanations.count; j++) {
            if (reference_equal(explanations.items[j].by, row->by)) {
                *ARENA_APPEND(arena, &explanations.items[j].facts) = (struct pair){
                    row->urgency == URGENCY_REPAIR_BLOCKED ? "blocked" : "operator", row->message};
            }
        }
    }
}
