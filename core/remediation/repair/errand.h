/* Lets a repair be written as straight-line code although every call is answered later.
 *
 * The code asks for what it needs and returns if that is not there yet. Each answer runs it again
 * from the top, and it gets one call further, until the pass ends and the answers are dropped. So
 * every act rests on reads of the same pass, and no state but the records outlives a pass. */
#pragma once

#include "core/base/map.h"
#include "core/step/step.h"

struct finding {
    enum outcome outcome;
    bool forbidden;
    const char *message;
    struct items items; /* Of every page. */
    const char *plural;
    int64_t asked_ms; /* Both monotonic. */
    int64_t answered_ms;
};

/* A zeroed errand has asked nothing. */
struct errand {
    struct arena arena;
    struct map findings;    /* By the call's description. */
    struct question *open;  /* The call that is unanswered, or that has more pages. */
    uint64_t request_id;    /* 0 unless it is in flight. */
    int64_t quiet_until_ms; /* Monotonic. Until then a write of unknown outcome might land. */
};

/* Drops the answers. A call in flight must have been answered, unless the errand is done with. */
void errand_reset(struct errand *errand);

/* What this pass found, or else NULL, once the call is sent. */
const struct finding *errand_ask(struct errand *errand, struct step *step, const struct call *call);

/* Drops one answer, so that it is asked for again. */
void errand_forget(struct errand *errand, struct step *step, const struct call *call);

/* False if the reply is not to this errand's call. */
bool errand_on_reply(struct errand *errand, struct step *step, const struct reply *reply);

/* Whether this pass has its answer to the call already. */
bool errand_has_asked(const struct errand *errand, const struct call *call);
