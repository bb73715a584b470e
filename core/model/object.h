/* One version of any watched object but a Node. Whoever makes it fills it in from its own arena;
 * after that it is immutable and shared. References are counted on one thread only. */
#pragma once

#include "core/model/budget.h"
#include "core/model/kind.h"
#include "core/model/maintenance.h"
#include "core/model/namespace.h"
#include "core/model/node_config.h"
#include "core/model/placement.h"
#include "core/model/policy.h"
#include "core/model/reference.h"
#include "core/model/status.h"

#define SPEC_MEMBER(kind, type, member, ...) const type *member;

struct object {
    enum kind kind;
    const char *name; /* These three are never NULL; a missing one is "". */
    const char *uid;
    const char *resource_version;
    int64_t generation;
    int64_t created_ms; /* TIME_UNSET in a manifest that has not been applied. */
    bool deleting;
    struct string_list finalizers;
    struct string_map labels; /* Empty unless the kind's schema keeps them. */

    /* Why the spec could not be read, or NULL. Such a spec holds whatever could be read, with
     * defaults for the rest, so that deleting a damaged policy still removes its taint. */
    const char *problem;
    union {
        void *any; /* For the codec, which fills it in. */
        OBJECT_KINDS(SPEC_MEMBER)
    } spec;             /* Such as `spec.budget`, which is a `const struct budget *`. */
    uint64_t spec_hash; /* Of the spec and its problem, if read from JSON. 0 if read-only. */
    struct status status;

    struct arena arena;
    struct object *spec_owner;
    size_t references;
};

static inline struct reference object_reference(const struct object *object)
{
    return (struct reference){object->kind, object->name, object->uid};
}

/* Each of these returns one reference. */
struct object *object_new(enum kind kind);
struct object *object_retain(struct object *object);

/* A copy for the caller to change before sharing it. Only the spec is shared with the original. */
struct object *object_revise(struct object *original);

/* NULL is fine. */
void object_release(struct object *object);

/* Whether what was worked out from `before`, which may be NULL, must be worked out again. The
 * generation alone does not tell: a restored etcd reuses it, and a CRD's new defaults leave it. */
bool object_spec_is_new(const struct object *object, const struct object *before);

/* Orders objects by age and then by name. One that has not been applied yet is the youngest. */
bool object_is_older_than(const struct object *object, const struct object *other);

/* Whether both are policies with one taint key, so that only one of them can act. */
bool object_displaces(const struct object *applied, const struct object *existing);
