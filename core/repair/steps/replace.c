/* Replaces a node's machine through Cluster API or Karpenter, by either strategy. */
#include "core/model/duration.h"
#include "core/repair/step_end.h"
#include "core/repair/steps/drain.h"
#include "core/repair/steps/replace_delete.h"
#include "core/repair/steps/replace_drain.h"
#include "core/repair/steps/replace_phases.h"
#include "core/repair/steps/replace_surge.h"

static bool deletes_first(const struct repair_steps *steps)
{
    return steps->replace.strategy == REPLACE_DELETE_FIRST;
}

static void begin(struct repair *repair)
{
    if (deletes_first(repair->owner.steps)) {
        replace_drain_begin(repair);
    } else {
        replace_surge_begin(repair);
    }
}

static void undo(struct repair *repair)
{
    const char *phase = repair->state.phase->name;
    if (string_equal(phase, REPLACE_DELETING) && repair->node == NULL) {
        repair_defer_event(repair, REASON_NODE_REPLACED, "it has gone with its machine");
        repair_advance_to(repair, REPLACE_REPLACED);
    } else if (string_equal(phase, REPLACE_EMPTYING) || string_equal(phase, REPLACE_STRANDED) ||
               string_equal(phase, REPLACE_DELETING)) {
        repair_cancel_step(repair);
    } else {
        replace_surge_call_off(repair);
    }
}

static int64_t after_ms(const struct repair_steps *steps)
{
    return steps->replace.present ? steps->replace.after_ms : STEP_ABSENT;
}

static bool validate(const struct repair_steps *steps, struct error *error)
{
    return steps->replace.timeout_ms != 0 || error_set(error, "timeout: must be longer than 0s");
}

static const char *describe(const struct repair_steps *steps, struct arena *arena)
{
    if (deletes_first(steps)) {
        return arena_format(
            arena, "%s, then delete its Machine or NodeClaim, no sooner than %s after the taint",
            DRAIN_STEP.describe(steps, arena), duration_format(steps->replace.after_ms).text);
    }
    return arena_format(arena,
                        "add a Machine %s after the taint (it has %s to become healthy), then %s, "
                        "then remove the original",
                        duration_format(steps->replace.after_ms).text,
                        duration_format(steps->replace.timeout_ms).text,
                        DRAIN_STEP.describe(steps, arena));
}

static const struct phase PHASES[] = {
    {REPLACE_SCALING, .run = replace_surge_scale},
    {REPLACE_PROVISIONING, .run = replace_surge_provision},
    {REPLACE_VACATING, replace_surge_vacate, .counts_pauses = true},
    /* The original may be on its way out already. */
    {REPLACE_RETIRING, replace_surge_retire, .uninterruptible = true},
    {REPLACE_REVERTING, replace_surge_revert, .undoes = true},
    {REPLACE_COOLING, replace_surge_cool, .undoes = true},
    {REPLACE_EMPTYING, replace_drain_run, .counts_pauses = true},
    {REPLACE_STRANDED, replace_surge_strand, .yields_slot = true},
    {REPLACE_DELETING, .run = replace_delete_run},
    {REPLACE_REPLACED, .result = STEP_DONE,
     .message = "replaced; waiting for its machine to be deleted"},
    {0},
};

const struct step_type REPLACE_STEP = {
    .name = "replace",
    .title = "the replacement",
    .changes_machine = true,
    .includes = &DRAIN_STEP, /* Under SurgeFirst its drain waits for the replacement. */
    .phases = PHASES,
    .required_fields = {"namespace", "name"},
    .after_ms = after_ms,
    .validate = validate,
    .describe = describe,
    .begin = begin,
    .undo = undo,
    .find_orphans = replace_surge_find_orphans,
};
