#include "core/repair/slow_start.h"

#include <inttypes.h>

int64_t slow_start_at_once(const struct status *status)
{
    return min_i64(max_i64(status_count(status, STATUS_REPAIRS_AT_ONCE), 1),
                   SLOW_START_AT_ONCE_MAX);
}

bool slow_start_is_stalled(const struct status *status)
{
    return status_count(status, STATUS_FAILED_REPAIRS) >= SLOW_START_FAILURES_MAX;
}

const char *slow_start_stall_message(const struct object *owner, struct arena *arena)
{
    return arena_format(
        arena,
        "%d repairs in a row have failed, so no machine step starts. Find out why, then resume "
        "with: kubectl warden resume %s",
        SLOW_START_FAILURES_MAX, owner->name);
}

size_t slow_start_count_open(struct status_machine_repairs entries)
{
    size_t open = 0;
    for (size_t i = 0; i < entries.count; i++) {
        open += machine_repair_is_open(&entries.items[i]);
    }
    return open;
}

const struct status_machine_repair *slow_start_find(struct status_machine_repairs entries,
                                                    const char *node_uid)
{
    for (size_t i = 0; i < entries.count; i++) {
        if (string_equal(entries.items[i].uid, node_uid)) {
            return &entries.items[i];
        }
    }
    return NULL;
}

static const struct status *stored_status(const struct repair *repair)
{
    return &repair->owner.cached->object->status;
}

bool slow_start_lists(struct repair *repair)
{
    repair->awaits_status = true;
    return slow_start_find(stored_status(repair)->machine_repairs, repair->node_uid) != NULL;
}

bool slow_start_has_slot(struct repair *repair, const struct step_type *step)
{
    const struct status *status = stored_status(repair);
    int64_t at_once = slow_start_at_once(status);
    bool listed = slow_start_lists(repair);
    if (slow_start_is_stalled(status)) {
        repair_requeue_after(repair, POLL_RARELY_MS,
                             "%s waits: the %s is stalled after %d failed repairs in a row",
                             step->title, repair->owner.noun, SLOW_START_FAILURES_MAX);
        return false;
    }
    if (!listed && (int64_t)slow_start_count_open(status->machine_repairs) >= at_once) {
        repair_requeue_after(repair, POLL_RARELY_MS,
                             "%s waits for slow start, which admits %" PRId64
                             " node%s until a repair has succeeded",
                             step->title, at_once, string_plural((size_t)at_once));
        return false;
    }
    return true;
}

bool slow_start_admits(struct repair *repair, const struct step_type *step)
{
    repair->admission = ADMISSION_WANTED;
    bool listed = slow_start_lists(repair);
    if (listed && repair->owner.cached->pending.state == PENDING_NONE) {
        return true;
    }
    repair_requeue_after(repair, listed ? RETRY_AT_ONCE_MS : POLL_LATER_MS, "%s is about to start",
                         step->title);
    return false;
}

bool slow_start_readmits(struct repair *repair)
{
    return slow_start_has_slot(repair, repair->state.step) &&
           slow_start_admits(repair, repair->state.step);
}
