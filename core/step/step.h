/* What every part of the engine shares during one step: the time, and the effects so far. */
#pragma once

#include "core/step/effect.h"

/* A watch that stays behind what the server is known to have for this long is doubted. */
#define WATCH_PATIENCE_MS (15 * SECOND_MS)

struct step {
    struct instant now;
    struct arena arena; /* Lasts until the next step begins. */
    struct effects effects;
    uint64_t seed;
    int64_t lead_until_ms;
    uint64_t last_request_id;
    size_t unanswered;
    bool doubted[KIND_COUNT]; /* Kinds whose cache this step has found to be behind. */
};

void step_begin(struct step *step, struct instant now);
void step_fini(struct step *step);

static inline bool step_is_leading(const struct step *step)
{
    return step->now.monotonic_ms < step->lead_until_ms;
}

/* The effect's strings must last until the next step. */
void step_emit(struct step *step, struct effect effect);

/* Gives the request its id, which it returns, and its expiry. */
uint64_t step_request(struct step *step, struct request request);

/* Both copy their strings. */
void step_event(struct step *step, struct event event);
void step_notice(struct step *step, struct notice notice);

#define STEP_LOG(step, log_level, text, ...) \
    step_notice(step,                        \
                (struct notice){.level = (log_level), .message = (text), .fields = {__VA_ARGS__}})

/* Losing a race with another writer is routine; any other failure deserves a warning. */
enum log_level reply_failure_level(const struct reply *reply);
