/* The object that asks a remediator to repair a node: finding it, and making it from a template. */
#pragma once

#include "core/repair/repair.h"

/* How long a remediator may keep a deleted request before that is reported. */
#define EXTERNAL_DELETION_TIMEOUT_MS (10 * MINUTE_MS)

/* In the repair's record: the request's name, unless that is the node's. */
#define FIELD_REQUEST "request"

/* The request that a record names, as this pass found it. */
struct external_request {
    struct record fields;
    struct resource_ref resource;
    const char *name;
    const struct partial_object *object; /* NULL unless it exists and is this repair's. */
    const char *title;                   /* Such as "SelfNodeRemediation medik8s/worker-3". */
};

/* How the request would be made, and what prevents that. */
struct external_plan {
    const struct partial_object *template;
    const char *name;    /* For the request. */
    const char *blocker; /* Another's request or Lease, as a sentence; or NULL. */
    bool is_stuck;       /* The blocker is an old request of ours that will not go. */
};

/* The repair's record with the owner's template in it, so the request is found after an edit. */
struct record external_template_fields(const struct repair *repair);

/* Those that return bool return false when the caller must return. */

bool external_request_find(struct repair *repair, struct record fields,
                           struct external_request *request);

/* Blocks the repair if the kinds or the template are missing. */
bool external_request_plan(struct repair *repair, const struct external_request *request,
                           struct external_plan *plan);

void external_request_create(struct repair *repair, const struct external_request *request,
                             const struct partial_object *template);

/* Appends the owner's requests that are not being deleted, each to be undone from `phase`. */
bool external_request_find_orphans(struct repair *gc, const char *phase, struct orphans *orphans);
