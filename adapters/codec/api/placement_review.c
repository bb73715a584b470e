#include "adapters/codec/api/placement_review.h"

#include <string.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/placement_pod.h"

static const struct pod_holder *holder_of(const struct admission_review *json)
{
    return pod_holder_find(json->request.group, json->request.kind);
}

/* NULL if absent. */
static const char *annotation(const json_t *object, const char *key)
{
    return json_string_value(JSON_AT(object, "metadata", "annotations", key));
}

/* NULL unless the annotation holds an object of this kind, of a size that can be compared. */
static const struct pod_placement *
read_annotation(const char *text, const struct pod_holder *holder, struct arena *arena)
{
    struct pod_placement *pod = ARENA_NEW(arena, struct pod_placement, 1);
    json_auto_t *object = NULL;
    struct error ignored;
    return text != NULL && json_parse(text, strlen(text), &object, &ignored) &&
                   pod_placement_from_json(holder, object, arena, pod, &ignored) &&
                   !pod_placement_is_too_large(pod)
               ? pod
               : NULL;
}

/* Client-side apply sends nothing if its annotation is as it would write it. So the webhook ends
 * that with a space, and an annotation without one has just been applied. NULL unless it has. */
static const char *newly_applied(const json_t *object)
{
    const char *text = annotation(object, ANNOTATION_LAST_APPLIED);
    return text != NULL && text[0] != '\0' && text[strlen(text) - 1] != ' ' ? text : NULL;
}

/* A server-side apply replaces the selector and the tolerations whole, if it has them at all. */
static const struct pod_placement *server_side_manifest(const struct admission_review *json,
                                                        const struct pod_placement *template,
                                                        struct arena *arena)
{
    const json_t *options = JSON_AT(json->document, "request", "options");
    const json_t *managers = JSON_AT(json->object, "metadata", "managedFields");
    for (size_t i = 0; i < json_array_size(managers); i++) {
        const json_t *entry = json_array_get(managers, i);
        const json_t *owned = JSON_AT(entry, "fieldsV1", "f:spec", "f:template", "f:spec");
        if (owned != NULL && string_equal(json_string_at(entry, "operation"), "Apply") &&
            string_equal(json_string_at(entry, "manager"),
                         json_string_at(options, "fieldManager"))) {
            struct pod_placement *manifest = ARENA_NEW(arena, struct pod_placement, 1);
            if (json_object_get(owned, "f:nodeSelector") != NULL) {
                manifest->selector = template->selector;
            }
            if (json_object_get(owned, "f:tolerations") != NULL) {
                manifest->tolerations = template->tolerations;
            }
            return manifest;
        }
    }
    return NULL;
}

static void read_daemon_set(const struct admission_review *json, struct arena *arena,
                            struct placement_review *review)
{
    review->request.origin = POD_DAEMON_SET_TEMPLATE;
    review->keeps_template = json->request.operation == ADMISSION_UPDATE &&
                             pod_holder_keeps_pod(holder_of(json), json->object, json->old_object);
    const struct pod_placement *added = read_annotation(
        annotation(json->object, ANNOTATION_PLACEMENT_ADDED), pod_holder_find("", "Pod"), arena);
    if (added != NULL) {
        review->added = *added;
        review->manifest = read_annotation(newly_applied(json->object), holder_of(json), arena);
        if (review->manifest == NULL) {
            review->manifest = server_side_manifest(json, &review->request.pod, arena);
        }
    }
}

bool placement_review_from_json(const struct admission_review *json, struct arena *arena,
                                struct placement_review *review, struct error *error)
{
    struct placement_request *request = &review->request;
    if (json->request.namespace[0] == '\0') {
        return error_set(error, "request.namespace: is required");
    }
    if (!pod_placement_from_json(holder_of(json), json->object, arena, &request->pod, error)) {
        return error_wrap(error, "request.object");
    }
    review->stamp = annotation(json->object, ANNOTATION_PLACEMENT_POLICY);
    if (pod_holder_is_daemon_set(holder_of(json))) {
        read_daemon_set(json, arena, review);
        return true;
    }
    request->origin = pod_origin(&request->pod, json->request.user, json->request.user_groups);
    if (json->request.operation == ADMISSION_CREATE) {
        return true;
    }
    struct pod_placement *before = ARENA_NEW(arena, struct pod_placement, 1);
    request->before = before;
    return pod_placement_from_json(holder_of(json), json->old_object, arena, before, error) ||
           error_wrap(error, "request.oldObject");
}

const char *placement_mutation_patch(const struct admission_review *json,
                                     const struct placement_mutation *mutation, struct arena *arena)
{
    struct string_map annotations = {0};
    *ARENA_APPEND(arena, &annotations) =
        (struct pair){ANNOTATION_PLACEMENT_POLICY, mutation->stamp};
    if (pod_holder_is_daemon_set(holder_of(json))) {
        json_auto_t *added = pod_placement_is_empty(&mutation->added)
                                 ? NULL
                                 : pod_placement_to_json(&mutation->added);
        *ARENA_APPEND(arena, &annotations) = (struct pair){
            ANNOTATION_PLACEMENT_ADDED, added != NULL ? json_to_text(arena, added) : NULL};
        const char *applied = newly_applied(json->object);
        if (added != NULL && applied != NULL) {
            *ARENA_APPEND(arena, &annotations) =
                (struct pair){ANNOTATION_LAST_APPLIED, arena_format(arena, "%s ", applied)};
        }
    }
    json_auto_t *patch =
        pod_placement_patch(holder_of(json), json->object, &mutation->decision, annotations);
    return json_array_size(patch) > 0 ? json_to_text(arena, patch) : NULL;
}
