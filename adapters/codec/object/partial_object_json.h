/* Partial objects, in the shape of the objects that they are projected from. */
#pragma once

#include "adapters/codec/schema/schema.h"
#include "core/model/partial_object.h"

/* struct partial_object, less its payload. An object from the wire must go through
 * partial_object_from_json(). */
extern const struct field PARTIAL_OBJECT_FIELDS[];

/* A pod with all that a plan needs. Without a namespace it is in "default". */
MUST_USE bool pod_from_json(const json_t *json, struct arena *arena, struct partial_object *pod,
                            struct error *error);

/* Never fails: the kind may be anyone's, so a field of another type is taken as missing. */
struct partial_object partial_object_from_json(const json_t *json, struct arena *arena);

/* An object with a faulty field comes back as unreadable, since a drain must not guess. */
struct partial_object listed_pod_from_json(const json_t *json, struct arena *arena);
struct partial_object listed_budget_from_json(const json_t *json, struct arena *arena);

/* Only the object's name, namespace, uid, version and times. */
struct partial_object partial_object_unreadable(const json_t *json, const char *cause,
                                                struct arena *arena);
