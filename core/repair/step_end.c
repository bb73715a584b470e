#include "core/repair/step_end.h"

const char *ending_name(enum ending ending)
{
    static const char *const NAMES[] = {[ENDING_NONE] = "",
                                        [ENDING_COMPLETED] = "completed",
                                        [ENDING_FAILED] = "failed",
                                        [ENDING_CANCELLED] = "cancelled",
                                        [ENDING_ABORTED] = "aborted"};
    return NAMES[ending];
}

enum ending repair_ending(const struct repair *repair)
{
    const char *recorded = repair_field(repair, FIELD_ENDING);
    for (enum ending ending = ENDING_COMPLETED; ending <= ENDING_ABORTED; ending++) {
        if (repair->ending == ENDING_NONE && string_equal(recorded, ending_name(ending))) {
            return ending;
        }
    }
    return repair->ending;
}

void repair_complete_step(struct repair *repair)
{
    repair->ending = ENDING_COMPLETED;
    repair_end_step(repair);
}

static void turn_back(struct repair *repair, enum ending ending)
{
    repair->ending = ending;
    if (repair->can_undo) {
        repair->can_undo = false;
        repair->state.step->undo(repair);
    } else {
        repair_end_step(repair);
    }
}

void repair_fail_step(struct repair *repair, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    repair->failure = arena_vformat(&repair->ctx->arena, format, arguments);
    va_end(arguments);
    turn_back(repair, ENDING_FAILED);
}

void repair_cancel_step(struct repair *repair)
{
    enum ending earlier = repair_ending(repair);
    turn_back(repair, earlier != ENDING_NONE ? earlier : ENDING_CANCELLED);
}

void repair_abort_step(struct repair *repair)
{
    turn_back(repair, ENDING_ABORTED);
}

bool repair_find_stale_step(struct repair *repair, const struct step_type **stale)
{
    *stale = NULL;
    for (const struct step_type *step = NULL;
         (step = step_next(repair->host->step_types, repair->owner.steps, step)) != NULL;) {
        enum recheck result = step->recheck != NULL ? step->recheck(repair) : RECHECK_HOLDS;
        if (result != RECHECK_HOLDS) {
            *stale = step;
            return result == RECHECK_STALE;
        }
    }
    return true;
}

bool repair_recheck(struct repair *repair)
{
    const struct step_type *stale = NULL;
    if (repair_find_stale_step(repair, &stale) && stale != NULL) {
        repair_cancel_step(repair);
    }
    return stale == NULL;
}
