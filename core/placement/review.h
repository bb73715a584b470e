/* One admission review of a pod or a DaemonSet: whether it counts, what it waits for, when it is
 * left to the webhook's failure policy, and what the mutating hook writes besides the placement. */
#pragma once

#include "core/model/admission_request.h"
#include "core/placement/decision.h"

/* The admission policy in deploy/components/placement refuses what lacks this annotation while an
 * Enforce policy exists. Its value is the name of the policy that applied, or "". */
#define ANNOTATION_PLACEMENT_POLICY "warden.scality.com/placement-policy"

/* Records what policies added to a DaemonSet's template, which `kubectl apply` never removes. */
#define ANNOTATION_PLACEMENT_ADDED "warden.scality.com/placement-added"

struct placement_review {
    struct placement_request request;
    bool fail_open;    /* The API server says that the namespace has that label. */
    bool stamps;       /* The cluster is our own, and so looks for ANNOTATION_PLACEMENT_POLICY. */
    const char *stamp; /* That annotation, or NULL. */

    /* Of a DaemonSet. */
    bool keeps_template;
    struct pod_placement added;           /* From ANNOTATION_PLACEMENT_ADDED. */
    const struct pod_placement *manifest; /* As its author wrote it, in an apply. Else NULL. */
};

/* The object as it should leave the mutating hook. */
struct placement_mutation {
    struct placement_decision decision;
    const char *stamp;          /* NULL for none. */
    struct pod_placement added; /* Empty for none. */
};

/* Whether it is about a new or changed pod or DaemonSet. Any other is allowed unread. */
bool placement_review_counts(const struct admission_request *request);

/* Whether a later snapshot could give another answer, and so is worth a short wait. */
bool placement_review_should_wait(const struct placement_review *review,
                                  const struct snapshot *snapshot,
                                  const struct placement_choice *choice);

/* After that wait: why there is no answer, or NULL. This is never a denial, which would also stop
 * the namespaces that fail open. */
const char *placement_review_failure(struct arena *arena, const struct placement_review *review,
                                     const struct snapshot *snapshot,
                                     const struct placement_choice *choice);

struct placement_mutation placement_review_mutate(struct arena *arena,
                                                  const struct placement_review *review,
                                                  const struct placement_choice *choice);

struct placement_decision placement_review_validate(struct arena *arena,
                                                    const struct placement_review *review,
                                                    const struct placement_choice *choice);
