#include <criterion/criterion.h>

#include "core/step/write_gate.h"

static int64_t retry_time_ms(struct step *step, const char *version)
{
    struct write_gate gate = {0};
    write_gate_send(&gate, step, (struct request){.target = {KIND_NODE, "n", version}});
    struct reply reply = {gate.request_id, .outcome = OUTCOME_UNKNOWN};
    write_gate_on_reply(&gate, step, &reply, version);
    return write_gate_deadline_ms(&gate);
}

/* Or a release that writes statuses at other times would retry a node's patch at another time. */
Test(jitter, of_one_write_does_not_depend_on_which_others_failed)
{
    CLEANUP(step_fini) struct step step = {.lead_until_ms = TIME_NEVER};
    int64_t first_ms = retry_time_ms(&step, "1");
    cr_assert_neq(retry_time_ms(&step, "2"), first_ms);
    cr_assert_eq(retry_time_ms(&step, "1"), first_ms);
}
