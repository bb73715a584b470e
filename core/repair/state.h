/* The record in ANNOTATION_REPAIR, by which a restart neither repeats nor loses a step. */
#pragma once

#include "core/repair/step.h"

struct repair_state {
    const struct step_type *step; /* NULL in the ladder's own phases too. */
    const struct phase *phase;    /* NULL if there is no record. */
    const char *node_uid;
    const char *owner_uid;
    int64_t since_ms;
    struct record fields; /* All of them, including those that this release does not know. */
};

/* The fields that version 1 requires of every record. */
#define REPAIR_FIELDS_BLANK ((struct record){"v1;step=;since=;node=;policy=;failures=0;pause=0"})

/* The ladder's fields. Each is absent until it is needed. */
#define FIELD_PAUSED_AT "pausedAt"   /* Since when the phase's clock has stood still. */
#define FIELD_PAUSED_FOR "pausedFor" /* For how long it did before that. */
#define FIELD_ENDING "ending"        /* Why the step is being undone. */
#define FIELD_ATTEMPT "attempt"      /* The step that may have mended the node in place, */
#define FIELD_BEGAN "began"          /* and when it began. */
#define FIELD_WHY "why"              /* Why a step last failed, for a person. */
#define FIELD_TRIED "tried"          /* The last machine step that has handed over. */

/* Fields that a step may set for the ladder. */
#define FIELD_SUCCESSOR "successor" /* The name of the node that replaces this one. */
#define FIELD_SUSPENDED "suspended" /* If present, the phase's clock stands still. */
#define FIELD_YIELDED "yielded"     /* If present, the phase `yields_slot` from now on. */

/* The ladder's own phases. */
extern const struct phase PHASE_PENDING, /* Between machine steps. */
    PHASE_RECOVERING, PHASE_VERIFYING, PHASE_VERIFIED, PHASE_FAILED;

/* Whether recovery alone no longer ends the repair: its taint stays until it is verified. */
bool repair_fields_need_verifying(struct record fields);

/* "Waiting" for NULL. */
const char *phase_name(const struct phase *phase);

/* False, with a state of no record, if the text is NULL, damaged or names an unknown phase. */
bool repair_state_parse(const struct step_type *const *types, const char *text, struct arena *arena,
                        struct repair_state *state);

const char *repair_state_format(struct record fields, const char *phase, int64_t since_ms,
                                const char *node_uid, const char *owner_uid, struct arena *arena);
