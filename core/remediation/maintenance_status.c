#include "core/remediation/maintenance_status.h"

#include "core/remediation/maintenance_spec.h"
#include "core/remediation/waits.h"
#include "core/repair/slow_start.h"
#include "core/repair/slow_start_status.h"
#include "core/repair/successor.h"

enum progress {
    PROGRESS_WAITING,
    PROGRESS_ACTIVE,
    PROGRESS_DONE,
    PROGRESS_FAILED,
    PROGRESS_SKIPPED,
    PROGRESS_COUNT,
};

static const struct {
    const char *count;
    const char *list;
} FIELDS[PROGRESS_COUNT] = {
    [PROGRESS_WAITING] = {"waitingCount", "waitingNodes"},
    [PROGRESS_ACTIVE] = {"activeCount", "activeNodes"},
    [PROGRESS_DONE] = {"doneCount", STATUS_DONE_NODES},
    [PROGRESS_FAILED] = {"failedCount", "failedNodes"},
    [PROGRESS_SKIPPED] = {"skippedCount", "skippedNodes"},
};

/* The next status, while it is worked out. */
struct draft {
    const struct remediation *remediation;
    const struct policy_state *maintenance;
    const struct object *object;
    int64_t now_ms;
    struct arena *arena;
    struct status *status;
    struct string_list nodes[PROGRESS_COUNT];
    size_t total;
};

static bool has_stopped(const struct draft *draft)
{
    return status_count(draft->status, STATUS_FAILED_REPAIRS) > 0;
}

static struct string_list stored_nodes(const struct draft *draft, enum progress progress)
{
    return status_list(&draft->object->status, FIELDS[progress].list);
}

static void add_names(struct arena *arena, struct string_list *names, struct string_list more)
{
    for (size_t i = 0; i < more.count; i++) {
        *ARENA_APPEND(arena, names) = more.items[i];
    }
}

/* Sorted. Only the status remembers a selected node that has been replaced. */
static struct string_list names_of_interest(const struct draft *draft)
{
    const struct node_store *nodes = draft->remediation->nodes;
    struct string_list names = {0};
    add_names(draft->arena, &names, draft->object->spec.maintenance->node_names);
    add_names(draft->arena, &names, stored_nodes(draft, PROGRESS_DONE));
    add_names(draft->arena, &names, stored_nodes(draft, PROGRESS_FAILED));
    for (size_t i = 0; i < draft->status->machine_repairs.count; i++) {
        *ARENA_APPEND(draft->arena, &names) = draft->status->machine_repairs.items[i].node;
    }
    for (size_t i = 0; i < nodes->entries.count; i++) {
        if (policy_state_lists(draft->maintenance, node_store_at(nodes, i), NODE_SET_SELECTED)) {
            *ARENA_APPEND(draft->arena, &names) = node_store_at(nodes, i)->node->name;
        }
    }
    return string_list_sort_unique(names);
}

/* For a node that is gone, or that is not the maintenance's to work on. */
static enum progress progress_of_absent(const struct draft *draft, const char *name)
{
    for (size_t i = 0; i < draft->status->machine_repairs.count; i++) {
        const struct status_machine_repair *entry = &draft->status->machine_repairs.items[i];
        if (string_equal(entry->node, name) && machine_repair_is_open(entry)) {
            return PROGRESS_ACTIVE;
        }
        if (string_equal(entry->node, name)) {
            return string_equal(entry->outcome, MACHINE_REPAIR_SUCCEEDED) ? PROGRESS_DONE
                                                                          : PROGRESS_FAILED;
        }
    }
    return has_stopped(draft) && string_list_contains(stored_nodes(draft, PROGRESS_FAILED), name)
               ? PROGRESS_FAILED
               : PROGRESS_SKIPPED;
}

static enum progress progress_of(const struct draft *draft, const char *name)
{
    const struct cached_node *cached = node_store_find(draft->remediation->nodes, name);
    const struct repair *repair = map_get(&draft->remediation->repairs.by_node, name);
    const struct phase *phase =
        repair != NULL && string_equal(repair->state.owner_uid, draft->object->uid)
            ? repair->state.phase
            : NULL;
    if (maintenance_is_done_with(draft->object, name) || phase == &PHASE_VERIFIED) {
        return PROGRESS_DONE;
    }
    if (cached == NULL || !policy_state_lists(draft->maintenance, cached, NODE_SET_MATCHED) ||
        node_is_released(cached->node, draft->object->name)) {
        return progress_of_absent(draft, name);
    }
    if (phase == &PHASE_FAILED) {
        return PROGRESS_FAILED;
    }
    if (!policy_state_lists(draft->maintenance, cached, NODE_SET_REMEDIATED)) {
        return PROGRESS_WAITING;
    }
    bool holds = draft->object->spec.maintenance->action == MAINTENANCE_HOLD;
    return holds && phase != NULL && phase->result == STEP_DONE ? PROGRESS_DONE : PROGRESS_ACTIVE;
}

static void classify_nodes(struct draft *draft)
{
    struct string_list names = names_of_interest(draft);
    draft->total = names.count;
    for (size_t i = 0; i < names.count; i++) {
        struct string_list *list = &draft->nodes[progress_of(draft, names.items[i])];
        *ARENA_APPEND(draft->arena, list) = names.items[i];
    }
}

/* A spec that cannot be read says nothing of its nodes, and must not make it forget any. */
static void add_progress(struct draft *draft, size_t list_limit)
{
    const struct status *stored = &draft->object->status;
    bool valid = draft->maintenance->spec_problem == NULL;
    status_add_count(draft->arena, draft->status, "selectedCount",
                     valid ? (int64_t)draft->total : status_count(stored, "selectedCount"));
    draft->status->lists_truncated |= !valid && stored->lists_truncated;
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        struct string_list names = valid ? draft->nodes[progress] : stored_nodes(draft, progress);
        const char *count = FIELDS[progress].count;
        status_add_count(draft->arena, draft->status, count,
                         valid ? (int64_t)names.count : status_count(stored, count));
        if (valid && progress != PROGRESS_DONE && names.count > list_limit) {
            names.count = list_limit;
            draft->status->lists_truncated = true;
        }
        status_add_list(draft->arena, draft->status, FIELDS[progress].list, names);
    }
}

/* Such as "n1 is in step Draining: evicting ...". */
static const char *describe_node(const struct draft *draft, const char *name)
{
    for (size_t i = 0; i < draft->status->repairs.count; i++) {
        const struct status_repair *repair = &draft->status->repairs.items[i];
        if (string_equal(repair->node, name)) {
            return arena_format(draft->arena, "%s is %s%s%s", name, repair->step,
                                repair->message[0] != '\0' ? ": " : "", repair->message);
        }
    }
    const struct cached_node *cached = node_store_find(draft->remediation->nodes, name);
    const struct node_state *node_state =
        cached != NULL ? policy_state_node(draft->maintenance, cached) : NULL;
    if (node_state == NULL) {
        return arena_format(draft->arena, "%s is gone, and its replacement is awaited", name);
    }
    CLEANUP(queue_positions_fini)
    struct queue_positions positions = {.queue = &draft->remediation->queue};
    struct wait wait;
    return node_state_wait(node_state, &positions, draft->now_ms, draft->arena, &wait)
               ? arena_format(draft->arena, "%s waits: %s", name, wait.detail)
               : arena_format(draft->arena, "%s is next", name);
}

static const char *describe_stop(const struct draft *draft)
{
    struct string_list failed = draft->nodes[PROGRESS_FAILED];
    return arena_format(
        draft->arena,
        "stopped at a failure%s%s. To go on with the other nodes, run `kubectl "
        "warden release` for one that is still isolated, then `kubectl warden resume %s`",
        failed.count > 0 ? " of " : "", node_names_describe(failed, draft->arena),
        draft->object->name);
}

static struct verdict verdict_of(const struct draft *draft)
{
    const struct policy_state *maintenance = draft->maintenance;
    const struct maintenance *spec = draft->object->spec.maintenance;
    const struct string_list *nodes = draft->nodes;
    bool holds = spec->action == MAINTENANCE_HOLD;
    if (maintenance->spec_problem != NULL) {
        return verdict_stalled(REASON_INVALID_SPEC, maintenance->spec_problem);
    }
    if (maintenance->role == ROLE_RELEASING) {
        return verdict_false("Releasing", "its nodes are being given back");
    }
    if (maintenance->planned.refusal != NULL) {
        return verdict_stalled(maintenance->planned.refusal_reason, maintenance->planned.refusal);
    }
    const char *tally =
        arena_format(draft->arena, "%zu of %zu node%s %s", nodes[PROGRESS_DONE].count, draft->total,
                     string_plural(draft->total), holds ? "drained" : "done");
    if (has_stopped(draft) || nodes[PROGRESS_FAILED].count > 0) {
        return verdict_stalled(REASON_MAINTENANCE_STOPPED,
                               arena_format(draft->arena, "%s; %s", tally, describe_stop(draft)));
    }
    bool active = nodes[PROGRESS_ACTIVE].count > 0;
    struct string_list left = nodes[active ? PROGRESS_ACTIVE : PROGRESS_WAITING];
    if (left.count > 0) {
        const char *state = active ? "InProgress" : "Waiting";
        return verdict_false(
            spec->policy.paused ? STATUS_REASON_PAUSED : state,
            arena_format(draft->arena, "%s; %s", tally, describe_node(draft, left.items[0])));
    }
    struct string_list skipped = nodes[PROGRESS_SKIPPED];
    return verdict_true(holds ? "Drained" : "Completed",
                        arena_format(draft->arena, "%s%s%s", tally,
                                     skipped.count > 0 ? "; released or gone: " : "",
                                     node_names_describe(skipped, draft->arena)));
}

void maintenance_status(const struct remediation *remediation, struct status_draft *next)
{
    struct draft draft = {remediation,  next->cached->state, next->cached->object,
                          next->now_ms, next->arena,         .status = &next->status};
    repair_set_describe(&remediation->repairs, next);
    slow_start_describe(&remediation->repairs, next);
    if (draft.maintenance->spec_problem == NULL) {
        classify_nodes(&draft);
    }
    add_progress(&draft, next->list_limit);
    status_draft_ready(next, verdict_of(&draft));
}
