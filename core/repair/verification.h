/* After a machine step, the node has to become healthy, and stay so for `verify`. */
#pragma once

#include "core/repair/repair.h"

/* Each of these ends the pass. The node and the owner exist, and `fields` are the next record's. */

/* Advances to Verifying if the node is healthy, and otherwise to Recovering. */
void verification_begin(struct repair *repair, struct record fields);

/* One pass in either phase. */
void verification_run(struct repair *repair);

/* For a step that has not mended the node: advances to Pending, for the next one. */
void verification_hand_over(struct repair *repair, struct record fields,
                            const struct step_type *step);

/* Defers the Event that says why, and keeps the same words in the fields. */
void verification_report_failure(struct repair *repair, struct record *fields, const char *format,
                                 ...) PRINTF_LIKE(3, 4);

/* For a step with limits: when its attempt times out, and what to say then. */
int64_t verification_deadline_ms(const struct repair *repair, const struct step_type *step);
const char *verification_timeout_message(const struct repair *repair, const struct step_type *step);

/* For a healthy node: when it will have been so for `verify` within the present phase. */
int64_t verification_healthy_until_ms(const struct repair *repair);
