#include "core/repair/steps/external_request.h"

#include <inttypes.h>
#include <string.h>

#include "core/model/annotations.h"
#include "core/model/syntax.h"
#include "core/repair/steps/external_lease.h"

/* On a request: the uid of the node that it is for. */
#define ANNOTATION_NODE_UID ANNOTATION_PREFIX "node-uid"

/* A remediator that puts the last on its templates reads the first two, so any name will do. */
#define ANNOTATION_MEDIK8S_NODE "remediation.medik8s.io/node-name"
#define ANNOTATION_MEDIK8S_TEMPLATE "remediation.medik8s.io/template-name"
#define ANNOTATION_MEDIK8S_ANY_NAME "remediation.medik8s.io/multiple-templates-support"

enum {
    NAME_PREFIX_MAX = 50 /* Of a name that we pick, so that the whole fits in a label. */
};

struct record external_template_fields(const struct repair *repair)
{
    struct arena *arena = &repair->ctx->arena;
    struct record fields = repair->state.fields;
    record_set(&fields, "apiVersion", repair->owner.steps->external.api_version, arena);
    record_set(&fields, "kind", repair->owner.steps->external.kind, arena);
    record_set(&fields, "namespace", repair->owner.steps->external.namespace, arena);
    record_set(&fields, "name", repair->owner.steps->external.name, arena);
    return fields;
}

static struct resource_ref templates_of(struct record fields, struct arena *arena)
{
    return (struct resource_ref){.api_version = record_get(fields, "apiVersion", arena),
                                 .kind = record_get(fields, "kind", arena),
                                 .namespace = record_get(fields, "namespace", arena)};
}

/* Finds where the objects made from the record's template are. */
static bool locate(struct repair *repair, struct record fields, struct resource_ref *resource)
{
    *resource = templates_of(fields, &repair->ctx->arena);
    size_t length = strlen(resource->kind);
    size_t suffix = strlen(POLICY_TEMPLATE_SUFFIX);
    resource->kind = arena_string_sized(&repair->ctx->arena, resource->kind,
                                        length > suffix ? length - suffix : 0);
    return repair_discover(repair, resource);
}

static const char *node_name_of(const struct partial_object *object)
{
    const char *name = string_map_get(object->annotations, ANNOTATION_MEDIK8S_NODE);
    return name != NULL && name[0] != '\0' ? name : object->name;
}

/* The uid of the node that this owner made the object for, or NULL if it is another's. */
static const char *node_uid_of(const struct partial_object *object, const char *owner_uid)
{
    for (size_t i = 0; i < object->owners.count; i++) {
        if (string_equal(object->owners.items[i].uid, owner_uid)) {
            return string_map_get(object->annotations, ANNOTATION_NODE_UID);
        }
    }
    return NULL;
}

static bool is_ours(const struct repair *repair, const struct partial_object *object)
{
    return string_equal(node_uid_of(object, repair_works_for(repair)), repair->node_uid);
}

bool external_request_find(struct repair *repair, struct record fields,
                           struct external_request *request)
{
    struct arena *arena = &repair->ctx->arena;
    const char *name = record_get(fields, FIELD_REQUEST, arena);
    const struct partial_object *object = NULL;
    *request =
        (struct external_request){fields, .name = name[0] != '\0' ? name : repair->node_name};
    if (!locate(repair, fields, &request->resource) ||
        (request->resource.plural != NULL &&
         !repair_get(repair, request->resource, request->name, &object))) {
        return false;
    }
    request->object = object != NULL && is_ours(repair, object) ? object : NULL;
    request->title = arena_format(arena, "%s %s/%s", request->resource.kind,
                                  request->resource.namespace, request->name);
    return true;
}

/* NULL if the caller must return. */
static const struct partial_object *read_template(struct repair *repair,
                                                  const struct external_request *request)
{
    struct resource_ref templates = templates_of(request->fields, &repair->ctx->arena);
    const char *name = record_get(request->fields, "name", &repair->ctx->arena);
    const struct partial_object *template = NULL;
    if (!repair_discover(repair, &templates)) {
        return NULL;
    }
    if (templates.plural == NULL || request->resource.plural == NULL) {
        repair_block(
            repair,
            "the cluster does not serve %s in %s. Install the remediator, or correct templateRef",
            templates.plural == NULL ? templates.kind : request->resource.kind,
            templates.api_version);
        return NULL;
    }
    if (!repair_get(repair, templates, name, &template)) {
        return NULL;
    }
    if (template == NULL || !template->is_template) {
        repair_block(
            repair, "%s %s/%s %s, or correct templateRef", templates.kind, templates.namespace,
            name, template == NULL ? "does not exist. Create it" : "has no spec.template. Add one");
        return NULL;
    }
    return template;
}

/* Takes in an object of the request's kind that is for this node or has its name. */
static void plan_around(const struct repair *repair, const struct external_request *request,
                        const struct partial_object *object, struct external_plan *plan)
{
    struct arena *arena = &repair->ctx->arena;
    int64_t now_ms = repair->ctx->now.wall_ms;
    const char *node_uid = string_map_get(object->annotations, ANNOTATION_NODE_UID);
    bool is_here = string_equal(object->namespace, request->resource.namespace);
    bool is_leftover = node_uid != NULL && partial_object_is_deleting(object);
    if (is_here && is_ours(repair, object) && !is_leftover) {
        plan->name = object->name;
    } else if (!is_leftover) {
        plan->blocker =
            arena_format(arena,
                         "%s %s/%s exists and was not made by this policy for this "
                         "node. It is left alone; the repair goes on once it is deleted",
                         request->resource.kind, object->namespace, object->name);
    } else if (string_equal(node_uid, repair->node_uid) ||
               !string_equal(
                   string_map_get(plan->template->annotations, ANNOTATION_MEDIK8S_ANY_NAME),
                   "true")) {
        plan->blocker = arena_format(arena,
                                     "the earlier request %s %s/%s is still being deleted. Check "
                                     "its remediator, which holds its finalizer",
                                     request->resource.kind, object->namespace, object->name);
        plan->is_stuck = now_ms - object->deletion_ms >= EXTERNAL_DELETION_TIMEOUT_MS;
    } else if (is_here && string_equal(object->name, plan->name)) {
        int length = (int)min_i64((int64_t)strcspn(repair->node_name, "."), NAME_PREFIX_MAX);
        plan->name = arena_format(arena, "%.*s-%" PRIx64, length, repair->node_name,
                                  (uint64_t)(now_ms / SECOND_MS));
    }
}

bool external_request_plan(struct repair *repair, const struct external_request *request,
                           struct external_plan *plan)
{
    *plan = (struct external_plan){read_template(repair, request), .name = request->name};
    struct dynamic_request everywhere = {VERB_LIST, request->resource, .name = NULL};
    everywhere.resource.namespace = NULL;
    struct partial_objects objects;
    const char *holder = NULL;
    if (plan->template == NULL || !repair_list(repair, &everywhere, &objects) ||
        !external_lease_find_other_holder(repair, &holder)) {
        return false;
    }
    for (size_t i = 0; i < objects.count; i++) {
        const struct partial_object *object = &objects.items[i];
        if (string_equal(node_name_of(object), repair->node_name) ||
            (string_equal(object->name, request->name) &&
             string_equal(object->namespace, request->resource.namespace))) {
            plan_around(repair, request, object, plan);
        }
    }
    if (plan->blocker == NULL && holder != NULL) {
        plan->blocker = arena_format(&repair->ctx->arena,
                                     "\"%.100s\" holds medik8s' Lease on the node. The repair goes "
                                     "on once that is released or has expired",
                                     holder);
    }
    return true;
}

void external_request_create(struct repair *repair, const struct external_request *request,
                             const struct partial_object *template)
{
    struct arena *arena = &repair->ctx->arena;
    struct reference owner = cached_object_reference(repair->owner.cached);
    const struct kind_names *names = kind_names(owner.kind);
    struct dynamic_request call = {
        .verb = VERB_CREATE,
        .resource = request->resource,
        .name = request->name,
        .owner = {names->api_version, names->kind, owner.name, owner.uid},
        .payload = template->payload,
    };
    string_map_put(arena, &call.annotations, ANNOTATION_NODE_UID, repair->node_uid);
    string_map_put(arena, &call.annotations, ANNOTATION_MEDIK8S_NODE, repair->node_name);
    string_map_put(arena, &call.annotations, ANNOTATION_MEDIK8S_TEMPLATE, template->name);
    repair_write(repair, &call);
}

bool external_request_find_orphans(struct repair *gc, const char *phase, struct orphans *orphans)
{
    struct arena *arena = &gc->ctx->arena;
    struct record fields = external_template_fields(gc);
    struct dynamic_request call = {.verb = VERB_LIST};
    struct partial_objects objects;
    if (!locate(gc, fields, &call.resource) || !repair_list_orphans(gc, &call, &objects)) {
        return false;
    }
    for (size_t i = 0; i < objects.count; i++) {
        const struct partial_object *object = &objects.items[i];
        const char *node_uid = node_uid_of(object, repair_works_for(gc));
        struct error ignored;
        if (node_uid != NULL && !partial_object_is_deleting(object) &&
            syntax_check_subdomain(node_name_of(object), &ignored)) {
            record_set(&fields, FIELD_REQUEST, object->name, arena);
            *ARENA_APPEND(arena, orphans) =
                (struct orphan){node_name_of(object), node_uid, phase, fields, .reusable = true};
        }
    }
    return true;
}
