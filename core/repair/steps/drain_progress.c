#include "core/repair/steps/drain_progress.h"

#include <string.h>

#include "core/drain/disruption.h"
#include "core/model/annotations.h"
#include "core/repair/live_read.h"

static const struct resource_ref CLAIMS = {
    .api_version = "v1", .kind = "PersistentVolumeClaim", .plural = "persistentvolumeclaims"};
static const struct resource_ref ATTACHMENTS = {
    .api_version = "storage.k8s.io/v1", .kind = "VolumeAttachment", .plural = "volumeattachments"};
static const struct resource_ref BUDGETS = {
    .api_version = "policy/v1", .kind = "PodDisruptionBudget", .plural = "poddisruptionbudgets"};

struct resource_ref pods_in(const char *namespace)
{
    return (struct resource_ref){.api_version = "v1", "Pod", "pods", namespace};
}

/* No items for an object that is gone. */
static bool read_items(struct repair *repair, const struct dynamic_request *call,
                       struct partial_objects *items)
{
    const struct response *response = request_cache_ask(&repair->request_cache, call);
    if (response != NULL && response->forbidden) {
        repair_block(repair,
                     "cannot %s %s. Apply this release's deploy component \"drain\", which grants "
                     "that: %s",
                     VERB_NAMES[call->verb], call->resource.plural, response->message);
        return false;
    }
    if (response != NULL && call->verb == VERB_GET && response->outcome == OUTCOME_GONE) {
        *items = (struct partial_objects){0};
        return true;
    }
    return response != NULL && repair_list(repair, call, items);
}

static bool judge_pods(struct repair *repair, const struct drain_rules *rules,
                       enum pod_source source, struct drain_progress *progress)
{
    struct arena *arena = &repair->ctx->arena;
    struct dynamic_request list = {VERB_LIST, pods_in(NULL),
                                   .from_cache = source == PODS_FROM_CACHE};
    list.field_selector = arena_format(arena, "spec.nodeName=%s", repair->node_name);
    struct partial_objects pods;
    if (!read_items(repair, &list, &pods)) {
        return false;
    }
    *progress = (struct drain_progress){.wave = WAVE_OUR_OWN};
    for (size_t i = 0; i < pods.count; i++) {
        struct pod_verdict verdict = pod_rule_judge(&pods.items[i], rules, arena);
        *ARENA_APPEND(arena, progress) = (struct judged_pod){&pods.items[i], verdict};
        if (verdict.action == POD_AWAIT || verdict.action == POD_EVICT ||
            verdict.action == POD_KEEP) {
            progress->pending++;
            progress->wave = verdict.wave < progress->wave ? verdict.wave : progress->wave;
        }
    }
    return true;
}

static const char *and_more(struct arena *arena, size_t count)
{
    return count > 1 ? arena_format(arena, " and %zu more", count - 1) : "";
}

struct pods drain_pods_with(struct arena *arena, const struct drain_progress *progress,
                            enum pod_action action)
{
    struct pods pods = {0};
    for (size_t i = 0; i < progress->count; i++) {
        if (progress->items[i].verdict.action == action) {
            *ARENA_APPEND(arena, &pods) = progress->items[i].pod;
        }
    }
    return pods;
}

const char *drain_describe_pods(struct arena *arena, const struct drain_progress *progress,
                                enum pod_action action)
{
    struct pods pods = drain_pods_with(arena, progress, action);
    return pods.count == 0 ? NULL
                           : arena_format(arena, "pod %s/%s%s", pods.items[0]->namespace,
                                          pods.items[0]->name, and_more(arena, pods.count));
}

/* Two ready replicas whose nodes are being drained must not each count on the other, so the first
 * by name goes first. A node in any other step, or between steps, may lose its pods at any
 * time. */
static bool outlasts(const struct repair *repair, const struct partial_object *other,
                     const struct partial_object *pod)
{
    const struct cached_node *node = node_store_find(repair->host->nodes, other->node_name);
    if (string_equal(other->name, pod->name) || !pod_is_our_own(other) || !other->ready ||
        partial_object_is_deleting(other)) {
        return false;
    }
    const char *record =
        node != NULL ? string_map_get(node->node->annotations, ANNOTATION_REPAIR) : NULL;
    struct repair_state state;
    return record == NULL ||
           (repair_state_parse(repair->host->step_types, record, &repair->ctx->arena, &state) &&
            state.step != NULL && (!state.step->changes_machine || state.step->includes != NULL) &&
            (!pod->ready || strcmp(pod->name, other->name) < 0));
}

bool drain_check_own_pod(struct repair *repair, const struct partial_object *pod,
                         const char **blocker)
{
    struct dynamic_request list = {VERB_LIST, pods_in(pod->namespace),
                                   .label_selector = OWN_POD_LABEL "=" OWN_POD_NAME};
    struct partial_objects replicas;
    if (!repair_list(repair, &list, &replicas)) {
        return false;
    }
    for (size_t i = 0; i < replicas.count; i++) {
        if (outlasts(repair, &replicas.items[i], pod)) {
            return true;
        }
    }
    *blocker = arena_format(
        &repair->ctx->arena,
        "pod %s/%s is node-warden itself, and stays until another replica is ready on a node "
        "that is not under repair. Run two replicas, or delete the pod by hand",
        pod->namespace, pod->name);
    return true;
}

/* The budgets of these pods' namespaces. `*doubt` says why they cannot be trusted, if so. */
static bool read_budgets(struct repair *repair, struct pods pods,
                         struct disruption_budgets *budgets, const char **doubt)
{
    struct arena *arena = &repair->ctx->arena;
    struct string_list namespaces = {0};
    for (size_t i = 0; i < pods.count; i++) {
        struct dynamic_request list = {.verb = VERB_LIST, .resource = BUDGETS};
        list.resource.namespace = pods.items[i]->namespace;
        if (string_list_contains(namespaces, list.resource.namespace)) {
            continue;
        }
        *ARENA_APPEND(arena, &namespaces) = list.resource.namespace;
        struct partial_objects items;
        if (!read_items(repair, &list, &items)) {
            return false;
        }
        for (const struct partial_object *item = items.items; item < items.items + items.count;
             item++) {
            if (item->budget != NULL) {
                *ARENA_APPEND(arena, budgets) = *item->budget;
            } else {
                *doubt = arena_format(arena, "PodDisruptionBudget %s/%s cannot be read: %s",
                                      item->namespace, item->name, item->unreadable);
            }
        }
    }
    return true;
}

/* A pod that came back is not evicted again, but its budget must be able to spare it. */
static bool find_protected_pod(struct repair *repair, const struct drain_progress *progress,
                               const char **text)
{
    struct arena *arena = &repair->ctx->arena;
    struct pods returned = drain_pods_with(arena, progress, POD_RETURNED);
    struct disruption_budgets budgets = {0};
    if (!read_budgets(repair, returned, &budgets, text)) {
        return false;
    }
    const struct disruption_verdict *verdicts =
        disruption_judge(budgets, returned, returned, arena);
    for (size_t i = 0; i < returned.count && *text == NULL; i++) {
        const struct partial_object *pod = returned.items[i];
        if (verdicts[i].answer != DISRUPTION_ALLOWED) {
            *text =
                arena_format(arena, "pod %s/%s came after the drain began, and %s", pod->namespace,
                             pod->name, disruption_describe(arena, verdicts[i]));
        } else if (pod_is_our_own(pod) && !drain_check_own_pod(repair, pod, text)) {
            return false;
        }
    }
    return true;
}

/* The PersistentVolumes of the pods that stay. */
static bool read_staying_volumes(struct repair *repair, const struct drain_progress *progress,
                                 struct string_list *volumes)
{
    struct arena *arena = &repair->ctx->arena;
    for (size_t i = 0; i < progress->count; i++) {
        const struct partial_object *pod = progress->items[i].pod;
        for (size_t j = 0; j < pod->volumes.count && !pod_has_finished(pod); j++) {
            struct dynamic_request get = {
                VERB_GET, CLAIMS, .name = pod_claim_name(arena, pod, &pod->volumes.items[j])};
            get.resource.namespace = pod->namespace;
            struct partial_objects claims = {0};
            if (get.name[0] != '\0' && !read_items(repair, &get, &claims)) {
                return false;
            }
            if (claims.count > 0 && !string_list_contains(*volumes, claims.items[0].volume_name)) {
                *ARENA_APPEND(arena, volumes) = claims.items[0].volume_name;
            }
        }
    }
    return true;
}

/* A VolumeAttachment lasts until the storage has let go, but only CSI volumes have one. The node's
 * status lists the others too, under names that no claim has, so there they are only counted. */
static bool find_attached_volume(struct repair *repair, const struct drain_progress *progress,
                                 const char **text)
{
    struct arena *arena = &repair->ctx->arena;
    struct dynamic_request list = {VERB_LIST, ATTACHMENTS, .from_cache = true,
                                   .on_node = repair->node_name};
    struct partial_objects attachments;
    const struct partial_object *node = NULL;
    if (!read_items(repair, &list, &attachments) || !live_read_node(repair, &node)) {
        return false;
    }
    size_t in_status = node != NULL ? node->volumes.count : 0;
    struct string_list staying = {0};
    if (attachments.count + in_status > 0 && !read_staying_volumes(repair, progress, &staying)) {
        return false;
    }
    struct string_list attached = {0};
    for (size_t i = 0; i < attachments.count; i++) {
        const char *name = attachments.items[i].volume_name;
        if (name[0] != '\0' && !string_list_contains(staying, name)) {
            *ARENA_APPEND(arena, &attached) = name;
        }
    }
    if (attached.count > 0) {
        *text = arena_format(arena, "waiting for volume %s%s to detach", attached.items[0],
                             and_more(arena, attached.count));
    } else if (in_status > staying.count) {
        size_t count = in_status - staying.count;
        *text = arena_format(arena, "waiting for %zu volume%s in status.volumesAttached to detach",
                             count, string_plural(count));
    }
    return true;
}

/* For a node that has no pod left to evict or wait for. */
static bool find_blocker(struct repair *repair, const struct drain_rules *rules,
                         struct drain_progress *progress)
{
    if (!find_protected_pod(repair, progress, &progress->blocker)) {
        return false;
    }
    /* Nothing detaches from a node whose kubelet cannot unmount it. */
    if (progress->blocker != NULL || rules->unreachable || rules->forced_until_ms != TIME_UNSET) {
        return true;
    }
    progress->blocker_passes = true;
    return find_attached_volume(repair, progress, &progress->blocker);
}

bool drain_progress_read(struct repair *repair, const struct drain_rules *rules,
                         enum pod_source source, struct drain_progress *progress)
{
    do {
        if (!judge_pods(repair, rules, source, progress) ||
            (progress->pending == 0 && !find_blocker(repair, rules, progress))) {
            return false;
        }
    } while (drain_is_complete(progress) && ++source <= PODS_FROM_STORAGE);
    return true;
}
