#include "core/drain/pod_rule.h"

#include "core/model/annotations.h"
#include "core/model/duration.h"
#include "core/model/timestamp.h"

#define OR_MARK_IT_SAFE ", or annotate it " ANNOTATION_SAFE_TO_EVICT "=true"

struct pod_blocker {
    const char *reason; /* NULL if there is none. */
    const char *why;
};

struct drain_rules drain_rules_at_start(const struct repair_steps *steps, const struct taint *taint,
                                        const struct node *node, int64_t now_ms)
{
    const struct node_condition *ready = node_condition(node, NODE_READY);
    return (struct drain_rules){
        .steps = steps,
        .taint = taint,
        .now_ms = now_ms,
        .unreachable = ready != NULL && ready->status == CONDITION_UNKNOWN,
        .returned_from_ms = TIME_NEVER,
        .forced_until_ms = TIME_UNSET,
    };
}

static bool is_left(const struct partial_object *pod)
{
    return pod_has_finished(pod) || pod_is_of_daemon_set(pod) ||
           string_map_find(pod->annotations, ANNOTATION_MIRROR_POD) != NULL ||
           string_equal(string_map_get(pod->labels, LABEL_DRAIN), "skip");
}

static enum pod_wave wave_of(const struct partial_object *pod)
{
    if (pod_is_our_own(pod)) {
        return WAVE_OUR_OWN;
    }
    bool critical = string_equal(pod->priority_class, "system-cluster-critical") ||
                    string_equal(pod->priority_class, "system-node-critical");
    return critical ? WAVE_CRITICAL : WAVE_ORDINARY;
}

/* As Karpenter reads it: "true", or a duration from the pod's start. Another value is none. */
static const char *do_not_disrupt(const struct partial_object *pod, int64_t now_ms,
                                  struct arena *arena)
{
    const char *value = string_map_get(pod->annotations, ANNOTATION_DO_NOT_DISRUPT);
    int64_t duration_ms = 0;
    struct error ignored;
    bool timed = value != NULL && duration_parse(value, &duration_ms, &ignored) && duration_ms > 0;
    if (string_equal(value, "true") || (timed && pod->started_ms == TIME_UNSET)) {
        return "it is annotated " ANNOTATION_DO_NOT_DISRUPT;
    }
    if (timed && now_ms < pod->started_ms + duration_ms) {
        return arena_format(arena, "it is annotated " ANNOTATION_DO_NOT_DISRUPT ", until %s",
                            timestamp_format(pod->started_ms + duration_ms, 0).text);
    }
    return NULL;
}

/* The first emptyDir on the node's disk that the pod has not given up, or NULL. */
static const struct volume *local_data_of(const struct partial_object *pod)
{
    const char *expendable = string_map_get(pod->annotations, ANNOTATION_SAFE_VOLUMES);
    for (size_t i = 0; i < pod->volumes.count; i++) {
        const struct volume *volume = &pod->volumes.items[i];
        if (volume->is_empty_dir && volume->medium[0] == '\0' &&
            !string_has_word(expendable, volume->name)) {
            return volume;
        }
    }
    return NULL;
}

static struct pod_blocker blocker_of(const struct partial_object *pod,
                                     const struct drain_rules *rules, struct arena *arena)
{
    const char *safe = string_map_get(pod->annotations, ANNOTATION_SAFE_TO_EVICT);
    const char *undisturbed = do_not_disrupt(pod, rules->now_ms, arena);
    if (string_equal(safe, "false")) {
        return (struct pod_blocker){"NotSafeToEvict",
                                    "it is annotated " ANNOTATION_SAFE_TO_EVICT "=false"};
    }
    if (undisturbed != NULL) {
        return (struct pod_blocker){"DoNotDisrupt", undisturbed};
    }
    if (string_equal(string_map_get(pod->labels, LABEL_DRAIN), "wait-completed")) {
        return (struct pod_blocker){"WaitCompleted",
                                    "it is labelled " LABEL_DRAIN "=wait-completed"};
    }
    if (string_equal(safe, "true")) {
        return (struct pod_blocker){0};
    }
    if (pod->controller_kind[0] == '\0' && !rules->steps->drain.force) {
        return (struct pod_blocker){
            "NoController",
            "no controller would bring it back (set drain.force" OR_MARK_IT_SAFE ")"};
    }
    const struct volume *data = local_data_of(pod);
    if (data != NULL && !rules->steps->drain.delete_empty_dir_data) {
        return (struct pod_blocker){
            "EmptyDirData",
            arena_format(arena, "its emptyDir %s would be lost (set drain.deleteEmptyDirData%s)",
                         data->name, OR_MARK_IT_SAFE)};
    }
    return (struct pod_blocker){0};
}

static bool counts_as_gone(const struct partial_object *pod, const struct drain_rules *rules,
                           bool forced)
{
    bool overdue = pod->deletion_ms <= rules->now_ms;
    return forced ? overdue : rules->unreachable && (overdue || rules->timed_out);
}

struct pod_verdict pod_rule_judge(const struct partial_object *pod, const struct drain_rules *rules,
                                  struct arena *arena)
{
    struct pod_verdict verdict = {POD_EVICT, wave_of(pod), "", ""};
    bool forced = pod->created_ms < rules->forced_until_ms;
    struct pod_blocker blocker = {0};
    if (is_left(pod)) {
        verdict.action = POD_LEAVE;
    } else if (partial_object_is_deleting(pod)) {
        verdict.action = counts_as_gone(pod, rules, forced) ? POD_GONE : POD_AWAIT;
    } else if (pod->unreadable[0] != '\0') {
        blocker = (struct pod_blocker){
            "Unreadable", arena_format(arena, "it cannot be read: %s", pod->unreadable)};
    } else {
        blocker = blocker_of(pod, rules, arena);
        if (pod->created_ms >= rules->returned_from_ms &&
            tolerations_tolerate(pod->tolerations, rules->taint)) {
            verdict.action = forced && verdict.wave != WAVE_OUR_OWN ? POD_LEAVE : POD_RETURNED;
        }
    }
    if (blocker.reason != NULL && !forced) {
        return (struct pod_verdict){POD_KEEP, verdict.wave, blocker.reason, blocker.why};
    }
    return verdict;
}
