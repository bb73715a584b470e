/* The validating webhooks of our own kinds. */
#pragma once

#include "core/admission/snapshot.h"
#include "core/admission/verdict.h"

/* How far a write goes beyond what is stored. */
enum proposal_reach {
    PROPOSAL_NEW,
    PROPOSAL_CHANGES_SPEC,
    PROPOSAL_CHANGES_PAUSE, /* Nothing in the spec but `paused`. */
    PROPOSAL_KEEPS_SPEC,
};

struct proposal {
    const struct object *object;
    enum proposal_reach reach;
};

bool review_covers(enum kind kind);

/* Such as "/validate-warden-scality-com-v1alpha1-noderemediationpolicy". */
const char *review_path(enum kind kind, struct arena *arena);

/* The kind must be covered. The verdict's text is in the arena, never in the snapshot. */
struct verdict review_proposal(struct proposal proposal, const struct snapshot *snapshot,
                               struct arena *arena);
