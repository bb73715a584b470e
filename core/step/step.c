#include "core/step/step.h"

void step_begin(struct step *step, struct instant now)
{
    arena_reset(&step->arena);
    step->effects = (struct effects){0};
    step->now = now;
}

void step_fini(struct step *step)
{
    arena_fini(&step->arena);
}

void step_emit(struct step *step, struct effect effect)
{
    *ARENA_APPEND(&step->arena, &step->effects) = effect;
}

uint64_t step_request(struct step *step, struct request request)
{
    assert(step_is_leading(step));
    request.id = ++step->last_request_id;
    request.expires_ms =
        time_earlier(step->lead_until_ms, step->now.monotonic_ms + REQUEST_TIMEOUT_MS);
    step->unanswered++;
    step_emit(step, (struct effect){.type = EFFECT_REQUEST, .request = request});
    return request.id;
}

void step_event(struct step *step, struct event event)
{
    event.regarding = reference_copy(&step->arena, event.regarding);
    event.note = arena_text(&step->arena, event.note);
    event.time_ms = step->now.wall_ms;
    step_emit(step, (struct effect){.type = EFFECT_EVENT, .event = event});
}

void step_notice(struct step *step, struct notice notice)
{
    for (size_t i = 0; i < NOTICE_FIELDS_MAX; i++) {
        notice.fields[i].value = arena_text(&step->arena, notice.fields[i].value);
    }
    step_emit(step, (struct effect){.type = EFFECT_NOTICE, .notice = notice});
}

enum log_level reply_failure_level(const struct reply *reply)
{
    bool routine = reply->outcome == OUTCOME_CONFLICT || reply->outcome == OUTCOME_GONE;
    return routine ? LOG_DEBUG : LOG_WARNING;
}
