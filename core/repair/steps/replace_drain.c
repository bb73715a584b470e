#include "core/repair/steps/replace_drain.h"

#include "core/repair/slow_start.h"
#include "core/repair/step_end.h"
#include "core/repair/steps/drain.h"
#include "core/repair/steps/drain_clock.h"
#include "core/repair/steps/replace_phases.h"

void replace_drain_begin(struct repair *repair)
{
    if (repair_is_due(repair, repair->owner.steps->drain.after_ms, "the drain")) {
        /* Every record of this step has these two fields, and here they name nothing. */
        struct record fields = repair->state.fields;
        record_set(&fields, "namespace", "-", &repair->ctx->arena);
        record_set(&fields, "name", "-", &repair->ctx->arena);
        drain_begin(repair, REPLACE_EMPTYING, fields);
    }
}

static bool is_blocked_past_timeout(const struct repair *repair)
{
    return !repair->advancing && !repair->step_ended && !repair_awaits_call(repair) &&
           repair_is_blocked(repair) && repair->ctx->now.wall_ms >= drain_timeout_at_ms(repair);
}

/* Nothing has been done to the machine yet, so a blocked drain lets slow start admit another node.
 * It then has to be admitted again. */
void replace_drain_run(struct repair *repair)
{
    bool yielded = record_has(repair->state.fields, FIELD_YIELDED);
    if (repair_has_lost_taint(repair)) {
        repair_cancel_step(repair);
    } else if (!drain_run(repair)) {
        if (!yielded && is_blocked_past_timeout(repair)) {
            repair_amend_flag(repair, FIELD_YIELDED, true);
        }
    } else if (repair->owner.steps->replace.strategy == REPLACE_SURGE_FIRST) {
        repair_advance_to(repair, REPLACE_STRANDED);
    } else if (!yielded || slow_start_readmits(repair)) {
        repair_advance_to(repair, REPLACE_DELETING);
    }
}
