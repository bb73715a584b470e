#include "core/step/write_gate.h"

#include <criterion/criterion.h>

static void answer(struct write_gate *gate, struct step *step, enum outcome outcome)
{
    struct reply reply = {.id = gate->request_id, .outcome = outcome, .version = "2"};
    write_gate_on_reply(gate, step, &reply, "1");
}

/* While failures are counted, an object's warnings are taken for repetitions and not given. */
Test(write_gate, a_success_ends_the_failures_even_if_the_watch_showed_it_first)
{
    struct step step = {.lead_until_ms = TIME_NEVER};
    struct write_gate gate = {0};
    write_gate_send(&gate, &step, (struct request){.type = REQUEST_WRITE_STATUS});
    answer(&gate, &step, OUTCOME_DEFERRED);
    cr_assert_eq(gate.failures, 1);

    step.now.monotonic_ms = write_gate_deadline_ms(&gate);
    write_gate_tick(&gate, &step, KIND_BUDGET);
    write_gate_send(&gate, &step, (struct request){.type = REQUEST_WRITE_STATUS});
    write_gate_on_new_version(&gate);
    answer(&gate, &step, OUTCOME_DONE);
    cr_assert_eq(gate.state, GATE_OPEN);
    cr_assert_eq(gate.failures, 0);
    step_fini(&step);
}
