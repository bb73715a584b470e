#include "core/step/write_gate.h"

#include "core/base/random.h"

#define FIRST_BACKOFF_MS 100
#define LONGEST_BACKOFF_MS (10 * SECOND_MS)
#define LONGEST_RETRY_AFTER_MS MINUTE_MS

void write_gate_send(struct write_gate *gate, struct step *step, struct request request)
{
    assert(gate->state == GATE_OPEN);
    gate->request_id = step_request(step, request);
    gate->state = GATE_AWAITING_REPLY;
}

static void await_watch(struct write_gate *gate, const struct step *step)
{
    gate->state = GATE_AWAITING_WATCH;
    gate->until_ms = step->now.monotonic_ms + WATCH_PATIENCE_MS;
    gate->unsettled = true;
    gate->failures = 0;
}

/* The jitter follows from this failure alone. Drawn from one sequence, it would change with every
 * other failure, and a release that writes statuses differently could not replay a recording. */
static void back_off(struct write_gate *gate, const struct step *step, const struct reply *reply,
                     const char *version)
{
    struct random jitter = {step->seed ^ (uint64_t)step->now.monotonic_ms ^ text_hash(version)};
    int64_t own_ms =
        random_backoff_ms(&jitter, ++gate->failures, FIRST_BACKOFF_MS, LONGEST_BACKOFF_MS);
    int64_t asked_ms = time_earlier(reply->retry_after_ms, LONGEST_RETRY_AFTER_MS);
    gate->state = GATE_BACKING_OFF;
    gate->until_ms = step->now.monotonic_ms + time_later(own_ms, asked_ms);
}

void write_gate_on_reply(struct write_gate *gate, struct step *step, const struct reply *reply,
                         const char *cached_version)
{
    if (reply->id != gate->request_id) {
        return;
    }
    if (gate->state != GATE_AWAITING_REPLY) {
        /* The watch overtook this reply, which can still tell that the failures are over. */
        gate->failures = reply->outcome == OUTCOME_DONE ? 0 : gate->failures;
        return;
    }
    switch (reply->outcome) {
    case OUTCOME_DONE:
        if (text_equal(reply->version, cached_version)) {
            /* It changed nothing, so no watch event will come. */
            back_off(gate, step, reply, cached_version);
        } else {
            await_watch(gate, step);
        }
        return;
    case OUTCOME_CONFLICT:
    case OUTCOME_GONE:
        await_watch(gate, step);
        return;
    case OUTCOME_UNKNOWN:
        gate->unsettled = true;
        back_off(gate, step, reply, cached_version);
        return;
    case OUTCOME_REJECTED: /* These say nothing about earlier attempts. */
    case OUTCOME_DEFERRED:
        back_off(gate, step, reply, cached_version);
        return;
    }
    panic("outcome out of range");
}

void write_gate_on_new_version(struct write_gate *gate)
{
    gate->unsettled = false;
    if (gate->state != GATE_BACKING_OFF) { /* A heartbeat does not mend what refused us. */
        gate->state = GATE_OPEN;
    }
}

int64_t write_gate_deadline_ms(const struct write_gate *gate)
{
    bool timed = gate->state == GATE_AWAITING_WATCH || gate->state == GATE_BACKING_OFF;
    return timed ? gate->until_ms : TIME_NEVER;
}

void write_gate_tick(struct write_gate *gate, struct step *step, enum kind kind)
{
    if (step->now.monotonic_ms >= write_gate_deadline_ms(gate)) {
        step->doubted[kind] |= gate->state == GATE_AWAITING_WATCH;
        gate->state = GATE_OPEN;
    }
}

bool write_gate_is_in_doubt(const struct write_gate *gate)
{
    return gate->unsettled || gate->state == GATE_AWAITING_REPLY;
}
