/* Reads what is on a node, and judges it. Nothing here writes. Each function that returns a bool
 * returns false if the caller must return. */
#pragma once

#include "core/drain/pod_rule.h"
#include "core/repair/repair.h"

struct judged_pod {
    const struct partial_object *pod;
    struct pod_verdict verdict;
};

/* How far a drain has come, as one pass finds it. */
struct drain_progress {
    struct judged_pod *items;
    size_t count;
    size_t pending;     /* Pods that have yet to go, or that block. */
    enum pod_wave wave; /* The first that has any of them. */

    size_t accepted; /* Of this pass's evictions. */
    size_t refused;
    const char *blocker; /* NULL unless the drain waits for more than pods on their way out. */
    bool blocker_passes; /* The blocker is normal for a while. */
};

/* The server's cache is cheap to ask, but only its storage can show that a node is empty. */
enum pod_source {
    PODS_FROM_CACHE,
    PODS_FROM_STORAGE,
};

/* Stops at the first source that shows pods to deal with, or else a blocker. */
bool drain_progress_read(struct repair *repair, const struct drain_rules *rules,
                         enum pod_source source, struct drain_progress *progress);

static inline bool drain_is_complete(const struct drain_progress *progress)
{
    return progress->pending == 0 && progress->blocker == NULL;
}

struct pods drain_pods_with(struct arena *arena, const struct drain_progress *progress,
                            enum pod_action action);

/* Such as "pod default/web-0 and 2 more", or NULL if no pod has that action. */
const char *drain_describe_pods(struct arena *arena, const struct drain_progress *progress,
                                enum pod_action action);

/* For one of the operator's own pods: sets `*blocker` unless another replica is ready and stays.
 * If a drain removed the last ready one, nothing would end the repair. */
bool drain_check_own_pod(struct repair *repair, const struct partial_object *pod,
                         const char **blocker);

/* NULL means every namespace. */
struct resource_ref pods_in(const char *namespace);
