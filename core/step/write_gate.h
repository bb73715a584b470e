/* Lets one write at a time through to one object, and knows if a write might be missing from the
 * cache.
 *
 * Each write names the version it was planned from. Once the watch shows any other version, that
 * write is either visible or can never apply. Nothing else settles it: not a timeout, since it
 * may land late, and not a conflict, since the winner may be our own timed-out attempt. */
#pragma once

#include "core/step/step.h"

enum gate_state {
    GATE_OPEN,
    GATE_AWAITING_REPLY,
    GATE_AWAITING_WATCH,
    GATE_BACKING_OFF,
};

/* A zeroed gate is open. */
struct write_gate {
    enum gate_state state;
    uint64_t request_id;
    int64_t until_ms;
    unsigned failures;
    bool unsettled;
};

void write_gate_send(struct write_gate *gate, struct step *step, struct request request);

/* `cached_version` is the one that the watch last showed. Ignores replies to other writes. */
void write_gate_on_reply(struct write_gate *gate, struct step *step, const struct reply *reply,
                         const char *cached_version);

void write_gate_on_new_version(struct write_gate *gate);

/* The monotonic time at which the gate gives up waiting, or TIME_NEVER. */
int64_t write_gate_deadline_ms(const struct write_gate *gate);

/* Opens the gate if its deadline has come. A watch that never showed the write is then doubted. */
void write_gate_tick(struct write_gate *gate, struct step *step, enum kind kind);

bool write_gate_is_in_doubt(const struct write_gate *gate);
