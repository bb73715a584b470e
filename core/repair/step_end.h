/* How a step tells the ladder its result. Each of these ends the pass. */
#pragma once

#include "core/repair/repair.h"

/* The step has done its work, and has nothing to undo. The ladder verifies the node. */
void repair_complete_step(struct repair *repair);

/* The next three call the step's `undo`, and take effect when that reaches repair_end_step(). From
 * `begin`, from `undo` itself or from a phase that `undoes`, they end the step at once. */

/* The step did not work, or cannot. The ladder reports that, and hands over to the next step. */
void repair_fail_step(struct repair *repair, const char *format, ...) PRINTF_LIKE(2, 3);

/* Nothing was done to the machine, for certain. The attempt is given back, and the step begins
 * again when it may. A failure or an abort that is being undone stays one. */
void repair_cancel_step(struct repair *repair);

/* The repair ends, with the taint still on, and starts over after an hour. */
void repair_abort_step(struct repair *repair);

/* For `undo`, and the phases that it leads to. */
enum ending repair_ending(const struct repair *repair);

/* As the record holds it. */
const char *ending_name(enum ending ending);

/* For a machine step, in the pass that acts: whether the node is still drained, if a drain is
 * taken. False if the caller must return. If pods are back, the step is cancelled and the drain
 * resumes. */
bool repair_recheck(struct repair *repair);

/* The step that has to be taken again, or NULL in `*stale`. False if the caller must return. */
bool repair_find_stale_step(struct repair *repair, const struct step_type **stale);
