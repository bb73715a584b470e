#include "core/model/node_repair.h"

#include <string.h>

const char *const NODE_REPAIR_OUTCOMES[] = {
    [NODE_REPAIR_IN_PROGRESS] = "InProgress", [NODE_REPAIR_SUCCEEDED] = "Succeeded",
    [NODE_REPAIR_FAILED] = "Failed",          [NODE_REPAIR_RECOVERED] = "Recovered",
    [NODE_REPAIR_CANCELLED] = "Cancelled",    [NODE_REPAIR_NODE_DELETED] = "NodeDeleted",
    [NODE_REPAIR_UNKNOWN] = "Unknown",        NULL,
};

/* The steps that give a verdict on a repair. These names are stored, so they stay. */
static const struct {
    const char *reason;
    enum node_repair_outcome outcome;
} VERDICTS[] = {
    {"RepairSucceeded", NODE_REPAIR_SUCCEEDED},
    {"NodeReplaced", NODE_REPAIR_SUCCEEDED},
    {"RepairFailed", NODE_REPAIR_FAILED},
    {"Failed", NODE_REPAIR_FAILED},
};

static const char *copy_message(struct arena *arena, const char *text)
{
    return arena_string_cut(arena, text, NODE_REPAIR_MESSAGE_MAX);
}

int64_t node_repair_latest_ms(const struct node_repair *repair)
{
    size_t count = repair->steps.count;
    return count > 0 ? max_i64(repair->steps.items[count - 1].time_ms, repair->start_ms)
                     : repair->start_ms;
}

struct node_repair node_repair_copy(struct arena *arena, const struct node_repair *repair)
{
    struct node_repair copy = *repair;
    ARENA_COPY_STRINGS(arena, &copy.name, &copy.resource_version, &copy.node_name, &copy.node_uid,
                       &copy.owner_kind, &copy.owner_name, &copy.owner_uid);
    copy.cause = copy_message(arena, repair->cause);
    copy.steps.count = copy.evicted_pods.count = 0;
    for (size_t i = 0; i < repair->steps.count; i++) {
        const struct node_repair_step *step = &repair->steps.items[i];
        *ARENA_APPEND(arena, &copy.steps) = (struct node_repair_step){
            step->time_ms, arena_string(arena, step->reason), copy_message(arena, step->message)};
    }
    for (size_t i = 0; i < repair->evicted_pods.count; i++) {
        *ARENA_APPEND(arena, &copy.evicted_pods) =
            arena_string(arena, repair->evicted_pods.items[i]);
    }
    return copy;
}

/* The step that this one repeats, if it were put at `index`, or NULL. Steps of one
 * instant have no order, so it may repeat any of them, or the one before them all. */
static struct node_repair_step *find_repeated(const struct node_repair *repair, size_t index,
                                              const struct node_repair_step *step)
{
    for (size_t i = index; i-- > 0;) {
        struct node_repair_step *earlier = &repair->steps.items[i];
        if (string_equal(earlier->reason, step->reason)) {
            return earlier;
        }
        if (earlier->time_ms != step->time_ms) {
            break;
        }
    }
    return NULL;
}

void node_repair_add_step(struct arena *arena, struct node_repair *repair,
                          struct node_repair_step step)
{
    size_t index = repair->steps.count;
    while (index > 0 && repair->steps.items[index - 1].time_ms > step.time_ms) {
        index--;
    }
    step.message = copy_message(arena, step.message);
    struct node_repair_step *repeated = find_repeated(repair, index, &step);
    if (repeated != NULL) {
        repeated->message = step.message;
        return;
    }
    step.reason = arena_string(arena, step.reason);
    (void)ARENA_APPEND(arena, &repair->steps);
    struct node_repair_step *steps = repair->steps.items;
    memmove(&steps[index + 1], &steps[index], (repair->steps.count - 1 - index) * sizeof step);
    steps[index] = step;

    /* The first and the latest steps matter most, so those in the middle are dropped. */
    size_t middle = NODE_REPAIR_STEPS_MAX / 2;
    while (repair->steps.count > NODE_REPAIR_STEPS_MAX) {
        memmove(&steps[middle], &steps[middle + 1], (--repair->steps.count - middle) * sizeof step);
        repair->lists_truncated = true;
    }
}

void node_repair_add_pod(struct arena *arena, struct node_repair *repair, const char *pod)
{
    if (string_list_contains(repair->evicted_pods, pod)) {
        return;
    }
    if (repair->evicted_pods.count >= NODE_REPAIR_PODS_MAX) {
        repair->lists_truncated = true;
        return;
    }
    *ARENA_APPEND(arena, &repair->evicted_pods) = arena_string(arena, pod);
}

/* The last verdict among the steps outranks the way in which the episode ended. A failure shows at
 * once, since the node then stays isolated until a person acts. */
static enum node_repair_outcome outcome_of(const struct node_repair *repair,
                                           enum node_repair_outcome ending)
{
    for (size_t i = repair->steps.count; i-- > 0;) {
        for (size_t v = 0; v < COUNT_OF(VERDICTS); v++) {
            if (string_equal(repair->steps.items[i].reason, VERDICTS[v].reason)) {
                bool counts =
                    node_repair_has_ended(repair) || VERDICTS[v].outcome == NODE_REPAIR_FAILED;
                return counts ? VERDICTS[v].outcome : ending;
            }
        }
    }
    return ending;
}

struct node_repair node_repair_merge(struct arena *arena, const struct node_repair *stored,
                                     const struct node_repair *news)
{
    struct node_repair merged = node_repair_copy(arena, stored);
    for (size_t i = 0; i < news->steps.count; i++) {
        node_repair_add_step(arena, &merged, news->steps.items[i]);
    }
    for (size_t i = 0; i < news->evicted_pods.count; i++) {
        node_repair_add_pod(arena, &merged, news->evicted_pods.items[i]);
    }
    merged.lists_truncated |= news->lists_truncated;

    const struct node_repair *ending =
        node_repair_has_ended(stored) && node_repair_has_ended(news) ? stored : news;
    merged.end_ms = ending->end_ms;
    merged.outcome = outcome_of(&merged, ending->outcome);
    return merged;
}
