/* The validating webhooks of our own kinds. */
#pragma once

#include "core/admission/response.h"
#include "core/admission/snapshot.h"
#include "core/model/admission_request.h"

/* How much of the stored object a request changes. */
enum change_scope {
    SCOPE_CREATE,
    SCOPE_SPEC,
    SCOPE_EXEMPT, /* Only metadata or `paused`: even an invalid object can be paused and let go. */
};

struct admission_object {
    const struct object *object;
    enum change_scope scope;
};

/* The review of one object, under way. */
struct review {
    const struct object *object;
    enum change_scope scope;
    const struct snapshot *snapshot;
    struct arena *arena;
    struct admission_response response;
};

typedef void reviewer(struct review *review);
reviewer review_policy, review_budget, review_config, review_placement, review_maintenance;

/* The first denial stands. */
void review_deny(struct review *review, const char *format, ...) PRINTF_LIKE(2, 3);
void review_warn(struct review *review, const char *format, ...) PRINTF_LIKE(2, 3);

/* `changed` names the fields of the spec that an update changes. */
enum change_scope review_scope(enum admission_operation operation, struct string_list changed);

/* Such as "/validate-warden-scality-com-v1alpha1-noderemediationpolicy". */
const char *review_path(enum kind kind, struct arena *arena);

/* `check` must suit the object's kind. The response borrows only from the arena. */
struct admission_response review_object(reviewer *check, struct admission_object submitted,
                                        const struct snapshot *snapshot, struct arena *arena);
