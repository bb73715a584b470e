/* Paces an owner's machine steps: one node at first, twice as many after each success, one again
 * after a failure, and none after three failures in a row.
 *
 * All of it lives in the owner's status. A node is listed there before its first machine step, so
 * the repair is remembered even if the node goes while no operator runs. The write that counts an
 * outcome also closes the entry, so nothing is counted twice. slow_start_status.h works it out. */
#pragma once

#include "core/repair/repair.h"

#define STATUS_REPAIRS_AT_ONCE "repairsAtOnce"
#define STATUS_FAILED_REPAIRS "failedRepairs"

enum {
    SLOW_START_FAILURES_MAX = 3,
    SLOW_START_AT_ONCE_MAX = 256, /* Keeps the status small. */
};

int64_t slow_start_at_once(const struct status *status);
bool slow_start_is_stalled(const struct status *status);

const char *slow_start_stall_message(const struct object *owner, struct arena *arena);

static inline bool machine_repair_is_open(const struct status_machine_repair *entry)
{
    return entry->outcome[0] == '\0';
}

size_t slow_start_count_open(struct status_machine_repairs entries);

/* NULL if the node is not listed. */
const struct status_machine_repair *slow_start_find(struct status_machine_repairs entries,
                                                    const char *node_uid);

/* Whether the stored status lists the node. A change to that wakes the repair. */
bool slow_start_lists(struct repair *repair);

/* These end the pass when they return false. */

/* Whether the node is listed, or could be now. */
bool slow_start_has_slot(struct repair *repair, const struct step_type *step);

/* Whether it is listed and no write that might drop it is under way. If not, it asks to be. */
bool slow_start_admits(struct repair *repair, const struct step_type *step);

/* Both of those, for a running step that has yielded its slot. */
bool slow_start_readmits(struct repair *repair);
