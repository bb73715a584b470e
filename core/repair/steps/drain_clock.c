#include "core/repair/steps/drain_clock.h"

/* The field "resumed.UID" is about an owner other than the repair's: when its last hold ended. */
enum {
    STILL_ON_HOLD = 0
};

/* When another owner's clock started, or TIME_NEVER while it is on hold. After a hold it starts
 * afresh. Notes the beginning and the end of a hold in `fields`. */
static int64_t start_of_other(struct repair *repair, const struct repair_owner *owner,
                              struct record *fields)
{
    struct arena *arena = &repair->ctx->arena;
    struct repair_claim claim = repair_owner_claim(repair->host, owner, repair->node);
    const char *field = arena_format(arena, "resumed.%s", repair_owner_uid(owner));
    int64_t resumed_ms = record_number(*fields, field, TIME_UNSET);
    if (claim.eligibility != REPAIR_ELIGIBLE) {
        if (claim.tainted && resumed_ms != STILL_ON_HOLD) {
            record_set_number(fields, field, STILL_ON_HOLD, arena);
        }
        return TIME_NEVER;
    }
    if (resumed_ms == STILL_ON_HOLD) {
        resumed_ms = repair->ctx->now.wall_ms;
        record_set_number(fields, field, resumed_ms, arena);
    }
    return max_i64(max_i64(repair->state.since_ms, resumed_ms),
                   claim.since_ms + owner->steps->drain.after_ms);
}

int64_t drain_timeout_at_ms(const struct repair *repair)
{
    return repair->state.since_ms + repair_paused_ms(repair) +
           repair->owner.steps->drain.timeout_ms;
}

bool drain_clock_read(struct repair *repair, struct drain_clock *clock)
{
    int64_t paused_ms = repair_paused_ms(repair);
    *clock = (struct drain_clock){drain_timeout_at_ms(repair), TIME_NEVER};
    struct record fields = repair->state.fields;
    struct repair_owner owner;
    for (size_t i = 0; (owner = repair->host->owner_at(repair->host, i)).cached != NULL; i++) {
        if (owner.steps->drain.on_timeout != ON_TIMEOUT_DELETE) {
            continue;
        }
        int64_t start_ms = owner.cached == repair->owner.cached
                               ? repair->state.since_ms
                               : start_of_other(repair, &owner, &fields);
        if (start_ms != TIME_NEVER) {
            clock->deadline_ms =
                min_i64(clock->deadline_ms, start_ms + paused_ms + owner.steps->drain.timeout_ms);
        }
    }
    bool noted = string_equal(fields.text, repair->state.fields.text);
    if (!noted) {
        repair_amend(repair, fields);
    }
    return noted;
}
